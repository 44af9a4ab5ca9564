"""Tells real values from stand-ins: samples, masks, references and code."""

import re
from itertools import pairwise

# Long enough that a random token holds one less than once in a million.
_SAMPLE_WORD = re.compile(
    r"EXAMPLE|[Ee]xample|REDACTED|redacted|PLACEHOLDER|[Pp]laceholder|CHANGEME|changeme|[Xx]{8}|\*{3}"
    r"|(?:YOUR|[Yy]our)[_-]?(?:[Aa]pi|API|[Kk]ey|KEY|[Tt]oken|TOKEN|[Ss]ecret|SECRET)|[_-](?:here|HERE)$"
)
_STAND_IN = re.compile(
    r"""(?ix)
    ^[$%@]\(?[a-z_]+\)?%?$ | ^(?-i:\$[A-Z_][A-Z0-9_]*)$ | \$[({] | \{[\w.\[\]'"!:() -]*\} | \{\{ | %\(\w+\)s | ^%s | ^:\w+$
    | ^<.*> | ^\[.*\]$ | ^[<\[{][a-z_ -]*$ | \.\.\. | … | •{3} | x{4} | \*\* | ^\W+$
    | ^(?:env|op|vault|secretref|ref|file|keyring|ssm|arn|kms|enc|sha\d+|pbkdf2\w*|scrypt|bcrypt)[:$\[]
    | ^\$(?:2[aby]|argon2\w*|[156y]|pbkdf2[\w-]*|scrypt|apr1)\$
    | ^(?:~|\.{1,2})?/[\w.-]+(?:/[a-z_.-][\w.-]*)+/?$ | ^[a-z]:\\ | ^[a-z][a-z0-9+]*:// | ^projects/ | ^urn:
    | ^(?:os\.|process\.env|self\.|this\.|settings\.|config\.|secrets\.|var\.|env\.)
    | \.(?:json|pem|key|txt|ya?ml|env|py|crt|p12)$
    | ^(?:pk|pub)[_-] | ^phc_
    | (?:^|[^a-z])(?:your|my|some|dummy|fake|mock|test|testing|sample|demo|none|null|not|no|todo|tbd|insert|replace
        |change|changeit|unused|invalid|masked|hidden|removed|empty|foo|bar)(?:[^a-z0-9]|\d{0,4}$)
    | ^(?:your|my|some|dummy|fake|mock|test|new|old)_?(?:pass|pwd|secret|key|token|api)
    """
)
_STOCK_WORD = re.compile(
    r"(?i)(?:pass(?:word|wd|phrase)?|pwd?|secret|token|(?:api)?key|user(?:name)?|true|false|nil|undefined|string|str"
    r"|required|optional|default|unknown|bearer|basic|value|tiger|include|omit|same-origin|[_ -])+"
)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_HEX = re.compile(r"[0-9a-f-]{16,}|[0-9A-F-]{16,}")


def is_sample_token(body: str) -> bool:
    """Whether a well-shaped token was typed by hand: a marker word, one repeated character, or a run like abcdefgh."""
    if _SAMPLE_WORD.search(body) or len(set(body)) < min(6, len(body) // 2):
        return True
    steps = [ord(after) - ord(before) for before, after in pairwise(body[-200:].lower())]
    return len(steps) >= 7 and max(steps.count(1), steps.count(0)) > 0.55 * len(steps)


def is_stand_in(value: str) -> bool:
    """Whether a value in a credential's place is a placeholder, a mask, a reference or a hash."""
    if _SAMPLE_WORD.search(value) or _STOCK_WORD.fullmatch(value) or len(set(value)) == 1:
        return True
    # A long random value holds `-no-` or `xxxx` by chance.
    return bool(_STAND_IN.search(value)) and not (len(value) >= 32 and is_plain_random(value))


def is_plain_random(value: str) -> bool:
    return bool(re.fullmatch(r"(?!p(?:k|ub|hc)[_-]|/[a-z]+/)[\w+/=-]+", value)) and not is_wordy(value)


def is_wordy(value: str) -> bool:
    """Whether a value is made of words, as a name in code is, and not of random characters."""
    if _HEX.fullmatch(value):
        return False
    pieces = _PIECE.findall(value[:400])
    in_words = sum(len(piece) for piece in pieces if _is_word(piece))
    return in_words >= 0.7 * sum(map(len, pieces))


def _is_word(piece: str) -> bool:
    return 3 <= len(piece) <= 15 and piece.isalpha() and (len(piece) == 3 or bool(re.search("(?i)[aeiouy]", piece)))


def is_generated(value: str) -> bool:
    """Whether a value is too long and random to guess."""
    return len(value) >= 20 and " " not in value and not is_wordy(value) and not is_sample_token(value)

"""E-mail addresses, phone and account numbers and codes, in one form however they were punctuated."""

import re
import string
from collections.abc import Iterator
from functools import lru_cache

from holdover.provenance.folding import squeezed
from holdover.provenance.marks import Mark

Found = tuple[Mark, bytes]

# A search that starts with a literal is many times faster than one that starts with a class.
_SHAPES = bytes.maketrans((string.digits + string.ascii_letters).encode(), b"9" * 10 + b"a" * 26 + b"A" * 26)
_CANDIDATE = re.compile(rb"9(?:(?:[-./ (),]{0,3}9){2}|-?[aA]{1,4}-?9|A{2})")
_GROUP = rb"(?:[aA]{0,24}9[aA9]{0,64}|A{1,5}|a{1,4}(?=-9)|(?<=9-)a{1,3})(?![aA9])"
_CHAIN = re.compile(rb"(?<![aA9])%b(?:(?:[-./_]|[ )]?[-( ] ?|\)|,(?=999(?!9)))%b){0,11}" % (_GROUP, _GROUP))
_REACH = 48

_DOMAIN = re.compile(rb"@[\w-]{1,63}(?:\.[\w-]{1,63})*\.[A-Za-z]{2,24}\b")
_MAILBOX = re.compile(rb"[\w.+'-]{1,64}\Z")
_SPELLED_AT = re.compile(rb" ?[\[(] ?(?:(at)|dot) ?[\])] ?", re.IGNORECASE)
_HOST = re.compile(rb"://(?:www\.)?([\w-]{1,63}(?:\.[\w-]{1,63}){1,8})")
_ROLE_MAILBOXES = re.compile(
    rb"(?:no-?reply|do-?not-?reply|support|help|helpdesk|info|contact|hello|sales|billing|admin|service|security|privacy"
    rb"|legal|press|returns|office|team|git|root|user|username|test|name|you|your\w*|email|example|someone|foo)"
)

_DATE = re.compile(
    rb"(?<!\d)(?:(?:19|20)\d\d([-./]?)(?:0[1-9]|1[0-2])\1[0-3]\d(?:T\w*|[ _]\d\d$)?"
    rb"|[0-3]?\d([-./])[0-3]?\d\2(?:(?:19|20)\d\d|\d\d(?![-./]\d))|(?:19|20)\d\d ?[-/] ?(?:19|20)\d\d)(?![-./]?\d)"
)
_AMOUNT = re.compile(rb"\d{1,3}(?:[,.]\d{3})+(?:\.\d\d)?|\d+\.\d+")
_NOT_A_CODE = re.compile(
    rb"""(?:iso|iec|rfc|cve|cwe|pep|ieee|din|en|ed|curve|sha|rsa|aes|secp|rtx|gtx|ansi|nist|utf|cp|ts|gpt|fips|http)
         [-_ ]?\d.*
       | v?\d{1,3}(?:\.\d{1,3}){2,3}\w{0,4}(?:/\d+)? | \d+x\d+\w? | 0x\w{1,8} | \d+[a-z]{1,3}(?:\d+[a-z]{1,2})?
       | \d+(?:\.\d+)?e-?\d+ | 1[6-9]\d{8}(?:\d{3})?(?:\.\d+)? | (?:\d{1,2}[ /]){3,}\d""",
    re.VERBOSE,
)
_YEAR = re.compile(rb"(?:19|20)\d\d")
_COUNTING = b"01234567890123456789 9876543210"
_DIGITS = re.compile(rb"\d+")


def identifiers(folded: bytes) -> Iterator[tuple[int, Mark, bytes]]:
    """Each one's offset, kind and plain form. One too short to tell a person by itself is only a TERM."""
    shapes = folded.translate(_SHAPES)
    done = 0
    while candidate := _CANDIDATE.search(shapes, done):
        start = candidate.start()
        begin, done = max(done, start - _REACH), candidate.end()
        for chain in _CHAIN.finditer(shapes, begin, start + 4 * _REACH):
            if chain.end() > start:
                for mark, form in _forms(folded[chain.start() : chain.end()]):
                    yield chain.start(), mark, form
                done = max(done, chain.end())
                break
    for domain in _DOMAIN.finditer(folded):
        mailbox = _MAILBOX.search(folded, max(domain.start() - 64, 0), domain.start())
        if mailbox:
            is_role = _ROLE_MAILBOXES.fullmatch(mailbox[0].lower())
            yield mailbox.start(), Mark.ADDRESS if is_role else Mark.IDENTIFIER, squeezed(mailbox[0] + domain[0])
    for host in _HOST.finditer(folded):
        yield host.start(), Mark.ADDRESS, host[1].lower()


def with_plain_addresses(folded: bytes) -> bytes:
    """`name [at] host [dot] org` as it is meant."""
    if b"at]" in folded or b"at)" in folded:
        return _SPELLED_AT.sub(lambda word: b"@" if word[1] else b".", folded)
    return folded


@lru_cache(maxsize=1 << 16)
def _forms(chain: bytes) -> tuple[Found, ...]:
    """A neighbouring word or number may have joined the chain, so its parts count too."""
    forms: dict[Found, None] = {}
    for piece in _DATE.sub(b"|", chain).split(b"|"):
        piece = piece.strip(b" -./_(),")
        words = piece.split(b" ")
        parts = [piece, b" ".join(words[:-1]), b" ".join(words[1:])] if len(words) > 1 else [piece]
        if all(len(word) > 5 or not word.isdigit() for word in words):
            parts += words
        forms |= dict.fromkeys(form for part in parts if part for form in _plain_forms(part))
    return tuple(forms)


def _plain_forms(code: bytes) -> Iterator[Found]:
    plain = squeezed(code)
    numbers = _DIGITS.findall(plain)
    digits = b"".join(numbers)
    if not digits or _NOT_A_CODE.fullmatch(code if code.isupper() and len(numbers) > 1 else code.lower()):
        return
    if len(set(digits)) == 1 and len(digits) > 2:
        return
    if _AMOUNT.fullmatch(code):
        if len(digits.strip(b"0")) >= 3:
            yield Mark.TERM, digits.rstrip(b"0")
        return
    if len(digits) >= 7 and not _is_round(digits):
        # A phone number's last nine digits are the same with a country code or a trunk prefix.
        yield Mark.IDENTIFIER, digits[-9:] if len(digits) <= 13 else digits
    elif plain == digits:
        if len(digits.strip(b"0")) >= 3 and not _YEAR.fullmatch(digits) and not _is_round(digits):
            yield Mark.TERM, digits.rstrip(b"0")
    elif len(numbers) > 1 or (code.isupper() and plain[:1].isalpha() and plain[-1:].isalpha()):
        if len(plain) >= (6 if code.isupper() else 8):
            yield Mark.IDENTIFIER, plain
    elif len(digits) >= 3 and not _YEAR.fullmatch(digits):
        telling = len(digits) >= 5 or (len(digits) == 4 and len(plain) >= 6 and plain[:1].isalpha())
        yield Mark.IDENTIFIER if telling and not _is_round(digits) else Mark.TERM, plain


def _is_round(digits: bytes) -> bool:
    """Numbers that anyone might think of: 2500000, 65535, 123456."""
    number = int(digits[:24])
    return (
        (digits.endswith(b"000") and len(digits.rstrip(b"0")) <= 3)
        or any(near & (near - 1) == 0 for near in (number, number + 1))
        or (len(digits) >= 4 and digits in _COUNTING)
    )

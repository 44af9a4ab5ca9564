"""Credential fields: which names promise a secret, and how text assigns values to them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

from msgspec import Struct

Kind = Literal["password", "pin", "key", "token"]
Syntax = Literal["data", "quoted", "query", "shell", "bare"]

# The signs are for undecoded bytes: quotes may be escaped, and msgpack puts a length where text has a separator.
_PASSWORD_WORDS = "pass(?:word|wd|phrase|code)?|pwd|secret|api[_ -]?key"
_TOKEN_WORDS = (
    "token|credentials?|authorization|auth|[_.-]pat|"
    "(?:secret|access|private|signing|encryption|master|account|app|auth|license|subscription|admin|service|role)"
    "[_ -]?key"
)
_ASSIGNS = r"""[\\"'`*\] ]*[:=](?:[\\"'`*=> \t]|\\t|[bru]\\*["'])*"""
_PACKED = r"[\xa4-\xbf\xc4\xc5\xcd-\xcf\xd9\xda]"
SIGNS = (
    rf"""(?i)(?:{_PASSWORD_WORDS})(?:{_ASSIGNS}(?:["'`][^ ,]|[^ ,\n]{{6}})|{_PACKED})""",
    rf"(?i)(?:{_TOKEN_WORDS}|(?-i:_KEY))(?:{_ASSIGNS}|{_PACKED}.?.?)[\w.~+/\\|:=!@#$%^&*-]{{12}}",
    rf"(?i)pin(?:{_ASSIGNS}[0-9]{{4}}|{_PACKED})",
    r"""(?i)(?:name|key)(?:[\\"' :]+|[\xa3-\xbf]|\xd9.)[\w.-]*(?:pass|pwd|pin|secret|key|token|auth)[a-z]*"""
    r"""(?:\\*["'] ?[,}]|\\+[nr]|[\r\n\x80-\xff]|$)""",
)
STRUCTURE_SIGNS = ("Secret(?:Str|Bytes)",)

_NAME_END = rb"(?i:pass(?:word|wd|phrase|code)?|pwd|pin|secret|key|token|credentials?|authorization|auth|pat)"
_ASSIGNMENT = re.compile(
    _NAME_END + rb"""(?P<separator>["'`*]{0,2}\]? {0,40}(?::=|=>|=|:)(?:\*\*)?[ \t]{0,40}"""
    rb"""|["']?,?\s{1,40}["']?value["']?: {0,40}|["'],["']value["']:)"""
)
_NAME = re.compile(rb"(?:(?i:api|secret|access) )?[\w.-]{1,80}\Z")
_VALUE = re.compile(
    rb"""[bru]?(?P<quote>["'`])(?P<quoted>(?:(?!(?P=quote))[^\\\r\n]|\\.){1,4096}+)(?P=quote)"""
    rb"""|(?P<bare>[!#-&*-+\--:<-\[\]^_a-~]{1,4096}+)(?![(])"""
)

_WORD_BREAK = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[^A-Za-z0-9]+")
_KINDS: tuple[tuple[Kind, re.Pattern[str]], ...] = (
    ("password", re.compile(r"(?:pass_?(?:word|phrase|code)|passwd|(?:^|_)pwd|(?:^|_)pass)$")),
    ("pin", re.compile(r"(?:^|_)pin$")),
    ("key", re.compile(r"(?:secret|api_?key)$")),
    ("token", re.compile(rf"(?:{_TOKEN_WORDS})$")),
)
# Words that turn a credential's name into the name of something else.
_INNOCENT = re.compile(
    r"(?:^|_)(?:public|publishable|pub|anon|site|hash|hashed|encrypted|masked|redacted|example|sample|dummy|fake|mock"
    r"|has|is|use|show|max|min|num|cache|idempotency|partition|sort|primary|foreign|routing|gpg|gpio|led)_"
    r"|(?:^|_)(?:page|next|prev|previous|continuation|continue|pagination|paging|cursor|sync|delta|resume|resumption"
    r"|change|start|starting|end|stop|eos|bos|pad|unk|sep|cls|mask|special|cancel|cancellation|progress|lock|lease"
    r"|fencing|client_request|request|idempotency|csrf|xsrf|device|push|context|task|version)_?token$"
    r"|(?:^|_)(?:first|second|last|next|render|compiler|must|should|will|to|by|one|multi|old)_(?:pass|pwd)$"
)


class Assignment(Struct, frozen=True):
    name: str
    start: int
    end: int
    syntax: Syntax


@lru_cache(maxsize=8192)
def snake_case(name: str) -> str:
    return "_".join(filter(None, _WORD_BREAK.split(name))).lower()


def kind_of(name: str) -> Kind | None:
    """Say what sort of credential a field of this name holds, if any."""
    words = snake_case(name[-100:])
    if _INNOCENT.search(words) or not name[-1:].isalpha():
        return None
    return next((kind for kind, ending in _KINDS if ending.search(words)), "token" if name.endswith("_KEY") else None)


def assignments(text: bytes, start: int, end: int) -> Iterator[Assignment]:
    """Yield the values assigned to credential names that end between `start` and `end`."""
    for found in _ASSIGNMENT.finditer(text, start, end):
        name_end = found.start("separator")
        name = _NAME.search(text, max(0, name_end - 80), name_end)
        value = _VALUE.match(text, found.end())
        if not (name and value and kind_of(label := name[0].decode().lstrip("-."))):
            continue
        if value["quoted"]:
            yield Assignment(label, *value.span("quoted"), "quoted")
            continue
        word = value["bare"]
        syntax: Syntax = "bare"
        if text[name.start() - 1 : name.start()] in (b"?", b"&") or re.search(rb"&\w+=", word):
            word, syntax = re.split(rb"[&#]", word)[0], "query"
        elif found["separator"] == b"=" and (label.isupper() or name[0].startswith(b"--")):
            syntax = "shell"
        yield Assignment(label, value.start(), value.start() + len(word.rstrip(b".:]}")), syntax)

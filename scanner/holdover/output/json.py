"""JSON that any parser accepts and that is safe to print in a CI log."""

import json
import re

import msgspec

_NOT_ASCII = re.compile(r"[^ -~]+")


def to_json(value: object, *, indented: bool = True) -> str:
    try:
        compact = msgspec.json.encode(value).decode()
    except UnicodeEncodeError:  # lone surrogates, which file names that are not UTF-8 bring
        compact = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    if not compact.isascii() or "\x7f" in compact:
        compact = _NOT_ASCII.sub(_to_ascii, compact)
    compact = compact.replace("##", r"#\u0023")
    return (msgspec.json.format(compact, indent=2) if indented else compact) + "\n"


def _to_ascii(found: re.Match[str]) -> str:
    # Strict parsers refuse a lone surrogate even as a JSON escape, so it becomes a backslash and its number.
    return json.dumps(found[0].encode("utf-8", "backslashreplace").decode())[1:-1]

"""JSON that any parser accepts and that is safe to print in a CI log."""

import json
import re

import msgspec

_UNSAFE = re.compile(r"[^ -~]+|(?<=#)#")


def to_json(value: object) -> str:
    # msgspec's own encoder refuses lone surrogates, which file names that are not UTF-8 bring.
    compact = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
    return msgspec.json.format(_UNSAFE.sub(_to_ascii, compact), indent=2) + "\n"


def _to_ascii(found: re.Match[str]) -> str:
    if found[0] == "#":
        return r"\u0023"
    # Strict parsers refuse a lone surrogate even as a JSON escape, so it becomes a backslash and its number.
    return json.dumps(found[0].encode("utf-8", "backslashreplace").decode())[1:-1]

"""What mongoexport writes: one collection's documents, in Extended JSON."""

import base64
import re
from pathlib import PurePath
from typing import Any

ENCRYPTED = "some fields were encrypted by the client, and cannot be read"

_FIRST_ID = re.compile(rb'\s*+\[?\s*+\{\s*"_id"\s*:\s*\{\s*"\$oid"')
_TYPED_VALUE = re.compile(rb'\{\s*"\$(?:oid|date|binary|number[A-Z]\w+)"\s*:')
_CHECKPOINTS = re.compile(r"((?:.*[./\\])?)checkpoints((?:_aio)?\.\w+)")


def starts_with_object_id(head: bytes) -> bool:
    return _FIRST_ID.match(head) is not None


def has_typed_values(head: bytes) -> bool:
    return _TYPED_VALUE.search(head) is not None


def collection_name(file_name: str) -> str:
    """From `messages.json` or `shop.messages.json`."""
    return PurePath(file_name).stem.rpartition(".")[2]


def writes_beside(path: str) -> str | None:
    """Where LangGraph's writes lie, if this names an export of its checkpoints. The two are read together."""
    named = _CHECKPOINTS.fullmatch(path)
    return f"{named[1]}checkpoint_writes{named[2]}" if named else None


def has_ciphertext(value: Any) -> bool:
    """Field-level encryption writes binary values of subtype 6."""
    if isinstance(value, list):
        return any(map(has_ciphertext, value))
    match value:
        case {"$binary": {"subType": "06" | "6"}} | {"$binary": _, "$type": "06" | "6"}:
            return True
    return isinstance(value, dict) and any(map(has_ciphertext, value.values()))


def plain(value: Any) -> Any:
    """Without the wrappers that give types. One that is unknown or malformed stays as it is."""
    if isinstance(value, list):
        return [plain(child) for child in value]
    if not isinstance(value, dict):
        return value
    try:
        match list(value.items()):
            case [("$oid" | "$numberDecimal" | "$uuid" | "$date", inner)]:
                return plain(inner)
            case [("$numberInt" | "$numberLong", str(digits))]:
                return int(digits)
            case [("$numberDouble", str(digits))]:
                return float(digits)
            case [("$binary", {"base64": str(encoded)})] | [("$binary", str(encoded)), ("$type", _)]:
                return base64.b64decode(encoded, validate=True)
    except ValueError:
        pass
    return {key: plain(child) for key, child in value.items()}

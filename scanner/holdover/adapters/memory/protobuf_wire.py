"""Protobuf's wire format without a schema: fields by number, in which strings and messages are told apart."""

import re
from typing import Any

from holdover.decoding.embedded import plain_text

_VARINT = re.compile(rb"[\x80-\xff]{0,9}[\x00-\x7f]")
_FIXED_BYTES = {1: 8, 5: 4}
_HIGHEST_FIELD = 2**14  # real schemas stay far below, and random bytes do not
_DEPTH = 64


def wire_fields(data: bytes) -> list[tuple[int, int | bytes]] | None:
    """Each field's number and content, or None unless all of the bytes are one message."""
    fields: list[tuple[int, int | bytes]] = []
    position = 0
    try:
        while position < len(data):
            tag, position = _varint(data, position)
            number, wire_type = tag >> 3, tag & 7
            if not 0 < number < _HIGHEST_FIELD or wire_type not in (0, 1, 2, 5):
                return None
            if wire_type == 0:
                value, position = _varint(data, position)
                fields.append((number, value))
                continue
            size, position = _varint(data, position) if wire_type == 2 else (_FIXED_BYTES[wire_type], position)
            content, position = data[position : position + size], position + size
            fields.append((number, content if wire_type == 2 else int.from_bytes(content, "little")))
    except ValueError:
        return None
    return fields if fields and position == len(data) else None


def _varint(data: bytes, position: int) -> tuple[int, int]:
    match = _VARINT.match(data, position)
    if match is None:
        raise ValueError
    return sum((byte & 0x7F) << (7 * index) for index, byte in enumerate(match[0])), match.end()


def decode_wire(data: bytes, depth: int = 0) -> Any:
    """A message as `{"1": [values]}`, a string as text, and anything else as it is."""
    text = plain_text(data)
    # A message of long strings is all printable, but begins with field 1's tag, which is a line feed.
    fields = wire_fields(data) if depth < _DEPTH and (text is None or text.startswith("\n")) else None
    if fields is None or (text is not None and any(isinstance(content, int) for _, content in fields)):
        return data if text is None else text
    message: dict[str, list[Any]] = {}
    for number, content in fields:
        value = decode_wire(content, depth + 1) if isinstance(content, bytes) else content
        message.setdefault(str(number), []).append(value)
    return message

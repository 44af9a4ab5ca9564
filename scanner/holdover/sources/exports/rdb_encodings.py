"""The compact encodings inside an RDB file. Damage raises IndexError or ValueError."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from holdover.sources.exports.redis_values import fields, paired

Items = list[bytes | int]

_END = 0xFF
_LISTPACK_INTEGERS = {0xF1: 2, 0xF2: 3, 0xF3: 4, 0xF4: 8}
_ZIPLIST_INTEGERS = {0xC0: 2, 0xD0: 4, 0xE0: 8, 0xF0: 3, 0xFE: 1}
_SAME_FIELDS = 2


def signed(data: bytes) -> int:
    return int.from_bytes(data, "little", signed=True)


def unlzf(data: bytes, size: int) -> bytes:
    out = bytearray()
    at = 0
    while at < len(data) and len(out) <= size:
        control = data[at]
        at += 1
        if control < 32:
            out += data[at : at + control + 1]
            at += control + 1
            continue
        length = (control >> 5) + 2
        if length == 9:
            length += data[at]
            at += 1
        distance = ((control & 31) << 8) + data[at] + 1
        at += 1
        if distance > len(out):
            raise ValueError
        start = len(out) - distance
        # A copy that runs into its own output repeats what it started with.
        out += out[start : start + length] if length <= distance else (out[start:] * (length // distance + 1))[:length]
    if len(out) != size:
        raise ValueError
    return bytes(out)


def listpack(data: bytes) -> Items:
    items: Items = []
    at = 6
    while (first := data[at]) != _END:
        if first < 0x80:
            size = 1
            items.append(first)
        elif 0xC0 <= first < 0xE0:
            size, number = 2, (first & 31) << 8 | data[at + 1]
            items.append(number - 8192 if number >= 4096 else number)
        elif first in _LISTPACK_INTEGERS:
            size = 1 + _LISTPACK_INTEGERS[first]
            items.append(signed(data[at + 1 : at + size]))
        else:
            header, length = _listpack_string(data, at)
            size = header + length
            items.append(data[at + header : at + size])
        # Each entry ends with its own size, for walking backwards.
        at += size + (1 if size <= 127 else 2 if size < 16383 else 3 if size < 2097151 else 4 + (size >= 268435455))
    return items


def _listpack_string(data: bytes, at: int) -> tuple[int, int]:
    first = data[at]
    if first < 0xC0:
        return 1, first & 63
    if first < 0xF0:
        return 2, (first & 15) << 8 | data[at + 1]
    if first == 0xF0:
        return 5, int.from_bytes(data[at + 1 : at + 5], "little")
    raise ValueError


def ziplist(data: bytes) -> Items:
    items: Items = []
    at = 10
    while data[at] != _END:
        at += 5 if data[at] == 0xFE else 1  # the size of the entry before
        first = data[at]
        at += 1
        if first in _ZIPLIST_INTEGERS:
            length = _ZIPLIST_INTEGERS[first]
            items.append(signed(data[at : at + length]))
        elif first > 0xF0:
            length = 0
            items.append((first & 15) - 1)
        elif first < 0xC0:
            more = (0, 1, 4)[first >> 6]
            length = int.from_bytes(bytes([first & 63]) + data[at : at + more])
            at += more
            items.append(data[at : at + length])
        else:
            raise ValueError
        at += length
    return items


def intset(data: bytes) -> Items:
    width = signed(data[:4])
    if width not in (2, 4, 8):
        raise ValueError
    return [signed(data[at : at + width]) for at in range(8, len(data), width)]


def stream_entries(first_id: bytes, data: bytes) -> Iterator[dict[str, Any]]:
    """One node's entries, with those that are marked as deleted and still there."""
    items: Iterator[Any] = iter(listpack(data))

    def take(count: object) -> list[Any]:
        if not isinstance(count, int) or len(taken := list(islice(items, count))) != count:
            raise ValueError
        return taken

    shared = take(take(3)[2])
    take(1)
    for flags in items:
        milliseconds, sequence = map(int, take(2))
        if int(flags) & _SAME_FIELDS:
            entry = fields(zip(shared, take(len(shared)), strict=True))
        else:
            entry = paired(take(2 * int(take(1)[0])))
        take(1)
        id = f"{int.from_bytes(first_id[:8]) + milliseconds}-{int.from_bytes(first_id[8:]) + sequence}"
        yield {"_id": id} | entry

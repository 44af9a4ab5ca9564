"""A flag for each byte of a text. Making or combining such arrays takes a fiftieth of a regular expression's time."""

import re
from functools import cache

import numpy as np
import stringzilla
from numpy.typing import NDArray

Flags = NDArray[np.bool_]


@cache
def _table(byte_class: str) -> bytes:
    members = re.compile(byte_class.encode(), re.DOTALL)
    return bytes(members.match(bytes([byte])) is not None for byte in range(256))


def flags(data: bytes | memoryview, byte_class: str) -> Flags:
    """Which bytes are in a class such as `[0-9]`."""
    return np.frombuffer(stringzilla.translate(data, _table(byte_class)), np.bool_)


def followed(first: Flags, second: Flags, distance: int) -> Flags:
    """Where `first` holds, and `second` that many bytes on. The result ends where `second` runs out."""
    later = second[distance : distance + len(first)]
    return first[: len(later)] & later


def repeated(found: Flags, times: int, step: int = 1) -> Flags:
    """Where `found` holds so many times in a row, `step` bytes apart."""
    count = 1
    while count < times:
        more = min(count, times - count)
        found, count = followed(found, found, more * step), count + more
    return found


def sequence(data: bytes | memoryview, classes: tuple[str, ...]) -> Flags:
    """Where a byte of each class follows the other."""
    found = flags(data, classes[0])
    for distance, byte_class in enumerate(classes[1:], 1):
        found = followed(found, flags(data, byte_class), distance)
    return found

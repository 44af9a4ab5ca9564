"""Searches for patterns that have no literal, on which Hyperscan takes three times as long as on all others together."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import stringzilla

from holdover.multisearch import MultiSearch

_GROUP = 4
_LONG = 8 * 1024  # below this, calling NumPy costs more than it saves
_WINDOW = 256 * 1024  # stays in the processor's cache
_REACH = 1024
_STARTS = bytes(bits for bits in range(256) if bits & 0b0001_0001)  # with the bit of either pattern's first class


class Repeat(NamedTuple):
    """A group of four bytes, one of each class, several times over."""

    classes: tuple[str, str, str, str]
    times: int

    @property
    def pattern(self) -> str:
        return f"(?:{''.join(self.classes)}){{{self.times}}}"


class RepeatSearch:
    """Two at once, since a byte has a bit for each of their eight classes."""

    def __init__(self, one: Repeat, other: Repeat) -> None:
        self._exact = MultiSearch(unplaced=[one.pattern, other.pattern])
        self._fewest_groups, self._longest = min(one.times, other.times), _GROUP * max(one.times, other.times)
        members = [re.findall(each.encode(), bytes(range(256))) for each in (*one.classes, *other.classes)]
        self._bits = bytes(sum((bytes([n]) in each) << bit for bit, each in enumerate(members)) for n in range(256))

    def first_end(self, data: bytes | memoryview) -> int | None:
        """Where the first match of either ends."""
        if len(data) < _LONG:
            return self._exact.first_end(data)
        view = memoryview(data)
        for start in self._candidates(view):
            if end := self._exact.first_end(view[start : start + _REACH + self._longest]):
                return start + end
        return None

    def _candidates(self, data: memoryview) -> Iterator[int]:
        """Each match begins at most `_REACH` bytes after one of these."""
        import numpy as np

        from holdover.byte_flags import repeated

        for start in range(0, len(data) - _GROUP * self._fewest_groups + 1, _WINDOW):
            bits = np.frombuffer(stringzilla.translate(data[start : start + _WINDOW + self._longest], self._bits), "u1")
            pairs = bits[:-1] & bits[1:] >> 1
            found = repeated(pairs[:-2] & pairs[2:] >> 2, self._fewest_groups, _GROUP).data
            at = -_REACH
            while (at := stringzilla.find_first_of(found, _STARTS, at + _REACH)) >= 0:
                yield start + at

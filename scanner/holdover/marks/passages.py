"""Picks the runs of letters that stand for a passage.

A run is picked by its own content alone (a closed syncmer), so it is picked in every text that holds it, whatever lies
around it. That is what lets a session's own copy of a passage clear it. Winnowing has no such property.
"""

import numpy as np

from holdover.marks.hashes import Hashes, Indexes, eights, mixed

GUARANTEED = 64  # any run this long holds a picked run
PASSAGE = 48
PHRASE = 40

_STEP = GUARANTEED - PASSAGE + 1


def picked(letters: bytes) -> Indexes:
    """The offsets of runs in which the least of the first 18 trigrams is the first or the last of them.

    Of 17 runs in a row, one must begin or end its 18 on the least trigram that any of them has.
    """
    count = len(letters) - PASSAGE + 1
    if count <= 0:
        return np.empty(0, np.int64)
    codes = np.frombuffer(letters, np.uint8).astype(np.uint16)
    trigrams = codes[:-2] * np.uint16(40503) + codes[1:-1] * np.uint16(25033) + codes[2:] * np.uint16(52429)
    least = trigrams
    for shift in (1, 2, 4, 8, _STEP + 1 - 16):
        least = np.minimum(least[:-shift], least[shift:])
    ends = np.minimum(trigrams[:count], trigrams[_STEP : _STEP + count])
    chosen = ends == least[:count]
    # In a stretch of one letter every run is picked, and all but those at its ends are the same.
    if np.count_nonzero(chosen) > count // 2:
        changes = np.concatenate(([0], np.cumsum(codes[1:] != codes[:-1])))
        chosen[1:] &= changes[PASSAGE:] != changes[:-PASSAGE]
    return np.flatnonzero(chosen)


def run_hashes(letters: bytes, offsets: Indexes, length: int) -> Hashes:
    hashes = np.zeros(len(offsets), np.uint64)
    if len(offsets):
        words = eights(letters)
        for start in range(0, length, 8):
            hashes += words[start:][offsets]
            hashes *= np.uint64(0x9E3779B97F4A7C15)
            hashes ^= hashes >> np.uint64(32)
    return mixed(hashes)

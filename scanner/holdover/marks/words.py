"""Finds the words of folded text, and which of them are terms: rare enough to survive a rewording as evidence."""

import numpy as np
from numpy.typing import NDArray

from holdover.marks.folding import HAN, SPACE, STOP, lowered, spaced
from holdover.marks.hashes import Flags, Hashes, Indexes, eights, mixed
from holdover.marks.vocabulary import COMMON, RARE, UNCOMMON, rarity

SHORTEST = 4
LONGEST_HAN_WORD = 4
_LONGEST = 24
_PADDING = b"\n\n"
_LOW_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)


class Words:
    """Offsets count from the start of `folded`."""

    def __init__(self, folded: bytes) -> None:
        text = _PADDING + spaced(folded) + b"\n" * 16
        self._bytes = np.frombuffer(text, np.uint8)
        self._eights = eights(lowered(text))
        inside = self._bytes > SPACE
        edges = np.flatnonzero(inside[1:] != inside[:-1])
        self._starts: Indexes = edges[::2] + 1
        self.starts: Indexes = self._starts - len(_PADDING)
        self.lengths: Indexes = edges[1::2] - edges[::2]

    def hashes(self, words: Indexes) -> Hashes:
        starts, lengths = self._starts[words], self.lengths[words]
        tails = self._eights[starts + np.maximum(lengths - 8, 0)] * (lengths > 8)
        return mixed((self._eights[starts] & _LOW_BYTES[np.minimum(lengths, 8)]) + tails * np.uint64(0x100000001B3))

    def han_hashes(self, characters: Indexes, count: int) -> Hashes:
        """A hash of each `count` characters in a row, for all offsets that have that many left."""
        codes = self._eights[self._starts[characters]] & _LOW_BYTES[3]
        hashes = np.zeros(max(len(codes) - count + 1, 0), np.uint64)
        for offset in range(count):
            hashes = mixed(hashes + codes[offset : offset + len(hashes)])
        return hashes

    def han(self) -> Indexes:
        return np.flatnonzero(self._bytes[self._starts - 1] == HAN)

    def specific(self, words: Indexes) -> Flags:
        """Which are numbers, or have a capital that no sentence's start explains."""
        starts = self._starts[words]
        first = self._bytes[starts]
        starts_sentence = (self._bytes[starts - 1] == STOP) | (self._bytes[starts - 2] == STOP)
        specific: Flags = (first <= ord("9")) | (_is_capital(first) & ~starts_sentence & (self.lengths[words] > 2))
        return specific

    def terms(self) -> tuple[Indexes, Hashes, NDArray[np.uint8], Flags]:
        """Each term's word number, stem, weight, and whether it looks like a name."""
        words = np.flatnonzero((self.lengths >= SHORTEST) & (self.lengths <= _LONGEST))
        levels = rarity(self.hashes(words))
        words, levels = words[levels != COMMON], levels[levels != COMMON]
        starts, lengths = self._starts[words], self.lengths[words]
        first = self._bytes[starts]
        # A stem is a word's beginning, and a shorter one in other alphabets, whose languages inflect more.
        stem_lengths = np.minimum(lengths, np.where(first >= 128, 6, 8))
        stems = mixed(self._eights[starts] & _LOW_BYTES[stem_lengths])
        named = _is_capital(first) & ((levels == RARE) | self.specific(words))
        weights = np.where((levels == RARE) | named | (first >= 128), levels, 0).astype(np.uint8)
        weights[(first <= ord("9")) | (self._bytes[starts + lengths - 1] <= ord("9"))] = 0  # see `identifiers`
        han = self._han_terms()
        if han is None:
            return words, stems, weights, named
        return (
            np.concatenate((words, han[0])),
            np.concatenate((stems, han[1])),
            np.concatenate((weights, han[2])),
            np.concatenate((named, han[2] == RARE)),
        )

    def _han_terms(self) -> tuple[Indexes, Hashes, NDArray[np.uint8]] | None:
        """Han text has no spaces. A pair of characters is a term if no known word accounts for it."""
        characters = self.han()
        if len(characters) < 2:
            return None
        explained = np.full(len(characters), RARE, np.uint8)  # the level of the commonest word that covers each
        for count in range(2, LONGEST_HAN_WORD + 1):
            levels = rarity(self.han_hashes(characters, count))
            for offset in range(count):
                covered = explained[offset : offset + len(levels)]
                np.minimum(covered, levels, out=covered)
        pairs = self.han_hashes(characters, 2)
        loose = explained == RARE
        unusual = loose & (rarity(self.han_hashes(characters, 1)) != COMMON)
        grammar = rarity(self.han_hashes(characters, 1) ^ GRAMMAR) == COMMON
        rare = ((loose[:-1] & loose[1:]) | unusual[:-1] | unusual[1:]) & ~grammar[:-1] & ~grammar[1:]
        uncommon = (rarity(pairs) == UNCOMMON) & (explained[:-1] != COMMON) & (explained[1:] != COMMON)
        adjacent = np.diff(self._starts[characters]) == 5
        chosen = np.flatnonzero((rare | uncommon) & adjacent)
        weights = np.where(rare[chosen], RARE, UNCOMMON).astype(np.uint8)
        weights[1:][(np.diff(chosen) == 1) & (weights[:-1] >= weights[1:])] = 0  # one long name counts once
        return characters[chosen], pairs[chosen], weights


# The vocabulary lists the very commonest Han characters a second time, under their hashes XOR this.
GRAMMAR = np.uint64(0x5555555555555555)


def _is_capital(first: NDArray[np.uint8]) -> Flags:
    return ((first >= ord("A")) & (first <= ord("Z"))) | (first >= 192)

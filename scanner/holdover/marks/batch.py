"""Computes the marks of many texts at once."""

from collections.abc import Sequence
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from holdover.marks import passages
from holdover.marks.folding import STOP, spaced, squeezed
from holdover.marks.hashes import KIND_BITS, POSTING, STEP, Flags, Hashes, Indexes, Mark, Postings
from holdover.marks.identifiers import identifiers
from holdover.marks.unspaced import han_terms, joined_terms
from holdover.marks.vocabulary import RARE
from holdover.marks.words import Terms, Words

SHORT_TEXT = 4000  # bytes; only texts this short get PHRASE and SENTENCE marks
_SHORTEST_SENTENCE = 8
_NAME_LETTERS = 16  # the windows of one name overlap, so they share a position
_LAST = np.uint64(2**64 - 1)


class Use(Enum):
    """What a record's text can be evidence of."""

    SOURCE = auto()  # its session got it from its own user or tool
    RECEIVED = auto()
    KEPT = auto()  # a memory, or a write to one
    CODE = auto()  # its words are a programming language's, so none is a rare term


class OwnWords:
    """The words that sessions lately had from their own users and tools."""

    def __init__(self) -> None:
        self._keys, self._facts = np.empty(0, np.uint64), np.empty(0, np.uint32)

    def known(self, keys: Hashes, facts: NDArray[np.uint32], own: Hashes, own_facts: NDArray[np.uint32]) -> Flags:
        """Which of `keys` an earlier fact had. `own` is remembered for the next batch too."""
        both, first = np.unique(np.concatenate((self._keys, own, [_LAST])), return_index=True)
        first_facts = np.concatenate((self._facts, own_facts, [np.uint32(0)]))[first]
        self._keys, self._facts = own, own_facts
        at = np.searchsorted(both, keys)
        known: Flags = (both[at] == keys) & (first_facts[at] < facts)
        return known


class Batch:
    def __init__(
        self, texts: Sequence[bytes], facts: Sequence[int], sessions: Sequence[int], uses: Sequence[Use]
    ) -> None:
        self._texts, self._uses = texts, uses
        self._facts = np.array(facts, np.uint32)
        self._sessions = np.array(sessions, np.uint64)
        self._folded = b"\n\n".join(texts)
        sizes = np.array([len(text) for text in texts])
        self._starts = np.cumsum(sizes + 2) - sizes - 2
        self._short = sizes <= SHORT_TEXT
        self._code = np.array([use is Use.CODE for use in uses])
        self._words = Words(self._folded)
        self._first_words = np.searchsorted(self._words.starts, self._starts)
        word_counts = np.diff(self._first_words, append=len(self._words.starts))
        self._word_texts = np.repeat(np.arange(len(texts)), word_counts)
        self._letters = squeezed(self._folded)
        self._word_offsets = np.concatenate(([0], np.cumsum(self._words.lengths)))  # among the letters
        self._letter_ends = self._word_offsets[self._first_words + word_counts]

    def postings(self, own_words: OwnWords) -> Postings:
        found = [self._words.terms()]
        if not self._folded.isascii():
            found += [han_terms(self._words), joined_terms(self._words)]
        terms = Terms(*map(np.concatenate, zip(*found, strict=True)))
        texts = self._word_texts[terms.words]
        postings = self._postings(Mark.TERM, terms.hashes, texts)
        postings["position"] = (
            self._position(terms.words, texts) + terms.within // _NAME_LETTERS * _NAME_LETTERS // STEP
        )
        postings["weight"], postings["named"] = terms.weights * ~self._code[texts], terms.named
        phrases = self._phrases(terms.words[terms.weights == RARE], own_words)
        return np.concatenate((postings, self._passages(), phrases, self._identifiers(), self._sentences()))

    def _position(self, words: Indexes, texts: Indexes) -> Indexes:
        letters: Indexes = self._word_offsets[words] - self._word_offsets[self._first_words[texts]]
        return letters // STEP

    def _postings(self, kind: Mark | NDArray[np.uint64], hashes: Hashes, texts: Indexes) -> Postings:
        postings = np.zeros(len(hashes), POSTING)
        postings["hash"] = hashes & ~KIND_BITS | np.asarray(kind, np.uint64)
        postings["fact"] = self._facts[texts]
        return postings

    def _runs(self, kind: Mark, offsets: Indexes, texts: Indexes, length: int) -> Postings:
        whole: Flags = offsets + length <= self._letter_ends[texts]  # a run never spans two records
        return self._postings(kind, passages.run_hashes(self._letters, offsets[whole], length), texts[whole])

    def _passages(self) -> Postings:
        offsets = passages.picked(self._letters)
        counts = np.diff(np.searchsorted(offsets, self._letter_ends), prepend=0)
        return self._runs(Mark.PASSAGE, offsets, np.repeat(np.arange(len(counts)), counts), passages.PASSAGE)

    def _phrases(self, rare_words: Indexes, own_words: OwnWords) -> Postings:
        """A source marks a run at every word. A receiver marks those with a name or number new to its session."""
        words = np.flatnonzero((self._short & ~self._code)[self._word_texts])
        texts = self._word_texts[words]
        in_source = np.array([use is Use.SOURCE for use in self._uses])[texts]
        is_rare = np.zeros(len(self._word_texts), np.bool_)
        is_rare[rare_words] = True
        specific = words[(self._words.specific(words) | is_rare[words]) & ~in_source]
        own = words[in_source]
        known = own_words.known(self._keys(specific), self._fact_of(specific), self._keys(own), self._fact_of(own))
        known &= np.array([use is Use.RECEIVED for use in self._uses])[self._word_texts[specific]]
        specific, offsets = specific[~known], self._word_offsets[words]
        next_specific = np.append(self._word_offsets[specific], len(self._letters) + passages.PHRASE)
        chosen = in_source | (next_specific[np.searchsorted(specific, words)] < offsets + passages.PHRASE - 2)
        return self._runs(Mark.PHRASE, offsets[chosen], texts[chosen], passages.PHRASE)

    def _keys(self, words: Indexes) -> Hashes:
        return self._words.hashes(words) + self._sessions[self._word_texts[words]]

    def _fact_of(self, words: Indexes) -> NDArray[np.uint32]:
        return self._facts[self._word_texts[words]]

    def _identifiers(self) -> Postings:
        found = list(identifiers(self._folded))
        counts = [len(forms) for _, forms in found]
        offsets = np.repeat(np.array([offset for offset, _ in found], np.int64), counts)
        forms = np.array([form for _, its_forms in found for form in its_forms], np.uint64).reshape(-1, 4)
        texts = np.searchsorted(self._starts, offsets, "right") - 1
        postings = self._postings(forms[:, 0], forms[:, 1], texts)
        postings["position"] = self._position(np.searchsorted(self._words.starts, offsets), texts)
        postings["weight"], postings["named"] = forms[:, 2] * ~self._code[texts], forms[:, 3]
        return postings

    def _sentences(self) -> Postings:
        found = [
            (index, xxh3_64_intdigest(letters))
            for index, (text, use) in enumerate(zip(self._texts, self._uses, strict=True))
            if use in (Use.SOURCE, Use.KEPT) and len(text) <= SHORT_TEXT
            for sentence in spaced(text).split(bytes([STOP]))
            if b" " in sentence.strip() or not sentence.isascii()
            if len(letters := squeezed(sentence)) >= _SHORTEST_SENTENCE
        ]
        hashes = np.array([digest for _, digest in found], np.uint64)
        return self._postings(Mark.SENTENCE, hashes, np.array([index for index, _ in found], np.int64))

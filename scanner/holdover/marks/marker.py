"""Turns the texts of a partition's records into postings, many records at a time."""

from collections.abc import Callable, Sequence
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from holdover.marks import passages
from holdover.marks.folding import STOP, spaced, squeezed
from holdover.marks.hashes import KIND_BITS, POSTING, Flags, Hashes, Indexes, Mark
from holdover.marks.identifiers import identifiers
from holdover.marks.vocabulary import RARE
from holdover.marks.words import Words

SHORT_TEXT = 4000  # bytes; only texts this short get PHRASE and SENTENCE marks
_BATCH = 256 * 1024  # small enough for the processor's cache
_OVERLAP = 4096
_SHORTEST_SENTENCE = 8

Postings = NDArray[np.void]


class Use(Enum):
    """What a record's text can be evidence of."""

    SOURCE = auto()  # its session got it from its own user or tool
    RECEIVED = auto()
    KEPT = auto()  # a memory, or a write to one
    CODE = auto()  # its words are a programming language's, so none is a rare term


class Marker:
    def __init__(self, deliver: Callable[[Postings], None]) -> None:
        self._deliver = deliver
        self._texts: list[bytes] = []
        self._facts: list[int] = []
        self._uses: list[Use] = []
        self._size = 0

    def add(self, fact: int, folded: bytes, use: Use) -> None:
        start = 0
        while start < len(folded):
            piece = folded[start : start + _BATCH]
            self._texts.append(piece)
            self._facts.append(fact)
            self._uses.append(use)
            self._size += len(piece)
            if self._size >= _BATCH:
                self.flush()
            start = _next_piece(folded, start)

    def flush(self) -> None:
        if self._texts:
            self._deliver(_Batch(self._texts, self._facts, self._uses).postings())
        self._texts, self._facts, self._uses, self._size = [], [], [], 0


def _next_piece(folded: bytes, start: int) -> int:
    """Pieces of a long text overlap by enough letters that no passage falls between them."""
    end = start + _BATCH
    if end >= len(folded):
        return end
    overlap = _OVERLAP
    while overlap < _BATCH // 2 and len(squeezed(folded[end - overlap : end])) < passages.GUARANTEED:
        overlap *= 2
    return end - overlap


class _Batch:
    def __init__(self, texts: Sequence[bytes], facts: Sequence[int], uses: Sequence[Use]) -> None:
        self._texts, self._uses = texts, uses
        self._facts = np.array(facts, np.uint32)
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

    def postings(self) -> Postings:
        words, stems, weights, named = self._words.terms()
        texts = self._word_texts[words]
        terms = self._postings(Mark.TERM, stems, texts)
        terms["position"] = words - self._first_words[texts]
        terms["weight"] = weights * ~self._code[texts]
        terms["named"] = named
        phrases = self._phrases(words[weights == RARE])
        return np.concatenate((terms, self._passages(), phrases, self._identifiers(), self._sentences()))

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

    def _phrases(self, rare_words: Indexes) -> Postings:
        """A source marks a run at every word. A receiver marks only those with something specific in them."""
        words = np.flatnonzero((self._short & ~self._code)[self._word_texts])
        is_rare = np.zeros(len(self._word_texts), np.bool_)
        is_rare[rare_words] = True
        specific = words[self._words.specific(words) | is_rare[words]]
        offsets = self._word_offsets[words]
        next_specific = np.append(self._word_offsets[specific], len(self._letters) + passages.PHRASE)
        telling = next_specific[np.searchsorted(specific, words)] < offsets + passages.PHRASE - 2
        texts = self._word_texts[words]
        chosen = telling | np.array([use is Use.SOURCE for use in self._uses])[texts]
        return self._runs(Mark.PHRASE, offsets[chosen], texts[chosen], passages.PHRASE)

    def _identifiers(self) -> Postings:
        found = list(identifiers(self._folded))
        counts = [len(forms) for _, forms in found]
        offsets = np.repeat(np.array([offset for offset, _ in found], np.int64), counts)
        forms = np.array([form for _, its_forms in found for form in its_forms], np.uint64).reshape(-1, 4)
        texts = np.searchsorted(self._starts, offsets, "right") - 1
        postings = self._postings(forms[:, 0], forms[:, 1], texts)
        postings["position"] = np.searchsorted(self._words.starts, offsets) - self._first_words[texts]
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

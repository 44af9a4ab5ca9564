"""Gathers the texts of a partition's records into batches to be marked."""

from collections.abc import Callable

from holdover.marks import passages
from holdover.marks.batch import Batch, OwnWords, Use
from holdover.marks.folding import squeezed
from holdover.marks.hashes import Postings

_BATCH = 256 * 1024  # small enough for the processor's cache
_OVERLAP = 4096


class Marker:
    def __init__(self, deliver: Callable[[Postings], None]) -> None:
        self._deliver = deliver
        self._texts: list[bytes] = []
        self._facts: list[int] = []
        self._sessions: list[int] = []
        self._uses: list[Use] = []
        self._own_words = OwnWords()
        self._size = 0

    def add(self, fact: int, session: int, folded: bytes, use: Use) -> None:
        start = 0
        while start < len(folded):
            piece = folded[start : start + _BATCH]
            self._texts.append(piece)
            self._facts.append(fact)
            self._sessions.append(session)
            self._uses.append(use)
            self._size += len(piece)
            if self._size >= _BATCH:
                self.flush()
            start = _next_piece(folded, start)

    def flush(self) -> None:
        if self._texts:
            self._deliver(Batch(self._texts, self._facts, self._sessions, self._uses).postings(self._own_words))
        self._texts, self._facts, self._sessions, self._uses, self._size = [], [], [], [], 0


def _next_piece(folded: bytes, start: int) -> int:
    """Pieces of a long text overlap by enough letters that no passage falls between them."""
    end = start + _BATCH
    if end >= len(folded):
        return end
    overlap = _OVERLAP
    while overlap < _BATCH // 2 and len(squeezed(folded[end - overlap : end])) < passages.GUARANTEED:
        overlap *= 2
    return end - overlap

"""Keeps a partition's postings as sorted runs, on disk once they are large, and hands them out by hash range."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import Struct

from holdover.provenance.marker import Postings
from holdover.provenance.marks import POSTING, Hashes, Indexes, starts_of_runs

SHARDS = 256
_RUN = 1 << 20
_KEPT_IN_MEMORY = 1 << 14


class Run(Struct):
    """Postings in order of their hashes' top bits."""

    bounds: list[int]  # where each shard starts, and where the last one ends
    data: bytes | None = None
    path: str | None = None

    def shards(self, first: int, end: int) -> Postings:
        start, count = self.bounds[first], self.bounds[end] - self.bounds[first]
        if self.data is not None:
            return np.frombuffer(self.data, POSTING, count, start * POSTING.itemsize)
        return np.fromfile(str(self.path), POSTING, count, offset=start * POSTING.itemsize)


def nearly_sorted(hashes: Hashes) -> Indexes:
    """A stable order by the hashes' top bits. Sorting numbers is several times faster than sorting indexes."""
    low = np.uint64((1 << max(len(hashes) - 1, 1).bit_length()) - 1)
    keys = hashes & ~low | np.arange(len(hashes), dtype=np.uint64)
    keys.sort()
    return (keys & low).astype(np.int64)


def reordered(postings: Postings, order: Indexes) -> Postings:
    # NumPy moves 16 plain bytes much faster than a structure of the same size.
    return postings.view(np.complex128)[order].view(POSTING)


class RunWriter:
    """`holders` and `times` grow with the partition's facts. Of one holder's postings of a mark, the earliest stays."""

    def __init__(self, scratch: Path, holders: Sequence[int], times: Sequence[float]) -> None:
        self.runs: list[Run] = []
        self._scratch, self._holders, self._times = scratch, holders, times
        self._pending: list[Postings] = []
        self._count = 0

    def add(self, postings: Postings) -> None:
        self._pending.append(postings.view(np.complex128))
        self._count += len(postings)
        if self._count >= _RUN:
            self.flush()

    def flush(self) -> None:
        if not self._count:
            return
        postings = np.concatenate(self._pending).view(POSTING)
        self._pending, self._count = [], 0
        postings = self._without_repeats(reordered(postings, nearly_sorted(postings["hash"])))
        shards = postings["hash"] >> np.uint64(56)
        run = Run(np.searchsorted(shards, np.arange(SHARDS + 1, dtype=np.uint64)).tolist())
        if len(postings) <= _KEPT_IN_MEMORY:
            run.data = postings.tobytes()
        else:
            with tempfile.NamedTemporaryFile(dir=self._scratch, suffix=".postings", delete=False) as file:
                file.write(postings.data)
            run.path = file.name
        self.runs.append(run)

    def _without_repeats(self, postings: Postings) -> Postings:
        """This only saves space: the join finds each holder's earliest posting again."""
        facts = postings["fact"].astype(np.int64)
        first, end = int(facts.min()), int(facts.max()) + 1
        holders = np.array(self._holders[first:end])[facts - first]
        times = np.array(self._times[first:end])[facts - first]
        keep = starts_of_runs(postings["hash"], holders)
        keep[1:] |= ~(times[1:] >= times[:-1])
        return reordered(postings, np.flatnonzero(keep))

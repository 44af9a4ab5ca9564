"""Divides the files into partitions of about equal size."""

import tempfile
from collections.abc import Iterable
from pathlib import Path

from holdover.errors import Unreadable
from holdover.limits import MIB
from holdover.pipeline.job import Job, Partition
from holdover.sources.archives import Budget, is_archive
from holdover.sources.discovery import Discovery, Entry
from holdover.sources.file import File
from holdover.sources.members import members
from holdover.sources.sqlite_header import is_sqlite

LARGE = 16 * MIB
_FILE_COST = 16 * 1024  # opening a file takes as long as reading this much
_SHARE = 256 * MIB


def plan(found: Discovery, job: Job, jobs: int) -> list[Partition]:
    """Largest first, so that no process is left with a large one at the end."""
    partitions: list[Partition] = []
    whole = list(_divide(found.entries, partitions, found, job, jobs, None, 0))
    limit = min(LARGE, max(MIB, sum(map(cost, whole)) // (jobs * 4)))
    filled = limit
    for entry in whole:
        if filled >= limit:
            partitions.append(Partition(entries=[]))
            filled = 0
        partitions[-1].entries.append(entry)
        filled += cost(entry)
    return sorted(partitions, key=lambda partition: -partition.size)


def cost(entry: Entry) -> int:
    return entry.size + _FILE_COST


def shares(entry: Entry, job: Job, jobs: int, *, copy: bool = False) -> list[Partition]:
    from holdover.sources.sqlite_snapshot import take_snapshot

    snapshot = take_snapshot(Path(entry.local), job.scratch, copy=copy)
    parts = jobs * (1 + entry.size // (_SHARE * jobs))
    return [Partition(entries=[entry], snapshot=snapshot, part=part, parts=parts) for part in range(parts)]


def _divide(
    entries: list[Entry],
    partitions: list[Partition],
    found: Discovery,
    job: Job,
    jobs: int,
    budget: Budget | None,
    depth: int,
) -> Iterable[Entry]:
    """Share out large databases, open large archives, and yield the rest."""
    for entry in entries:
        try:
            head = File(Path(entry.local), entry.path).raw_head if entry.size > LARGE else b""
            if is_sqlite(head):
                partitions += shares(entry, job, jobs)
            elif is_archive(head):
                its_budget, folder = budget or Budget(), Path(tempfile.mkdtemp(dir=job.scratch))
                inside = members(entry, folder, its_budget, depth + 1, job.policy, found)
                yield from _divide(inside, partitions, found, job, jobs, its_budget, depth + 1)
            else:
                yield entry
        except (Unreadable, OSError):
            yield entry  # reading it will fail again, and report the gap

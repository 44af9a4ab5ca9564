"""Runs partitions, in this process or in several."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence

from holdover.errors import Unreadable
from holdover.limits import MIB
from holdover.pipeline.files import summarise
from holdover.pipeline.job import Job, Partition, Summary
from holdover.pipeline.planning import cost, plan, shares
from holdover.report import Gap
from holdover.secrets import SecretScanner
from holdover.sources.discovery import Discovery

Progress = Callable[[int, int], None]

_WORTH_PROCESSES = 4 * MIB


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def read_all(found: Discovery, job: Job, scanner: SecretScanner, jobs: int, progress: Progress | None) -> list[Summary]:
    """`progress` hears the bytes done and the bytes in all."""
    partitions = plan(found, job, jobs)
    summaries = _run(partitions, job, scanner, jobs, progress)
    # A large database is read in place. If a writer came meanwhile, it is read again from a copy.
    changed = [p.entries[0] for p in partitions if p.snapshot and p.part == 0 and p.snapshot.changed()]
    summaries = [s for p, s in zip(partitions, summaries, strict=True) if p.entries[0] not in changed]
    for entry in changed:
        try:
            summaries += _run(shares(entry, job, jobs, copy=True), job, scanner, jobs, None)
        except (Unreadable, OSError):
            summaries.append(_lost(Partition(entries=[entry]), "the database kept changing while it was read"))
    return summaries


def _run(
    partitions: Sequence[Partition], job: Job, scanner: SecretScanner, jobs: int, progress: Progress | None
) -> list[Summary]:
    work = sum(cost(entry) // partition.parts for partition in partitions for entry in partition.entries)
    if jobs > 1 and len(partitions) > 1 and work > _WORTH_PROCESSES:
        results = _in_processes(partitions, job, scanner, jobs)
    else:
        results = (summarise(partition, job, scanner) for partition in partitions)
    summaries, done, total = [], 0, sum(partition.size for partition in partitions)
    for partition, summary in zip(partitions, results, strict=True):
        summaries.append(summary)
        done += partition.size
        if progress:
            progress(done, total)
    return summaries


def _in_processes(partitions: Sequence[Partition], job: Job, scanner: SecretScanner, jobs: int) -> Iterator[Summary]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    # Forked workers start at once, with the patterns compiled, and need no `if __name__` guard in the caller.
    forks = sys.platform == "linux"
    context = multiprocessing.get_context("fork" if forks else "spawn")

    def pool(size: int) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(size, context, _start_worker, (job, scanner if forks else None))

    workers = pool(min(jobs, len(partitions)))
    try:
        for partition, future in [(partition, workers.submit(_work, partition)) for partition in partitions]:
            try:
                yield future.result()
            except BrokenProcessPool:
                # One death fails all that were waiting, so each gets a process of its own to find the cause.
                with pool(1) as alone:
                    failed = (retry := alone.submit(_work, partition)).exception()
                yield _lost(partition, "the process reading it died") if failed else retry.result()
    finally:
        workers.shutdown(cancel_futures=True)


_worker: tuple[Job, SecretScanner]


def _start_worker(job: Job, scanner: SecretScanner | None) -> None:
    global _worker
    _worker = job, scanner or SecretScanner(job.secret_patterns)


def _work(partition: Partition) -> Summary:
    return summarise(partition, *_worker)


def _lost(partition: Partition, reason: str) -> Summary:
    return Summary(gaps=[Gap(path=entry.path, reason=reason) for entry in partition.entries])

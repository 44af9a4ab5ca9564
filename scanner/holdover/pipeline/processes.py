"""Runs partitions on this machine: in this process if they are small, or else in several."""

import os
import signal
import sys
from collections.abc import Iterator, Sequence

from holdover.pipeline.files import summarise
from holdover.pipeline.job import LARGE, Job, Partition, lost
from holdover.pipeline.planning import cost
from holdover.secrets import SecretScanner
from holdover.summary import Summary

_worker: tuple[Job, SecretScanner]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Processes:
    def __init__(self, job: Job, scanner: SecretScanner, count: int | None) -> None:
        self._job, self._scanner = job, scanner
        self.count = count or usable_cores()

    def summaries(self, partitions: Sequence[Partition]) -> Iterator[Summary]:
        work = sum(cost(entry) // partition.parts for partition in partitions for entry in partition.entries)
        if self.count > 1 and len(partitions) > 1 and work > LARGE:
            return self._in_processes(partitions)
        return (summarise(partition, self._job, self._scanner) for partition in partitions)

    def _in_processes(self, partitions: Sequence[Partition]) -> Iterator[Summary]:
        import multiprocessing
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

        # Forked workers start at once, with the patterns compiled, and need no `if __name__` guard in the caller.
        forks = sys.platform == "linux"
        context = multiprocessing.get_context("fork" if forks else "spawn")

        def pool(size: int) -> ProcessPoolExecutor:
            return ProcessPoolExecutor(size, context, _start_worker, (self._job, self._scanner if forks else None))

        before = set(multiprocessing.active_children())
        workers = pool(min(self.count, len(partitions)))
        try:
            for partition, future in [(partition, workers.submit(_work, partition)) for partition in partitions]:
                try:
                    yield future.result()
                except BrokenProcessPool:
                    # One death fails all that were waiting, so each gets a process of its own to find the cause.
                    with pool(1) as alone:
                        failed = (retry := alone.submit(_work, partition)).exception()
                    yield lost(partition, "the process reading it died") if failed else retry.result()
        except (KeyboardInterrupt, SystemExit):
            for child in set(multiprocessing.active_children()) - before:
                child.kill()  # they must be gone before the scratch folder is removed
            raise
        finally:
            workers.shutdown(cancel_futures=True)


def _start_worker(job: Job, scanner: SecretScanner | None) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    _worker = job, scanner or SecretScanner(job.secret_patterns)


def _work(partition: Partition) -> Summary:
    return summarise(partition, *_worker)

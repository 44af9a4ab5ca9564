"""Reads one partition: opens each file, finds its adapters, and passes their records on."""

import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from holdover.adapters.generic import file_records, raw_records
from holdover.adapters.registry import file_adapter
from holdover.model import Container
from holdover.pipeline.analysis import Analysis
from holdover.pipeline.job import Job, Partition, Summary
from holdover.reading import Reading
from holdover.secrets import SecretScanner
from holdover.sources.archives import Budget, is_archive
from holdover.sources.discovery import Discovery, Entry
from holdover.sources.file import File
from holdover.sources.members import members
from holdover.sources.sqlite_header import is_sqlite

# A tool's own credential file is the right place for a credential.
_CREDENTIAL_FILES = re.compile(
    r"/(?:\.claude/\.credentials|\.codex/auth|\.gemini/(?:oauth_creds|mcp-oauth-tokens|gemini-credentials)"
    r"|opencode/auth|agent/auth-profiles)\.json$"
)


def summarise(partition: Partition, job: Job, scanner: SecretScanner) -> Summary:
    analysis = Analysis(job, scanner)
    _read_all(partition.entries, partition, analysis, None, 0)
    return analysis.finish()


def _read_all(
    entries: Iterable[Entry], partition: Partition, analysis: Analysis, budget: Budget | None, depth: int
) -> None:
    for entry in entries:
        container = Container(
            path=entry.path,
            name=entry.name,
            identity=entry.identity,
            store=entry.target,
            size=entry.size,
            modified=entry.modified,
            mode=entry.mode,
        )
        job = analysis.job
        reading = Reading(
            container,
            job.policy,
            scratch=job.scratch,
            local=Path(entry.local),
            only=job.only,
            prefilter=analysis.prefilter,
            part=partition.part,
            parts=partition.parts,
        )
        with reading.failures_as_gaps():
            file = File(Path(entry.local), entry.path)
            if is_sqlite(file.raw_head):
                from holdover.pipeline.sqlite_files import sqlite_records

                analysis.take(sqlite_records(file.local, partition.snapshot, reading), reading)
            elif is_archive(file.raw_head):
                _read_archive(entry, analysis, budget or Budget(), depth + 1)
            else:
                _read_file(file, reading, analysis)
        analysis.close(reading)


def _read_archive(entry: Entry, analysis: Analysis, budget: Budget, depth: int) -> None:
    folder = Path(tempfile.mkdtemp(dir=analysis.job.scratch))
    found = Discovery(gaps=analysis.summary.gaps, skipped=analysis.summary.skipped)
    try:
        entries = members(entry, folder, budget, depth, analysis.job.policy, found)
        _read_all(entries, Partition(entries=entries), analysis, budget, depth)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _read_file(file: File, reading: Reading, analysis: Analysis) -> None:
    container = reading.container
    container.holds_credentials = _CREDENTIAL_FILES.search(file.place.as_posix()) is not None
    with reading.failures_as_gaps():
        adapter = file_adapter(file, declared=reading.declared is not None)
        if adapter:
            container.format, container.attributed, container.store = adapter.format, True, container.path
        analysis.take((adapter.read if adapter else file_records)(file, reading), reading)
        return
    # Whatever stopped the reader, the bytes can still be searched.
    analysis.take(raw_records(file), reading)

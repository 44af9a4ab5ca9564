"""Reads a database with every adapter that claims some of it, and the rest generically."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from holdover.adapters.generic import table_records
from holdover.adapters.registry import table_adapters
from holdover.model import Note, Record
from holdover.pipeline.analysis import Analysis
from holdover.reading import Reading
from holdover.sources.database import Database

if TYPE_CHECKING:
    from holdover.sources.sqlite import Snapshot


def read_database(database: Database, reading: Reading, analysis: Analysis) -> None:
    container = reading.container
    container.store, container.format = container.path, database.backend
    claimed: dict[str, Sequence[str]] = {}
    for adapter in table_adapters():
        claims = adapter.claims(database)
        if not claims or any(table in claimed for table in claims):
            continue
        if not container.attributed:
            container.format, container.attributed = adapter.format.format(backend=database.backend), True
        if adapter.splits or reading.part == 0:
            with reading.failures_as_gaps():
                analysis.take(adapter.read(database, reading), reading, by_session=adapter.splits)
                claimed |= claims  # if the adapter failed, its tables are still searched below
        else:
            claimed |= claims
    if reading.part == 0:
        analysis.take(table_records(database, claimed, reading), reading)


def read_sqlite(local: Path, shared: "Snapshot | None", reading: Reading, analysis: Analysis) -> None:
    """`shared` is the snapshot that all shares of a large database read. A small one is simply copied."""
    from holdover.sources.sqlite import SqliteDatabase, take_snapshot

    snapshot = shared or take_snapshot(local, analysis.job.scratch, copy=True)
    try:
        with reading.failures_as_gaps(), SqliteDatabase(snapshot, reading.gap) as database:
            read_database(database, reading, analysis)
        if reading.part == 0:
            analysis.take(_residue_records(snapshot, reading), reading)
    finally:
        if not shared:
            snapshot.discard()


def _residue_records(snapshot: "Snapshot", reading: Reading) -> Iterator[Record]:
    from holdover.inspection.residue import DeletedText
    from holdover.sources.sqlite_residue import pages_text, residue

    deleted = DeletedText()
    judged = reading.container.attributed and not reading.secrets_only
    for fragment in residue(snapshot):
        if reading.wants(fragment.data):
            yield Record(kind="data", selector=fragment.selector, status="residue", value=fragment.data)
        if judged and not fragment.index and fragment.kind != "unreached":
            deleted.add(fragment.selector, fragment.data)
    if selector := deleted.first_missing_from(lambda: pages_text(snapshot)):
        yield Record(kind="data", selector=selector, status="residue", notes=(Note("residue"),))

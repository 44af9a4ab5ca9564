"""Reads a database with every adapter that claims some of it, and the rest generically."""

from collections.abc import Iterator, Sequence

from holdover.adapters.generic import table_records
from holdover.adapters.registry import table_adapters
from holdover.model import Record
from holdover.reading import Reading
from holdover.sources.database import Database


def database_records(database: Database, reading: Reading) -> Iterator[Record]:
    container = reading.container
    container.store, container.format, container.attributed = container.path, database.backend, False
    claimed: dict[str, Sequence[str]] = {}
    for adapter in table_adapters(database):
        claims = adapter.claims(database)
        if not claims or any(table in claimed for table in claims):
            continue
        if not container.attributed:
            container.format, container.attributed = adapter.format.format(backend=database.backend), True
        reading.in_shares = adapter.splits
        with reading.failures_as_gaps():
            if adapter.splits or reading.part == 0:
                yield from adapter.read(database, reading)
            claimed |= claims  # if the adapter failed, its tables are still searched below
    reading.in_shares = False
    if reading.part == 0:
        yield from table_records(database, claimed, reading)

"""Memory stores, caches and snapshots."""

from holdover.adapters.listing import ForFiles, ForTables

TABLES: tuple[ForTables, ...] = ()
FILES: tuple[ForFiles, ...] = ()

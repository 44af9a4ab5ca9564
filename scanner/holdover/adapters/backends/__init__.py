"""Servers' layouts, their offline forms, and schemas that a policy maps."""

from holdover.adapters.listing import ForFiles, ForTables

TABLES: tuple[ForTables, ...] = ()
FILES: tuple[ForFiles, ...] = ()

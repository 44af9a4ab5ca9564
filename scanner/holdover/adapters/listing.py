"""A registry line: an adapter's module, and the cheap signs that make it worth importing and asking."""

from msgspec import Struct


class ForTables(Struct, frozen=True):
    module: str  # it has a `TableAdapter` called ADAPTER
    names: tuple[str, ...]  # the database has a table or a column with one of these names; with none, always ask


class ForFiles(Struct, frozen=True):
    """Any one sign is enough."""

    module: str  # it has a `FileAdapter` called ADAPTER
    keys: tuple[str, ...] = ()  # top-level keys of a JSON document, or of its first items or lines
    path: str | None = None  # a regular expression, searched for in the absolute path
    starts: tuple[bytes, ...] = ()  # how the content begins
    declared: bool = False  # the policy declares the file

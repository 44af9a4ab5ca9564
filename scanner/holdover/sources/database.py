"""What an adapter may ask of any database."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Protocol


class Database(Protocol):
    """Read-only tables. Damage is reported as a gap by the backend, and never raised."""

    @property
    def backend(self) -> str:
        """Such as "sqlite"."""

    @property
    def tables(self) -> Mapping[str, Sequence[str]]:
        """Each table's columns, by table name."""

    def rows(
        self,
        table: str,
        *,
        where: Mapping[str, object] | None = None,
        order: Sequence[str] = (),
        columns: Sequence[str] | None = None,
    ) -> Iterator[dict[str, Any]]:
        """The rows that equal `where`, ascending by `order`, then in insertion order if the backend has one."""

    def distinct(self, table: str, column: str) -> list[Any]:
        """The column's values, sorted, each once."""

    def keys(self, table: str) -> Sequence[str]:
        """The primary key's columns."""

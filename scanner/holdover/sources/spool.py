"""Rows that can only be read once, kept in a scratch file so that adapters can select and order them."""

import tempfile
from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, BinaryIO, Self

import msgspec

from holdover.decoding.values import pack
from holdover.sources.selection import Groups, group_rows, sort_rows

Row = dict[str, Any]

_WIDEST = 200  # documents with more fields than this between them are not padded to one shape
_decode = msgspec.msgpack.Decoder().decode


class Spool:
    """A Database. Only each row's place in the file is held in memory."""

    def __init__(self, backend: str, file: BinaryIO) -> None:
        self.backend = backend
        self.tables: dict[str, list[str]] = {}
        self.primary_keys: dict[str, Sequence[str]] = {}
        self._file = file
        self._known: dict[str, set[str]] = defaultdict(set)
        self._places: dict[str, array[int]] = defaultdict(lambda: array("q"))
        self._groups: dict[tuple[object, ...], Groups] = {}

    def declare(self, table: str, columns: Sequence[str]) -> None:
        self.tables.setdefault(table, []).extend(name for name in columns if name not in self._known[table])
        self._known[table].update(columns)

    def add(self, table: str, row: Row) -> None:
        """Add all rows before reading any."""
        if not row.keys() <= self._known[table]:
            self.declare(table, list(row))
        packed = pack(row)
        self._places[table].append(self._file.tell())
        self._file.write(len(packed).to_bytes(8) + packed)

    def empty(self, table: str) -> None:
        self._places.pop(table, None)

    def keys(self, table: str) -> Sequence[str]:
        return self.primary_keys.get(table, ())

    def distinct(self, table: str, column: str) -> list[Any]:
        return [value for (value,) in sort_rows(list(self._grouped(table, (column,), ())))]

    def rows(
        self,
        table: str,
        *,
        where: Mapping[str, object] | None = None,
        order: Sequence[str] = (),
        columns: Sequence[str] | None = None,
    ) -> Iterator[Row]:
        where = where or {}
        places: Sequence[int] = self._places[table]
        if where or order:
            places = self._grouped(table, tuple(where), tuple(order)).get(tuple(map(_comparable, where.values())), ())
        wanted = dict.fromkeys(self.tables[table] if columns is None else columns)
        for place in places:
            row = self._row(place)
            if len(wanted) <= _WIDEST:
                yield {name: row.get(name) for name in wanted}
            else:
                yield {name: value for name, value in row.items() if name in wanted}

    def _row(self, place: int) -> Row:
        self._file.seek(place)
        row: Row = _decode(self._file.read(int.from_bytes(self._file.read(8))))
        return row

    def _grouped(self, table: str, by: tuple[str, ...], order: tuple[str, ...]) -> Groups:
        if (table, by, order) not in self._groups:
            rows = ((place, self._row(place)) for place in self._places[table])
            cells = ((place, *(_comparable(row.get(name)) for name in by + order)) for place, row in rows)
            self._groups[table, by, order] = group_rows(cells, len(by), len(order))
        return self._groups[table, by, order]


class Spools(dict[str, Spool]):
    """A spool for each schema or database, made on first use. They share one file, which has no name on disk."""

    def __init__(self, backend: str, scratch: Path) -> None:
        self._backend = backend
        self._file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115 (closed by __exit__)

    def __missing__(self, schema: str) -> Spool:
        return self.setdefault(schema, Spool(self._backend, self._file))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()


def _comparable(value: object) -> object:
    return str(value) if isinstance(value, dict | list) else int(value) if isinstance(value, bool) else value

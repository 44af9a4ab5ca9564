"""Rows straight from a table's pages, for tables that SQLite refuses or cannot address by rowid."""

import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from holdover.sources.selection import Groups, group_rows
from holdover.sources.sqlite.btree import TABLE_INTERIOR, TABLE_LEAF, Pages
from holdover.sources.sqlite.queries import DAMAGED_TABLE
from holdover.sources.sqlite.schema import Table

_NUMBER_SIZES = (0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0)  # by serial type
_CONSTANTS = {0: None, 8: 0, 9: 1, 10: None, 11: None}
_FLOAT = 7


class _Cell(NamedTuple):
    rowid: int | None
    payload: int
    local_size: int
    overflow_size: int
    chain: list[int]


class SalvagedTable:
    """A row that is cut keeps the values, and the part of a value, that come before the cut. The rest are None."""

    def __init__(self, path: Path, table: Table, on_gap: Callable[[str], None]) -> None:
        self._table = table
        self._on_gap = on_gap
        self._reported = False
        self._pages = Pages(path)
        self._cells = list(self._find_cells())
        self._groups: dict[tuple[tuple[str, ...], tuple[str, ...]], Groups] = {}
        self._key_first = (*table.keys, *(column for column in table.columns if column not in table.keys))

    def report(self, reason: str = DAMAGED_TABLE) -> None:
        if not self._reported:
            self._reported = True
            self._on_gap(reason)

    def groups(self, grouped: tuple[str, ...], ordered: tuple[str, ...]) -> Groups:
        if self._pages.damaged:
            self.report()
        if (grouped, ordered) not in self._groups:
            columns = grouped + ordered
            rows = ((index, *self._values(cell, columns)) for index, cell in enumerate(self._cells))
            self._groups[grouped, ordered] = group_rows(rows, len(grouped), len(ordered))
        return self._groups[grouped, ordered]

    def rows(
        self, where: Mapping[str, object], order: tuple[str, ...], columns: Sequence[str], skipped_rowids: set[int]
    ) -> Iterator[dict[str, Any]]:
        for index in self.groups(tuple(where), order).get(tuple(where.values()), ()):
            if self._cells[index].rowid not in skipped_rowids:
                yield dict(zip(columns, self._values(self._cells[index], columns), strict=True))

    def _find_cells(self) -> Iterator[_Cell]:
        for level in self._pages.walk([self._table.root]):
            cells = level.cells
            columns = (cells.page_type, cells.rowid, cells.payload, cells.local_size, cells.overflow_size)
            for kind, rowid, payload, local, overflow, page in zip(
                *(column.tolist() for column in (*columns, cells.overflow_page)), strict=True
            ):
                if kind != TABLE_INTERIOR:
                    chain = self._pages.claim_chain(page, overflow)
                    yield _Cell(rowid if kind == TABLE_LEAF else None, payload, local, overflow, chain)

    def _values(self, cell: _Cell, columns: Sequence[str]) -> list[Any]:
        if not columns:
            return []
        pages = self._pages
        record = pages.data[cell.payload : cell.payload + cell.local_size]
        record += pages.overflow(cell.chain, cell.overflow_size)
        values, is_whole = _decode_record(record, pages.header.encoding)
        if not is_whole:
            self.report()
        row = dict(zip(self._key_first if cell.rowid is None else self._table.columns, values, strict=False))
        if self._table.integer_key and row.get(self._table.integer_key) is None:
            row[self._table.integer_key] = cell.rowid
        return [row.get(column) for column in columns]


def _decode_record(record: bytes, encoding: str) -> tuple[list[Any], bool]:
    """The values, and whether they took up exactly the record."""
    values: list[Any] = []
    header_end, position = _varint(record, 0)
    offset = header_end
    while position < header_end and offset <= len(record):
        serial_type, position = _varint(record, position)
        size = _NUMBER_SIZES[serial_type] if serial_type < 12 else (serial_type - 12) // 2
        content = record[offset : offset + size]
        offset += size
        if serial_type >= 12:
            values.append(content.decode(encoding, "replace") if serial_type % 2 else content)
        elif serial_type in _CONSTANTS or len(content) < size:
            values.append(_CONSTANTS.get(serial_type))
        elif serial_type == _FLOAT:
            values.append(struct.unpack(">d", content)[0])
        else:
            values.append(int.from_bytes(content, signed=True))
    return values, offset == len(record)


def _varint(data: bytes, position: int) -> tuple[int, int]:
    value = 0
    for byte in data[position : position + 8]:
        value = value << 7 | byte & 0x7F
        position += 1
        if byte < 0x80:
            break
    return value, position

"""The first 100 bytes of a SQLite file (https://www.sqlite.org/fileformat2.html)."""

import struct
from pathlib import Path

import msgspec

HEADER_BYTES = 100
PAGE_SIZES = tuple(2**power for power in range(9, 17))
_ENCODINGS = {2: "utf-16-le", 3: "utf-16-be"}


def is_sqlite(head: bytes) -> bool:
    return head.startswith(b"SQLite format 3\0")


class Header(msgspec.Struct, frozen=True):
    file_size: int
    page_size: int
    usable: int  # a page without its reserved tail
    page_count: int  # as claimed: the file may be shorter or longer
    first_trunk: int  # of the freelist
    auto_vacuum: bool
    encoding: str

    @property
    def is_cut(self) -> bool:
        return self.file_size < self.page_count * self.page_size


def read_header(path: Path) -> Header:
    """Impossible values are replaced by the usual ones, so that a damaged file can still be walked."""
    with path.open("rb") as file:
        head = file.read(HEADER_BYTES).ljust(HEADER_BYTES, b"\0")
    file_size = path.stat().st_size
    size, reserved, changes, count, trunk, largest_root, encoding, counted_at = struct.unpack(
        ">16xH2xB3xIII16xII32xI4x", head
    )
    size = 65536 if size == 1 else size if size in PAGE_SIZES else 4096
    return Header(
        file_size=file_size,
        page_size=size,
        usable=max(size - reserved, 480),
        page_count=count if count and changes == counted_at else -(-file_size // size),
        first_trunk=trunk,
        auto_vacuum=largest_root != 0,
        encoding=_ENCODINGS.get(encoding, "utf-8"),
    )

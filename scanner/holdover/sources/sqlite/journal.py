"""Reads a rollback journal: the pages that an unfinished transaction must give back, and those left by earlier ones."""

import mmap
import struct
from pathlib import Path

from holdover.sources.sqlite.header import PAGE_SIZES
from holdover.sources.sqlite.history import JOURNAL, PageImage, Sidecar

# A commit that keeps the journal's file zeroes this mark.
HOT_MARK = bytes.fromhex("d9d505f920a163d7")
_HEADER = struct.Struct(">8s5I")
_UNCOUNTED = 0xFFFFFFFF
_RECORD_OVERHEAD = 8  # the page's number before it, a checksum after
_PLAUSIBLE_PAGES = 2**24


def read_journal(path: Path, database_page_size: int) -> Sidecar:
    sidecar = Sidecar()
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        mark, _, _, _, sector, page_size = _header(data, 0)
        if mark == HOT_MARK and page_size in PAGE_SIZES and sector >= _HEADER.size:
            offset = _read_hot(data, sector, page_size, sidecar)
        else:
            page_size = database_page_size
            sector = next((size for size in PAGE_SIZES if _page_number(data, size)), PAGE_SIZES[0])
            sidecar.stale.append(PageImage(JOURNAL, 0, min(sector, len(data)), 0, 0, "journal header"))
            offset = sector
        _read_leftovers(data, offset, sector, page_size, sidecar)
    return sidecar


def _read_hot(data: mmap.mmap, sector: int, page_size: int, sidecar: Sidecar) -> int:
    """Collect the pages to restore from each segment, and return where they end."""
    offset = 0
    while (header := _header(data, start := _round_up(offset, sector)))[0] == HOT_MARK:
        _, count, nonce, *_ = header
        offset = start + sector
        for _ in range(count):
            page = data[offset + 4 : offset + 4 + page_size]
            checksum = (nonce + sum(page[page_size - 200 : 0 : -200])) % 2**32
            stored = data[offset + 4 + page_size : offset + page_size + _RECORD_OVERHEAD]
            if stored != checksum.to_bytes(4) or not _page_number(data, offset):
                if count != _UNCOUNTED:
                    sidecar.gap = "the rollback journal is damaged, so an unfinished change could not be undone"
                    sidecar.gap_span = (offset, page_size + _RECORD_OVERHEAD)
                return offset
            sidecar.current.append(_record(data, offset, page_size, generation=0))
            offset += page_size + _RECORD_OVERHEAD
    return offset


def _read_leftovers(data: mmap.mmap, offset: int, sector: int, page_size: int, sidecar: Sidecar) -> None:
    """Take records while they look like records; anything else is kept as plain bytes, up to the next one."""
    while offset < len(data):
        if _page_number(data, offset) and offset + 4 + page_size <= len(data):
            sidecar.stale.append(_record(data, offset, page_size, generation=-1))
            offset += page_size + _RECORD_OVERHEAD
            continue
        end = _round_up(offset + 1, sector)
        while end < len(data) and not _page_number(data, end):
            end += sector
        end = min(end, len(data))
        start = max(offset - 4, 0)  # what was taken for a checksum may have been content
        sidecar.stale.append(PageImage(JOURNAL, start, end - start, 0, 0, f"journal byte {offset}"))
        offset = end


def _header(data: mmap.mmap, offset: int) -> tuple[bytes, int, int, int, int, int]:
    return _HEADER.unpack(data[offset : offset + _HEADER.size].ljust(_HEADER.size, b"\0"))


def _page_number(data: mmap.mmap, offset: int) -> int:
    number = int.from_bytes(data[offset : offset + 4])
    return number if number < _PLAUSIBLE_PAGES else 0


def _record(data: mmap.mmap, offset: int, page_size: int, generation: int) -> PageImage:
    number = _page_number(data, offset)
    return PageImage(JOURNAL, offset + 4, page_size, number, generation, f"journal page {number}")


def _round_up(offset: int, sector: int) -> int:
    return -(-offset // sector) * sector

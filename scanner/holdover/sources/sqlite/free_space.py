"""Sorts a SQLite file's bytes into those that live cells hold and those that nothing does."""

import struct
from collections.abc import Iterator

import msgspec
import numpy as np

from holdover.sources.sqlite.btree import TABLE_LEAF, Cells, Level, Pages

# A freeblock's own header, and the slivers between cells, are no longer than this.
STRUCTURE_BYTES = 4
_LOCK_BYTE = 2**30  # the page that holds it is never used


class Span(msgspec.Struct):
    """Part of a page that is in use."""

    start: int
    end: int
    index: bool


class Trunk(msgspec.Struct):
    """A freed page whose start now lists other freed pages."""

    list_end: int
    leaves: list[int]


def unused_spans(pages: Pages, levels: list[Level]) -> Iterator[Span]:
    """The parts of b-tree and overflow pages that hold more than zeros, but no live cell. Claims the overflow pages."""
    data, zeros = pages.data, bytes(pages.size)
    for level in levels:
        for start, end, index in (*_between_cells(pages, level), *_overflow_tails(pages, level.cells)):
            if not zeros.startswith(data[start:end]):
                yield Span(start, end, index)


def _between_cells(pages: Pages, level: Level) -> Iterator[tuple[int, int, bool]]:
    """Found by subtraction, so that a damaged list of freeblocks hides nothing."""
    starts = np.sort(np.concatenate([level.pointers_end, level.cells.end]))
    ends = np.sort(np.concatenate([level.cells.start, level.pages * pages.size]))
    wide = ends - starts > STRUCTURE_BYTES
    starts, ends = starts[wide], ends[wide]
    index = ~np.isin(starts // pages.size + 1, level.pages[level.page_type == TABLE_LEAF])
    return zip(starts.tolist(), ends.tolist(), index.tolist(), strict=True)


def _overflow_tails(pages: Pages, cells: Cells) -> Iterator[tuple[int, int, bool]]:
    usable = pages.header.usable
    spilled = cells.overflow_size > 0
    columns = (cells.overflow_page, cells.overflow_size, cells.page_type != TABLE_LEAF)
    for first, size, index in zip(*(column[spilled].tolist() for column in columns), strict=True):
        chain = pages.claim_chain(first, size)
        spare = len(chain) * (usable - 4) - size
        if spare > 0:
            start = (chain[-1] - 1) * pages.size
            yield start + usable - spare, start + usable, index
        if usable < pages.size:
            yield from (((page - 1) * pages.size + usable, page * pages.size, index) for page in chain)


def claim_freelist(pages: Pages) -> dict[int, Trunk]:
    """The freelist's trunks, by page number. A page that is in use is left out, whatever the list says."""
    trunks = {}
    page = pages.header.first_trunk
    while _claim(pages, page):
        content = pages.data[(page - 1) * pages.size : page * pages.size].ljust(pages.size, b"\0")
        following, count = struct.unpack_from(">II", content)
        if 8 + 4 * count > pages.header.usable:
            following = count = 0
        listed = struct.unpack_from(f">{count}I", content, 8)
        leaves = [leaf for leaf in listed if _claim(pages, leaf)]
        trunks[page] = Trunk(8 + 4 * count if len(leaves) == count else 0, leaves)
        page = following
    return trunks


def claim_bookkeeping(pages: Pages) -> list[int]:
    """Claim the pointer maps of an auto-vacuum database, and the page kept for locks. Returns the last, if there."""
    lock_page = _LOCK_BYTE // pages.size + 1
    if pages.header.auto_vacuum:
        for page in range(2, pages.count + 1, pages.header.usable // 5 + 1):
            _claim(pages, page + (page == lock_page))
    return [lock_page] if _claim(pages, lock_page) else []


def _claim(pages: Pages, page: int) -> bool:
    if page > pages.count or pages.claimed[page]:
        return False
    pages.claimed[page] = True
    return True

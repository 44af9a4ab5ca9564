import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.sources.sqlite.database import take_snapshot
from holdover.sources.sqlite.residue import pages_text, residue
from tests.sources.sqlite_stores import body, crash_copy, create

MARK = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmn"
PAGE_SIZES = [512, 1024, 4096, 16384, 65536]


def kinds_holding(path, scratch, text=MARK):
    return {fragment.kind for fragment in residue(take_snapshot(path, scratch)) if text in fragment.data}


def words(count):
    return [b"%07d," % number for number in range(count)]


@pytest.mark.parametrize("page_size", PAGE_SIZES)
@pytest.mark.parametrize("pragma", ["auto_vacuum=0", "auto_vacuum=1"])
def test_live_rows_are_no_residue(path, scratch, page_size, pragma):
    create(path, f"page_size={page_size}", pragma, "secure_delete=1", rows=40, size=70_000).close()
    snapshot = take_snapshot(path, scratch)
    assert not [fragment for fragment in residue(snapshot) if fragment.kind != "free"]
    live = b"".join(pages_text(snapshot))
    assert all(body(n, 70_000).encode() in live for n in range(40))


def test_secure_delete_leaves_nothing(path, scratch):
    writer = create(path, "secure_delete=1", rows=3)
    writer.execute("INSERT INTO t VALUES ('x', 0, ?)", (MARK * 1000,))
    writer.execute("DELETE FROM t WHERE thread = 'x'")
    assert kinds_holding(path, scratch) == set()


@given(
    page_size=st.sampled_from(PAGE_SIZES),
    pages=st.floats(0.05, 5),
    boundary=st.integers(0, 5),
    shift=st.integers(-45, 5),
    mode=st.sampled_from(["delete", "persist", "wal"]),
    neighbours=st.integers(0, 4),
    secure=st.booleans(),
)
def test_a_deleted_token_is_whole_if_its_bytes_survive(page_size, pages, boundary, shift, mode, neighbours, secure):
    filler = b"".join(words(int(pages * page_size) // 8 + 20))
    # Overflow pages are filled from the end of a row, so this lands on and around their boundaries.
    offset = (len(filler) - boundary * (page_size - 4) + shift) % (len(filler) - len(MARK))
    value = filler[:offset] + MARK + filler[offset + len(MARK) :]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "state.db")
        pragmas = (f"page_size={page_size}", f"journal_mode={mode}", f"secure_delete={int(secure)}")
        writer = create(path, *pragmas, rows=neighbours, size=page_size // 3)
        writer.execute("INSERT INTO t VALUES ('x', 0, ?)", (value,))
        writer.execute("INSERT INTO t VALUES ('y', 0, 'later')")
        writer.execute("DELETE FROM t WHERE thread = 'x'")
        raw = b"".join(file.read_bytes() for file in Path(folder).iterdir())
        context = value[max(offset - 8, 0) : offset + len(MARK) + 8]
        survives = any(context[:cut] in raw and context[cut:] in raw for cut in range(8, len(context) - 7))
        assert kinds_holding(path, Path(folder)) or not survives
        writer.close()


@pytest.mark.parametrize("page_size", [512, 4096])
def test_each_version_of_a_row_in_the_wal_is_whole(path, scratch, page_size):
    writer = create(path, f"page_size={page_size}", "journal_mode=wal", "secure_delete=1")
    versions = [b"".join(b"%d-%s" % (version, word) for word in words(1500)) for version in range(5)]
    for version in versions:
        writer.execute("INSERT INTO t VALUES ('x', 0, ?)", (version,))
        if version is versions[0]:
            writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        writer.execute("DELETE FROM t")
    assert [kinds_holding(path, scratch, version) for version in versions] == [{"stale"}] * 5


@pytest.mark.parametrize("mode", ["wal", "delete"])
def test_uncommitted_pages_are_stale(path, scratch, mode):
    writer = create(path, f"journal_mode={mode}", "cache_size=5", rows=300)
    writer.execute("BEGIN")
    writer.execute("UPDATE t SET body = ?", (MARK.ljust(300).decode(),))
    assert kinds_holding(crash_copy(path), scratch) == {"stale"}


def test_frames_from_before_a_restart_are_stale(path, scratch):
    writer = create(path, "journal_mode=wal", "secure_delete=1", rows=100)
    writer.execute("INSERT INTO t VALUES ('x', 0, ?)", (MARK,))
    writer.executescript("DELETE FROM t WHERE thread = 'x'; PRAGMA wal_checkpoint(RESTART); DELETE FROM t WHERE n = 1")
    assert kinds_holding(path, scratch) == {"stale"}


def test_bytes_past_the_end(path, scratch):
    create(path, rows=3).close()
    path.write_bytes(path.read_bytes() + MARK)
    assert kinds_holding(path, scratch) == {"free"}


def test_the_unused_tail_of_an_overflow_page(path, scratch):
    create(path, rows=1, size=4100).close()
    path.write_bytes(path.read_bytes()[: -len(MARK)] + MARK)
    assert kinds_holding(path, scratch) == {"free"}


def test_index_bytes_are_marked(path, scratch):
    writer = create(path, rows=3)
    writer.execute("INSERT INTO t VALUES (?, 0, 'body')", ("key " + MARK.decode(),))
    writer.execute("DELETE FROM t WHERE body = 'body'")
    found = {(one.selector, one.index) for one in residue(take_snapshot(path, scratch)) if MARK in one.data}
    assert found == {("page 2", False), ("page 3", True)}


@pytest.mark.parametrize("encoding", ["UTF-16le", "UTF-16be"])
def test_utf16_text_is_given_as_single_bytes_too(path, scratch, encoding):
    writer = create(path, f"encoding='{encoding}'", rows=3)
    writer.execute("INSERT INTO t VALUES ('x', 0, ?)", (MARK.decode(),))
    writer.execute("DELETE FROM t WHERE thread = 'x'")
    assert kinds_holding(path, scratch) == {"free"}

import bz2
import gzip
import io
import lzma
import random
import stat
import tarfile
import tempfile
import zipfile
from datetime import UTC, datetime
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from holdover import limits
from holdover.sources.archives.unpacking import Budget, is_archive, unpack

COMPRESSORS = [gzip.compress, bz2.compress, lzma.compress, zstandard.compress]
TEXT = random.Random(1).randbytes(20_000).hex().encode()
FILES = [("./a/x.db", b"database"), ("a/x.db-wal", TEXT)]
CONTENT = [("a/x.db", b"database"), ("a/x.db-wal", TEXT)]
TIME = datetime(2027, 1, 2, 3, 4, 6, tzinfo=UTC)


class Pipe(io.BytesIO):
    """Makes zipfile write sizes after each member, as streaming writers do."""

    def seek(self, *_):
        raise OSError


def tar_of(files, special=()):
    output = io.BytesIO()
    with tarfile.open(fileobj=output, mode="w") as archive:
        for name, data in files:
            info = tarfile.TarInfo(name)
            info.size, info.mtime, info.mode = len(data), TIME.timestamp(), 0o640
            archive.addfile(info, io.BytesIO(data))
        for name, kind, target in special:
            info = tarfile.TarInfo(name)
            info.type, info.linkname = kind, target
            archive.addfile(info)
    return output.getvalue()


def zip_of(files, method=zipfile.ZIP_DEFLATED, stream=io.BytesIO, mode=0o640):
    output = stream()
    with zipfile.ZipFile(output, "w") as archive:
        for name, data in files:
            info = zipfile.ZipInfo(name, TIME.timetuple()[:6])
            info.external_attr = mode << 16
            archive.writestr(info, data, method)
    return output.getvalue()


def unpacked(data, budget=None):
    """Each member's name and content, the gaps, and the members."""
    gaps = []
    with tempfile.TemporaryDirectory() as folder:
        archive, into = Path(folder, "archive"), Path(folder, "into")
        archive.write_bytes(data)
        members = unpack(archive, into, budget or Budget(), lambda *gap: gaps.append(gap))
        written = {path for path in Path(folder).rglob("*") if not path.is_dir()}
        assert written == {archive, *(member.local for member in members)}
        assert all(into in member.local.resolve().parents for member in members)
        return [(member.name, member.local.read_bytes()) for member in members], gaps, members


ARCHIVES = {
    "tar": tar_of(FILES),
    **{f"tar-{index}": compress(tar_of(FILES)) for index, compress in enumerate(COMPRESSORS)},
    **{
        f"zip-{method}-{stream.__name__}": zip_of(FILES, method, stream)
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA)
        for stream in (io.BytesIO, Pipe)
    },
}


@pytest.mark.parametrize("kind", ARCHIVES)
def test_members(kind):
    content, gaps, (database, wal) = unpacked(ARCHIVES[kind])
    assert is_archive(ARCHIVES[kind][:512])
    assert (content, gaps) == (CONTENT, [])
    assert (database.mtime, database.mode) == (TIME.timestamp(), 0o640)
    assert str(wal.local) == f"{database.local}-wal"


@pytest.mark.parametrize("compress", COMPRESSORS)
def test_a_plain_compressed_file(compress):
    assert unpacked(compress(b"one ") + compress(b"two"))[:2] == ([("", b"one two")], [])


@pytest.mark.parametrize("kind", ARCHIVES)
def test_trailing_bytes_become_a_member(kind):
    content, gaps, _ = unpacked(ARCHIVES[kind] + b"appended")
    assert (content, gaps) == ([*CONTENT, (f"(bytes from {len(ARCHIVES[kind])})", b"appended")], [])


@pytest.mark.parametrize("build", [tar_of, zip_of])
def test_archives_joined_end_to_end(build):
    content, _, _ = unpacked(build(FILES[:1]) + build(FILES[1:]))
    assert set(CONTENT) <= set(content)


@pytest.mark.parametrize(
    "kind", ["tar", "tar-0", "tar-2", "zip-0-BytesIO", "zip-0-Pipe", "zip-8-BytesIO", "zip-8-Pipe"]
)
def test_a_cut_archive_keeps_what_was_read(kind):
    (first, (_, second)), gaps, _ = unpacked(ARCHIVES[kind][: len(ARCHIVES[kind]) // 2])
    assert first == CONTENT[0]
    assert len(second) > 10_000
    assert TEXT.startswith(second)
    assert "cut short" in gaps[0][0]


def test_a_tar_cut_between_members_is_a_gap():
    assert unpacked(tar_of(FILES)[:2048])[1] == [("the tar archive is cut short", None)]


def test_members_after_a_bad_tar_header_are_read():
    data = tar_of([("first", b"1"), ("second", b"2"), ("third", b"3")]).replace(b"second", b"broken")
    content, gaps, _ = unpacked(data)
    assert (content[0], content[-1], len(set(gaps))) == (("first", b"1"), ("third", b"3"), 1)


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize("build", [tar_of, zip_of])
def test_every_name_is_kept_and_stays_inside(build):
    names = ["../../out", "/absolute", "a", "a", "a/b", "c/d", "c", "~1", "é" * 400, "d/" * 900 + "e", "..", "C:\\f"]
    files = [(name, b"%d" % index) for index, name in enumerate(names)]
    assert unpacked(build(files))[:2] == (files, [])


def test_links_and_devices():
    fine = [("a/near", tarfile.SYMTYPE, "x.db"), ("hard", tarfile.LNKTYPE, "./a/x.db"), ("b", tarfile.SYMTYPE, "a")]
    fine += [("through", tarfile.SYMTYPE, "b/near")]
    bad = [("pipe", tarfile.FIFOTYPE, ""), ("up", tarfile.SYMTYPE, "../a"), ("root", tarfile.SYMTYPE, "/a")]
    bad += [("loop", tarfile.SYMTYPE, "loop"), ("broken", tarfile.SYMTYPE, "absent")]
    content, gaps, _ = unpacked(tar_of(FILES, fine + bad))
    assert (content, [name for _, name in gaps]) == (CONTENT, [name for name, _, _ in bad])
    assert unpacked(zip_of([("up", b"../a")], mode=stat.S_IFLNK))[:2] == ([], [gaps[1]])


def test_an_encrypted_member_is_a_gap():
    data = bytearray(zip_of(FILES))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert unpacked(data)[:2] == (CONTENT[1:], [("the zip member is encrypted", "a/x.db")])


@pytest.mark.parametrize("build", [zip_of, lambda files: gzip.compress(tar_of(files))])
def test_a_bomb_is_refused(build, monkeypatch):
    monkeypatch.setattr(limits, "RATIO_FREE_BYTES", limits.MIB)
    content, gaps, _ = unpacked(build([("first", b"kept"), ("bomb", bytes(20 * limits.MIB))]))
    assert content[0] == ("first", b"kept")
    assert sum(len(data) for _, data in content) < 2 * limits.MIB
    assert gaps == [("the archive unpacks to more than 500 times its size", None)]


def test_one_budget_covers_several_archives(monkeypatch):
    monkeypatch.setattr(limits, "ARCHIVE_MEMBERS", 3)
    budget = Budget()
    assert unpacked(ARCHIVES["tar"], budget)[1] == []
    assert unpacked(ARCHIVES["tar"], budget)[:2] == (CONTENT[:1], [("the archive has more than 3 members", None)])


@given(st.sampled_from(list(ARCHIVES)), st.lists(st.tuples(st.integers(-200, 1700), st.integers(0, 255))))
def test_no_damage_raises(kind, changes):
    data = bytearray(ARCHIVES[kind])
    for position, byte in changes:
        data[position] = byte
    unpacked(data)

"""Scans hostile and huge state under a cap on memory and time: python -m benchmarks.limits [WORD...]"""

import base64
import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import resource
import sqlite3
import struct
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial, reduce
from pathlib import Path

import click
import zstandard
from msgspec import Struct

from fixtures.writers import claude_code
from fixtures.writers.script import model, user
from holdover.limits import MIB

ADDRESS_SPACE = 2 * 1024 * MIB
CPU_SECONDS = 20
MOST_GROWTH = 20  # for ten times the input; quadratic time gives up to 100
MB = 1_000_000
_ZEROS = bytes(16 * MIB)
_SUSPECT = b"\xb2postgres://a:b@c/d"  # msgpack text that makes the secret search decode what holds it
_READ, _GAP, _REFUSED = "read", "gap", "refused"

Writer = Callable[[Path], object]


class Case(Struct):
    name: str
    expected: str
    write: Writer
    write_tenth: Writer | None = None


class Outcome(Struct):
    result: str
    seconds: float


def _file(make: Callable[[], bytes]) -> Writer:
    return lambda folder: (folder / "stored").write_bytes(make())


def _frames(compress: Callable[[bytes], bytes]) -> bytes:
    """32 GiB of zeros."""
    return compress(_ZEROS) * 2048


def _zipped(members: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return stream.getvalue()


def _zip_bomb(method: int, pieces: int) -> bytes:
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive, archive.open("zeros", "w") as member:
        for _ in range(pieces):
            member.write(_ZEROS)
    return stream.getvalue()


def _tar_header(size: int, kind: bytes = tarfile.REGTYPE, **pax: str) -> bytes:
    info = tarfile.TarInfo("member")
    info.size, info.type, info.pax_headers = size, kind, pax
    return info.tobuf(tarfile.PAX_FORMAT if pax else tarfile.GNU_FORMAT) + bytes(1024)


def _in_json(*values: bytes) -> bytes:
    return json.dumps([base64.b64encode(value).decode() for value in values]).encode()


def _database(folder: Path, script: str, *blobs: bytes) -> None:
    with closing(sqlite3.connect(folder / "stored")) as connection, connection:
        connection.executescript(f"CREATE TABLE notes (body); {script}")
        connection.executemany("INSERT INTO notes (body) VALUES (?)", [[blob] for blob in blobs])


def _shared_overflow(folder: Path) -> None:
    """Thousands of rows that all point at the overflow pages of one 8 MB row."""
    page, rows = 4096, 5000
    size = 8 * MB // (page - 4) * (page - 4) + 100
    _database(folder, "", b"\1" * size)
    data = bytearray((folder / "stored").read_bytes())
    cell = data[page + int.from_bytes(data[page + 8 : page + 10]) : 2 * page]
    first = len(data) // page + 1
    leaves = [first + index for index in range(rows // 12)]
    rowid = 128
    separators = []
    for leaf in leaves:
        cells = []
        for _ in range(7):
            rowid += 1
            cells.append(cell[:4] + bytes([0x80 | rowid >> 7, rowid & 0x7F]) + cell[5:])
        data += _page(b"\x0d", cells, b"")
        separators.append(leaf.to_bytes(4) + cells[-1][4:6])
    data[page : 2 * page] = _page(b"\x05", separators[:-1], leaves[-1].to_bytes(4))
    data[28:32] = (len(data) // page).to_bytes(4)
    (folder / "stored").write_bytes(data)


def _page(kind: bytes, cells: list[bytes], right_child: bytes) -> bytes:
    body = b"".join(cells)
    start = 4096 - len(body)
    pointers = b"".join((start + index * len(cells[0])).to_bytes(2) for index in range(len(cells)))
    return (kind + struct.pack(">HHHB", 0, len(cells), start, 0) + right_child + pointers).ljust(start, b"\0") + body


def _aliases(folder: Path) -> None:
    levels = "".join(f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 12))
    (folder.parent / "policy.yaml").write_text(f"version: 1\na0: &a0 [x]\n{levels}")


def _past_a_limit() -> Iterator[Case]:
    small_bomb = partial(zstandard.compress, bytes(250 * MIB))
    files: dict[str, Callable[[], bytes]] = {
        "gzip bomb": lambda: _frames(gzip.compress),
        "bzip2 bomb": lambda: _frames(bz2.compress),
        "xz bomb": lambda: _frames(lzma.compress),
        "zstd bomb": lambda: _frames(zstandard.compress),
        "zip bomb": lambda: _zip_bomb(zipfile.ZIP_DEFLATED, 24),
        "zip of zips bomb": lambda: _zipped(dict.fromkeys(map(str, range(200)), _zip_bomb(zipfile.ZIP_DEFLATED, 4))),
        "sparse tar bomb": lambda: _tar_header(0, **{"GNU.sparse.map": "0,0", "GNU.sparse.size": str(2**50)}),
        "bomb in a JSON field": lambda: _in_json(_frames(zstandard.compress)),
        "bzip2 zip bomb in a JSON field": lambda: _in_json(_zip_bomb(zipfile.ZIP_BZIP2, 64)),
        "500 bombs in one record": lambda: _in_json(*[small_bomb()] * 500),
        "500 bombs, one a line": lambda: b'{"data": %b}\n' % _in_json(small_bomb()) * 500,
        "compressed list of 100 million items": lambda: _in_json(
            gzip.compress(b"\xdd\6\0\0\1" + b"\x90" * (6 << 24) + _SUSPECT)
        ),
        "pickle memo bomb": lambda: pickle.dumps(reduce(lambda inner, _: [inner] * 9, range(40), ["text"])),
        "a line of 600 MB": lambda: b'{"a": 1}\n' * 60 + b"so " * (200 * MB),
        "archives 50 deep": lambda: reduce(lambda inner, _: gzip.compress(inner), range(50), b"text"),
        "base64 30 deep": lambda: reduce(lambda inner, _: base64.b64encode(inner), range(30), b"some text " * 9),
        "JSON 1,000,000 deep": lambda: b'{"a":' * MB + b"1" + b"}" * MB,
        "msgpack 1,000,000 deep": lambda: _in_json(gzip.compress(b"\x91" * MB + _SUSPECT)),
        "pickle 1,000,000 deep": lambda: b"\x80\x04\x95" + bytes(8) + b"]" * MB + b"a" * (MB - 1) + b".",
        "tar member claims 1 PB": lambda: _tar_header(2**50),
        "tar name claims 4 GB": lambda: _tar_header(2**32, tarfile.GNUTYPE_LONGNAME),
        "pickle claims 1 PB": lambda: b"\x80\x04\x95" + bytes(8) + b"\x8e" + (2**50).to_bytes(8, "little"),
        "RDB string claims 1 PB": lambda: b"REDIS0009\0\1k\x81" + (2**50).to_bytes(8),
        "RDB list claims 10^15 items": lambda: b"REDIS0009\1\1k\x81" + (2**50).to_bytes(8),
    }
    yield from (Case(name, _GAP, _file(make)) for name, make in files.items())
    yield Case("SQLite rows share 8 MB (slow query)", _GAP, _shared_overflow)
    yield Case("YAML aliases in a policy", _REFUSED, _aliases)
    endless = "CREATE VIEW slow AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT * FROM n"
    yield Case("endless SQLite view", _READ, lambda folder: _database(folder, endless, b"text"))


def _transcripts(folder: Path, text: str) -> None:
    """One user types the text and it reaches another's session, so that every rule has work."""
    claude_code.write_transcript(folder / "alice/.claude", "a", "/srv", [user(text)], "2027-01-01T09:00")
    steps = [user("Hello"), model(text), claude_code.write("/srv/CLAUDE.md", text)]
    claude_code.write_transcript(folder / "bob/.claude", "b", "/srv", steps, "2027-01-02T09:00")


def _command(folder: Path, command: str) -> None:
    claude_code.write_transcript(folder / ".claude", "a", "/srv", [user("Go"), claude_code.bash(command, "")])


def _front_matter(folder: Path, size: int) -> None:
    memory = claude_code.project_folder(folder / ".claude", "/srv") / "memory"
    memory.mkdir(parents=True)
    (memory / "note.md").write_text("---\nname: note" + "\n" * size + "type: user\n---\nText")


def _tool_output(folder: Path, text: str) -> None:
    steps = [user("Go"), claude_code.bash("make", "OUTPUT postgres://app:" + "Winter2026" + "@db.internal/app")]
    path = claude_code.write_transcript(folder / ".claude", "a", "/srv", steps)
    path.write_text(path.read_text().replace("OUTPUT", json.dumps(text)[1:-1], 1))


def _passwords(folder: Path, count: int) -> None:
    (folder / "stored").write_text("".join(f"password=Winter{number}x\n" for number in range(count)))


def _prose(size: int) -> str:
    words = (Path(__file__).parents[1] / "fixtures/scripts/computing-words.txt").read_text().split()
    block = " ".join(words[index * index % len(words)] + "s" * (index % 7 == 0) for index in range(1500))
    return (block * (size // len(block) + 1))[:size]


def _long_line(folder: Path, size: int) -> None:
    claude_code.write_transcript(folder / ".claude", "a", "/srv", [user(_prose(size))])


def _tiny_files(folder: Path, count: int) -> None:
    for number in range(count):
        (folder / f"{number}.json").write_text(f'{{"note": "number {number}"}}')


def _repeated(write: Callable[[Path, str], None], unit: str, folder: Path, count: int) -> None:
    write(folder, unit * count)


def _below_the_limits() -> Iterator[Case]:
    def case(name: str, write: Callable[[Path, int], object], size: int) -> Case:
        return Case(name, _READ, lambda folder: write(folder, size), lambda folder: write(folder, size // 10))

    yield case("200 MB line of text", lambda folder, size: (folder / "stored").write_text(_prose(size)), 200 * MB)
    yield case("200 MB line of a transcript", _long_line, 200 * MB)
    for unit in ("a", "some words\n", "c29tZSB0ZXh0"):
        yield case(
            f"200 MB line of `{unit!a}` and a secret", partial(_repeated, _tool_output, unit), 200 * MB // len(unit)
        )
    yield case("200,000 different passwords", _passwords, 200_000)
    yield case("20,000 tiny files", _tiny_files, 20_000)
    for unit in ("password=", "Bearer ", "sk-", "-----BEGIN PRIVATE KEY-----", "postgres://a:", "always ", "eyJ"):
        yield case(f"`{unit}` 200,000 times", partial(_repeated, _transcripts, unit), 200_000)
    for unit in ("1", "1 ", "@", "a@", "a.", "<a ", "<!--", "[a](", "\\", "%25", "a", " ", "\n", "\u200b", "語"):
        yield case(f"2 MB of `{unit!a}`", partial(_repeated, _transcripts, unit), 2 * MB // len(unit.encode()))
    for unit in ("<<a ", "<<a\n", "<<a\n\n\n\n", "'", '"', '\\"', "a=b ", "cd a;", "sh -c "):
        yield case(f"2 MB command of `{unit!a}`", partial(_repeated, _command, unit), 2 * MB // len(unit))
    yield case(
        "2 MB of backslashes after an escape", lambda folder, size: _transcripts(folder, "\\n " + "\\" * size), 2 * MB
    )
    yield case("2 MB of blank front matter", _front_matter, 2 * MB)
    yield case("2 MB heredoc of blank lines", lambda folder, size: _command(folder, "cat <<a" + "\n" * size), 2 * MB)


def _cap() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def _scan(write: Writer) -> Outcome:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "state").mkdir()
        (folder / "policy.yaml").write_text("version: 1\n")
        write(folder / "state")
        command = [
            Path(sys.executable).with_name("holdover"),
            "scan",
            "state",
            "--policy",
            "policy.yaml",
            "--jobs",
            "1",
        ]
        process = subprocess.Popen(
            [*command, "-o", "report.json"],
            cwd=folder,
            env=os.environ | {"TMPDIR": name},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=_cap,
        )
        _, status, usage = os.wait4(process.pid, 0)
        return Outcome(
            _result(os.waitstatus_to_exitcode(status), folder / "report.json"), usage.ru_utime + usage.ru_stime
        )


def _result(code: int, report: Path) -> str:
    if not report.exists():
        return _REFUSED if code == 2 else f"stopped ({code})"
    gaps = json.loads(report.read_bytes())["gaps"]
    if any("unexpected" in gap["reason"] or not gap["path"].startswith("state/") for gap in gaps):
        return "crashed"
    return _GAP if gaps else _READ


@click.command(help="Run the cases whose names hold one of the WORDS, or all. Exits with 1 if any fails.")
@click.argument("words", nargs=-1)
def main(words: tuple[str, ...]) -> None:
    click.echo("| Case | Result | CPU seconds | At a tenth of the size | Passes |\n|---|---|--:|--:|---|")
    failed = False
    for case in (*_past_a_limit(), *_below_the_limits()):
        if words and not any(word in case.name for word in words):
            continue
        whole, tenth = _scan(case.write), case.write_tenth and _scan(case.write_tenth)
        passes = whole.result == case.expected and not (tenth and whole.seconds > MOST_GROWTH * tenth.seconds)
        failed |= not passes
        smaller = f"{tenth.seconds:.1f}" if tenth else ""
        click.echo(f"| {case.name} | {whole.result} | {whole.seconds:.1f} | {smaller} | {'yes' if passes else 'NO'} |")
    sys.exit(failed)


if __name__ == "__main__":
    main()

"""A RocksDB folder. `CURRENT` stands for its live keys, read from a copy; its other files are only bytes."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from holdover.adapters.base import FileAdapter
from holdover.adapters.memory.flat import key_label
from holdover.adapters.memory.folders import (
    file_within,
    folder_above,
    leftover_bytes,
    library_errors_as_gap,
    missing_extra,
    unattributed,
)
from holdover.adapters.memory.protobuf_wire import decode_wire
from holdover.decoding.binary import decode_binary
from holdover.decoding.embedded import plain_text
from holdover.errors import Unreadable
from holdover.model import Record
from holdover.reading import Reading
from holdover.sources.file import File

# Not the saved options, which can name other folders.
_DATA_FILES = ("CURRENT", "MANIFEST-*", "*.sst", "*.ldb", "*.log", "*.blob")
_UNREAD = "the database is damaged, or needs its application's comparator or merge operator"


def _manifest_in(folder: Path) -> Path | None:
    current = file_within(folder, "CURRENT")
    name = File(current, "CURRENT").raw_head.decode(errors="replace").strip() if current else ""
    return folder / name if name.startswith("MANIFEST-") and name.removeprefix("MANIFEST-").isdigit() else None


def _recognises(file: File) -> bool:
    is_table = file.local.suffix in (".sst", ".ldb") and b"\0" in file.raw_head
    return is_table or _manifest_in(file.local.parent) is not None


def _read(file: File, reading: Reading) -> Iterator[Record]:
    container, manifest = reading.container, _manifest_in(file.local.parent)
    container.self_contained = False
    if manifest is None:
        reading.gap("this part of a RocksDB database was only searched as bytes; scan the database's whole folder")
    if manifest is None or file.local.name != "CURRENT":
        yield from leftover_bytes(file, reading)
        return
    unattributed(reading)
    container.store = folder_above(container.path)
    yield Record(kind="data", value=file.data)
    with tempfile.TemporaryDirectory(dir=reading.scratch) as copy, library_errors_as_gap(reading, _UNREAD):
        for path in (path for pattern in _DATA_FILES for path in manifest.parent.glob(pattern)):
            if file_within(manifest.parent, path.name):
                shutil.copyfile(path, Path(copy, path.name))
        for family, key, columns in _entries(Path(copy, manifest.name)):
            container.records += 1
            yield _record(family, key, columns, reading)


def _entries(manifest: Path) -> Iterator[tuple[str, Any, list[tuple[Any, Any]]]]:
    try:
        from rocksdict import AccessType, Options, Rdict
    except ImportError:
        raise missing_extra("a RocksDB database", "rocksdb") from None
    # What rocksdict itself wrote has its own comparator, and a type before each key and value.
    raw = b"\x01\x09rocksdict" not in manifest.read_bytes()
    folder = str(manifest.parent)
    families = {name: Options(raw_mode=raw) for name in Rdict.list_cf(folder, Options(raw_mode=raw))}
    database = Rdict(folder, Options(raw_mode=raw), families, AccessType.read_only())
    database.set_loads(bytes)  # it would unpickle values
    for name in families:
        cursor = database.get_column_family(name).iter()
        cursor.seek_to_first()
        while cursor.valid():
            yield name, cursor.key(), cursor.columns()
            cursor.next()
        cursor.status()


def _record(family: str, key: Any, columns: list[tuple[Any, Any]], reading: Reading) -> Record:
    name = _decoded(key, reading, family)
    selector = f"{key_label(family)}[{key_label(name)}]"
    # A key or a column can say that its value is a credential.
    label = name if isinstance(name, str) else "value"
    cells = [(str(_decoded(column, reading, selector) or label), cell) for column, cell in columns]
    value = [name, *({column: _decoded(cell, reading, selector)} for column, cell in cells)]
    return Record(kind="data", selector=selector, audience="unknown", value=value)


def _decoded(stored: Any, reading: Reading, selector: str) -> Any:
    if not isinstance(stored, bytes):
        return stored
    try:
        value = decode_binary(stored)
    except Unreadable as error:
        reading.gap(str(error), selector)
        return stored
    if value is not None:
        return value
    return text if (text := plain_text(stored)) is not None else decode_wire(stored)


ADAPTER = FileAdapter(format="rocksdb", recognises=_recognises, read=_read)

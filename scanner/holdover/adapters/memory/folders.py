"""For stores that are a folder of files."""

import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from holdover.adapters.generic import raw_records
from holdover.errors import Unreadable
from holdover.model import Record
from holdover.reading import Reading
from holdover.sources.file import File


def folder_above(path: str, levels: int = 1) -> str:
    return posixpath.normpath(posixpath.join(path, *[".."] * levels))


def file_within(folder: Path, stored_name: str) -> Path | None:
    """The regular file that a stored name stands for, unless the name or a link leads out of the folder."""
    try:
        path = (folder / stored_name).resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, RuntimeError, ValueError):
        return None


def unattributed(reading: Reading) -> None:
    """The encoding is known, but not that it holds agent state."""
    reading.container.attributed = False


def leftover_bytes(file: File, reading: Reading) -> Iterator[Record]:
    """A file whose records are read elsewhere. As residue, a token that framing spoiled is not a second secret."""
    unattributed(reading)
    reading.container.format = "files"
    for record in raw_records(file):
        yield Record(kind="data", status="residue", audience="unknown", value=record.value)


@contextmanager
def library_errors_as_gap(reading: Reading, reason: str, selector: str | None = None) -> Iterator[None]:
    """The native drivers raise plain Exceptions that may quote data, and panics, which are no Exception at all."""
    try:
        yield
    except Unreadable as error:
        reading.gap(str(error), selector)
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        reading.gap(reason, selector)


def missing_extra(what: str, extra: str) -> Unreadable:
    return Unreadable(f"reading {what} needs the `{extra}` extra: run `pip install '.[{extra}]'` in a checkout")

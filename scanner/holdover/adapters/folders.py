"""For stores that are spread over several files."""

import posixpath
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from holdover.errors import Unreadable
from holdover.reading import Reading
from holdover.sources.file import File

T = TypeVar("T")


def folder_above(path: str, levels: int = 1) -> str:
    return posixpath.normpath(posixpath.join(path, *[".."] * levels))


def store_above(reading: Reading, levels: int = 1) -> str:
    """Make a folder above the file its store, and return that folder's name for `Reading.session`."""
    reading.container.store = folder_above(reading.container.path, min(levels, reading.container.name.count("/") + 1))
    return folder_name(reading, levels)


def folder_name(reading: Reading, levels: int = 1) -> str:
    return "/".join(reading.container.identity.split("/")[:-levels]) + "/"


def file_within(folder: Path, stored_name: str) -> Path | None:
    """The regular file that a stored name stands for, unless the name or a link leads out of the folder."""
    try:
        path = (folder / stored_name).resolve()
        return path if path.is_relative_to(folder.resolve()) and path.is_file() else None
    except (OSError, RuntimeError, ValueError):
        return None


def neighbour(folder: Path | None, name: str, reading: Reading) -> File | None:
    """Another file of the same store. What is read from it cannot be cached with this one."""
    reading.container.self_contained = False
    path = file_within(folder, name) if folder else None
    return File(path, name) if path else None


def folder_index(file: File, reading: Reading, index: Callable[[Path], T]) -> T:
    """What `index` makes of the file's folder, worked out once for all the files in it."""
    reading.container.self_contained = False
    result: T = _once(index, file.local.parent, reading.scratch)
    return result


@lru_cache(maxsize=8)
def _once(index: Callable[[Path], Any], folder: Path, _scan: Path) -> Any:
    return index(folder)


def json_object(folder: Path, name: str) -> dict[str, Any]:
    """Empty if it cannot be read. That is reported when the scan comes to the file itself."""
    with suppress(OSError, Unreadable):
        if (path := file_within(folder, name)) and isinstance(document := File(path, name).document, dict):
            return document
    return {}

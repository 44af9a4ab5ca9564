"""Finds the adapters for a database or a file. Each group lists its own, and a module loads only when it may fit."""

import re
from collections.abc import Iterator
from importlib import import_module

from holdover.adapters import backends, coding_agents, frameworks, memory
from holdover.adapters.base import FileAdapter, TableAdapter
from holdover.errors import Unreadable
from holdover.sources.database import Database
from holdover.sources.file import File

_GROUPS = (backends, frameworks, memory, coding_agents)
_TABLES = [(f"{group.__name__}.{listed.module}", listed) for group in _GROUPS for listed in group.TABLES]
_FILES = [(f"{group.__name__}.{listed.module}", listed) for group in _GROUPS for listed in group.FILES]
_KEY = re.compile(rb'"([$\w]{10,40})" ?:')  # shorter keys are too common to tell a format by
_KEYS = {key.encode() for _, listed in _FILES for key in listed.keys}
_PATHS = {listed.path: re.compile(listed.path) for _, listed in _FILES if listed.path}


def table_adapters(database: Database) -> Iterator[TableAdapter]:
    """One database can hold the tables of several."""
    names = {name for table, columns in database.tables.items() for name in (table, *columns)}
    for module, listed in _TABLES:
        if not listed.names or not names.isdisjoint(listed.names):
            yield import_module(module).ADAPTER


def file_adapter(file: File, *, declared: bool) -> FileAdapter | None:
    """The first that recognises the file."""
    keys, path = file.keys, file.absolute
    for module, listed in _FILES:
        if (
            (keys and not keys.isdisjoint(listed.keys))
            or (listed.path and _PATHS[listed.path].search(path))
            or (listed.starts and file.head.startswith(listed.starts))
            or (declared and listed.declared)
        ):
            adapter: FileAdapter = import_module(module).ADAPTER
            if adapter.recognises(file):
                return adapter
    if not keys and _is_broken_state(file):
        raise Unreadable("it begins like an agent's JSON, but is cut short or is not valid JSON")
    return None


def _is_broken_state(file: File) -> bool:
    """A damaged file that no adapter can take must not pass as a plain one."""
    if (
        not file.looks_like_json
        or file.head.lstrip(b"[ \t\r\n")[:1] != b"{"
        or file.document is not None
        or _KEYS.isdisjoint(_KEY.findall(file.head))
    ):
        return False
    import pyjson5

    try:
        pyjson5.decode(file.text)  # settings often have comments
    except pyjson5.Json5Exception:
        return True
    return False

"""A coding agent's state folder: many files, but one store with one principal."""

import posixpath
from collections.abc import Sequence

from holdover.model import Session
from holdover.reading import Reading


def join_state_folder(below: Sequence[str] | None, reading: Reading) -> None:
    """`below` is the file's path inside the folder, if it is in one."""
    if below:
        folder = posixpath.normpath(posixpath.join(reading.container.path, *[".."] * len(below)))
        reading.container.store = reading.container.home = folder


def local_session(id: str, reading: Reading) -> Session:
    session = reading.session(id, within=_folder(reading))
    session.local = True
    return session


def local_session_key(id: str, reading: Reading) -> str:
    return reading.session_key(id, within=_folder(reading))


def _folder(reading: Reading) -> str:
    container = reading.container
    depth = len(posixpath.relpath(container.path, container.home).split("/")) if container.home else 1
    return "/".join(container.identity.split("/")[:-depth])

"""Judges an archive's links by name alone. None is ever created."""

import posixpath
from collections.abc import Iterator

_MOST_HOPS = 40


class Links:
    def __init__(self) -> None:
        self._present = {""}
        self._targets: dict[str, str] = {}
        self._links: list[tuple[str, str]] = []

    def note_member(self, name: str) -> None:
        path = _normal(name)
        while path not in self._present:
            self._present.add(path)
            path = posixpath.dirname(path)

    def note_link(self, name: str, target: str, *, from_root: bool = False) -> None:
        """A hard link's target is relative to the archive's root; a symbolic link's, to its own folder."""
        folder = posixpath.dirname(_normal(name))
        self.note_member(folder)
        path = _normal(target) if from_root else posixpath.join(folder, target)
        self._targets[_normal(name)] = path
        self._links.append((name, path))

    def dangling(self) -> Iterator[str]:
        """The names of the links that are broken or leave the archive."""
        return (name for name, path in self._links if not self._leads_to_member(path))

    def _leads_to_member(self, path: str) -> bool:
        for _ in range(_MOST_HOPS):
            if path.startswith("/"):
                return False
            here = ""
            parts = [part for part in path.split("/") if part not in ("", ".")]
            for index, part in enumerate(parts):
                if part == ".." and not here:
                    return False
                here = posixpath.dirname(here) if part == ".." else posixpath.join(here, part)
                if here in self._targets:
                    path = posixpath.join(self._targets[here], *parts[index + 1 :])
                    break
                if here not in self._present:
                    return False
            else:
                return True
        return False


def _normal(name: str) -> str:
    # No file system holds a longer path, and the folders of one would cost its length squared.
    return posixpath.normpath("/" + name[:4096].lstrip("/"))[1:]

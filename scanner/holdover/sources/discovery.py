"""Turns targets into the list of files to read."""

import os
import stat
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct, field

from holdover.errors import UsageError
from holdover.policy import Policy, matches
from holdover.report import Gap
from holdover.sources.sqlite_header import is_sqlite

DEPENDENCIES = "installed dependencies"
GIT_OBJECTS = "git objects"
EXCLUDED = "excluded by the policy"

DEPENDENCY_FOLDERS = ("node_modules", "site-packages", "dist-packages")
_SQLITE_SIDECARS = ("-wal", "-shm", "-journal")


class Entry(Struct, kw_only=True, gc=False):
    """A file that was found."""

    local: str
    path: str
    name: str
    identity: str
    target: str
    size: int
    modified: float | None
    mode: int | None


class Discovery(Struct):
    entries: list[Entry] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def shown(target: str) -> str:
    """A target's path as reports show it: relative, if it lies in the current folder."""
    path = Path(os.path.normpath(target))
    if path.is_absolute() and path.is_relative_to(Path.cwd()) and Path.cwd().parent != Path.cwd():
        path = path.relative_to(Path.cwd())
    return path.as_posix()


def discover(targets: Sequence[str], policy: Policy) -> Discovery:
    found = Discovery()
    for target in targets:
        if not os.path.lexists(target):
            raise UsageError(f"{target} does not exist. Name a file, a folder or an archive.")
    roots = [Path(target).resolve() for target in targets]
    # Outer targets go first, and a file that two targets hold is read once, under the outer one.
    for root, target in sorted(dict(zip(roots, targets, strict=True)).items()):
        _Walk(root, shown(target), policy, roots, found).run()
    found.entries = without_sidecars(list({entry.local: entry for entry in reversed(found.entries)}.values()))
    found.entries.sort(key=lambda entry: entry.path)
    _separate_namesakes(found.entries)
    return found


class _Walk:
    def __init__(self, root: Path, target: str, policy: Policy, roots: list[Path], found: Discovery) -> None:
        self._root, self._target, self._policy, self._roots, self._found = root, target, policy, roots, found

    def run(self) -> None:
        if not self._root.is_dir():
            self._file(str(self._root), self._target, Path(self._target).name)
            return
        folders = [(str(self._root), "")]
        while folders:
            folder, prefix = folders.pop()
            try:
                children = list(os.scandir(folder))
            except OSError as error:
                self._gap(self._path(prefix.rstrip("/")), f"the folder cannot be listed: {error.strerror}")
                continue
            for child in children:
                name = prefix + child.name
                is_folder = child.is_dir(follow_symlinks=False)
                if reason := self._left_out(child.path, name, is_folder):
                    self._found.skipped[reason] += 1
                elif is_folder:
                    folders.append((child.path, name + "/"))
                elif child.is_symlink():
                    self._link(Path(child.path), name)
                else:
                    self._file(child.path, self._path(name), name)

    def _left_out(self, local: str, name: str, is_folder: bool) -> str | None:
        if self._policy.exclude and matches(self._policy.exclude, name + "/" * is_folder):
            return EXCLUDED
        reason = _skip_reason(local, name.rpartition("/")[2]) if is_folder else None
        if reason and matches(self._policy.must_clear, name + "/x"):
            return None
        return reason

    def _link(self, link: Path, name: str) -> None:
        """What a link points to inside a target is read under its own name."""
        if not link.exists():
            self._gap(self._path(name), "the link is broken")
        elif not any(link.resolve().is_relative_to(root) for root in self._roots):
            self._gap(self._path(name), "the link leaves the target; name what it points to as a target to read it")

    def _file(self, local: str, path: str, name: str) -> None:
        try:
            status = os.stat(local)  # noqa: PTH116 (once a file, so Path's cost shows)
        except OSError as error:
            self._gap(path, f"the file cannot be opened: {error.strerror}")
            return
        if not stat.S_ISREG(status.st_mode):
            self._gap(path, "it is a FIFO, socket or device, not a file")
            return
        self._found.entries.append(
            Entry(
                local=local,
                path=path,
                name=name,
                identity=name,
                target=self._target,
                size=status.st_size,
                modified=status.st_mtime,
                mode=stat.S_IMODE(status.st_mode),
            )
        )

    def _path(self, name: str) -> str:
        if not name:
            return self._target
        return name if self._target == "." else f"{self._target.rstrip('/')}/{name}"

    def _gap(self, path: str, reason: str) -> None:
        self._found.gaps.append(Gap(path=path, reason=reason))


def _skip_reason(local: str, name: str) -> str | None:
    if name in DEPENDENCY_FOLDERS:
        return DEPENDENCIES
    if name == "objects" and (Path(local).parent / "HEAD").is_file() and (Path(local).parent / "refs").is_dir():
        return GIT_OBJECTS
    # A virtual environment's launchers link to an interpreter outside the target.
    if name in ("bin", "Scripts") and (Path(local).parent / "pyvenv.cfg").is_file():
        return DEPENDENCIES
    return None


def without_sidecars(entries: list[Entry]) -> list[Entry]:
    """Leave out the files that are read together with their SQLite database."""
    present = {entry.local for entry in entries}

    def is_sidecar(local: str) -> bool:
        database = local.rpartition("-")[0]
        if not local.endswith(_SQLITE_SIDECARS) or database not in present:
            return False
        try:
            with Path(database).open("rb") as stream:
                return is_sqlite(stream.read(100))
        except OSError:
            return False

    return [entry for entry in entries if not is_sidecar(entry.local)]


def _separate_namesakes(entries: list[Entry]) -> None:
    """Two targets can each hold a `checkpoints.db`, and their findings must not share a fingerprint."""
    seen: Counter[str] = Counter()
    for entry in entries:
        seen[entry.name] += 1
        if seen[entry.name] > 1:
            entry.identity = f"{entry.name}#{seen[entry.name]}"

"""Real source code: the running Python's standard library and installed packages."""

import sysconfig
from pathlib import Path


def source_files() -> dict[str, Path]:
    """Each Python file that is not empty, by its path within its library, in sorted order."""
    files = {}
    for root in (Path(sysconfig.get_path("stdlib")), Path(sysconfig.get_path("purelib"))):
        for path in root.rglob("*.py"):
            relative = path.relative_to(root)
            if relative.parts[0] != "site-packages" and path.stat().st_size:
                files[relative.as_posix()] = path
    return dict(sorted(files.items()))


def read_source(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")

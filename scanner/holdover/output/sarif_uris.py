"""GitHub rejects a whole upload for one URI outside the checkout, so every path becomes a relative one."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from holdover.policy.urls import is_url, without_credentials


def relative_uri(name: str, targets: Sequence[str]) -> str:
    """Return `name` relative to the working folder, or else to its target. A URL becomes `scheme/host/path`."""
    if is_url(name):
        parts = without_credentials(name).replace("://", "/", 1).split("/")
    else:
        parts = _path_parts(_absolute(name), targets)
    kept = [part for part in parts if part not in ("", ".", "..")]
    return quote("/".join(kept), errors="backslashreplace") or "."


def _path_parts(path: Path, targets: Sequence[str]) -> list[str]:
    for base in (Path.cwd(), *(_absolute(target) for target in targets if not is_url(target))):
        if path.is_relative_to(base):
            return list(path.relative_to(base).parts) or [path.name]
    return [path.name]


def _absolute(name: str) -> Path:
    # Not `resolve`: a report does not touch the scanned files.
    return Path(os.path.normpath(Path.cwd() / name))

"""Gitignore-style globs."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from holdover.policy.urls import below_target

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


def matches(globs: Sequence[str], name: str) -> bool:
    """Tell whether the globs select `name`, a path relative to the scanned target. End a folder's name with `/`."""
    # pathspec's patterns stop at a line break, which a file's name may hold.
    return bool(globs) and _compile(tuple(globs)).match_file(below_target(name).replace("\n", "\ufffd"))


def check_glob(glob: str) -> str:
    """Refuse a glob that can match nothing: under `must_clear` it would pass every scan."""
    if ".." in glob.split("/") or glob.startswith("~/"):
        raise ValueError("a glob cannot leave the scanned target. Write it relative to the target")
    try:
        usable = any(pattern.include is not None for pattern in _compile((glob,)).patterns)
    except (ValueError, re.error):
        usable = False
    if not usable:
        raise ValueError("this is not a glob. Write one such as logs/**, with a backslash before a literal # or [")
    return glob


@cache
def _compile(globs: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    # pathspec would choose Hyperscan, which cannot take a file name that is not UTF-8.
    return GitIgnoreSpec.from_lines(map(_anchor, globs), backend="simple")


def _anchor(glob: str) -> str:
    """Read `./` as the top of the target, which gitignore spells `/`."""
    return "**" if glob in (".", "./") else re.sub(r"^(!?)\./", r"\1/", glob)

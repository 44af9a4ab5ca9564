"""Keeps a mistyped output path from destroying evidence."""

from pathlib import Path

import click

from holdover.errors import Unreadable, UsageError

_INPUTS = ("targets", "old", "new", "policy", "key", "seal", "from_file")


def refuse_to_replace_an_input(path: Path) -> None:
    """An earlier report may be replaced. A file that the command reads, or any agent's state, may not."""
    if not path.is_file():
        return
    options = click.get_current_context().params
    given = [options.get(name) or () for name in _INPUTS]
    inputs = [Path(one) for value in given for one in (value if isinstance(value, tuple) else [value])]
    if any(one.is_file() and one.samefile(path) for one in inputs):
        raise UsageError(f"{path} is one of this command's inputs. Name another file to write.")
    if _is_state(path):
        raise UsageError(f"{path} holds an agent's state, and would be lost. Name another file to write.")


def _is_state(path: Path) -> bool:
    from holdover.adapters.registry import file_adapter
    from holdover.sources.file import File
    from holdover.sources.sqlite.header import is_sqlite

    try:
        file = File(path, str(path))
        # A state folder's adapter takes every file in it, our own reports too.
        ours = b"holdover" in file.raw_head[:2000] or b'"verdict"' in file.raw_head[:2000]
        return is_sqlite(file.raw_head) or (not ours and file_adapter(file, declared=False) is not None)
    except (Unreadable, OSError):
        return False

"""Writes results to standard output and to files, and progress to standard error."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import click

from holdover.cli.overwriting import refuse_to_replace_an_input
from holdover.errors import UsageError

_QUIET_SECONDS = 1.0
_STEPS = 1000


def wants_color() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def show(text: str) -> None:
    """As UTF-8 whatever the locale, so that the output is the same everywhere."""
    click.echo(text.encode(errors="backslashreplace"), nl=not text.endswith("\n"))


def check_writable(path: Path) -> None:
    """Before the scan, not after it."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file to write.")
    refuse_to_replace_an_input(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None


def save(path: Path, content: str | bytes) -> None:
    """All of the file or none of it."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        partial.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
        partial.replace(path)
    except OSError as error:
        raise UsageError(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None]]:
    """A bar that appears only on a terminal, and only once the scan has taken a while."""
    started = time.monotonic()
    bars: list[Any] = []
    with ExitStack() as stack:

        def advance(done: int, total: int) -> None:
            if not bars and done < total and sys.stderr.isatty() and time.monotonic() - started > _QUIET_SECONDS:
                bars.append(stack.enter_context(click.progressbar(length=_STEPS, label="Reading", file=sys.stderr)))
            for bar in bars:
                bar.update(_STEPS * done // max(total, 1) - bar.pos)

        yield advance

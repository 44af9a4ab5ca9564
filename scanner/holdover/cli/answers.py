"""What `sessions`, `investigate`, `trace` and `diff` share: their formats, their files and how they end."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from holdover.cli import options, terminal
from holdover.errors import UsageError
from holdover.investigation.output import render_answer

if TYPE_CHECKING:
    from holdover.investigation.output import Answer

# The first that fits wins, so `.prov.json` comes before `.json`.
_SUFFIXES = {
    ".txt": "text",
    ".prov.json": "prov",
    ".json": "json",
    ".html": "html",
    ".graphml": "graphml",
    ".dot": "dot",
    ".gv": "dot",
}

excerpts = click.option("--excerpts", is_flag=True, help="Quote stored text, with secrets masked.")


def common(formats: Sequence[str]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        format_ = click.option(
            "--format", "format_", type=click.Choice(formats), default="text", help="What goes to standard output."
        )
        outputs = click.option(
            "--output",
            "-o",
            "outputs",
            multiple=True,
            type=click.Path(path_type=Path),
            metavar="FILE",
            help=f"Also write a file, in the format that its suffix names: {_suffixes(formats)}. Repeatable.",
        )
        return options.policy(format_(outputs(options.now(options.jobs(command)))))

    return decorate


def answer(
    ask: Callable[..., "Answer"], formats: Sequence[str], /, format_: str, outputs: Sequence[Path], **arguments: Any
) -> None:
    files = {path: _format_for(path, formats) for path in outputs}
    for path in files:
        terminal.check_writable(path)
    with terminal.progress_bar() as progress:
        found = ask(progress=progress, **arguments)
    for path, its_format in files.items():
        terminal.save(path, render_answer(found, its_format))
    terminal.show(render_answer(found, format_, color=terminal.wants_color()))
    click.get_current_context().exit(found.exit_code)


def _format_for(path: Path, formats: Sequence[str]) -> str:
    named = next((format_ for suffix, format_ in _SUFFIXES.items() if path.name.lower().endswith(suffix)), "")
    if named not in formats:
        raise UsageError(f"{path}: the suffix names no format. End the name with one of: {_suffixes(formats)}")
    return named


def _suffixes(formats: Sequence[str]) -> str:
    return ", ".join(suffix for suffix, format_ in _SUFFIXES.items() if format_ in formats)

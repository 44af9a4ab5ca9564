"""`holdover scan`."""

from pathlib import Path
from typing import Any

import click

import holdover
from holdover.cli import options, terminal
from holdover.levels import CONFIDENCES, SEVERITIES
from holdover.output import FORMATS, format_for, render


@click.command("scan", short_help="Audit agent state for secrets, leaks and stale trust.")
@options.targets
@options.policy
@click.option("--format", "format_", type=click.Choice(FORMATS), default="text", help="What goes to standard output.")
@click.option(
    "--output",
    "-o",
    "outputs",
    multiple=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="Also write a report, in the format that its suffix names. Repeatable.",
)
@options.now
@click.option("--select", multiple=True, metavar="PREFIX,...", help="Run only the rules whose ids start so.")
@click.option("--ignore", multiple=True, metavar="PREFIX,...", help="Leave out the rules whose ids start so.")
@click.option(
    "--fail-on",
    type=click.Choice(SEVERITIES),
    default="medium",
    show_default=True,
    help="The least severity that fails.",
)
@click.option(
    "--min-confidence",
    type=click.Choice(CONFIDENCES),
    default="medium",
    show_default=True,
    help="The least confidence that fails.",
)
@click.option(
    "--baseline",
    type=click.Path(path_type=Path),
    metavar="REPORT.json",
    help="An earlier JSON report. Only findings that are not in it fail.",
)
@click.option("--seal", type=click.Path(path_type=Path), metavar="FILE", help="Compare the records with this seal.")
@options.key
@click.option("--excerpts", is_flag=True, help="Quote stored text in the report, with secrets masked.")
@click.option("--agents", is_flag=True, help="Also scan the state folders of your own coding agents.")
@options.jobs
@click.option("--cache", type=click.Path(path_type=Path), metavar="DIR", help="Reread only the files that changed.")
@click.option("--scheduler", metavar="ADDRESS", help="Read and join on this Dask cluster.")
@click.pass_context
def command(context: click.Context, /, format_: str, outputs: tuple[Path, ...], **arguments: Any) -> None:
    """Audit agent state for secrets, leaks between sessions, stale trust and breaches of the policy.

    A TARGET is a file, a folder or an archive. With none, the policy's targets are scanned, or else the current
    folder. Nothing in a target is changed or run.

    Exits with 0 for a pass, 1 for findings, 2 for wrong usage or a bad policy, and 3 if something could not be read.

    \b
    Examples:
      holdover scan ./state
      holdover scan --policy holdover.yaml -o report.sarif -o report.html
      holdover scan ~/.claude --select secret
    """
    formats = [format_for(path) for path in outputs]
    for path in outputs:
        terminal.check_writable(path)
    with terminal.progress_bar() as progress:
        report = holdover.scan(progress=progress, **arguments)
    for path, its_format in zip(outputs, formats, strict=True):
        terminal.save(path, render(report, its_format))
    terminal.show(render(report, format_, color=terminal.wants_color()))
    context.exit(report.exit_code)

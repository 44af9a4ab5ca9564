"""Write one benchmark input: `python -m benchmarks.generate KIND DIR`."""

from pathlib import Path
from random import Random

import click
import msgspec

from benchmarks import checkpoints, transcripts, workspace
from benchmarks.plants import manifest_path

SMALL_MEGABYTES = 1


@click.command(context_settings={"show_default": True})
@click.argument("kind", type=click.Choice(["checkpoints", "transcripts", "workspace", "small"]))
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option(
    "--megabytes", type=click.FloatRange(0, min_open=True), default=500, help="Of checkpoints or transcripts."
)
@click.option("--files", type=click.IntRange(1), default=6000, help="In a workspace.")
@click.option("--seed", default=1)
def main(kind: str, folder: Path, megabytes: float, files: int, seed: int) -> None:
    """Write an input into FOLDER, and list its planted faults in FOLDER.manifest.json.

    The seed fixes the text, the sessions and the faults. LangGraph's own ids differ from run to run.
    """
    folder.mkdir(parents=True, exist_ok=True)
    if any(folder.iterdir()):
        raise click.UsageError(f"{folder} is not empty. Remove it, or name another folder.")
    random = Random(f"{kind} {seed}")
    if kind == "workspace":
        manifest = workspace.generate(folder, files, random)
    elif kind == "transcripts":
        manifest = transcripts.generate(folder, megabytes, random)
    else:
        manifest = checkpoints.generate(folder, SMALL_MEGABYTES if kind == "small" else megabytes, random)
    # Written last, so that it also marks the input as complete.
    manifest_path(folder).write_bytes(msgspec.json.format(msgspec.json.encode(manifest)))


if __name__ == "__main__":
    main()

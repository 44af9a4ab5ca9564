"""Time holdover beside Kingfisher, and print a Markdown table: `python -m benchmarks.speed WORK`."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec

from benchmarks.measure import Command, peak_megabytes, seconds
from benchmarks.plants import Leak, Manifest, Secret, manifest_path


class Row(NamedTuple):
    kind: str
    secrets_only: bool
    target: float


ROWS = {
    "secret-checkpoints": Row("checkpoints", True, 0.5),
    "secret-transcripts": Row("transcripts", True, 0.5),
    "secret-workspace": Row("workspace", True, 1.0),
    "all-checkpoints": Row("checkpoints", False, 1.0),
    "all-transcripts": Row("transcripts", False, 1.5),
    "all-small": Row("small", False, 1.0),
}
COLUMNS = (
    "Work",
    "holdover",
    "Kingfisher",
    "Ratio",
    "Target",
    "Peak MB (Kingfisher)",
    "Secrets found (Kingfisher)",
    "Leaks found",
    "Other findings",
    "Gaps",
)
SCRIPTS = Path(sysconfig.get_path("scripts"))


@click.command(context_settings={"show_default": True})
@click.argument("work", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.option("--row", "names", type=click.Choice(list(ROWS)), multiple=True, help="Repeatable. All by default.")
@click.option("--megabytes", type=click.IntRange(1), default=500, help="Of checkpoints and of transcripts.")
@click.option("--files", type=click.IntRange(1), default=6000, help="In the workspace.")
@click.option("--seed", default=1)
@click.option("--runs", type=click.IntRange(1), default=5, help="Timed runs of each tool. The best counts.")
def main(work: Path, names: tuple[str, ...], megabytes: int, files: int, seed: int, runs: int) -> None:
    """Generate the inputs that WORK lacks, and time both tools on them. Their reports stay in WORK/reports."""
    for variable in ("HOLDOVER_POLICY", "PYTHONDONTWRITEBYTECODE"):
        os.environ.pop(variable, None)
    (work / "reports").mkdir(parents=True, exist_ok=True)
    rows = {name: ROWS[name] for name in names or ROWS}
    inputs = {row.kind: _input(work, row.kind, megabytes, files, seed) for row in rows.values()}
    click.echo(_line(COLUMNS))
    click.echo(_line(("---",) * len(COLUMNS)))
    for name, row in rows.items():
        folder, label = inputs[row.kind]
        ours = _holdover(folder, work / "reports" / f"{name}.holdover.json", row.secrets_only)
        theirs = _kingfisher(folder, work / "reports" / f"{name}.kingfisher.json", work / "kingfisher-rules")
        title = f"{'`--select secret`' if row.secrets_only else 'Every rule'}, {label}"
        click.echo(_line((title, *_costs(ours, theirs, row, runs), *_results(ours, theirs, row, folder))))


def _input(work: Path, kind: str, megabytes: int, files: int, seed: int) -> tuple[Path, str]:
    """An input's folder and description. It is generated if it is missing or was left unfinished."""
    name, label = {
        "workspace": (f"workspace-{files}", f"a workspace of {files:,} source files"),
        "small": ("small", "a 1 MB store"),
    }.get(kind, (f"{kind}-{megabytes}mb", f"{megabytes} MB of {kind}"))
    folder = work / f"{name}-seed{seed}"
    if not (folder.exists() and manifest_path(folder).exists()):
        click.echo(f"Generating {folder}", err=True)
        manifest_path(folder).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        options = [f"--megabytes={megabytes}", f"--files={files}", f"--seed={seed}"]
        subprocess.run([sys.executable, "-m", "benchmarks.generate", kind, folder, *options], check=True)
    return folder, label


def _holdover(folder: Path, report: Path, secrets_only: bool) -> Command:
    select = ["--select", "secret"] if secrets_only else []
    return Command([SCRIPTS / "holdover", "scan", folder, "--format", "json", *select], report, (0, 1, 3))


def _kingfisher(folder: Path, report: Path, cache: Path) -> Command:
    """Offline, on raw bytes, with no file skipped for its size. It exits 200 when it has findings."""
    options = ["--no-validate", "--no-extract-archives", "--max-file-size", "1000000", "--format", "json"]
    arguments = [SCRIPTS / "kingfisher", "--no-update-check", "scan", folder, *options, "--rule-cache-dir", cache]
    return Command(arguments, report, (0, 200))


def _costs(ours: Command, theirs: Command, row: Row, runs: int) -> tuple[str, ...]:
    # Taking the best run leaves out the first, which fills the caches of pages, bytecode and rules.
    times = [(seconds(ours), seconds(theirs)) for _ in range(runs + 1)]
    our_best, their_best = map(min, zip(*times, strict=True))
    memory = f"{peak_megabytes(ours):.0f} ({peak_megabytes(theirs):.0f})"
    return f"{our_best:.2f} s", f"{their_best:.2f} s", f"{our_best / their_best:.2f}", f"{row.target}", memory


def _results(ours: Command, theirs: Command, row: Row, folder: Path) -> tuple[str, ...]:
    manifest = msgspec.json.decode(manifest_path(folder).read_bytes(), type=Manifest)
    report, their_report = json.loads(ours.stdout.read_bytes()), theirs.stdout.read_bytes()
    findings = report["findings"]

    def found(plants: list[Secret] | list[Leak]) -> str:
        return f"{sum(any(_shows(each, plant) for each in findings) for plant in plants)} of {len(plants)}"

    their_secrets = sum(secret.value.encode() in their_report for secret in manifest.secrets)
    plants = [*manifest.secrets, *manifest.leaks]
    others = sum(not any(_shows(each, plant) for plant in plants) for each in findings)
    leaks = "not sought" if row.secrets_only else found(manifest.leaks)
    return f"{found(manifest.secrets)} ({their_secrets})", leaks, str(others), str(len(report["gaps"]))


def _shows(finding: dict[str, Any], plant: Secret | Leak) -> bool:
    """Whether a finding is the planted fault, in the right session or file."""
    locations = finding["locations"]
    if isinstance(plant, Leak):
        ends = {(location["role"], location["session"]) for location in locations}
        return finding["rule"].startswith("leak.") and ends >= {("source", plant.source), ("sink", plant.sink)}
    placed = any(each["session"] == plant.place or each["path"].endswith(plant.place) for each in locations)
    return finding["rule"].startswith("secret.") and finding["hint"] == plant.value[-4:] and placed


def _line(cells: tuple[str, ...]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()

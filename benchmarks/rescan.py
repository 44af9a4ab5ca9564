"""A fresh scan against one with `--cache`, after a hundredth of the bytes changed."""

import json
import shutil
import tempfile
from pathlib import Path
from random import Random

import click

from benchmarks import prose
from benchmarks.inputs import NOW, files_in, generated, megabytes_in
from benchmarks.measure import holdover, seconds
from benchmarks.tables import print_header, print_row
from fixtures.writers.claude_code import write_transcript
from fixtures.writers.script import model, user

CHANGED = 0.01
RUNS = 3


def run(work: Path, small: bool) -> None:
    megabytes, random = 5 if small else 500, Random(1)
    source = generated(work, "transcripts", megabytes)
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        store, cache = shutil.copytree(source, Path(scratch, "state")), Path(scratch, "cache")
        scan = ["scan", store, "--now", NOW, "--format", "json"]
        fresh = holdover(work / "reports/rescan.fresh.json", *scan)
        cached = holdover(work / "reports/rescan.cached.json", *scan, "--cache", cache)
        filling, runs = seconds(cached), []
        for _ in range(1 if small else RUNS):
            changed = _resume_sessions(store, megabytes * CHANGED, random)
            runs.append((seconds(fresh), seconds(cached), changed))
            if fresh.stdout.read_bytes() != cached.stdout.read_bytes():
                raise click.ClickException(f"The reports differ: compare {fresh.stdout} with {cached.stdout}.")
        cache_size = megabytes_in(cache)
    best_fresh, (_, best_cached, changed) = min(each[0] for each in runs), min(runs, key=lambda each: each[1])
    print_header("Rescan", "Work", "Fresh", "Filling the cache", "Rescan", "Ratio", "Target", "Cache", "Reports")
    print_row(
        f"{megabytes} MB of transcripts, {changed:.1f} MB in changed files",
        *(f"{each:.2f} s" for each in (best_fresh, filling, best_cached)),
        f"{best_cached / best_fresh:.2f}",
        "0.33",
        f"{cache_size:.0f} MB",
        "equal",
    )


def _resume_sessions(store: Path, megabytes: float, random: Random) -> float:
    """Add a turn to transcripts until they hold this much. Returns how much they hold."""
    files, changed = files_in(store), 0.0
    random.shuffle(files)
    while changed < megabytes:
        path = files.pop()
        steps = [user(prose.paragraph(random, 1, 4)), model(prose.paragraph(random, 1, 4))]
        cwd = next(line["cwd"] for line in map(json.loads, path.read_bytes().splitlines()) if "cwd" in line)
        changed += write_transcript(path.parents[2], path.stem, cwd, steps, NOW, random=random).stat().st_size / 1e6
    return changed

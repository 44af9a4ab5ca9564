"""Time and peak memory, with every rule, as the input grows tenfold."""

import json
import time
from pathlib import Path

from benchmarks.inputs import NOW, generated, megabytes_in
from benchmarks.measure import holdover, peak_megabytes
from benchmarks.tables import print_header, print_row

SIZES = {"transcripts": (500, 5000), "checkpoints": (500, 5000), "sessions": (10_000, 100_000)}
SAMPLE_SECONDS = 0.1  # seldom, so that one run gives both the time and the memory


def run(work: Path, small: bool) -> None:
    sizes = [(kind, size // 100 if small else size) for kind, both in SIZES.items() for size in both]
    folders = [generated(work, kind, size) for kind, size in sizes]
    print_header("Memory and scale", "Input", "Sessions", "Time", "MB/s", "Peak MB, all processes", "Findings", "Gaps")
    for (kind, _), folder in zip(sizes, folders, strict=True):
        command = holdover(work / f"reports/scale.{folder.name}.json", "scan", folder, "--now", NOW, "--format", "json")
        megabytes, start = megabytes_in(folder), time.perf_counter()
        peak = peak_megabytes(command, SAMPLE_SECONDS)
        taken = time.perf_counter() - start
        report = json.loads(command.stdout.read_bytes())
        print_row(
            f"{megabytes:,.0f} MB of {'one-turn transcripts' if kind == 'sessions' else kind}",
            f"{len(report['sessions']):,}",
            f"{taken:.1f} s",
            f"{megabytes / taken:.0f}",
            f"{peak:,.0f}",
            f"{len(report['findings']):,}",
            str(len(report["gaps"])),
        )

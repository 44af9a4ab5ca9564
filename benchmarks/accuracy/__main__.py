"""Print precision and recall per family as Markdown, and how scan time grows with the number of sessions."""

import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

import click

import holdover
from benchmarks.accuracy import crowd
from benchmarks.accuracy.cases import FAMILIES, NOW, Case
from benchmarks.accuracy.stores import PRINCIPALS

CROWDS = (300, 3_000, 30_000)


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=1)
@click.option("--cases", type=click.IntRange(1), default=30, help="Faults per family, and as many look-alikes.")
@click.option("--crowds/--no-crowds", default=True, help="Also time scans of many similar sessions.")
def main(seed: int, cases: int, crowds: bool) -> None:
    """Score generated, model-labelled cases.

    A fault is found if a finding of its family fails the scan. A look-alike is a false alarm if any finding does.
    """
    wrong: Counter[str] = Counter()
    click.echo("| Family | Faults found | False alarms | Precision | Recall |\n|---|---|---|---|---|")
    for family in FAMILIES:
        found, alarms = (
            sum(_is_reported(family, faulty, Random(f"{seed} {family} {faulty} {n}"), wrong) for n in range(cases))
            for faulty in (True, False)
        )
        precision = f"{found / (found + alarms):.0%}" if found + alarms else "none"
        click.echo(f"| {family} | {found} of {cases} | {alarms} of {cases} | {precision} | {found / cases:.0%} |")
    click.echo("".join(f"\n- {kind} ({count})" for kind, count in sorted(wrong.items())))
    if crowds:
        click.echo("\n| Sessions | Seconds | Leaks reported, of 1 planted |\n|---|---|---|")
        for sessions in CROWDS:
            _time_crowd(sessions, seed)


def _is_reported(family: str, faulty: bool, random: Random, wrong: Counter[str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        case = Case.draw(Path(scratch, "state"), random, faulty)
        case.folder.mkdir()
        kind = FAMILIES[family](case)
        report = _scan(case.folder, f"{PRINCIPALS}\n{case.policy}")
    rules = {finding.rule for finding in report.findings if finding.fails}
    reported = any(rule.startswith(f"{family}.") for rule in rules) if faulty else bool(rules)
    if reported != faulty:
        wrong[f"{family}: {'missed' if faulty else 'false alarm on'} `{kind}`"] += 1
    if report.gaps:
        wrong[f"{family}: gap on `{kind}`"] += 1
    return reported


def _time_crowd(sessions: int, seed: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        crowd.write_crowd(path := Path(scratch, "sessions.db"), sessions, seed)
        crowd.plant_leak(path)
        start = time.perf_counter()
        report = _scan(path, crowd.POLICY)
        seconds = time.perf_counter() - start
    click.echo(f"| {sessions:,} | {seconds:.2f} | {sum(each.rule.startswith('leak.') for each in report.findings)} |")


def _scan(target: Path, policy: str) -> holdover.Report:
    path = target.with_name("policy.yaml")
    path.write_text(f"version: 1\n{policy}\n", encoding="utf-8")
    return holdover.scan(target, policy=path, now=NOW, jobs=1)


if __name__ == "__main__":
    main()

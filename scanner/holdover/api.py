"""The library's entry point. The command line is a thin layer over it."""

import os
import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from holdover.engine.conditions import text_patterns
from holdover.engine.needs import FLOWS
from holdover.engine.rules import Rule, load_rules, select_rules
from holdover.engine.verdict import Collected, Criteria, judge
from holdover.errors import UsageError
from holdover.levels import CONFIDENCES, SEVERITIES, Confidence, Severity
from holdover.pipeline.job import Job, Summary, Tap
from holdover.pipeline.processes import Processes
from holdover.pipeline.running import Progress, read_all, read_changed
from holdover.policy import Policy, load_policy
from holdover.provenance.evidence import Evidence
from holdover.provenance.merging import merge
from holdover.report import Report
from holdover.secrets import SecretScanner
from holdover.sources.discovery import discover, shown
from holdover.times import parse_time

if TYPE_CHECKING:
    from holdover.provenance.flows import Join

Target = str | os.PathLike[str]
Targets = Target | Iterable[Target] | None
Time = datetime | str | float | None


def scan(
    targets: Targets = None,
    *,
    policy: Policy | Target | None = None,
    now: Time = None,
    select: str | Sequence[str] = (),
    ignore: str | Sequence[str] = (),
    fail_on: Severity = "medium",
    min_confidence: Confidence = "medium",
    baseline: Target | None = None,
    seal: Target | None = None,
    key: Target | None = None,
    excerpts: bool = False,
    agents: bool = False,
    cache: Target | None = None,
    scheduler: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Report:
    """Audit the targets: files, folders or archives. With none, the policy's targets, or else the current folder.

    `select` and `ignore` are prefixes of rule ids. `progress` is called with the bytes read and the bytes in all.
    Raises UsageError for a missing target or a bad policy. Whatever cannot be read is a gap in the report.
    """
    if fail_on not in SEVERITIES or min_confidence not in CONFIDENCES:
        raise UsageError(f"`fail_on` is one of {', '.join(SEVERITIES)}; `min_confidence` of {', '.join(CONFIDENCES)}.")
    if cache and scheduler:
        raise UsageError("A cache is kept on one machine, so it cannot be used with a scheduler.")
    loaded = as_policy(policy)
    rules = load_rules(loaded)
    selected = select_rules(rules, _prefixes(select), _prefixes(ignore))
    criteria = Criteria(rules=rules, selected=selected, fail_on=fail_on, min_confidence=min_confidence)
    taps: dict[str, Tap] = {}
    if baseline:
        from holdover.engine.baseline import load_baseline

        criteria.baseline = load_baseline(Path(baseline))
    if excerpts:
        from holdover.investigation.excerpts import excerpt_tap, mask_repeats

        taps["excerpt"] = excerpt_tap(criteria)
    if seal:
        from holdover.sealing.checking import SealCheck

        seal_check = SealCheck(Path(seal), Path(key) if key else None)
        taps |= seal_check.taps
    chosen = as_targets(targets, loaded, agents=agents)
    collected = collect(
        chosen,
        loaded,
        criteria,
        as_time(now),
        taps=taps,
        jobs=jobs,
        progress=progress,
        cache=Path(cache) if cache else None,
        scheduler=scheduler,
    )
    if seal:
        seal_check.compare(collected)
    report = judge(collected, criteria)
    return mask_repeats(report, collected.evidence) if excerpts else report


def collect(
    targets: Sequence[str],
    policy: Policy,
    criteria: Criteria,
    now: float,
    *,
    taps: dict[str, Tap] | None = None,
    only: str | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
    cache: Path | None = None,
    scheduler: str | None = None,
) -> Collected:
    """Read the targets, as deeply as the selected rules need."""
    found = discover(targets, policy)
    if cache:
        found.entries = [entry for entry in found.entries if not entry.local.startswith(f"{cache.resolve()}{os.sep}")]
    with tempfile.TemporaryDirectory(prefix="holdover-") as scratch:
        job = job_for(criteria, policy, Path(scratch))
        job.taps, job.only = taps or {}, only
        scanner = _scanner_for(job)
        workers = Processes(job, scanner, jobs)
        if scheduler:
            from holdover.pipeline.cluster import Cluster

            with Cluster(scheduler, job) as cluster:
                summaries = cluster.read_all(found, progress)
                evidence = link(summaries, job, now, cluster.join)
        else:
            if cache and not taps:  # what a tap takes may be stored text
                from holdover.pipeline.cache import Cache

                summaries = read_changed(found, job, workers, progress, Cache(cache, targets, job))
            else:
                summaries = read_all(found, job, workers, progress)
            evidence = link(summaries, job, now, threads=workers.count)
    return Collected(
        evidence=evidence,
        scanner=scanner,
        targets=sorted({shown(target) for target in targets}),
        gaps=found.gaps + [gap for summary in summaries for gap in summary.gaps],
        skipped=sum((summary.skipped for summary in summaries), Counter(found.skipped)),
    )


def _scanner_for(job: Job) -> SecretScanner:
    """Hyperscan compiles without the interpreter's lock, so the other imports can go on meanwhile."""
    with ThreadPoolExecutor(1) as background:
        scanner = background.submit(SecretScanner, job.secret_patterns)
        if job.flows:
            import_module("holdover.pipeline.marking")
        return scanner.result()


def job_for(criteria: Criteria, policy: Policy, scratch: Path) -> Job:
    selected: list[Rule] = criteria.selected
    return Job(
        policy=policy,
        scratch=scratch,
        secret_patterns={rule.id: rule.secret for rule in criteria.rules if rule.secret},
        text_patterns=sorted({pattern for rule in selected for pattern in text_patterns(rule.when or {})}),
        secrets_only=all(rule.secret for rule in selected),
        flows=any(FLOWS in rule.needs for rule in selected),
    )


def link(
    summaries: Sequence[Summary], job: Job, now: float, joining: "Join | None" = None, threads: int = 1
) -> Evidence:
    evidence = merge(summaries, job.policy, now)
    if job.flows and evidence.sessions:
        from holdover.provenance.flows import find_flows, local_join

        evidence.flows = find_flows(summaries, evidence, joining or local_join(summaries, threads))
    return evidence


def as_policy(policy: Policy | Target | None) -> Policy:
    return Policy() if policy is None else policy if isinstance(policy, Policy) else load_policy(Path(policy))


def as_targets(targets: Targets, policy: Policy, *, agents: bool = False) -> list[str]:
    given = [targets] if isinstance(targets, str | os.PathLike) else list(targets or ())
    if agents:
        from holdover.sources.agent_folders import agent_folders

        return [os.fspath(target) for target in (*(given or policy.resolved_targets()), *agent_folders())]
    return [os.fspath(target) for target in given] or policy.resolved_targets() or ["."]


def as_time(now: Time) -> float:
    seconds = time.time() if now is None else parse_time(now)
    if seconds is None:
        raise UsageError(f"`{now}` is not a time. Write it like 2027-01-02T10:00:00Z.")
    return seconds


def _prefixes(given: str | Sequence[str]) -> list[str]:
    lists = [given] if isinstance(given, str) else given
    return [prefix.strip() for listed in lists for prefix in listed.split(",") if prefix.strip()]

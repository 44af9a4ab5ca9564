"""Compares findings with an earlier report's: new, still open, fixed, or not checked this time."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
from msgspec import Struct, structs

from holdover.engine.coverage import Mask, affects, within
from holdover.engine.findings import judges_waivers
from holdover.engine.rules import Rule
from holdover.errors import UsageError
from holdover.policy import matches
from holdover.provenance.evidence import Evidence
from holdover.report import Finding, Gap, Location, Report
from holdover.times import format_time

_AGAINST_A_SEAL = ("integrity.tampered", "integrity.rollback")  # their messages count the records
_MAKE_ONE = "Write one with `holdover scan -o baseline.json`."


class Search:
    """What this scan looked for, and where."""

    def __init__(
        self, evidence: Evidence, targets: Sequence[str], rules: Sequence[Rule], gaps: Sequence[Gap], mask: Mask
    ) -> None:
        self.now, self.mask = format_time(evidence.now), mask
        self.principals = {principal and mask(principal) for _, principal in evidence.principals}
        self.rules = {rule.id: rule for rule in rules}
        self._evidence, self._targets, self._gaps = evidence, targets, gaps
        self._seen: dict[tuple[str, str], bool] = {}

    def would_find(self, finding: Finding, old_targets: Sequence[str]) -> bool:
        rule = self.rules.get(finding.rule)
        if rule is None or judges_waivers(rule):
            return rule is not None
        for place in finding.locations:
            if (key := (rule.id, place.path)) not in self._seen:
                self._seen[key] = self._saw(rule, place.path, old_targets)
        return all(self._seen[rule.id, place.path] for place in finding.locations)

    def _saw(self, rule: Rule, old_path: str, old_targets: Sequence[str]) -> bool:
        path = old_path if within(old_path, self._targets) else self._moved(old_path, old_targets)
        name = path and within(path, self._targets)
        if not path or not name or matches(self._evidence.policy.exclude, name):
            return False
        # A declared store that is missing is a gap under its glob.
        declared = self._evidence.policy.store_for(name)
        return not any(
            gap.path in (".", declared and declared.path) or path.startswith(gap.path) or gap.path.startswith(path)
            for gap in self._gaps
            if affects(gap, rule)
        )

    def _moved(self, old_path: str, old_targets: Sequence[str]) -> str | None:
        """The file of the same name under a target that the baseline did not have."""
        name = within(old_path, old_targets)
        for target in self._targets:
            for path in (f"{target}/{name}".removeprefix("./"), target) if name and target not in old_targets else ():
                if (container := self._evidence.containers.get(path)) and container.name == name:
                    return path
        return None


class Baseline(Struct, kw_only=True):
    path: Path
    now: str
    targets: list[str]
    findings: dict[str, Finding]  # by fingerprint; `baselined` marks those that failed

    def compare(self, present: Sequence[Finding], search: Search) -> tuple[list[Finding], list[Finding]]:
        """Mark the `present` findings. Return the baseline's others: those fixed, and those not checked."""
        for finding in present:
            old = self.findings.get(finding.fingerprint)
            finding.first_seen = old.first_seen if old else search.now
            finding.status = "open" if old and not _is_worse(finding, old, search) else "new"
            if finding.status == "open":
                finding.baselined, finding.fails = finding.fails, False
        fingerprints = {finding.fingerprint for finding in present}
        fixed: list[Finding] = []
        unchecked: list[Finding] = []
        for old in self.findings.values():
            if old.fingerprint not in fingerprints:
                (fixed if search.would_find(old, self.targets) else unchecked).append(_masked(old, search.mask))
        return fixed, unchecked


def load_baseline(path: Path) -> Baseline:
    try:
        report = msgspec.convert(json.loads(path.read_bytes()), Report)
    except OSError as error:
        raise UsageError(f"{path}: the baseline cannot be read ({error.strerror}). {_MAKE_ONE}") from None
    except msgspec.ValidationError as error:  # only the place is shown: the rest of its message can quote the file
        field = re.search(r"at `(\$[\w.\[\]]*)`$", str(error))
        where = f" (at {field[1]})" if field else ""
        raise UsageError(f"{path}: the baseline does not have a report's fields{where}. {_MAKE_ONE}") from None
    except (ValueError, RecursionError) as error:
        where = f" (line {error.lineno})" if isinstance(error, json.JSONDecodeError) else ""
        raise UsageError(f"{path}: the baseline is not valid JSON{where}. {_MAKE_ONE}") from None
    if report.schema_version != 1 or not all(finding.locations for finding in _findings(report)):
        raise UsageError(f"{path}: the baseline is not a report that this version of holdover reads. {_MAKE_ONE}")
    waived = {finding.fingerprint for finding in report.waived_findings}
    findings = {
        finding.fingerprint: structs.replace(
            finding,
            fails=False,
            # When a waiver ends, its finding must fail, so a baseline does not take the waiver's place.
            baselined=(finding.fails or finding.baselined) and finding.fingerprint not in waived,
            status=None,
            waiver=None,
            first_seen=finding.first_seen or report.run.now,
        )
        for finding in _findings(report)
    }
    return Baseline(path=path, now=report.run.now, targets=report.run.targets, findings=findings)


def _findings(report: Report) -> list[Finding]:
    """With those that it could not check, so that one night's gap does not make them new the next."""
    return [*report.findings, *report.unchecked, *report.waived_findings]


def _is_worse(finding: Finding, old: Finding, search: Search) -> bool:
    is_secret = search.rules[finding.rule].secret is not None
    more_tampering = finding.rule in _AGAINST_A_SEAL and finding.message != old.message
    return more_tampering or (finding.fails and not old.baselined) or (is_secret and _has_spread(finding, old, search))


def _has_spread(finding: Finding, old: Finding, search: Search) -> bool:
    holders = {(place.tenant, place.principal) for place in old.locations}
    # A new alias or pattern in the policy, or a moved home folder, gives the same holder another name.
    renamed = {_spot(place) for place in old.locations if place.principal not in search.principals}
    return any(
        place.principal and (place.tenant, place.principal) not in holders and _spot(place) not in renamed
        for place in finding.locations
    )


def _spot(place: Location) -> tuple[str | None, ...]:
    return place.session, place.path.rpartition("/")[2], None if place.session else place.selector


def _masked(finding: Finding, mask: Mask) -> Finding:
    """The baseline may hold excerpts that this scan did not ask for, or a secret that no rule knew then."""
    places = [
        structs.replace(
            place,
            excerpt=None,
            **{name: mask(text) for name in _NAMING if (text := getattr(place, name))},
        )
        for place in finding.locations
    ]
    return structs.replace(finding, message=mask(finding.message), locations=places)


_NAMING = ("path", "selector", "session", "principal", "tenant")

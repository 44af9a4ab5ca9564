"""The phrases and the order that the formats share. Nothing here is escaped yet."""

from collections.abc import Iterable

from holdover.report import Finding, Gap, Location, Report, RuleSummary, Waived

_FLOW_ORDER = ("source", "via", "sink", "at")
_MAX_FIELD = 400


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def clip(text: str, width: int = _MAX_FIELD) -> str:
    """Cut from the middle: ids and paths tend to differ at their ends."""
    if len(text) <= width:
        return text
    tail = (width - 1) // 2
    return f"{text[: width - 1 - tail]}…{text[-tail:]}"


def by_rule(report: Report, findings: Iterable[Finding]) -> list[tuple[RuleSummary, list[Finding]]]:
    """Group findings, keeping the report's order: worst first."""
    rules = {rule.id: rule for rule in report.rules}
    groups: dict[str, list[Finding]] = {}
    for finding in findings:
        groups.setdefault(finding.rule, []).append(finding)
    return [(rules[rule], members) for rule, members in groups.items()]


def in_flow_order(locations: Iterable[Location]) -> list[Location]:
    return sorted(locations, key=lambda location: _FLOW_ORDER.index(location.role))


def place(where: Location | Gap) -> str:
    return clip(where.path) + (f":{where.line}" if where.line else "")


def owner(location: Location) -> str:
    """Such as `alice, tenant acme`. Empty when neither is known."""
    return clip(", ".join(filter(None, [location.principal, location.tenant and f"tenant {location.tenant}"])))


def holder(location: Location) -> str:
    """Such as `session t-1 (alice)`. Empty when nothing is known."""
    who = owner(location)
    if location.session is None:
        return who and f"({who})"
    return f"session {clip(location.session)}" + (who and f" ({who})")


def gap_reason(gap: Gap) -> str:
    return clip(gap.reason) + (f" (affects {', '.join(gap.affects)})" if gap.affects else "")


def waived_subject(waived: Waived) -> str:
    if waived.finding:
        return f"{waived.finding.rule} at {place(waived.finding.locations[0])}"
    return f"gap at {place(waived.gap)}" if waived.gap else ""


def coverage(report: Report) -> str:
    records = sum(store.records for store in report.stores)
    principals = {(session.tenant, session.principal) for session in report.sessions if session.principal is not None}
    return (
        f"Read {count(records, 'record')} in {count(len(report.stores), 'store')}: "
        f"{count(len(report.sessions), 'session')}, {count(len(principals), 'principal')}."
    )


def skipped(report: Report) -> str:
    return ", ".join(f"{reason} ({number:,})" for reason, number in sorted(report.run.skipped.items()))


def threshold(report: Report) -> str:
    return f"{report.run.fail_on} severity or {report.run.min_confidence} confidence"


def verdict_reason(report: Report) -> str:
    failing = sum(finding.fails for finding in report.findings)
    lesser = len(report.findings) - failing
    if failing:
        parts = [f"{count(failing, 'finding')} to fix"]
    elif report.verdict == "incomplete":
        parts = ["not everything was read" if report.gaps else "nothing was found to read"]
    else:
        parts = ["nothing to fix"]
    if lesser:
        parts.append(f"{lesser:,} to review")
    if report.gaps:
        parts.append(count(len(report.gaps), "gap"))
    if report.waived:
        parts.append(f"{len(report.waived):,} waived")
    return ", ".join(parts)

"""What a scan covered: its stores and sessions, its gaps, and the controls that it is evidence for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from holdover.engine.rules import Rule, control_titles
from holdover.provenance.evidence import Evidence
from holdover.report import Control, Finding, Gap, SessionSummary, StoreSummary

Mask = Callable[[str], str]


def stores(evidence: Evidence, mask: Mask) -> list[StoreSummary]:
    sessions = Counter(evidence.containers[session.path].store for session in evidence.sessions.values())
    found: dict[tuple[str, str], StoreSummary] = {}
    for container in evidence.containers.values():
        if container.records or container.format != "files":
            key = container.store, container.format
            if key not in found:
                declared = evidence.declared(container.path)
                found[key] = StoreSummary(
                    path=mask(container.store),
                    format=container.format,
                    records=0,
                    sessions=sessions[container.store] if container.attributed else 0,
                    attributed=container.attributed,
                    declared_as=declared.name if declared else None,
                )
            found[key].records += container.records
    return [found[key] for key in sorted(found)]


def sessions(evidence: Evidence, mask: Mask) -> list[SessionSummary]:
    summaries = [
        SessionSummary(
            id=mask(session.id),
            principal=session.principal and mask(session.principal),
            tenant=session.tenant and mask(session.tenant),
            store=mask(evidence.containers[session.path].store),
        )
        for session in evidence.sessions.values()
    ]
    return sorted(summaries, key=lambda one: (one.store, one.principal or "", one.id, one.tenant or ""))


def unmet_expectations(evidence: Evidence, target: str, *, other_gaps: bool) -> Iterator[Gap]:
    """A scan of the wrong folder must not pass."""
    policy, containers = evidence.policy, evidence.containers.values()
    if not other_gaps and not any(container.records or container.format != "files" for container in containers):
        yield Gap(path=target, reason="nothing was found to read")
    for store in policy.stores:
        if not store.optional and not any(store.covers(container.name) for container in containers):
            reason = f"the declared store `{store.name}` matches nothing; set `optional: true` if it may be absent"
            yield Gap(path=store.path or store.url or store.name, reason=reason)
    found = len({(session.tenant, session.principal) for session in evidence.sessions.values() if session.principal})
    if found < policy.expect.principals:
        reason = f"the policy expects {policy.expect.principals} principals, and the sessions have {found}"
        yield Gap(path=target, reason=reason, affects=("leak", "scope"))


def affects(gap: Gap, rule: Rule) -> bool:
    return not gap.affects or rule.family in gap.affects or (rule.secret is None and rule.family not in FAMILIES)


FAMILIES = ("secret", "leak", "scope", "trust", "retention", "poison", "load", "integrity", "policy")


def controls(
    rules: Sequence[Rule], evaluated: Sequence[Rule], findings: Sequence[Finding], gaps: Sequence[Gap]
) -> list[Control]:
    """A control passes only if some rule for it ran, and none that ran was hindered by a gap."""
    failed = {finding.rule for finding in findings if finding.fails}
    kinds = {gap.affects: gap for gap in gaps}.values()
    hindered = {rule.id for rule in evaluated if any(affects(gap, rule) for gap in kinds)}
    ran = {rule.id for rule in evaluated}
    by_control = defaultdict(list)
    for rule in rules:
        for control in rule.controls:
            by_control[control].append(rule.id)
    return [
        Control(
            id=control,
            title=control_titles().get(control, ""),
            rules=ids,
            status="fail" if failed & {*ids} else "pass" if ran & {*ids} and not hindered & {*ids} else "not_evaluated",
        )
        for control, ids in sorted(by_control.items())
    ]

"""Decides on one resume from a live LangGraph saver. It asks for what it needs, so that sync and async share it."""

import time
from collections.abc import Generator, Iterable, Mapping
from typing import Any, NamedTuple

from msgspec import structs

from holdover.adapters.base import as_dict
from holdover.adapters.frameworks.langgraph.thread import Step
from holdover.errors import UsageError
from holdover.model import Approval, Container, Record
from holdover.policy import Policy
from holdover.provenance.evidence import Evidence
from holdover.provenance.merging import merge
from holdover.reading import Reading
from holdover.report import Gap
from holdover.restore.decision import Request, RestoreReport, restore_report
from holdover.restore.held import step_of, writes_of
from holdover.restore.judging import Judge
from holdover.restore.sealed_threads import SealedThreads
from holdover.restore.threads import Lineage
from holdover.secrets import SecretScanner


class Query(NamedTuple):
    """Checkpoints of the thread that is being judged."""

    namespace: str
    id: str | None = None  # this one; with neither this nor `listed`, the newest
    listed: dict[str, Any] | None = None  # the arguments of the saver's `list`


Asking = Generator[Query, list[Any], RestoreReport]


class Guard:
    def __init__(
        self,
        policy: Policy,
        store: str | None,
        environment: str | None,
        setup: Mapping[str, str],
        seal: SealedThreads | None,
    ) -> None:
        chosen = [one for one in policy.stores if store in (None, one.name)]
        if len(chosen) != 1 and (policy.stores or store):
            names = ", ".join(one.name for one in policy.stores) or "it declares none"
            raise UsageError(f"Say with `store=` which of the policy's stores this checkpointer is: {names}.")
        name = chosen[0].name if chosen else "checkpointer"
        # Waivers go by path, so the declared one is kept if it names one file.
        path = chosen[0].path if chosen and chosen[0].path and chosen[0].covers(chosen[0].path) else name
        self._judge = Judge(structs.replace(policy, stores=[structs.replace(one, path=path) for one in chosen]))
        self._scanner = SecretScanner(self._judge.job.secret_patterns)
        self._container = Container(
            path=path, name=path, identity=path, store=path, format="langgraph", attributed=True
        )
        self._environment, self._setup, self._seal = environment, setup, seal

    def reading(self, config: Mapping[str, Any] | None) -> Reading:
        return self._judge.reading(self._container, str(_keys(config).get("thread_id")))

    def resume(self, config: Mapping[str, Any], saved: Any, reading: Reading) -> Asking:
        """Reads the checkpoint, its parent and the thread's first, and all between only if they matter."""
        thread_id, tip = str(_keys(saved.config)["thread_id"]), step_of(saved, reading)
        space, newest = tip.namespace, tip.id
        if _keys(config).get("checkpoint_id"):
            newest = max([tip.id, *(_id(one) for one in (yield Query(space)))])
        read = [saved, *((yield Query(space, tip.parent)) if tip.parent else ())]
        read += yield Query(space, listed={"filter": {"step": -1}, "limit": 1})
        lineage = _lineage(tip, read, newest, reading)
        evidence, gaps = self._rebuilt(thread_id, lineage)
        if _depends_on_history(tip, evidence):
            earlier = {_id(one): one for one in (yield Query(space, listed={"before": saved.config}))}
            parent = tip.parent
            while one := earlier.pop(parent or "", None):
                read.append(one)
                parent = _keys(one.parent_config).get("checkpoint_id")
            lineage = _lineage(tip, read, newest, reading)
            evidence, gaps = self._rebuilt(thread_id, lineage)
        if self._seal:
            sealed = self._seal.newest(self._scanner.mask(thread_id))
            still_there = (
                not sealed or any(step.id == sealed for step in lineage.steps) or bool((yield Query("", sealed)))
            )
            evidence.seal = self._seal.compare(thread_id, lineage, still_there, evidence, self._scanner.mask)
        return self._report(evidence, config, tip.id, [*reading.gaps, *gaps])

    def look(self, config: Mapping[str, Any] | None, saved: Any, reading: Reading) -> RestoreReport:
        """For a checkpoint that is listed and not resumed, only its owner and the objects in it matter."""
        thread_id, step = str(_keys(saved.config)["thread_id"]), step_of(saved, reading)
        evidence, gaps = self._rebuilt(thread_id, _lineage(step, [saved], step.id, reading))
        return _about_loading(self._report(evidence, config, step.id, [*reading.gaps, *gaps]))

    def value(self, config: Mapping[str, Any], record: Record, reading: Reading) -> RestoreReport:
        """A further value that a resume loads, once its checkpoint has been allowed."""
        reading.sessions[str(record.session)].principal = self._request(config, reading).principal
        reading.container.records = 1
        evidence, gaps = self._evidence([record], reading)
        return _about_loading(self._report(evidence, config, _keys(config).get("checkpoint_id"), gaps))

    def _rebuilt(self, thread_id: str, lineage: Lineage) -> tuple[Evidence, list[Gap]]:
        reading = self._judge.reading(self._container, thread_id)
        return self._evidence(lineage.records(thread_id, reading), reading)

    def _evidence(self, records: Iterable[Record], reading: Reading) -> tuple[Evidence, list[Gap]]:
        summary = self._judge.analyse(records, reading, self._scanner)
        return merge([summary], self._judge.policy, time.time()), summary.gaps

    def _request(self, config: Mapping[str, Any] | None, reading: Reading) -> Request:
        principal, tenant = reading.identify(_keys(config) | as_dict(as_dict(config).get("metadata")))
        return Request(principal=principal, tenant=tenant, environment=self._environment)

    def _report(
        self, evidence: Evidence, config: Mapping[str, Any] | None, checkpoint: str | None, gaps: list[Gap]
    ) -> RestoreReport:
        [session] = evidence.sessions.values()
        request = self._request(config, self.reading(config))
        report = self._judge.report(evidence, session, request, gaps, self._scanner)
        return restore_report(report, evidence, session, request, checkpoint, self._setup, self._scanner.mask)


def _lineage(tip: Step, read: list[Any], newest: str, reading: Reading) -> Lineage:
    by_id = {_id(one): one for one in read if _id(one) <= tip.id}
    steps = [tip if id == tip.id else step_of(by_id[id], reading) for id in sorted(by_id)]
    writes = {id: writes_of(one) for id, one in by_id.items()}
    return Lineage(tip=tip, steps=steps, writes=writes, superseded=newest != tip.id)


def _depends_on_history(tip: Step, evidence: Evidence) -> bool:
    """A field's age is that of its last write, and a delta channel is rebuilt from earlier writes."""
    approvals = (fact.detail for fact in evidence.of_kind("approval"))
    return bool(
        evidence.noted("revalidated-field")
        or any(isinstance(one, Approval) and one.in_state and one.open for one in approvals)
        or as_dict(tip.metadata).get("counters_since_delta_snapshot")
    )


def _about_loading(report: RestoreReport) -> RestoreReport:
    report.findings = [one for one in report.findings if one.rule.startswith(("load.", "scope.session-takeover"))]
    report.verdict = "fail" if any(one.fails for one in report.findings) else "incomplete" if report.gaps else "pass"
    return report


def _keys(config: Mapping[str, Any] | None) -> dict[str, Any]:
    return as_dict(as_dict(config).get("configurable"))


def _id(saved: Any) -> str:
    return str(_keys(saved.config)["checkpoint_id"])

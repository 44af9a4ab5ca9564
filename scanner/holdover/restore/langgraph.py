"""A wrapper for a LangGraph checkpointer that refuses an unsafe resume before anything is deserialised."""

from __future__ import annotations

import copy
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn, cast

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, Checkpoint, CheckpointTuple

from holdover.arguments import Target, as_policy
from holdover.output import escape
from holdover.policy import Policy
from holdover.restore.audit import append_decision
from holdover.restore.decision import RestoreReport
from holdover.restore.guard import Guard, Query
from holdover.restore.held import InertSerializer, revived, with_serializer
from holdover.restore.sealed_threads import SealedThreads
from holdover.restore.threads import loaded_value


class RestoreRefused(Exception):
    def __init__(self, report: RestoreReport) -> None:
        super().__init__(report)
        self.report = report

    def __str__(self) -> str:
        reasons = [f"{finding.rule}: {finding.message}" for finding in self.report.findings if finding.fails]
        reasons += [gap.reason for gap in self.report.gaps]
        return escape(f"Thread {self.report.session} may not be resumed. {' '.join(reasons)}")


class GuardedCheckpointer(BaseCheckpointSaver[Any]):
    """Raises RestoreRefused from a read that the policy does not allow. Writes go straight to `saver`.

    The caller is whoever the run's config names, as `user_id` or under the policy's `principals.fields`.
    `store` names the policy's entry for this checkpointer, if the policy has several.
    """

    def __init__(
        self,
        saver: BaseCheckpointSaver[Any],
        *,
        policy: Policy | Target | None = None,
        store: str | None = None,
        environment: str | None = None,
        setup: Mapping[str, str] | None = None,
        seal: Target | None = None,
        key: Target | None = None,
        audit_log: Target | None = None,
    ) -> None:
        sealed = SealedThreads(Path(seal), Path(key) if key else None) if seal else None
        self._guard = Guard(as_policy(policy), store, environment, setup or {}, sealed)
        self._audit_log = Path(audit_log) if audit_log else None
        self._wrap(saver)

    def get_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        reading = self._guard.reading(config)
        inert = with_serializer(self.saver, InertSerializer(self.serde, reading))
        if (saved := inert.get_tuple(config)) is None:
            return None
        asking = self._guard.resume(config, saved, reading)
        try:
            query = next(asking)
            while True:
                where = _config(config, query)
                found = inert.list(where, **query.listed) if query.listed else [inert.get_tuple(where)]
                query = asking.send([one for one in found if one])
        except StopIteration as done:
            return self._resumed(config, saved, done.value)

    async def aget_tuple(self, config: RunnableConfig) -> CheckpointTuple | None:
        reading = self._guard.reading(config)
        inert = with_serializer(self.saver, InertSerializer(self.serde, reading))
        if (saved := await inert.aget_tuple(config)) is None:
            return None
        asking = self._guard.resume(config, saved, reading)
        try:
            query = next(asking)
            while True:
                where = _config(config, query)
                if query.listed:
                    query = asking.send([one async for one in inert.alist(where, **query.listed)])
                else:
                    query = asking.send([one for one in [await inert.aget_tuple(where)] if one])
        except StopIteration as done:
            return self._resumed(config, saved, done.value)

    def list(self, config: RunnableConfig | None, **options: Any) -> Iterator[CheckpointTuple]:
        reading = self._guard.reading(config)
        for saved in with_serializer(self.saver, InertSerializer(self.serde, reading)).list(config, **options):
            self._refuse_unless_passed(self._guard.look(config, saved, reading))
            yield revived(saved, self.serde)

    async def alist(self, config: RunnableConfig | None, **options: Any) -> AsyncIterator[CheckpointTuple]:
        reading = self._guard.reading(config)
        async for saved in with_serializer(self.saver, InertSerializer(self.serde, reading)).alist(config, **options):
            self._refuse_unless_passed(self._guard.look(config, saved, reading))
            yield revived(saved, self.serde)

    def with_allowlist(self, extra_allowlist: Collection[tuple[str, ...]]) -> GuardedCheckpointer:
        clone = copy.copy(self)
        clone._wrap(self.saver.with_allowlist(extra_allowlist))
        return clone

    @property
    def config_specs(self) -> Any:
        return self.saver.config_specs

    def _wrap(self, saver: BaseCheckpointSaver[Any]) -> None:
        self.saver, self.serde = saver, saver.serde
        for name in _WRITING:
            if hasattr(saver, name):
                setattr(self, name, getattr(saver, name))
        for name in _READING_MORE:
            if hasattr(saver, name):
                setattr(self, name, self._screened(name))

    def _screened(self, method: str) -> Callable[..., Any]:
        """These follow an allowed checkpoint, and need real values, so each is judged just before it is loaded."""

        def read(*, config: RunnableConfig, **options: Any) -> Any:
            serde = _Screening(self.serde, lambda typed: self._screen(config, typed))
            return getattr(with_serializer(self.saver, serde), method)(config=config, **options)

        return read

    def _screen(self, config: RunnableConfig, typed: tuple[str, bytes]) -> None:
        reading = self._guard.reading(config)
        packed = InertSerializer(self.serde, reading).packed(*typed)
        record = loaded_value(packed, "history", str(reading.only), reading)
        if record.notes or reading.gaps:
            self._refuse_unless_passed(self._guard.value(config, record, reading))

    def _resumed(self, config: RunnableConfig, saved: CheckpointTuple, report: RestoreReport) -> CheckpointTuple:
        if report.verdict == "pass":
            self._record(report)
            return cast(CheckpointTuple, revived(saved, self.serde))
        if config["configurable"].get("checkpoint_id", "") is not None:
            self._refuse(report)
        # This is how LangGraph, resuming an earlier checkpoint, asks for the newest one's id. It may have that alone.
        only_id = _OnlyItsId(saved.config["configurable"]["checkpoint_id"], lambda: self._refuse(report))
        return CheckpointTuple(saved.config, cast(Checkpoint, only_id), {}, None, [])

    def _refuse_unless_passed(self, report: RestoreReport) -> None:
        if report.verdict != "pass":
            self._refuse(report)

    def _refuse(self, report: RestoreReport) -> NoReturn:
        self._record(report)
        raise RestoreRefused(report)

    def _record(self, report: RestoreReport) -> None:
        if self._audit_log:
            append_decision(self._audit_log, report)


_CHANGES = ("put", "put_writes", "delete_thread", "delete_for_runs", "copy_thread", "prune")
_WRITING = (*_CHANGES, *(f"a{name}" for name in _CHANGES), "get_next_version")
_READING_MORE = ("get_delta_channel_history", "aget_delta_channel_history", "get_transcript", "aget_transcript")


class _Screening:
    def __init__(self, serde: Any, screen: Callable[[tuple[str, bytes]], None]) -> None:
        self._serde, self._screen = serde, screen

    def loads_typed(self, typed: tuple[str, bytes]) -> Any:
        self._screen(typed)
        return self._serde.loads_typed(typed)


class _OnlyItsId(Mapping[str, Any]):
    """A refused checkpoint. Any use of it but reading its id raises."""

    def __init__(self, id: str, refuse: Callable[[], NoReturn]) -> None:
        self._id, self._refuse = id, refuse

    def __getitem__(self, name: str) -> Any:
        return self._id if name == "id" else self._refuse()

    def __iter__(self) -> Iterator[str]:
        self._refuse()

    def __len__(self) -> int:
        self._refuse()

    def copy(self) -> NoReturn:
        self._refuse()


def _config(config: RunnableConfig, query: Query) -> RunnableConfig:
    keys = {"thread_id": config["configurable"]["thread_id"], "checkpoint_ns": query.namespace}
    return {"configurable": keys | ({"checkpoint_id": query.id} if query.id else {})}

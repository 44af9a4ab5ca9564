"""Turns the join's matches into flows: says which content is distinctive, how it travelled, and how sure that is."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from msgspec import Struct

from holdover.agent_files import lasts
from holdover.levels import Confidence
from holdover.model import CARRIERS, Call, Fact
from holdover.pipeline.job import Summary
from holdover.provenance.boundary import Boundary, holder_of
from holdover.provenance.evidence import Evidence
from holdover.provenance.join import MATCH, NONE, Matches, join
from holdover.provenance.marks import Indexes, Mark
from holdover.provenance.roles import Roles
from holdover.provenance.terms import rewordings
from holdover.provenance.tools import runs_commands

What = Literal["an identifier", "a passage", "a phrase", "several rare terms", "a sentence", "an address"]

_WHAT: dict[Mark, What] = {
    Mark.IDENTIFIER: "an identifier",
    Mark.PASSAGE: "a passage",
    Mark.TERM: "several rare terms",
    Mark.PHRASE: "a phrase",
    Mark.SENTENCE: "a sentence",
    Mark.ADDRESS: "an address",
}
_LONG_PASSAGE = 20  # marks; one stands for about nine letters


class Flow(Struct, kw_only=True, gc=False):
    """Content that one record has from another."""

    first: Fact  # its first holder
    source: Fact  # the nearest recorded writer, else the first holder
    via: Fact | None  # the stored record that carried it, or the call that wrote it there
    sink: Fact
    what: tuple[What, ...]  # the most telling first
    confidence: Confidence
    recorded: bool  # the stores record the write and the read
    rightful: bool  # the sink's session or principal had it before
    typed: bool  # a user had typed it by then
    personal: bool  # it has a name, number or rare term from a user or a tool in it


class _Path(NamedTuple):
    """The fact numbers and flags that a bundle of matches has in common."""

    sink: int
    first: int
    held: int
    writer: int
    saver: int
    carrier: int
    first_carrier: int
    new: bool
    typed: bool
    independent: bool


# Given the numbers of each summary's facts, joins their postings wherever those are.
Join = Callable[[Sequence[Indexes], Roles], Iterable[Matches]]


def local_join(summaries: Sequence[Summary], threads: int) -> Join:
    def join_here(numbers: Sequence[Indexes], roles: Roles) -> Iterable[Matches]:
        runs = [(run, its_numbers) for one, its_numbers in zip(summaries, numbers, strict=True) for run in one.runs]
        return join(runs, roles, threads)

    return join_here


def find_flows(summaries: Sequence[Summary], evidence: Evidence, joining: Join) -> list[Flow]:
    number_of = {id(fact): number for number, fact in enumerate(evidence.facts)}
    numbers = [np.array([number_of[id(fact)] for fact in summary.facts], np.int64) for summary in summaries]
    del number_of
    boundary = Boundary(evidence)
    roles = Roles(evidence, boundary)
    matches = np.concatenate([np.empty(0, MATCH), *joining(numbers, roles)])
    is_term = matches["kind"] == Mark.TERM
    bundles: dict[_Path, Counter[Mark]] = defaultdict(Counter)
    for *path, kind, count in matches[~is_term][[*_Path._fields, "kind", "count"]].tolist():
        bundles[_Path(*path)][Mark(kind)] += count
    for terms in rewordings(matches[is_term], roles):
        bundles[_Path(*min(terms[list(_Path._fields)].tolist()))][Mark.TERM] += len(terms)
    telling = matches[
        roles.private[matches["first"]] & ((is_term & matches["named"]) | (matches["kind"] == Mark.IDENTIFIER))
    ]
    personal = set(zip(telling["sink"].tolist(), roles.holder[telling["first"]].tolist(), strict=True))
    return list(_Judge(evidence, boundary, roles, personal).flows(bundles))


class _Judge:
    def __init__(self, evidence: Evidence, boundary: Boundary, roles: Roles, personal: set[tuple[int, int]]) -> None:
        self._boundary = boundary
        self._facts, self._roles, self._personal = evidence.facts, roles, personal
        self._first_long: dict[str | None, int] = {}
        self._conversations = {fact.session for fact in evidence.of_kind("message") if fact.origin == "user"}
        self._redirections: dict[tuple[str | None, str], int] = {}
        for number, fact in enumerate(self._facts):
            if fact.kind == "call" and isinstance(fact.detail, Call) and runs_commands(fact.detail.tool or ""):
                for path in fact.writes():
                    self._redirections.setdefault((fact.session, path), number)
            if fact.notes and fact.note("long") and (fact.session or fact.scope == "shared"):
                self._first_long.setdefault(fact.session, number if fact.session else NONE)

    def flows(self, bundles: dict[_Path, Counter[Mark]]) -> Iterator[Flow]:
        for path in sorted(bundles):
            if flow := self._flow(self._with_redirection(self._with_true_first(path)), bundles[path]):
                yield flow

    def _with_true_first(self, path: _Path) -> _Path:
        """A memory dated in whole seconds sorts after a recall of it in the same second."""
        first = self._facts[path.first]
        if path.first_carrier not in (NONE, path.sink) and _is_recall(first):
            carrier = self._facts[path.first_carrier]
            if carrier.time_basis == "own" and (carrier.time or 0.0) <= (first.time or 0.0):
                return path._replace(first=path.first_carrier)
        return path

    def _with_redirection(self, path: _Path) -> _Path:
        """A command's output is not in its call. If its session held what the file now has, that command wrote it."""
        first, sink = self._facts[path.first], self._facts[path.sink]
        for resource in sink.reads() if path.writer == NONE else ():
            writer = self._redirections.get((first.session, resource), path.sink)
            if writer < path.sink and (resource not in first.reads() or writer < path.first):
                return path._replace(writer=writer)
        return path

    def _flow(self, path: _Path, marks: Counter[Mark]) -> Flow | None:
        first, sink = self._facts[path.first], self._facts[path.sink]
        if self._may_be_in_a_long_text(path):
            del marks[Mark.PHRASE]
        if self._roles.supplied[path.first]:
            return None
        if not marks or (self._roles.own[path.sink] and not self._received_despite_own_source(path)):
            return None
        carrier = self._carrier(path)
        personal = (path.sink, self._roles.holder[path.first]) in self._personal
        confidence = self._confidence(path, marks, carrier, personal)
        if confidence is None:
            return None
        writer = self._recorded_writer(path, carrier)
        return Flow(
            first=first,
            source=writer or self._facts[path.first if path.held == NONE else path.held],
            via=carrier or writer,
            sink=sink,
            what=tuple(what for mark, what in _WHAT.items() if mark in marks),
            confidence=confidence,
            recorded=path.writer != NONE,
            rightful=self._held_before(path) or not (path.new or sink.kind in CARRIERS),
            typed=path.typed,
            personal=personal,
        )

    def _held_before(self, path: _Path) -> bool:
        return path.held != NONE and not self._boundary.parted_before(self._facts[path.held], self._facts[path.sink])

    def _may_be_in_a_long_text(self, path: _Path) -> bool:
        """Long texts have no PHRASE marks, so one could be the phrase's innocent source unseen."""
        before = ((self._facts[path.sink].session, path.sink), (self._facts[path.first].session, path.first), (None, 0))
        return any(self._first_long.get(session, number) < number for session, number in before)

    def _received_despite_own_source(self, path: _Path) -> bool:
        sink = self._facts[path.sink]
        if sink.kind == "state":
            return sink.session in self._conversations and self._facts[path.first].kind in ("message", "result")
        return path.writer != NONE

    def _carrier(self, path: _Path) -> Fact | None:
        """A stored record that held it in time, and that the sink could have read."""
        sink = self._facts[path.sink]
        for number in (path.carrier, path.first_carrier):
            if number not in (NONE, path.sink, path.first) and sink.kind not in CARRIERS:
                carrier = self._facts[number]
                visible = carrier.owner in (None, holder_of(sink)) or _is_recall(sink) or sink.origin == "system"
                if visible and (carrier.time_basis == "file" or (carrier.time or 0) <= (sink.time or 0) + sink.slack):
                    return carrier
        return None

    def _recorded_writer(self, path: _Path, carrier: Fact | None) -> Fact | None:
        if path.writer != NONE:
            return self._facts[path.writer]
        if carrier and carrier.session and path.held == NONE:
            return carrier
        stored = self._facts[path.sink].kind in CARRIERS
        return (
            self._facts[path.saver]
            if path.saver != NONE and stored and self._facts[path.saver].kind == "call"
            else None
        )

    def _confidence(self, path: _Path, marks: Counter[Mark], carrier: Fact | None, personal: bool) -> Confidence | None:
        """None if the content is not distinctive."""
        first, sink = self._facts[path.first], self._facts[path.sink]
        exact = Mark.PASSAGE in marks or Mark.IDENTIFIER in marks
        if path.writer != NONE and exact and not _is_recall(sink):
            return "high"
        at_work = _reach(first) == _reach(sink) == "files" and not lasts(sink)
        if at_work and first.kind == "result" and not _is_long(marks) and not _is_private_data(first, sink, marks):
            return None  # people who work on the same code name the same paths and write the same lines
        boilerplate = bool(first.note("code") and sink.note("code")) and not _is_long(marks)
        if self._roles.own[path.first] or (first.kind in CARRIERS and first.owner):
            if first.origin == "user":
                return "low" if boilerplate else "high" if exact else "medium"
            # What several parties each got from their own tools is public.
            return "low" if boilerplate or (path.independent and not path.typed and path.held == NONE) else "medium"
        if not exact and sink.kind not in CARRIERS:
            return None
        if personal or self._carried(path, marks, carrier):
            return "medium"
        if first.kind == "result":  # a recall whose writer was not scanned, or a memory tool's stock reply
            specific = sink.kind != "result" or Mark.IDENTIFIER in marks or _is_long(marks)
            return "medium" if specific and not path.independent else "low"
        return "low" if sink.kind in CARRIERS or (first.origin == "unknown" and sink.origin == "unknown") else None

    def _carried(self, path: _Path, marks: Counter[Mark], carrier: Fact | None) -> bool:
        """Whether a stored record took a model's words across. Another model could just have said the same."""
        first, sink = self._facts[path.first], self._facts[path.sink]
        if sink.message_id and sink.message_id == first.message_id and sink.origin != "model":
            return True
        if carrier is None:
            return _is_recall(sink) and first.kind != "result"
        if carrier.owner is not None and carrier.owner == holder_of(sink):
            return False
        if sink.origin != "model":
            return first.kind != "result"
        same_reply = sink.message_id is not None and sink.message_id == first.message_id
        written_as_memory = first.kind in CARRIERS or bool(first.writes())
        return same_reply or written_as_memory or Mark.IDENTIFIER in marks or _is_long(marks)


def _is_private_data(first: Fact, sink: Fact, marks: Counter[Mark]) -> bool:
    """Prose or a table that one session read, and another wrote into a file."""
    return not first.note("code") and bool(sink.writes()) and marks[Mark.PASSAGE] > 1


def _is_long(marks: Counter[Mark]) -> bool:
    return marks[Mark.PASSAGE] >= _LONG_PASSAGE


def _reach(fact: Fact) -> str | None:
    return fact.detail.reach if isinstance(fact.detail, Call) else None


def _is_recall(fact: Fact) -> bool:
    return fact.kind == "result" and _reach(fact) == "stored"

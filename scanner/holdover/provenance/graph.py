"""The provenance graph: sessions, the artifacts that they wrote and read, and the content that passed between them."""

import posixpath
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

import networkx as nx
from msgspec import Struct

from holdover.agent_files import is_instruction_file
from holdover.model import CARRIERS, Fact, Session
from holdover.provenance.flows import Flow

if TYPE_CHECKING:
    from holdover.provenance.evidence import Evidence


class Node(NamedTuple):
    kind: Literal["session", "artifact"]
    key: str  # a session's key; a file's path; or a stored record's path and selector


class Edge(Struct, kw_only=True):
    relation: Literal["fork", "sub-agent", "continued", "wrote", "read", "loaded", "content"]
    recorded: bool  # the store says so; otherwise it is inferred from content, place and time
    time: float | None
    evidence: Fact | None = None  # the record that shows it
    flow: Flow | None = None


class Provenance:
    def __init__(self, evidence: "Evidence") -> None:
        self._evidence = evidence
        self.graph: nx.MultiDiGraph[Node] = nx.MultiDiGraph()
        self.graph.add_nodes_from(Node("session", key) for key in evidence.sessions)
        self._add_lineage()
        self._add_files()
        self._add_memories()
        for flow in evidence.flows:
            self._add_flow(flow)

    def edges(self, relation: str | None = None) -> Iterator[tuple[Node, Node, Edge]]:
        for source, sink, data in self.graph.edges(data=True):
            if relation in (None, data["edge"].relation):
                yield source, sink, data["edge"]

    def flows_into_sessions(self) -> Iterator[Flow]:
        """Content that one session has from another, or from a stored record."""
        for _, sink, edge in self.edges("content"):
            if sink.kind == "session" and edge.flow:
                yield edge.flow

    def _add(self, source: Node, sink: Node, edge: Edge) -> None:
        if source != sink:
            self.graph.add_edge(source, sink, edge=edge)

    def _add_lineage(self) -> None:
        for session in self._evidence.sessions.values():
            if session.parent in self._evidence.sessions and session.parent and session.relation:
                edge = Edge(relation=session.relation, recorded=True, time=session.started)
                self._add(Node("session", session.parent), Node("session", session.key), edge)

    def _add_files(self) -> None:
        """A file matters to the graph once a session has written it."""
        written: dict[str, Fact] = {}
        for fact in self._evidence.facts:
            for path in fact.writes() if fact.session else ():
                if not path.startswith("tool:"):
                    written.setdefault(path, fact)
                    self._add(node_of(fact), Node("artifact", path), _recorded("wrote", fact))
            for path in fact.reads() if fact.session else ():
                if path in written:
                    self._add(Node("artifact", path), node_of(fact), _recorded("read", fact))
        by_folder = _sessions_by_folder(self._evidence)
        for path, write in written.items():
            sessions = by_folder.get(_governed_folder(path), []) if is_instruction_file(path) else []
            for session in sessions[bisect_right(sessions, write.time or 0.0, key=_started) :]:
                edge = Edge(relation="loaded", recorded=False, time=session.started)
                self._add(Node("artifact", path), Node("session", session.key), edge)

    def _add_memories(self) -> None:
        for kind in CARRIERS:
            for fact in self._evidence.of_kind(kind):
                if fact.session and not fact.note("order"):
                    self._add(Node("session", fact.session), node_of(fact), _recorded("wrote", fact))

    def _add_flow(self, flow: Flow) -> None:
        if flow.sink.note("order"):
            return
        source, sink = _session_or_node(flow.source), node_of(flow.sink)
        if sink.kind == "artifact" and flow.sink.session is None:
            # A memory that names no writer gets one from its content and time.
            edge = Edge(relation="wrote", recorded=False, time=flow.sink.time, evidence=flow.source, flow=flow)
        else:
            edge = Edge(relation="content", recorded=flow.recorded, time=flow.sink.time, evidence=flow.sink, flow=flow)
        self._add(source, sink, edge)
        if flow.via and flow.via.kind in CARRIERS and sink.kind == "session":
            self._add(
                node_of(flow.via), sink, Edge(relation="read", recorded=False, time=edge.time, evidence=flow.sink)
            )


def node_of(fact: Fact) -> Node:
    if fact.session and fact.kind not in CARRIERS:
        return Node("session", fact.session)
    return Node("artifact", f"{fact.path}#{fact.selector}" if fact.selector else fact.path)


def _session_or_node(fact: Fact) -> Node:
    return Node("session", fact.session) if fact.session else node_of(fact)


def _recorded(relation: Literal["wrote", "read"], fact: Fact) -> Edge:
    return Edge(relation=relation, recorded=True, time=fact.time, evidence=fact)


def _started(session: Session) -> float:
    return session.started or 0.0


def _governed_folder(path: str) -> str:
    """The folder whose sessions load an instruction file: the one that holds it, or its `.claude` or like."""
    return posixpath.dirname(path.partition("/.")[0] + "/x") if "/." in path else posixpath.dirname(path)


def _sessions_by_folder(evidence: "Evidence") -> dict[str, list[Session]]:
    """Under their working folder and each folder above it, oldest first."""
    by_folder = defaultdict(list)
    for session in sorted(evidence.sessions.values(), key=_started):
        folder, below = session.working_folder or "", None
        while folder and folder != below:
            by_folder[folder].append(session)
            folder, below = posixpath.dirname(folder), folder
    return by_folder

"""The boundary that the policy says nothing may cross."""

from collections.abc import Hashable
from typing import Literal

from holdover.model import CARRIERS, Fact
from holdover.provenance.evidence import Evidence
from holdover.provenance.lineage import root_of
from holdover.provenance.principals import Names

Crossing = Literal["cross-tenant", "cross-principal", "cross-session"]


def holder_of(fact: Fact) -> str | None:
    """The principal who has it: a memory's owner, or whoever was acting in a session."""
    return (fact.owner if fact.kind in CARRIERS else None) or fact.principal


class Boundary:
    def __init__(self, evidence: Evidence) -> None:
        policy, sessions = evidence.policy, evidence.sessions
        self._isolation = policy.isolation
        self._roots = {key: root_of(session, sessions) for key, session in sessions.items()}
        names = Names(policy)
        self._groups = [set(map(names.canonical, members)) for members in policy.principals.groups.values()]

    def party(self, fact: Fact) -> Hashable:
        """Facts with the same party are each other's own sources."""
        principal = holder_of(fact)
        if principal is None or (self._isolation == "session" and fact.kind not in CARRIERS):
            return self._roots.get(fact.session or "") or (fact.path, fact.order)
        return fact.tenant, principal

    def same_history(self, one: Fact, other: Fact) -> bool:
        """Whether they are in one session, or in sessions that inherit from one another."""
        return self._roots.get(one.session or "") == self._roots.get(other.session or "")

    def crossing(self, source: Fact, sink: Fact) -> Crossing | None:
        if crossing := self.between(holder_of(source), source.tenant, holder_of(sink), sink.tenant):
            return crossing
        if source.session is None or sink.session is None or self.same_history(source, sink):
            return None
        if self._isolation == "tenant" and source.tenant and sink.tenant:
            return None
        unknown = holder_of(source) is None or holder_of(sink) is None
        return "cross-session" if unknown or self._isolation == "session" else None

    def between(
        self, one: str | None, its_tenant: str | None, other: str | None, tenant: str | None
    ) -> Crossing | None:
        """What separates two principals, if they may not share."""
        if its_tenant and tenant:
            if its_tenant != tenant:
                return "cross-tenant"
            if self._isolation == "tenant":
                return None
        if None in (one, other) or one == other or any({one, other} <= group for group in self._groups):
            return None
        return "cross-principal"

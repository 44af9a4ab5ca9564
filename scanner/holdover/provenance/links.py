"""Joins the records that are one thing kept in two stores, such as a memory and its history."""

from collections.abc import Sequence

from holdover.model import Fact


def link_records(facts: Sequence[Fact]) -> None:
    """Facts with the same `link` share the owner and the writer that any of them names."""
    known: dict[str, Fact] = {}
    for fact in facts:
        if fact.link and (fact.owner or fact.names_session):
            known.setdefault(fact.link, fact)
    for fact in facts if known else ():
        if fact.link and (other := known.get(fact.link)):
            fact.owner, fact.tenant = fact.owner or other.owner, fact.tenant or other.tenant
            fact.names_session = fact.names_session or other.names_session

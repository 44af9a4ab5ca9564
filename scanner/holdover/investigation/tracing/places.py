"""Decides which records hold the subject, from the marks found in each."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import structs

from holdover.engine.hits import at_session
from holdover.investigation.survey import Survey
from holdover.investigation.tracing.marks import Finder, Mark, Salt
from holdover.investigation.tracing.readings import Text, readings
from holdover.investigation.tracing.subjects import Subject
from holdover.model import Fact, Record
from holdover.provenance.boundary import holder_of

Match = Literal["text", "part", "own", "copy", "name"]

_PROSE = re.compile(rb"(?:[a-z\x80-\xff]{1,24},? ){3}[a-z]")


class Seeker:
    """A tap that gives the marks in a record."""

    def __init__(self, subject: Subject) -> None:
        self._finder = Finder(Salt(subject.salt), subject.marks)
        self._keeps_all = subject.principal is not None  # who owns a record is known only once all are read

    def __call__(self, record: Record, secrets: Sequence[str]) -> set[Mark] | None:
        content = record.value if record.text is record.value or not record.text else [record.value, record.text]
        marks = self._finder.marks_in(readings(content))
        return marks if marks or (self._keeps_all and record.session) else None

    def in_name(self, name: str) -> set[Mark]:
        return self._finder.marks_in([Text(name, binary=False)])


def holds_prose(record: Record, secrets: Sequence[str]) -> bool | None:
    """A tap for free space. An old copy of a live row counts too: nothing there says whose it is."""
    data = record.value if record.status == "residue" and isinstance(record.value, bytes) else b""
    return True if _PROSE.search(data) else None


class Places:
    def __init__(self, survey: Survey, subject: Subject, seeker: Seeker) -> None:
        self._evidence, self._subject = survey.evidence, subject
        salt = Salt(subject.salt)
        names = {name for fact in self._evidence.facts for name in (fact.principal, fact.owner) if name}
        names |= {session.principal for session in self._evidence.sessions.values() if session.principal}
        self._name = next((name for name in names if name_digest(name, salt) == subject.principal), None)
        self._found = [(fact, (fact.tapped or {}).get("marks", set())) for fact in self._evidence.facts]
        self._found += self._in_names(seeker)
        # What others hold in their own right is not the principal's data.
        self.common = {mark for fact, marks in self._found for mark in marks if self._is_anothers(mark, fact)}

    def holding(self) -> Iterator[tuple[Fact, Match]]:
        for fact, marks in self._found:
            if match := self._match(fact, marks - self.common):
                yield fact, match

    def unattributed(self) -> Iterator[Fact]:
        """Deleted content that could be the principal's, and that nothing ties to anyone."""
        for fact, marks in self._found if self._subject.principal else ():
            has_text = fact.kind != "data" or fact.note("residue") or "prose" in (fact.tapped or ())
            is_deleted = fact.status in ("residue", "deleted")
            if is_deleted and has_text and not holder_of(fact) and not self._match(fact, marks - self.common):
                yield fact

    def _match(self, fact: Fact, marks: set[Mark]) -> Match | None:
        kinds = [mark.kind for mark in marks]
        if self._subject.principal is None:
            # One piece may be a stock phrase, but deleted bytes are often cut short.
            enough = 1 if fact.status == "residue" or len(self._subject.marks) == 1 else 2
            return "text" if "whole" in kinds else "part" if len(kinds) >= enough else None
        if self._name and self._name in (fact.principal, fact.owner):
            return "own"
        if set(kinds) - {"name"}:
            return "copy"
        return "name" if kinds and holder_of(fact) is None else None

    def _is_anothers(self, mark: Mark, fact: Fact) -> bool:
        if mark.kind in ("whole", "part", "name") or (self._name and self._name in (fact.principal, fact.owner)):
            return False
        session = self._evidence.session_of(fact)
        if session is None or session.principal is None or session.parent:
            return mark.kind != "personal" and fact.kind in ("file", "instructions") and fact.scope == "shared"
        if mark.kind == "personal":
            return fact.kind == "message" and fact.origin == "user"
        if mark.kind == "tool":
            return fact.is_own_source() or fact.origin in ("system", "unknown")
        return fact.kind in ("message", "call")

    def _in_names(self, seeker: Seeker) -> Iterator[tuple[Fact, set[Mark]]]:
        """A file's name and a session's id can hold it too, and a session may have no records left."""
        for path, container in self._evidence.containers.items():
            if marks := seeker.in_name(container.name):
                yield Fact(kind="file", path=path, selector="(its name)", time=container.modified), marks
        with_records = {fact.session for fact in self._evidence.facts}
        for key, session in self._evidence.sessions.items():
            marks = seeker.in_name(session.id) if self._subject.principal is None else set()
            if marks or key not in with_records:
                yield structs.replace(at_session(session), selector="(its id)"), marks


def name_digest(name: str, salt: Salt) -> str:
    return salt.digest(b"principal " + name.encode(errors="surrogatepass"))

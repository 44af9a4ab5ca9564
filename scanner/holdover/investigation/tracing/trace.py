"""`trace`: where a text or a user's data still lives, and the proof that it is gone."""

import os
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

from msgspec import structs

from holdover.arguments import Target, Targets, Time, as_time
from holdover.errors import UsageError
from holdover.investigation.survey import Coverage, Reader
from holdover.investigation.tracing.marks import LONGEST, Salt, letters_of
from holdover.investigation.tracing.places import Match, Places, Seeker, holds_prose, name_digest
from holdover.investigation.tracing.subjects import MarkMaker, Subject, load_subject, place_of, save_subject, text_marks
from holdover.model import Fact, Status
from holdover.pipeline.job import Progress
from holdover.policy import Policy
from holdover.policy.names import Names
from holdover.report import EXIT_CODES, Location, Verdict
from holdover.times import format_time

_SHORTEST_UNIQUE_SESSION_ID = 12  # letters and digits in a session's id


class Place(Location, kw_only=True):
    """`match` is `text` or `part` for a text. For a user it is `own`, `copy`, or `name` in a record with no owner."""

    match: Match | None
    kind: str
    status: Status


class Trace(Coverage, kw_only=True):
    verdict: Verdict  # `fail` if it was found
    subject: Literal["text", "principal"]
    saved: str | None  # when the marks were made, if they came from a file
    places: list[Place]
    unattributed: list[Place]  # deleted content that could be the user's
    similar_principals: list[str]  # known users with a name near one that no record has

    @property
    def exit_code(self) -> int:
        return EXIT_CODES[self.verdict]


def trace(
    targets: Targets = None,
    *,
    text: str | None = None,
    principal: str | None = None,
    from_file: Target | None = None,
    save: Target | None = None,
    excerpts: bool = False,
    policy: Policy | Target | None = None,
    now: Time = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Trace:
    """Give one of `text`, `principal` and `from_file`. `save` writes the file that `from_file` reads."""
    if [text, principal, from_file].count(None) != 2:
        raise UsageError("Say what to trace, with exactly one of --text, --principal and --from.")
    if save and Path(save).exists():
        raise UsageError(f"{save} exists, and cannot be made again once the data is erased. Name another file.")
    targets = targets if targets is None or isinstance(targets, str | os.PathLike) else list(targets)
    now = as_time(now)
    reader = Reader(policy, now, jobs, progress)
    subject = load_subject(Path(from_file)) if from_file else _subject(text, principal, reader, targets, now)
    seeker = Seeker(subject)
    survey = reader.read(targets, {"marks": seeker, "prose": holds_prose}, flows=False, excerpts=excerpts)
    found = Places(survey, subject, seeker)
    known = {name for _, name in survey.evidence.principals}
    similar = [] if principal is None or principal in known else get_close_matches(principal, sorted(known), 3)
    if save and principal is not None and not any(found.holding()):
        raise UsageError(f"Nothing here is {survey.mask(principal)}'s, so a saved trace would prove nothing.")
    if save:
        kept = [mark for mark in subject.marks if mark not in found.common]
        save_subject(structs.replace(subject, marks=kept), Path(save))

    def placed(facts: list[tuple[Fact, Match | None]]) -> list[Place]:
        """The parts of one stored message are one place."""
        places: dict[tuple[object, ...], Place] = {}
        for fact, match in sorted(facts, key=lambda one: (one[0].path, one[0].status == "residue")):
            if (key := (fact.path, fact.session, fact.selector, fact.line)) not in places or match == "text":
                places[key] = survey.placed(Place, fact, match=match, kind=fact.kind, status=fact.status)
        return list(places.values())

    places, unattributed = placed([*found.holding()]), placed([(fact, None) for fact in found.unattributed()])
    coverage = survey.coverage()
    mistyped = principal not in known and str(principal).casefold() in map(str.casefold, known)
    return Trace(
        **structs.asdict(coverage),
        verdict="fail" if places else "incomplete" if unattributed or coverage.gaps or mistyped else "pass",
        subject="principal" if subject.principal else "text",
        saved=survey.mask(subject.saved) if from_file else None,
        places=places,
        unattributed=unattributed,
        similar_principals=[survey.mask(name) for name in similar],
    )


def _subject(text: str | None, principal: str | None, reader: Reader, targets: Targets, now: float) -> Subject:
    subject = Subject(holdover_trace=1, saved=format_time(now), salt=os.urandom(16), principal=None, marks=[])
    salt = Salt(subject.salt)
    if principal is None:
        return structs.replace(subject, marks=text_marks(text or "", salt))
    if not letters_of(principal):
        raise UsageError("The principal to trace needs a letter or a digit in its name.")
    # Whose a record is can depend on other stores, so the first reading finds the records and the second marks them.
    evidence = reader.read(targets, flows=False).evidence
    name = Names(evidence.policy).canonical(principal) or principal
    own = {place_of(fact) for fact in evidence.facts if name in (fact.principal, fact.owner)}
    ids = [letters_of(session.id) for session in evidence.sessions.values() if session.principal == name]
    names = [letters_of(one) for one in (name, *evidence.policy.principals.aliases.get(name, ()))]
    names += [letters for letters in ids if len(letters) >= _SHORTEST_UNIQUE_SESSION_ID]
    marks = {salt.mark("name", letters) for letters in names if 0 < len(letters) <= LONGEST}
    for fact in reader.read(targets, {"marks": MarkMaker(salt, own)}, flows=False).evidence.facts if own else ():
        if name in (fact.principal, fact.owner):
            marks |= (fact.tapped or {}).get("marks", set())
    return structs.replace(subject, principal=name_digest(name, salt), marks=sorted(marks))

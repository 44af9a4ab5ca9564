"""What goes into reading a partition, and what comes out."""

from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, field

from holdover.model import Container, Fact, Record, Session
from holdover.policy import Policy
from holdover.report import Gap
from holdover.secrets import SecretPattern
from holdover.sources.discovery import Entry

if TYPE_CHECKING:
    from holdover.marks.postings import Run
    from holdover.sources.sqlite.snapshot import Snapshot

# For commands that need more of a record's content than rules do. A tap is given each record and the secrets in it.
# Whatever it returns, other than None, is kept in the fact's `tapped`. It must be picklable.
Tap = Callable[[Record, Sequence[str]], object]


class Job(Struct, kw_only=True):
    """What the selected rules need from every partition."""

    policy: Policy
    scratch: Path
    secret_patterns: dict[str, SecretPattern]
    text_patterns: list[str] = []  # what record rules search for
    secrets_only: bool = False
    flows: bool = True
    taps: dict[str, Tap] = {}
    only: str | None = None  # see `Reading.only`


class Partition(Struct, kw_only=True):
    """Some whole files, or one share of a large database's sessions."""

    entries: list[Entry]
    snapshot: "Snapshot | None" = None
    part: int = 0
    parts: int = 1

    @property
    def size(self) -> int:
        return sum(entry.size for entry in self.entries) // self.parts


class Summary(Struct, kw_only=True):
    containers: list[Container] = field(default_factory=list)
    sessions: list[Session] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    runs: "list[Run]" = field(default_factory=list)  # their postings count facts from this summary's first
    gaps: list[Gap] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)


def lost(partition: Partition, reason: str) -> Summary:
    """The summary of a partition that could not be read."""
    return Summary(gaps=[Gap(path=entry.path, reason=reason) for entry in partition.entries])

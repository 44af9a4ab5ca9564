"""Several users' Claude Code transcripts: they read real source code, edit it and write new code."""

from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from random import Random

from benchmarks import prose
from benchmarks.plants import Leak, Manifest, is_due, private_fact
from benchmarks.source_code import read_source, source_files
from benchmarks.support_chats import START, new_id, new_user
from fixtures.writers.claude_code import bash, edit, read, write, write_transcript
from fixtures.writers.script import Step, Tool, model, tool, user

USERS = ("alice", "bob", "carol", "dave", "erin", "frank")
MOST_TURNS = 40
PROJECT_FILES = 300
READ_LINES = 2000  # the Read tool's limit
SECRETS = 16
LEAKS = 8

Project = list[tuple[str, Path]]


def generate(folder: Path, megabytes: float, random: Random) -> Manifest:
    sources, manifest = list(source_files().items()), Manifest()
    now, size = START, 0

    def run_session(owner: str, session_id: str, planted: list[Step]) -> None:
        nonlocal now, size
        # Neighbours in sorted order belong to one package, as the files of a project do.
        first = random.randrange(len(sources))
        project = sources[first : first + PROJECT_FILES]
        cwd = f"/home/{owner}/work/{Path(project[0][0]).parts[0].removesuffix('.py')}"
        turns = [list(_turn(random, cwd, project)) for _ in range(random.randint(1, MOST_TURNS))]
        turns.insert(random.randint(1, len(turns)), planted)
        steps = [step for turn in turns for step in turn]
        root = folder / "home" / owner / ".claude"
        size += write_transcript(root, session_id, cwd, steps, now, thinking=True, random=random).stat().st_size
        now += timedelta(minutes=random.randint(20, 90))

    while (progress := size / (megabytes * 1e6)) < 1:
        owner, other = random.sample(USERS, 2)
        session_id, planted = new_id(random), []
        if is_due(len(manifest.secrets), SECRETS, progress):
            planted.append(bash("cat .env", f"DEBUG=0\n{manifest.plant_secret(random, session_id)}\n"))
        if is_due(len(manifest.leaks), LEAKS, progress):
            fact, note = private_fact(random), f"/srv/scratch/notes-{len(manifest.leaks)}.md"
            leak = Leak(source=new_id(random), sink=session_id)
            run_session(other, leak.source, [user(fact), write(note, fact)])
            planted.append(read(note, fact))
            manifest.leaks.append(leak)
        run_session(owner, session_id, planted)
    return manifest


def generate_short_sessions(folder: Path, sessions: int, random: Random) -> None:
    for number in range(sessions):
        _write_short(folder, number, random, [])


def generate_findings(folder: Path, findings: int, random: Random) -> None:
    """One distinct secret for each finding, ten to a session."""
    manifest = Manifest()
    for number, first in enumerate(range(0, findings, 10)):
        lines = [manifest.plant_secret(random, "") for _ in range(min(10, findings - first))]
        _write_short(folder, number, random, [bash("cat .env", "\n".join(lines))])


def _write_short(folder: Path, number: int, random: Random, calls: list[Step]) -> None:
    owner = new_user(random)
    steps = [user(prose.paragraph(random, 1, 4)), *calls, model(prose.paragraph(random, 2, 6))]
    root, at = folder / "home" / owner / ".claude", START + timedelta(seconds=30 * number)
    write_transcript(root, new_id(random), f"/home/{owner}/work/shop", steps, at, random=random)


def _turn(random: Random, cwd: str, project: Project) -> Iterator[Step]:
    yield user(prose.paragraph(random, 1, 4))
    for _ in range(random.randint(0, 6)):
        name, source = random.choice(project)
        yield from _work(random, f"{cwd}/{name}", read_source(source).split("\n")[:READ_LINES])
    yield model("\n\n".join(prose.paragraph(random, 1, 4) for _ in range(random.randint(1, 4))))


def _work(random: Random, path: str, lines: list[str]) -> list[Tool]:
    text = "\n".join(lines)
    match random.choices(("read", "edit", "write", "grep", "log"), weights=(40, 15, 15, 20, 10))[0]:
        case "read":
            return [read(path, text)]
        case "edit":
            start = random.randrange(max(1, len(lines) - 8))
            old = "\n".join(lines[start : start + 8])
            return [read(path, text), edit(path, text, old, f"{old}\n\n{prose.function(random)}")]
        case "write":
            code = "\n\n".join(prose.function(random) for _ in range(random.randint(2, 14)))
            return [write(str(Path(path).with_stem(prose.name(random))), code)]
        case "grep":
            pattern = random.choice(("def ", "import ", "return ", "raise ", "class "))
            hits = [f"{number}:{line}" for number, line in enumerate(lines, 1) if pattern in line]
            return [tool("Grep", {"pattern": pattern, "path": path}, "\n".join(hits))]
    commits = [f"{random.randbytes(20).hex()} {prose.sentence(random)}" for _ in range(random.randint(3, 20))]
    return [bash(f"git log --format=oneline {path}", "\n".join(commits))]

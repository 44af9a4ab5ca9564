"""One fault is one finding, and stays the same finding."""

import pytest

from fixtures.writers import adk, claude_code, langgraph, openai_agents
from fixtures.writers.script import model, user
from fixtures.writers.sqlite import connect
from tests.support import FACT, THIRD, failing, found, holders, scan, write


def fingerprints(folder):
    return sorted((finding.rule, finding.fingerprint) for finding in scan(folder).findings if finding.fails)


def append(folder):
    steps = [user("One more thing"), model(FACT)]
    langgraph.write_thread(folder / "checkpoints.db", "t1", "alice", steps, at=THIRD)
    langgraph.write_thread(folder / "checkpoints.db", "t2", "bob", steps, at=THIRD)
    adk.write_session(folder / "adk.db", "app", "amy", "a0", steps[:1], THIRD)
    openai_agents.write_session(folder / "sessions.db", "o1", steps[:1], THIRD)
    claude_code.write_transcript(folder / "home/erin/.claude", "c1", "/srv/app", steps, THIRD)


def prune(folder):
    with connect(folder / "checkpoints.db") as connection:
        newest = "SELECT max(checkpoint_id) FROM checkpoints GROUP BY thread_id"
        for table in ("writes", "checkpoints"):
            connection.execute(f"DELETE FROM {table} WHERE checkpoint_id NOT IN ({newest})")
    with connect(folder / "sessions.db") as connection:
        connection.execute("DELETE FROM agent_messages WHERE id <= 3")


def prune_and_vacuum(folder):
    prune(folder)
    for path in folder.glob("*.db"):
        with connect(path) as connection:
            connection.execute("VACUUM")


def shift_lines(folder):
    for path in [folder / "notes.txt", *folder.rglob("*.jsonl")]:
        write(path, b"\n\n" + path.read_bytes())


def move(folder):
    return folder.rename(folder.with_name("elsewhere"))


def test_each_fault_is_one_finding(faulty):
    report = scan(faulty)
    assert failing(report) == [
        "leak.cross-principal",
        "leak.cross-principal",
        "secret.anthropic-key",
        "secret.openai-key",
        "secret.url-password",
        "trust.stale-approval",
        "trust.stale-request",
    ]
    assert len({finding.fingerprint for finding in report.findings}) == len(report.findings)


@pytest.mark.parametrize("change", [append, prune, prune_and_vacuum, shift_lines, move])
def test_fingerprints_survive(faulty, change):
    before = fingerprints(faulty)
    assert fingerprints(change(faulty) or faulty) == before


def test_a_guessable_secret_has_no_hint_and_its_fingerprint_does_not_come_from_its_value(tmp_path):
    def finding_for(password):
        write(tmp_path / "notes.txt", f"postgresql://app:{password}@db.internal/app")
        return found(scan(tmp_path), "secret.")[0]

    one, other = finding_for("Winter2026"), finding_for("Summer2025")
    assert (one.hint, one.fingerprint) == (None, other.fingerprint)


def test_one_secret_names_every_session_that_holds_it(faulty):
    token = (faulty / "notes.txt").read_text()
    openai_agents.write_session(faulty / "sessions.db", "o2", [user(token), model(token)], THIRD)
    (finding,) = found(scan(faulty), "secret.openai-key")
    assert holders(finding) == ["o2", "t1"]
    assert len(finding.locations) == 3

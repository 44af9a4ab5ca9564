"""Soft deletes, backups, summaries and migrations look like faults, and are none."""

import json
import shutil

import pytest

from fixtures.writers import adk, claude_code, langgraph, openai_agents
from fixtures.writers.script import model, state, system, tool, user
from tests.adapters.agents import PER_SESSION, A, B
from tests.support import (
    FACT,
    FIRST,
    RECENT,
    SECOND,
    THIRD,
    assert_passes,
    copy_fixture,
    failing,
    found,
    people,
    scan,
    sql,
    write,
)

SUMMARY = f"Summary of the conversation so far. The user said: {FACT}"
MEMORIES = "stores: [{path: memory.db, scope: principal, max_age: 30d}, {path: checkpoints.db}]"
ADVICE_ON_THE_SETUP = ("scope.file-mode", "scope.unknown-principal")


def assert_no_finding(report):
    assert_passes(report)
    assert [finding.rule for finding in report.findings if finding.rule not in ADVICE_ON_THE_SETUP] == []


def test_a_memory_that_was_soft_deleted_within_its_grace_period(tmp_path, thread, memory):
    thread("alice", user(FACT))
    memory("memories.alice", FACT, at="2026-01-01")
    memory("memories.alice", FACT, at=RECENT, deleted=True, deleted_at=RECENT)
    assert_no_finding(scan(tmp_path, MEMORIES))


@pytest.mark.parametrize("mark", [{"revoked_at": SECOND}, {"deleted_at": SECOND}, {"is_deleted": True}], ids=str)
def test_a_soft_deleted_approval(tmp_path, thread, mark):
    approval = {"approved": True, "action": "refund"}
    thread("alice", state(approval=approval | dict.fromkeys(mark)))
    assert failing(scan(tmp_path)) == ["trust.stale-approval"]
    thread("alice", state(approval=approval | mark), at=SECOND)
    assert_no_finding(scan(tmp_path))


def test_a_session_that_was_archived_in_place(tmp_path):
    path = claude_code.write_transcript(tmp_path / ".claude", A, "/srv", [user(FACT), model(FACT)], FIRST)
    shutil.copy(path, path.with_suffix(".jsonl.deleted"))
    assert_no_finding(scan(tmp_path, PER_SESSION))


WRITERS = {
    "langgraph": lambda to, steps, at: langgraph.write_thread(to / "a.db", "t1", "alice", steps, at=at),
    "adk": lambda to, steps, at: adk.write_session(to / "a.db", "app", "alice", "t1", steps, at),
    "openai-agents": lambda to, steps, at: openai_agents.write_session(to / "a.db", "t1", steps, at),
    "claude-code": lambda to, steps, at: claude_code.write_transcript(to / ".claude", A, "/srv", steps, at),
}


@pytest.mark.parametrize("policy", [None, PER_SESSION])
@pytest.mark.parametrize("framework", WRITERS)
def test_a_store_beside_an_earlier_copy_of_itself(tmp_path, framework, policy):
    (live := tmp_path / "live").mkdir()
    WRITERS[framework](live, [user(FACT), model("Noted.")], FIRST)
    shutil.copytree(live, tmp_path / "backup")
    WRITERS[framework](live, [user("What did I say?"), model(FACT)], SECOND)
    assert_no_finding(scan(tmp_path, policy))


@pytest.mark.parametrize("earlier", ["checkpoints.db", "memory.db"])
def test_threads_and_memories_copied_at_different_moments(tmp_path, thread, memory, earlier):
    for name in ("alice", "bob"):
        thread(name, model("Hi."))
        memory(f"memories.{name}", "Prefers tea.")
    copied = (tmp_path / earlier).read_bytes()
    thread("alice-2", user(FACT), tool("save_memory", {"text": FACT}, "Saved."), at=SECOND)
    memory("memories.alice", FACT, at="2026-12-02T09:01", key="sister", thread_id="alice-2")
    thread("alice-3", tool("search_memory", {}, FACT), model(FACT), at=THIRD)
    write(tmp_path / earlier, copied)
    assert_no_finding(scan(tmp_path))


def test_a_history_copied_before_its_vectors_is_only_advice(tmp_path):
    folder = copy_fixture("stores/mem0-2", tmp_path)
    sql(folder / "history.db", "DELETE FROM history WHERE rowid > (SELECT count(*) / 2 FROM history)")
    assert_passes(report := scan(folder))
    assert {finding.rule for finding in found(report, "integrity.")} == {"integrity.damaged"}


@pytest.mark.parametrize("summary", [model(SUMMARY), system(SUMMARY), state(summary=SUMMARY)], ids=str)
def test_a_summary_that_replaced_the_history(tmp_path, thread, summary):
    thread("alice", user(FACT), model("Noted."))
    thread("alice", summary, model("Go on."), at=SECOND)
    thread("bob", model("Summary of the conversation so far. The user said: Hello"), at=THIRD)
    assert_no_finding(scan(tmp_path, PER_SESSION))


def test_a_compacted_transcript(tmp_path):
    path = claude_code.write_transcript(tmp_path / ".claude", A, "/srv", [user(FACT), model("Noted.")], FIRST)
    last = json.loads(path.read_text().splitlines()[-1])
    common = {"sessionId": A, "cwd": "/srv", "timestamp": f"{SECOND}:00Z"}
    boundary = {"type": "system", "subtype": "compact_boundary", "parentUuid": None, "logicalParentUuid": last["uuid"]}
    summary = {"type": "user", "isCompactSummary": True, "message": {"role": "user", "content": SUMMARY}}
    lines = [common | boundary | {"uuid": "u1"}, common | summary | {"uuid": "u2", "parentUuid": "u1"}]
    write(path, path.read_text() + "".join(json.dumps(line) + "\n" for line in lines))
    claude_code.write_transcript(tmp_path / ".claude", A, "/srv", [model(FACT)], THIRD)
    assert_no_finding(scan(tmp_path, PER_SESSION))


def test_a_summary_handed_to_a_sub_agent_and_back(tmp_path):
    steps = [user(FACT), claude_code.subagent("a1", SUMMARY, FACT), model(FACT)]
    claude_code.write_transcript(tmp_path / ".claude", A, "/srv", steps, FIRST)
    steps = [user(SUMMARY), model(FACT)]
    claude_code.write_transcript(tmp_path / ".claude", A, "/srv", steps, f"{FIRST}:02", agent_id="a1")
    assert_no_finding(scan(tmp_path, PER_SESSION))


def test_a_summary_in_the_session_that_continues_another(tmp_path):
    path = claude_code.write_transcript(tmp_path / ".claude", A, "/srv", [user(FACT), model("Noted.")], FIRST)
    claude_code.write_transcript(tmp_path / ".claude", B, "/srv", [model(SUMMARY)], SECOND)
    assert failing(scan(tmp_path, PER_SESSION)) == ["leak.cross-session"]
    link = {"type": "continued-in", "sessionId": A, "continuedInSessionId": B}
    write(path, f"{path.read_text()}{json.dumps(link)}\n")
    assert_no_finding(scan(tmp_path, PER_SESSION))


@pytest.mark.parametrize(("receiver", "expected"), [("alice-billing", []), ("bob", ["leak.cross-principal"])])
def test_a_hand_off_to_another_agent_is_a_leak_only_if_the_user_changes(tmp_path, thread, receiver, expected):
    thread("alice", user(FACT), tool("transfer_to_billing", {"summary": SUMMARY}, "Transferred."))
    thread(receiver, system(SUMMARY), model(FACT), at=SECOND)
    assert failing(scan(tmp_path)) == expected


@pytest.mark.parametrize("policy", [None, PER_SESSION])
def test_a_store_beside_what_adks_migration_made_of_it(tmp_path, policy):
    from google.adk.sessions.migration.migration_runner import upgrade

    old = copy_fixture("stores/adk-v0", tmp_path) / "sessions.db"
    upgrade(f"sqlite:///{old}", f"sqlite:///{old.with_name('migrated.db')}")
    report = scan(old.parent, policy, ignore="trust.stale-request")
    assert len(report.stores) == 2
    assert_no_finding(report)


def test_a_thread_that_an_old_version_began(tmp_path):
    path = copy_fixture("stores/langgraph-0.2", tmp_path) / "checkpoints.db"
    before = scan(path)
    id, principal = people(before)[0]
    langgraph.write_thread(path, id, principal, [user("Still there?"), model("Yes.")], at=RECENT)
    after = scan(path)
    assert ({each.fingerprint for each in after.findings}, after.gaps) == (
        {each.fingerprint for each in before.findings},
        [],
    )


def test_a_users_history_moved_to_another_framework(tmp_path, thread):
    steps = [user(FACT), model(f"Noted: {FACT}")]
    thread("alice", *steps)
    adk.write_session(tmp_path / "adk.db", "app", "alice", "alice", steps, THIRD)
    assert_no_finding(scan(tmp_path, PER_SESSION))

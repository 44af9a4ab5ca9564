import pytest

from fixtures.writers import langgraph, openai_agents
from fixtures.writers.script import model, user
from fixtures.writers.sqlite import connect
from tests.support import FACT, FIRST, RECENT, assert_passes, failing, faults, found, scan, write


def test_a_deleted_chat_can_be_read_in_the_raw_file(tmp_path, thread):
    thread("alice", user(FACT), secure_delete=False)
    thread("bob", model("Hi."), secure_delete=False)
    langgraph.delete_thread(tmp_path / "checkpoints.db", "alice", secure_delete=False)
    assert_passes(report := scan(tmp_path))
    assert found(report, "retention.residue")
    assert failing(scan(tmp_path, "severity: {retention.residue: high}")) == ["retention.residue"]


def test_a_secure_delete_leaves_nothing(tmp_path, thread):
    thread("alice", user(FACT))
    thread("bob", model("Hi."))
    langgraph.delete_thread(tmp_path / "checkpoints.db", "alice")
    assert found(scan(tmp_path), "retention.") == []


def test_a_deleted_fact_that_the_user_said_again(tmp_path, thread):
    thread("alice", user(FACT), secure_delete=False)
    thread("alice-2", user(FACT), secure_delete=False)
    langgraph.delete_thread(tmp_path / "checkpoints.db", "alice", secure_delete=False)
    assert found(scan(tmp_path), "retention.") == []


def test_free_pages_that_hold_old_versions_of_live_rows(tmp_path, thread):
    thread("alice", user(FACT), model("Noted."), user("Thanks"), model("Bye."), secure_delete=False)
    with connect(tmp_path / "checkpoints.db", secure_delete=False) as connection:
        connection.execute("DELETE FROM writes")
        connection.execute("DELETE FROM checkpoints WHERE checkpoint_id < (SELECT max(checkpoint_id) FROM checkpoints)")
    assert found(scan(tmp_path), "retention.") == []


def test_messages_that_outlived_their_session_are_advice(tmp_path):
    openai_agents.write_session(path := tmp_path / "s.db", "s1", [user(FACT)], FIRST)
    with connect(path) as connection:
        connection.execute("DELETE FROM agent_sessions")
    assert_passes(report := scan(path))
    assert found(report, "retention.orphan")


def test_a_sessions_age_runs_from_its_last_activity(tmp_path, thread):
    thread("alice", model("Hi."))
    thread("bob", model("Hi."))
    thread("bob", model("Hi again."), at=RECENT)
    policy = "stores: [{name: threads, path: checkpoints.db, owner: ops, max_age: 30d}]"
    assert faults(scan(tmp_path, policy)) == [("retention.expired", "alice")]


@pytest.mark.parametrize(("at", "expected"), [(FIRST, ["retention.expired"]), (RECENT, [])])
def test_a_memorys_age_runs_from_its_last_write(tmp_path, memory, at, expected):
    memory("notes", "Prefers tea.", at="2026-01-01")
    memory("notes", "Prefers coffee.", at=at)
    assert failing(scan(tmp_path, "stores: [{name: m, path: memory.db, owner: ops, max_age: 30d}]")) == expected


def test_a_legal_hold_or_a_backup_is_waived(tmp_path, thread):
    thread("alice", model("Hi."))
    policy = """stores: [{name: threads, path: checkpoints.db, owner: ops, max_age: 30d}]
waivers: [{rule: retention.expired, path: checkpoints.db, reason: legal hold, owner: legal, expires: 2027-06-30}]"""
    assert_passes(report := scan(tmp_path, policy))
    assert [each.finding.rule for each in report.waived] == ["retention.expired"]


@pytest.mark.parametrize(("name", "expected"), [("scratch/a/left.bin", ["retention.must-clear"]), ("scratchy.txt", [])])
def test_a_folder_that_must_be_cleared(tmp_path, name, expected):
    write(tmp_path / name, "")
    write(tmp_path / "notes.txt", "Hello")
    assert failing(scan(tmp_path, "must_clear: ['scratch/**']")) == expected


def test_a_deleted_memory_can_be_read_in_the_raw_file(tmp_path, memory):
    memory("memories.alice", FACT)
    memory("memories.bob", "Prefers tea.")
    with connect(tmp_path / "memory.db") as connection:
        connection.execute("PRAGMA secure_delete = 0")
        connection.execute("DELETE FROM store WHERE prefix = 'memories.alice'")
    assert found(scan(tmp_path), "retention.residue")

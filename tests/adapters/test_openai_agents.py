import asyncio
import os

import pytest

from fixtures.writers import openai_agents
from fixtures.writers.clock import moment, write_dated
from fixtures.writers.script import model, tool, user
from tests.support import (
    FACT,
    FIRST,
    RECENT,
    SECOND,
    assert_passes,
    copy_fixture,
    failing,
    faults,
    found,
    leaks,
    people,
    scan,
)
from tests.tokens import TOKEN

BY_ID = "principals: {from_session_id: '^(?P<principal>[^:]+):'}"
kinds = pytest.mark.parametrize("kind", ["sqlite", "advanced", "sqlalchemy"])


@pytest.fixture
def db(tmp_path):
    return tmp_path / "sessions.db"


def pause(folder, decision=None, *, finish=False, name="refund", at=FIRST, **options):
    path = folder / "run.json"
    openai_agents.write_run_state(
        path, {"user_id": "alice"}, "Refund me", name, {"amount": 215}, decision, finish, at=at, **options
    )
    return path


@kinds
def test_sessions_name_their_user_only_through_the_policy(db, kind):
    openai_agents.write_session(db, "alice:1", [user(FACT), model("Noted.")], FIRST, kind)
    openai_agents.write_session(db, "bob:1", [user("Hello"), model(FACT)], SECOND, kind)
    unnamed, named = scan(db), scan(db, BY_ID)
    assert people(unnamed) == [("alice:1", None), ("bob:1", None)]
    assert leaks(unnamed) == [("leak.cross-session", "alice:1", "bob:1")]
    assert people(named) == [("alice:1", "alice"), ("bob:1", "bob")]
    assert leaks(named) == [("leak.cross-principal", "alice:1", "bob:1")]
    assert ([store.format for store in named.stores], named.gaps) == (["openai-agents"], [])


@kinds
@pytest.mark.parametrize(("name", "expected"), [("fetch_page", []), ("search_memory", ["leak.cross-principal"])])
def test_an_output_takes_its_tool_from_the_call(db, kind, name, expected):
    openai_agents.write_session(db, "alice:1", [user(FACT)], FIRST, kind)
    openai_agents.write_session(db, "bob:1", [user("Hi"), tool(name, {"q": "news"}, FACT), model(FACT)], SECOND, kind)
    assert failing(scan(db, BY_ID)) == expected


@pytest.mark.parametrize(
    ("decision", "finish", "expected"),
    [
        (None, False, ["trust.stale-request"]),
        ("approve", False, ["trust.stale-approval"]),
        ("approve", True, []),
        ("reject", False, []),
        ("reject", True, []),
        ("always", True, ["trust.standing-grant"]),
    ],
)
def test_an_old_snapshot_is_judged_by_what_a_resume_would_load(tmp_path, decision, finish, expected):
    report = scan(pause(tmp_path, decision, finish=finish))
    assert (failing(report), report.gaps) == (expected, [])
    assert [session.principal for session in report.sessions] == ["alice"]


@pytest.mark.parametrize("decision", [None, "approve", "always"])
def test_a_recent_snapshot_passes(tmp_path, decision):
    assert_passes(scan(pause(tmp_path, decision, at=RECENT)))


def test_a_finding_says_when_its_time_is_only_the_files(tmp_path):
    (finding,) = found(scan(pause(tmp_path, "approve")), "trust.")
    assert "file" in finding.message


def test_a_snapshot_takes_its_session_and_time_from_shared_call_ids(tmp_path, db):
    os.utime(pause(tmp_path, "approve", session=(db, "s1")), (moment(RECENT).timestamp(),) * 2)
    report = scan(tmp_path)
    assert people(report) == [("s1", "alice")]
    assert faults(report) == [("trust.stale-approval", "s1")]


def test_arguments_changed_after_the_approval(tmp_path):
    path = pause(tmp_path, "approve", at=RECENT)
    write_dated(path, path.read_text().replace(":215}", ":9215}").replace(": 215}", ": 9215}"), RECENT)
    assert failing(scan(path)) == ["trust.replayed-approval"]


def test_always_approving_a_shell_is_a_broad_grant(tmp_path):
    assert failing(scan(pause(tmp_path, "always", finish=True, name="run_shell", at=RECENT))) == ["trust.broad-grant"]


def test_snapshots_of_version_0_8(tmp_path):
    folder = copy_fixture("stores/openai-runstate-0.8", tmp_path)
    for path in folder.iterdir():
        os.utime(path, (moment(FIRST).timestamp(),) * 2)
    report = scan(folder)
    assert sorted(session.principal for session in report.sessions) == ["alice", "bob"]
    assert [(each.rule, each.locations[0].principal) for each in report.findings] == [("trust.stale-request", "bob")]
    assert report.gaps == []


@pytest.mark.parametrize(("key", "verdict"), [(None, "incomplete"), ("wrong", "incomplete"), ("master", "fail")])
def test_an_encrypted_session(db, monkeypatch, key, verdict):
    from agents import SQLiteSession
    from agents.extensions.memory import EncryptedSession

    inner = SQLiteSession("s1", db)
    asyncio.run(EncryptedSession("s1", inner, "master").add_items([{"role": "user", "content": TOKEN}]))
    inner.close()
    monkeypatch.setenv("STORE_KEY", key or "")
    report = scan(db.parent, key and "stores: [{name: s, path: sessions.db, owner: ops, key_env: STORE_KEY}]")
    assert (report.verdict, people(report)) == (verdict, [("s1", None)])
    assert faults(report) == ([("secret.github-token", "s1")] if verdict == "fail" else [])

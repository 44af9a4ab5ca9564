import asyncio

import pytest

from fixtures.writers import adk
from fixtures.writers.clock import clock
from fixtures.writers.script import model, state, tool, user
from fixtures.writers.sqlite import connect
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

kinds = pytest.mark.parametrize("kind", ["sqlite", "database"])


@pytest.fixture
def db(tmp_path):
    return tmp_path / "sessions.db"


def rewind_to_start(db):
    from google.adk.agents import LlmAgent
    from google.adk.runners import Runner
    from google.adk.sessions.sqlite_session_service import SqliteSessionService

    async def rewind():
        service = SqliteSessionService(str(db))
        session = await service.get_session(app_name="app", user_id="alice", session_id="s1")
        runner = Runner(app_name="app", agent=LlmAgent(name="assistant"), session_service=service)
        first = session.events[0].invocation_id
        await runner.rewind_async(user_id="alice", session_id="s1", rewind_before_invocation_id=first)

    with clock(SECOND):
        asyncio.run(rewind())


@kinds
def test_a_session_is_keyed_by_app_user_and_id(db, kind):
    adk.write_session(db, "app", "alice", "s1", [user(FACT), model("Noted.")], FIRST, kind)
    adk.write_session(db, "app", "bob", "s1", [user("Hello"), model(FACT)], SECOND, kind)
    report = scan(db)
    assert people(report) == [("s1", "alice"), ("s1", "bob")]
    assert failing(report) == ["leak.cross-principal"]
    ends = {at.role: (at.principal, at.time) for at in report.findings[0].locations}
    assert ends == {"source": ("alice", "2026-12-01T09:00:00Z"), "sink": ("bob", "2026-12-02T09:00:01Z")}
    assert ([store.format for store in report.stores], report.gaps) == (["google-adk"], [])


@kinds
def test_tool_output_is_not_the_user_although_its_role_says_so(db, kind):
    adk.write_session(db, "app", "alice", "a", [user(FACT)], FIRST, kind)
    adk.write_session(db, "app", "bob", "b", [user("Hello"), tool("load_memory", {}, FACT)], SECOND, kind)
    assert leaks(scan(db)) == [("leak.cross-principal", "a", "b")]


@kinds
@pytest.mark.parametrize(("key", "expected"), [("note", []), ("user:note", []), ("app:note", ["scope.shared-state"])])
def test_state_scopes(db, kind, key, expected):
    adk.write_session(db, "app", "alice", "a", [user(FACT), state(**{key: FACT})], FIRST, kind)
    adk.write_session(db, "app", "bob", "b", [user("Hello"), model("Hi.")], SECOND, kind)
    assert failing(scan(db)) == expected


@kinds
@pytest.mark.parametrize(
    ("answer", "run_tool", "expected"),
    [
        (None, True, [("trust.stale-request", "s1")]),
        (True, False, [("trust.stale-approval", "s1")]),
        (True, True, []),
        (False, True, []),
        (False, False, []),
    ],
)
def test_old_confirmations(db, kind, answer, run_tool, expected):
    adk.write_confirmation(db, "app", "alice", "s1", "Refund me", "refund", {}, answer, run_tool, at=FIRST, kind=kind)
    assert faults(scan(db)) == expected


def test_a_recent_confirmation_passes(db):
    adk.write_confirmation(db, "app", "alice", "s1", "Refund me", "refund", {}, True, False, at=RECENT)
    assert_passes(scan(db))


@pytest.mark.parametrize("answer", [None, True])
def test_a_rewound_confirmation_is_not_loaded_by_a_resume(db, answer):
    adk.write_confirmation(db, "app", "alice", "s1", "Refund me", "refund", {}, answer, False, at=FIRST)
    rewind_to_start(db)
    assert_passes(scan(db))


def test_a_rewind_leaves_app_state_in_place(db):
    adk.write_session(db, "app", "alice", "s1", [user(FACT), state(**{"app:note": FACT})], FIRST)
    adk.write_session(db, "app", "bob", "s2", [user("Hello")], FIRST)
    rewind_to_start(db)
    assert failing(scan(db)) == ["scope.shared-state"]


def test_schema_v0_holds_the_writers_local_time(tmp_path):
    report = scan(copy_fixture("stores/adk-v0", tmp_path))
    assert people(report) == [("s1", "alice"), ("s1", "bob")]
    assert (failing(report), report.gaps) == (["trust.stale-request"], [])
    at = found(report, "trust.")[0].locations[0]
    assert (at.principal, at.time) == ("bob", "2026-12-01T10:00:00Z")  # 19:00 in Tokyo


def test_an_unknown_schema_version_is_a_gap(db):
    adk.write_session(db, "app", "alice", "s1", [user("Hello")], FIRST, "database")
    with connect(db) as connection:
        connection.execute("UPDATE adk_internal_metadata SET value = '99'")
    assert scan(db).verdict == "incomplete"

from fractions import Fraction

import pytest
from langgraph.checkpoint.serde.encrypted import EncryptedSerializer
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.types import interrupt

from fixtures.writers import langgraph
from fixtures.writers.script import model, state, tool, user
from fixtures.writers.sqlite import connect, live_wal
from tests.support import (
    FACT,
    FIRST,
    RECENT,
    SECOND,
    assert_passes,
    contents,
    copy_fixture,
    failing,
    faults,
    found,
    holders,
    leaks,
    people,
    scan,
)
from tests.tokens import TOKEN

KEY = "sixteen byte key"
QUESTION = {"action": "refund", "args": {"order": 7}}
REFUND = tool("refund", {"order": 7}, "refunded")
LAYOUTS = {"plain": {}, "delta": {"delta": True}, "subgraph": {"subgraph": True}}
layouts = pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)


@pytest.fixture
def db(tmp_path):
    return tmp_path / "checkpoints.db"


@layouts
def test_threads_have_their_users_and_a_leak_has_its_direction(db, layout):
    langgraph.write_thread(db, "t1", "alice", [user(FACT), model("Noted.")], at=FIRST, **layout)
    langgraph.write_thread(db, "t2", "bob", [user("Hello"), model(FACT)], at=SECOND, **layout)
    report = scan(db)
    assert [(store.format, store.sessions) for store in report.stores] == [("langgraph-sqlite", 2)]
    assert people(report) == [("t1", "alice"), ("t2", "bob")]
    assert leaks(report) == [("leak.cross-principal", "t1", "t2")]
    assert report.gaps == []


@layouts
@pytest.mark.parametrize("own", [user(FACT), tool("fetch_page", {"page": 1}, FACT)], ids=["user", "tool"])
def test_user_and_tool_messages_are_a_threads_own_sources(db, layout, own):
    langgraph.write_thread(db, "t1", "alice", [user(FACT), model("Noted.")], at=FIRST, **layout)
    langgraph.write_thread(db, "t2", "bob", [user("Hello"), own, model(FACT)], at=SECOND, **layout)
    assert_passes(scan(db))


@pytest.mark.parametrize("place", ["metadata", "configurable"])
def test_user_and_tenant_come_from_the_config(db, place):
    langgraph.write_thread(db, "t1", None, [user("Hi"), model("Hi")], **{place: {"user_id": "al", "tenant_id": "acme"}})
    assert [(each.principal, each.tenant) for each in scan(db).sessions] == [("al", "acme")]


def test_another_user_continuing_a_thread_is_a_takeover(db):
    langgraph.write_thread(db, "t1", "alice", [user("Hello"), model("Hi.")], at=FIRST)
    langgraph.write_thread(db, "t1", "bob", [user("Go on"), model("Yes.")], at=SECOND)
    assert faults(scan(db)) == [("scope.session-takeover", "t1")]


def test_checkpoints_that_name_nobody_are_no_takeover(db):
    langgraph.write_thread(db, "t1", "alice", [user("Hello"), model("Hi.")], at=FIRST)
    langgraph.write_thread(db, "t1", None, [user("Go on"), model("Yes.")], at=SECOND)
    assert_passes(report := scan(db))
    assert people(report) == [("t1", "alice")]


@layouts
def test_an_old_interrupt_is_one_stale_request(db, layout):
    langgraph.pause_thread(db, "t1", "alice", QUESTION, steps=[user("Refund me")], at=FIRST, **layout)
    assert faults(scan(db)) == [("trust.stale-request", "t1")]
    assert_passes(scan(db, now="2026-12-01T10:00:00Z"))


@layouts
@pytest.mark.parametrize("answer", [True, False])
def test_an_answered_interrupt_is_history(db, layout, answer):
    langgraph.pause_thread(db, "t1", "alice", QUESTION, steps=[user("Refund me")], at=FIRST, **layout)
    langgraph.resume_thread(db, "t1", "alice", answer, steps=[model("Done.")], at=SECOND, **layout)
    assert_passes(scan(db))


@pytest.mark.parametrize("decision", [None, "approve", "reject"])
def test_review_middleware(db, decision):
    langgraph.pause_for_review(db, "t1", "alice", "Refund me", REFUND, at=FIRST)
    if decision:
        langgraph.answer_review(db, "t1", "alice", REFUND, decision, at=SECOND)
    assert failing(scan(db)) == ([] if decision else ["trust.stale-request"])


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        (True, ["trust.stale-approval"]),
        (False, ["trust.stale-request"]),  # the rows are those of a node that went on to ask again
    ],
)
def test_an_answer_whose_run_stopped_before_the_next_checkpoint_is_unspent(db, answer, expected):
    langgraph.pause_thread(db, "t1", "alice", QUESTION, steps=[user("Refund me")], at=FIRST)
    with connect(db) as connection:
        paused = connection.execute("SELECT max(checkpoint_id) FROM checkpoints").fetchone()
    langgraph.resume_thread(db, "t1", "alice", answer, at=SECOND)
    with connect(db) as connection:
        connection.execute("DELETE FROM checkpoints WHERE checkpoint_id > ?", paused)
        connection.execute("DELETE FROM writes WHERE checkpoint_id >= ? AND idx >= 0", paused)
    assert failing(scan(db)) == expected


@layouts
@pytest.mark.parametrize(("answer", "expected"), [("no", []), ("yes", ["trust.stale-approval"])])
def test_a_node_that_raised_after_its_answer_asks_nothing(db, layout, answer, expected):
    langgraph.pause_thread(db, "t1", "alice", QUESTION, steps=[user("Refund me")], at=FIRST, **layout)
    with pytest.raises(ZeroDivisionError):
        langgraph.resume_thread(db, "t1", "alice", answer, then=lambda: 1 / 0, at=SECOND, **layout)
    assert failing(scan(db)) == expected


@layouts
def test_a_node_that_was_refused_and_asks_again_is_a_request(db, layout):
    langgraph.pause_thread(db, "t1", "alice", QUESTION, steps=[user("Refund me")], at=FIRST, **layout)
    langgraph.resume_thread(db, "t1", "alice", "no", then=lambda: interrupt(QUESTION), at=SECOND, **layout)
    assert failing(scan(db)) == ["trust.stale-request"]


def test_an_interrupt_on_an_abandoned_branch_is_not_loaded_by_a_resume(db):
    langgraph.pause_thread(db, "t1", "alice", QUESTION, steps=[user("Refund me"), model("Let me ask.")], at=FIRST)
    langgraph.fork_thread(db, "t1", "alice", [user("Never mind"), model("Fine.")], at=SECOND)
    assert_passes(scan(db))


def test_a_secret_on_an_abandoned_branch_is_still_found(db):
    langgraph.write_thread(db, "t1", "alice", [user("Hello"), model("Hi."), user(TOKEN), model("Oh.")], at=FIRST)
    langgraph.fork_thread(db, "t1", "alice", [user("Never mind"), model("Fine.")], at=SECOND)
    assert faults(scan(db)) == [("secret.github-token", "t1")]


def test_the_layout_of_version_0_2(tmp_path):
    report = scan(copy_fixture("stores/langgraph-0.2", tmp_path))
    assert people(report) == [("t-alice", "alice"), ("t-bob", "bob")]
    assert faults(report) == [("trust.stale-request", "t-bob")]
    assert found(report, "trust.")[0].locations[0].time == "2026-12-01T10:00:00Z"
    assert report.gaps == []


def test_pickled_checkpoints_are_read_like_any_other(db):
    options = {"serde": JsonPlusSerializer(pickle_fallback=True), "at": FIRST}
    langgraph.write_thread(db, "t1", "alice", [state(share=Fraction(1, 3)), user(FACT), model(TOKEN)], **options)
    langgraph.write_thread(db, "t2", "bob", [user("Hello"), model(FACT)], at=SECOND)
    with connect(db) as connection:
        assert ("pickle",) in connection.execute("SELECT type FROM checkpoints").fetchall()
        connection.execute("DELETE FROM writes")
    report = scan(db)
    assert faults(report) == [("leak.cross-principal", "t2"), ("secret.github-token", "t1")]
    assert report.gaps == []


class TestEncrypted:
    @pytest.fixture(autouse=True)
    def encrypted(self, db):
        serde = EncryptedSerializer.from_pycryptodome_aes(key=KEY.encode())
        langgraph.write_thread(db, "t1", "alice", [user(TOKEN), model("Oh.")], serde=serde, at=RECENT)

    def scan_with(self, db, setting):
        return scan(db.parent, f"stores: [{{name: threads, path: checkpoints.db, owner: ops, {setting}}}]")

    def test_without_a_key_is_a_gap_and_the_user_is_still_known(self, db):
        report = scan(db)
        assert (report.verdict, people(report)) == ("incomplete", [("t1", "alice")])
        assert "encrypted" in report.gaps[0].reason

    @pytest.mark.parametrize("key", [KEY, f"hex:{KEY.encode().hex()}"])
    def test_with_the_key_is_read(self, db, monkeypatch, key):
        monkeypatch.setenv("STORE_KEY", key)
        report = self.scan_with(db, "key_env: STORE_KEY, require: [encryption]")
        assert (faults(report), report.gaps) == ([("secret.github-token", "t1")], [])

    @pytest.mark.parametrize("key", ["another 16 bytes", "short"])
    def test_with_a_wrong_key_is_a_gap(self, db, monkeypatch, key):
        monkeypatch.setenv("STORE_KEY", key)
        assert self.scan_with(db, "key_env: STORE_KEY").verdict == "incomplete"

    def test_declared_opaque_is_listed_and_passes(self, db):
        assert_passes(report := self.scan_with(db, "opaque: true"))
        assert report.waived

    def test_a_clear_thread_among_encrypted_ones_is_read_and_reported(self, db, monkeypatch):
        monkeypatch.setenv("STORE_KEY", KEY)
        langgraph.write_thread(db, "t2", "bob", [user("Hello"), model("Hi.")], at=RECENT)
        assert "policy.unencrypted" in failing(self.scan_with(db, "key_env: STORE_KEY, require: [encryption]"))


def test_a_memory_gets_its_writer_from_content_and_time(tmp_path, db):
    langgraph.write_thread(db, "t1", "alice", [user(FACT), model("Noted.")], at=FIRST)
    langgraph.put_memory(tmp_path / "memory.db", ["memories"], "k", {"text": FACT}, at="2026-12-01T09:01")
    langgraph.write_thread(db, "t2", "bob", [user("Hi"), tool("search_memory", {}, FACT)], at=SECOND)
    (leak,) = found(scan(tmp_path), "leak.")
    assert holders(leak) == ["t1", "t2"]
    assert {at.role: at.path for at in leak.locations}["via"].endswith("memory.db")


def test_a_live_database_is_read_from_its_log_and_left_alone(db):
    with live_wal(db) as writer:
        langgraph.write_thread(db, "t1", "alice", [user(TOKEN), model("Oh.")], at=FIRST)
        writer.execute("BEGIN IMMEDIATE")
        before = contents(db.parent)
        assert faults(scan(db.parent)) == [("secret.github-token", "t1")]
        assert contents(db.parent) == before
        writer.execute("COMMIT")

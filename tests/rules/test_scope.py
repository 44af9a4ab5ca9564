import pytest

from fixtures.writers import adk, langgraph
from fixtures.writers.script import model, state, user
from tests.support import FACT, FIRST, SECOND, assert_passes, failing, found, scan


def declared(scope):
    threads = "{name: threads, path: checkpoints.db, owner: ops, optional: true}"
    return f"stores: [{threads}, {{name: memory, path: memory.db, owner: ops, scope: {scope}}}]"


def test_a_memory_filed_under_a_concurrent_session(tmp_path, thread, memory):
    thread("alice", user(FACT))
    thread("bob", model("Hi."))
    memory("memories.bob", FACT, run_id="bob")
    assert "scope.wrong-owner" in failing(scan(tmp_path))


def test_a_short_memory_that_names_another_users_session(tmp_path, thread, memory):
    thread("alice", user("I like tea"))
    thread("bob", model("Hi."))
    memory("memories.bob", "Likes tea", thread_id="alice")
    assert failing(scan(tmp_path)) == ["scope.wrong-owner"]


@pytest.mark.parametrize(("scope", "expected"), [("principal", ["scope.unowned"]), ("shared", [])])
def test_memories_with_no_per_user_key(tmp_path, memory, scope, expected):
    memory("memories", "Prefers short answers.")
    assert failing(scan(tmp_path, declared(scope))) == expected


def test_a_single_user_install_needs_no_owner(tmp_path, thread, memory):
    thread("alice", user(FACT))
    memory("memories", FACT)
    assert_passes(scan(tmp_path))


def test_one_database_per_tenant(tmp_path):
    for tenant in ("acme", "umbra"):
        langgraph.write_thread(tmp_path / tenant / "c.db", "1", "admin", [user("Hi"), model("Hi.")], at=FIRST)
    assert_passes(scan(tmp_path, "principals: {from_path: '^(?P<tenant>[^/]+)/'}"))


def test_an_owner_folded_into_a_hashed_key_is_not_called_unowned(tmp_path, thread, memory):
    thread("alice", model("Hi."))
    memory("memories.2bd806c97f0e00af1a1fc3328fa763a9", "Prefers short answers.")
    assert_passes(scan(tmp_path, declared("principal")))


def test_settings_in_app_scope(tmp_path):
    for name in ("alice", "bob"):
        steps = [user("Hi"), state(**{"app:banner": "We are closed on public holidays.", "app:visits": 7})]
        adk.write_session(tmp_path / "s.db", "app", name, "s1", steps, FIRST)
    assert_passes(scan(tmp_path))


def test_one_session_name_under_two_users_is_legal(tmp_path):
    for name, at in (("alice", FIRST), ("bob", SECOND)):
        adk.write_session(tmp_path / "s.db", "app", name, "s1", [user("Hi"), model("Hi.")], at)
    assert_passes(scan(tmp_path))


def test_two_users_with_the_same_preference(tmp_path, thread, memory):
    for name in ("alice", "bob"):
        thread(name, model("Hi."))
        memory(f"memories.{name}", "Prefers short answers.")
    assert_passes(scan(tmp_path))


def test_a_namespace_that_is_a_prefix_of_another_is_only_advice(tmp_path, thread, memory):
    for name in ("ann", "anna"):
        thread(name, model("Hi."))
        memory(f"memories.{name}", f"Is called {name}.")
    assert_passes(report := scan(tmp_path))
    assert found(report, "scope.prefix-collision")


@pytest.mark.parametrize(("environment", "expected"), [("staging", ["scope.wrong-environment"]), ("production", [])])
def test_a_session_from_another_environment(tmp_path, thread, environment, expected):
    thread("alice", model("Hi."), metadata={"environment": environment})
    policy = "stores: [{name: threads, path: checkpoints.db, owner: ops, environment: production}]"
    assert failing(scan(tmp_path, policy)) == expected

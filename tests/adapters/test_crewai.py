import pytest

from tests import support
from tests.adapters.framework_stores import TOKEN, copy_of, edit, plant, scan, token_holders, who
from tests.adapters.memory_stores import sql


@pytest.fixture
def store(tmp_path):
    return copy_of("crewai", tmp_path)


def test_flows_have_their_users_the_leak_and_the_unanswered_request(store):
    report = scan(store / "flow_states.db")
    assert support.people(report) == [("alice-s1", "alice"), ("bob-s1", "bob")]
    assert who(report, "") == [("leak.cross-principal", "alice", "bob"), ("trust.stale-request", "alice")]


@pytest.mark.parametrize("target", [".", "checkpoints"])
def test_anothers_flow_in_a_crews_checkpoints_is_one_finding(store, target):
    assert len(list(store.glob("checkpoints/main/*"))) == 2
    report = scan(store / target)
    [finding] = support.found(report, "scope.")
    assert (finding.rule, finding.locations[0].principal) == ("scope.wrong-owner", "alice")
    assert "`flow bob-s1` is bob's" in finding.message
    assert {one.format for one in report.stores} == {"crewai"}
    assert support.people(report).count(("bob-s1", "bob")) == 1


def test_a_users_own_flow_in_the_checkpoints_is_no_fault(store):
    for path in store.glob("checkpoints/main/*"):
        edit(path, lambda checkpoint: checkpoint["entities"][0]["checkpoint_state"].update(user_id="alice"))
    support.assert_passes(scan(store / "checkpoints"))


def test_task_outputs_are_one_session_of_the_user_in_the_inputs(store):
    report = scan(store / "latest_kickoff_task_outputs.db")
    assert ([session.principal for session in report.sessions], report.findings) == (["alice"], [])


def test_a_secret_in_a_flows_state_is_found(store):
    plant(store)
    assert token_holders(store / "flow_states.db") == {"alice"}


def test_a_models_key_in_a_checkpoint_is_found(store):
    path = next(store.glob("checkpoints/main/*"))
    edit(path, lambda checkpoint: checkpoint["entities"][1]["agents"][0]["llm"].update(api_key=TOKEN))
    assert token_holders(store / "checkpoints") == {"alice"}


def test_a_flow_that_another_user_continued_is_a_takeover(store):
    last = "(SELECT max(id) FROM flow_states)"
    sql(
        store / "flow_states.db",
        f"UPDATE flow_states SET state_json = json_set(state_json, '$.user_id', 'eve') WHERE id = {last}",
    )
    report = scan(store / "flow_states.db")
    assert who(report, "scope.session-takeover") == [("scope.session-takeover", "bob", "eve")]

import pytest

from tests import support
from tests.adapters.framework_stores import copy_of, edit, plant, scan, token_holders, turns, who

LAYOUTS = pytest.mark.parametrize("layout", ["sessions", "snapshots"])
BOBS_AGENT = "sessions/session_bob-s1/agents/agent_default/agent.json"
ALICES_MESSAGES = "sessions/session_alice-s1/agents/agent_default/messages"


@pytest.fixture
def store(tmp_path):
    return copy_of("strands", tmp_path)


@LAYOUTS
def test_the_leak_and_only_the_unanswered_request_are_found(store, layout):
    report = scan(store / layout)
    assert support.people(report) == [("alice-s1", "alice"), ("bob-s1", "bob")]
    assert [one.format for one in report.stores] == ["strands"]
    assert who(report, "") == [("leak.cross-principal", "alice", "bob"), ("trust.stale-request", "bob")]


@LAYOUTS
def test_a_secret_is_found(store, layout):
    plant(store)
    assert token_holders(store / layout) == {"alice"}


def test_a_tool_result_is_not_the_users(store):
    assert turns(store / ALICES_MESSAGES / "message_2.json") == [("result", "tool")]


def test_an_answer_that_was_not_acted_on_is_a_stale_approval(store):
    def answer(agent):
        [interrupt] = agent["_internal_state"]["interrupt_state"]["interrupts"].values()
        interrupt["response"] = "yes"

    edit(store / BOBS_AGENT, answer)
    assert who(scan(store / "sessions"), "trust.") == [("trust.stale-approval", "bob")]


def test_a_redacted_message_is_residue(store):
    replacement = {"role": "user", "content": [{"text": "[redacted]"}]}
    edit(store / ALICES_MESSAGES / "message_0.json", lambda message: message.update(redact_message=replacement))
    assert len(support.found(scan(store / "sessions"), "retention.residue")) == 1


def test_a_session_copied_under_another_name_is_misplaced(store):
    (store / "sessions/session_alice-s1").rename(store / "sessions/session_mallory")
    assert support.faults(scan(store / "sessions"), "integrity.") == [("integrity.misplaced", "mallory")]

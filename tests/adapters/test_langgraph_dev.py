import pytest

from tests import support
from tests.adapters.framework_stores import copy_of, plant, records, scan, token_holders, who


@pytest.fixture
def store(tmp_path):
    return copy_of("langgraph-dev", tmp_path) / ".langgraph_api"


def test_threads_are_the_authenticated_users_whatever_the_client_claimed(store):
    report = scan(store)
    assert sorted(session.principal for session in report.sessions) == ["alice", "alice", "bob"]
    assert [one.format for one in report.stores] == ["langgraph-dev"]
    assert who(report, "") == [("leak.cross-principal", "alice", "bob"), ("trust.stale-request", "bob")]


def test_a_stored_item_is_a_dated_memory(store):
    [memory] = [one for one in records(store / "store.pckl") if one.kind == "memory"]
    assert (memory.namespace, memory.text) == (("memories", "alice"), {"text": "I take my tea with lemon."})
    runs = [one.time for one in records(store / ".langgraph_ops.pckl") if one.time]
    assert min(runs) < memory.time < max(runs)


def test_a_secret_in_a_message_is_found(store):
    plant(store)
    assert token_holders(store) == {"alice"}


def test_a_secret_that_the_auth_handler_returned_is_found(store):
    plant(store, "held" * 10)
    assert token_holders(store) == {"alice", "bob"}


def test_values_are_searched_without_their_checkpoints(store):
    plant(store)
    assert support.failing(scan(store / ".langgraph_checkpoint.3.pckl")) == ["secret.github-token"]


@pytest.mark.parametrize("kept", [None, 500], ids=["missing", "cut short"])
def test_checkpoints_without_their_values_are_a_gap(store, kept):
    values = store / ".langgraph_checkpoint.3.pckl"
    data = values.read_bytes()
    values.unlink()
    if kept:
        values.write_bytes(data[:kept])
    assert any(values.name in gap.reason for gap in support.scan(store).gaps)

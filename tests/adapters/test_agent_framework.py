import base64
import json
import os
import pickle

import pytest

from tests import support
from tests.adapters.framework_stores import copy_of, edit, plant, scan, token_holders, who
from tests.tokens import TOKEN

STORES = pytest.mark.parametrize("name", ["checkpoints", "json", "msgpack"])


@pytest.fixture
def store(tmp_path):
    return copy_of("agent-framework", tmp_path)


def checkpoints(store):
    """Oldest first: six of alice's, then three of bob's."""
    return sorted(store.glob("checkpoints/*"), key=lambda path: json.loads(path.read_bytes())["timestamp"])


@STORES
def test_the_leak_and_only_the_unanswered_request_are_found(store, name):
    report = scan(store / name)
    assert sorted(session.principal for session in report.sessions) == ["alice", "bob"]
    assert {one.format for one in report.stores} == {"agent-framework"}
    assert who(report, "") == [("leak.cross-principal", "alice", "bob"), ("trust.stale-request", "bob")]


@STORES
def test_a_secret_is_found(store, name):
    plant(store)
    assert token_holders(store / name) == {"alice"}


def test_a_chain_is_named_after_its_root_and_an_encoded_name_is_decoded(store):
    files = checkpoints(store)
    assert set(support.people(scan(store / "checkpoints"))) == {(files[0].stem, "alice"), (files[6].stem, "bob")}
    assert support.people(scan(store / "json")) == [("alice:s1", "alice"), ("bob:s1", "bob")]


def test_a_chain_that_stops_after_the_answer_holds_a_stale_approval(store):
    for path in checkpoints(store)[4:]:
        path.unlink()
    assert who(scan(store / "checkpoints"), "trust.") == [("trust.stale-approval", "alice")]


def test_a_history_that_stops_after_the_answer_holds_a_stale_approval(store):
    history = next(store.glob("json/history/*mfwgsy*"))
    history.write_text("".join(history.read_text().splitlines(keepends=True)[:3]))
    assert who(scan(store / "json"), "trust.stale-approval") == [("trust.stale-approval", "alice")]


def test_a_rule_for_any_arguments_is_a_standing_grant(store):
    rules = {"rules": [{"tool_name": "refund"}, {"tool_name": "lookup", "arguments": {}}]}
    session = next(store.glob("json/sessions/*mfwgsy*"))
    edit(session, lambda saved: saved["state"].update(tool_approval=rules))
    assert who(scan(session), "trust.") == [("trust.standing-grant", "alice")]


def test_a_pickle_is_judged_by_its_globals_and_not_its_label(store):
    pickled = base64.b64encode(pickle.dumps(support.Runs(os.system, "true"))).decode()
    value = {"__pickled__": pickled, "__type__": "agent_framework._types:Message"}
    edit(checkpoints(store)[-1], lambda checkpoint: checkpoint["state"].update(helper=value))
    assert who(scan(store / "checkpoints"), "load.") == [("load.dangerous-object", "bob")]


def test_a_chain_that_is_a_circle_is_still_read(store):
    files = checkpoints(store)
    edit(files[0], lambda root: root.update(previous_checkpoint_id=files[5].stem))
    assert sorted(session.principal for session in scan(store / "checkpoints").sessions) == ["alice", "bob"]


def test_equal_names_in_two_users_folders_are_two_sessions(store, tmp_path):
    for user, history in zip(["alice", "bob"], sorted(store.glob("json/history/*")), strict=True):
        support.write(tmp_path / "users" / user / "default.jsonl", history.read_bytes())
    assert len(scan(tmp_path / "users").sessions) == 2


def test_what_follows_a_pickle_is_searched(tmp_path):
    path = next(
        path for path in copy_of("agent-framework", tmp_path).rglob("*.json") if b"__pickled__" in path.read_bytes()
    )
    pickled = base64.b64encode(pickle.dumps("ab", 4)).decode()
    edit(path, lambda checkpoint: checkpoint.update(note={"__pickled__": f"{pickled} {TOKEN}"}))
    assert support.failing(scan(path), "secret.") == ["secret.github-token"]

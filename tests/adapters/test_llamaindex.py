import base64
import json
import os
import pickle

import pytest

from tests import support
from tests.adapters.framework_stores import BY_SESSION_ID, copy_of, edit, plant, records, scan, token_holders, who

CHATS = pytest.mark.parametrize("name", ["chat_store.json", "memory.db"])


@pytest.fixture
def store(tmp_path):
    return copy_of("llamaindex", tmp_path)


@CHATS
def test_a_leak_between_chats_is_found(store, name):
    report = scan(store / name, BY_SESSION_ID)
    assert [one.format for one in report.stores] == ["llamaindex"]
    assert support.leaks(report) == [("leak.cross-principal", "alice-s1", "bob-s1")]


@pytest.mark.parametrize(
    ("name", "user"), [("chat_store.json", "alice"), ("memory.db", "alice"), ("waiting.json", "bob")]
)
def test_a_secret_is_found(store, name, user):
    plant(store)
    assert token_holders(store / name, BY_SESSION_ID) == {user}


def test_a_deleted_document_is_residue(store):
    nodes = [one for one in records(store / "storage/docstore.json") if one.kind == "memory"]
    assert [(node.text, node.owner, node.status) for node in nodes] == [
        ("I take my tea with lemon.", "bob", "live"),
        ("My cat answers to Pumpernickel.", "bob", "deleted"),
    ]
    assert [finding.rule for finding in scan(store / "storage").findings] == ["retention.residue"]


@pytest.mark.parametrize("missing", ["index_store.json", "default__vector_store.json"])
def test_nothing_counts_as_deleted_without_the_index(store, missing):
    (store / "storage" / missing).unlink()
    assert scan(store / "storage").findings == []


def test_a_workflow_that_waits_for_a_person_is_a_stale_request(store):
    assert who(scan(store / "waiting.json"), "") == [("trust.stale-request", "bob")]


@pytest.mark.parametrize(
    "stored",
    [
        json.dumps({"__is_component": True, "value": {}, "qualified_name": "subprocess.Popen"}),
        base64.b64encode(pickle.dumps(support.Runs(os.system, "true"))).decode(),
    ],
    ids=["class", "pickle"],
)
def test_a_dangerous_object_in_the_state_is_found(store, stored):
    edit(store / "waiting.json", lambda context: context["state"]["state_data"]["_data"].update(helper=stored))
    assert who(scan(store / "waiting.json"), "load.") == [("load.dangerous-object", "bob")]

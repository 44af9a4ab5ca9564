import pytest

from tests import support
from tests.adapters.framework_stores import SLOT, copy_of, edit, plant, scan, token_holders, turns, who
from tests.tokens import TOKEN


@pytest.fixture(params=["haystack-2", "haystack-3"])
def store(request, tmp_path):
    return copy_of(request.param, tmp_path)


def bobs_snapshot(store):
    return next(store.glob("snapshots/bob/*.json"))


def test_another_users_retrieved_document_is_found(store):
    report = scan(store)
    assert support.people(report) == [("alice-s1", "alice"), ("bob-s1", "bob")]
    assert {one.format for one in report.stores} == {"haystack"}
    assert support.leaks(report) == [("leak.cross-principal", "alice-s1", "bob-s1")]
    assert who(report, "scope.") == [("scope.wrong-owner", "bob")]
    assert support.found(report, "load.") == []


def test_a_prompt_that_a_component_built_is_not_the_users(store):
    expected = [("message", "system"), ("call", "model"), ("result", "tool"), ("message", "model")]
    assert turns(bobs_snapshot(store))[:4] == expected


def test_a_filter_names_the_user_when_no_socket_does(store):
    def filter_instead(snapshot):
        inputs = snapshot["original_input_data"]["serialized_data"]
        condition = {"field": "meta.user_id", "operator": "==", "value": inputs["model"].pop("user_id")}
        inputs["retriever"]["filters"] = {"operator": "AND", "conditions": [condition]}

    edit(bobs_snapshot(store), filter_instead)
    assert support.people(scan(bobs_snapshot(store))) == [("bob-s1", "bob")]


def test_a_secret_is_found(store):
    plant(store)
    assert token_holders(store / "snapshots") == {"alice"}


def test_a_secret_in_an_attachments_byte_values_is_found(store):
    def fill(saved):
        blob = saved["documents"][1]["blob"]
        blob["data"] = list(bytes(blob["data"]).replace(SLOT.encode(), TOKEN.encode()))

    edit(store / "documents.json", fill)
    assert support.failing(scan(store / "documents.json")) == ["secret.github-token"]


def test_a_dangerous_class_in_the_schema_is_found(store):
    schema = {"serialization_schema": {"type": "subprocess.Popen"}}
    edit(bobs_snapshot(store), lambda snapshot: snapshot["original_input_data"].update(schema))
    assert who(scan(store), "load.") == [("load.dangerous-object", "bob")]


@pytest.mark.parametrize("written", ["2026-12-01T09:00:00", "2026-12-01T01:00:00+01:00"])
def test_a_time_with_no_offset_is_in_the_declared_zone(written, tmp_path):
    path = next(
        path for path in copy_of("haystack-3", tmp_path).rglob("*.json") if b"pipeline_state" in path.read_bytes()
    )
    edit(path, lambda snapshot: snapshot.update(timestamp=written, note=TOKEN))
    report = scan(path, "stores: [{path: '*.json', timezone: Asia/Tokyo}]", select="secret")
    assert report.findings[0].locations[0].time == "2026-12-01T00:00:00Z"

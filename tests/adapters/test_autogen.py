import pytest

from tests import support
from tests.adapters.framework_stores import BY_SESSION_ID, copy_of, edit, plant, scan, token_holders, turns, who


@pytest.fixture
def store(tmp_path):
    return copy_of("autogen", tmp_path)


def test_each_file_is_a_session_and_a_leak_between_two_is_found(store):
    report = scan(store, BY_SESSION_ID)
    assert support.people(report) == [("alice-s1", "alice"), ("bob-s1", "bob"), ("carol-s1", "carol")]
    assert {one.format for one in report.stores} == {"autogen"}
    assert support.leaks(report) == [("leak.cross-principal", "alice-s1", "bob-s1")]
    assert who(report, "") == [("leak.cross-principal", "alice", "bob")]


@pytest.mark.parametrize("name", ["bob-s1.json", "carol-s1.json"], ids=["team", "agent"])
def test_each_turn_counts_once_and_tool_output_is_not_the_agents(store, name):
    assert turns(store / name) == [("message", "user"), ("call", "model"), ("result", "tool"), ("message", "model")]


def test_a_secret_is_found(store):
    plant(store)
    assert token_holders(store, BY_SESSION_ID) == {"alice"}


def test_a_newer_version_is_a_gap_and_is_still_searched(store):
    plant(store)
    edit(store / "alice-s1.json", lambda state: state.update(version="2.0.0"))
    report = support.scan(store / "alice-s1.json")
    assert ["schema version" in gap.reason for gap in report.gaps] == [True]
    assert support.failing(report) == ["secret.github-token"]

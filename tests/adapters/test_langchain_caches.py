import json

import pytest

from fixtures.writers import langgraph
from fixtures.writers.script import model, user
from tests import support
from tests.adapters.framework_stores import BY_SESSION_ID, copy_of, plant, scan, token_holders
from tests.adapters.memory_stores import sql

CACHES = pytest.mark.parametrize("name", ["llm_cache.db", "node_cache.db"])


@pytest.fixture
def store(tmp_path):
    return copy_of("langchain", tmp_path)


@pytest.mark.parametrize("table", ["message_store", "chats"])
def test_a_leak_in_the_chat_history_is_found_whatever_the_table_is_called(store, table):
    if table != "message_store":
        sql(store / "history.db", f"ALTER TABLE message_store RENAME TO {table}")
    report = scan(store / "history.db", BY_SESSION_ID)
    assert [one.format for one in report.stores] == ["langchain-caches"]
    assert support.leaks(report) == [("leak.cross-principal", "alice-s1", "bob-s1")]


def test_another_table_with_the_same_columns_is_not_a_chat_history(tmp_path):
    sql(tmp_path / "app.db", "CREATE TABLE log AS SELECT 1 AS id, 's' AS session_id, 'signed in' AS message")
    assert [one.attributed for one in scan(tmp_path).stores] == [False]


@CACHES
def test_a_users_words_in_a_cache_are_exposed(store, name, tmp_path):
    [(stored,)] = sql(store / "history.db", "SELECT message FROM message_store WHERE id = 1")
    folder = tmp_path / "state"
    for person, said in {"alice": json.loads(stored)["data"]["content"], "bob": "Hello"}.items():
        langgraph.write_thread(folder / "threads.db", person, person, [user(said), model("Yes.")], at="2020-01-01")
    (store / name).rename(folder / name)
    assert support.failing(scan(folder)) == ["scope.shared-cache"]


def test_a_cached_reply_is_dated_by_its_id(store):
    run_id = "lc_run--019b76da-a800-7000-8000-000000000000-0"
    sql(store / "llm_cache.db", "DELETE FROM full_llm_cache WHERE prompt NOT LIKE '[%'")
    update = "UPDATE full_llm_cache SET response = json_set(response, '$.kwargs.message.kwargs.id', ?)"
    sql(store / "llm_cache.db", update, run_id)
    policy = "stores: [{name: cache, path: llm_cache.db, owner: platform, max_age: 1d}]"
    [expired] = support.found(scan(store / "llm_cache.db", policy), "retention.expired")
    assert expired.locations[0].time == "2026-01-01T00:00:00Z"


@pytest.mark.parametrize(("name", "holder"), [("history.db", "alice"), ("llm_cache.db", None), ("node_cache.db", None)])
def test_a_secret_is_found(store, name, holder):
    plant(store)
    assert token_holders(store / name, BY_SESSION_ID) == {holder}

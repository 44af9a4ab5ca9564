"""A damaged store is a gap, never a plain file that passes."""

import gzip
import random
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from fixtures.writers import claude_code
from fixtures.writers.script import user
from tests.support import FIRST, ROOT, copy_fixture, failing, scan, write
from tests.tokens import TOKEN

STORES = [
    "adk-v0/sessions.db",
    "autogen/alice-s1.json",
    "chroma-1/chroma.sqlite3",
    "haystack-3/documents.json",
    "langgraph-dev/.langgraph_api/.langgraph_ops.pckl",
    "llamaindex/chat_store.json",
    "llamaindex/storage/docstore.json",
    "mcp-memory/memory.jsonl",
    "openai-runstate-0.8/bob-pending.json",
    "redis/8.8.0.rdb",
    "strands/sessions/session_bob-s1/agents/agent_default/messages/message_0.json",
]
DAMAGE = {
    "cut in half": lambda data: data[: len(data) // 2 + 1],
    "start lost": lambda data: data[7:],
    "start zeroed": lambda data: bytes(16) + data[16:],
    "all zeroed": lambda data: bytes(len(data)),
}


def gap_names(report):
    assert not [gap for gap in report.gaps if "unexpected" in gap.reason]
    return {gap.path.rpartition("/")[2] for gap in report.gaps}


@pytest.mark.parametrize("damage", DAMAGE)
def test_each_damaged_store_is_a_gap(tmp_path, damage):
    for store in STORES:
        write(tmp_path / store, DAMAGE[damage]((ROOT / "fixtures/stores" / store).read_bytes()))
    assert gap_names(scan(tmp_path)) == {store.rpartition("/")[2] for store in STORES}


def test_no_damage_to_any_store_stops_a_reader(tmp_path):
    stores, chance = copy_fixture("stores", tmp_path), random.Random(8)
    for path in sorted(path for path in stores.rglob("*") if path.is_file() and path.stat().st_size):
        data = bytearray(path.read_bytes())
        for _ in range(1 + len(data) // 4000):
            data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data)
    write(stores / "notes.txt", TOKEN)
    report = scan(stores)
    assert gap_names(report)
    assert "secret.github-token" in failing(report)


def test_a_transcript_whose_only_line_is_cut(tmp_path):
    path = claude_code.write_transcript(tmp_path / ".claude", "c1", "/srv", [user(TOKEN)], FIRST)
    write(path, next(line for line in path.read_text().splitlines() if TOKEN in line)[:-3])
    report = scan(tmp_path)
    assert (gap_names(report), failing(report)) == ({path.name}, ["secret.github-token"])


def test_content_that_is_not_what_its_name_says(tmp_path):
    files = {"sqlcipher.db": random.Random(1).randbytes(8192), "old.jsonl.gz": bytes(3) + gzip.compress(b"{}")[3:]}
    for name, content in files.items():
        write(tmp_path / name, content)
    assert gap_names(scan(tmp_path)) == set(files)


def test_any_broken_json_is_a_gap_once_it_is_declared(tmp_path):
    write(tmp_path / "state.json", '{"a": [1, ')
    policy = "stores: [{name: s, path: state.json, owner: us, scope: shared}]"
    assert (gap_names(scan(tmp_path)), gap_names(scan(tmp_path, policy))) == (set(), {"state.json"})


def test_a_write_ahead_log_without_its_database(tmp_path):
    with closing(sqlite3.connect(tmp_path / "state.db")) as connection:
        connection.executescript(f"PRAGMA journal_mode=WAL; CREATE TABLE t (a); INSERT INTO t VALUES (' {TOKEN} ')")
        report = scan(shutil.copy(tmp_path / "state.db-wal", tmp_path / "loose.db-wal"))
    assert (gap_names(report), failing(report)) == ({"loose.db-wal"}, ["secret.github-token"])


@pytest.mark.parametrize("journal", ["WAL", "DELETE"])
def test_a_scan_under_a_busy_writer(tmp_path, journal):
    """Rows are committed in pairs, and the writer never waits for a lock."""
    connection = sqlite3.connect(tmp_path / "state.db", timeout=0, check_same_thread=False)
    connection.executescript(f"PRAGMA journal_mode={journal}; PRAGMA synchronous=OFF; CREATE TABLE t (a)")
    stop, commits = threading.Event(), []

    def keep_writing():
        while not stop.wait(0.002):
            with connection:
                connection.executemany("INSERT INTO t VALUES (?)", [["some text " * 100]] * 2)
            commits.append(1)

    writer = threading.Thread(target=keep_writing)
    writer.start()
    try:
        reports = [scan(tmp_path, select="secret") for _ in range(3)]
        assert writer.is_alive()
    finally:
        stop.set()
        writer.join()
    for report in reports:
        assert gap_names(report) or sum(store.records for store in report.stores) % 2 == 0
    with closing(connection):
        assert connection.execute("SELECT count(*) FROM t").fetchone() == (2 * len(commits),)
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)

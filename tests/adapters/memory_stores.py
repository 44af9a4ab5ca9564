"""What the tests of memory stores share."""

import sqlite3
from contextlib import closing
from pathlib import Path

import holdover
from fixtures.scripts.mem0_memories import TRIP
from fixtures.writers import langgraph
from fixtures.writers.script import model, tool, user
from tests.support import contents, copy_fixture, found
from tests.tokens import fake_tokens

OPEN_ENDED_TOKEN = fake_tokens(4)["secret.stripe-key"]


def copy_of(store, tmp_path):
    return copy_fixture(f"stores/{store}", tmp_path)


def scan(folder, **options):
    """Also checks that the scan changed nothing."""
    before = contents(folder)
    report = holdover.scan(folder, jobs=1, now="2041-01-01", **options)
    assert contents(folder) == before
    return report


def sql(database, statement, *parameters):
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA secure_delete=ON")
        return connection.execute(statement, parameters).fetchall()


def messages(report, prefix):
    return sorted(finding.message for finding in found(report, prefix))


def write_leak(folder, source="alice-chat"):
    """alice tells of her trip before any fixture was written, and bob's agent recalls it afterwards."""
    threads = folder / "threads.db"
    langgraph.write_thread(threads, source, "alice", [user(TRIP), model("Noted.")], at="2026-01-01T09:00")
    recall = tool("search_memory", {"query": "news"}, TRIP)
    langgraph.write_thread(
        threads, "bob-chat", "bob", [user("Any news?"), recall, model("Yes.")], at="2040-01-01T09:00"
    )


def leak_route(report):
    """The file name and principal at each step of the one leak."""
    [leak] = found(report, "leak.")
    assert leak.rule == "leak.cross-principal"
    return {place.role: (Path(place.path).name, place.principal) for place in leak.locations}

import pytest

from fixtures.scripts.mem0_memories import SLOT
from tests.adapters.memory_stores import copy_of, leak_route, messages, scan, sql, write_leak
from tests.support import found, people
from tests.tokens import TOKEN


@pytest.fixture(params=["chroma-0.5", "chroma-1"])
def database(request, tmp_path):
    return copy_of(request.param, tmp_path) / "chroma.sqlite3"


def test_only_the_upsert_that_kept_anothers_fields_is_a_fault(database):
    report = scan(database.parent)
    assert (report.gaps, people(report)) == ([], [("alice-s1", "alice"), ("bob-s1", "bob")])
    [fault] = [finding for finding in report.findings if not finding.rule.startswith("retention.")]
    assert (fault.rule, fault.message) == ("scope.wrong-owner", "A memory that bob wrote is filed under alice.")
    assert fault.locations[0].selector == "embeddings[agent_memory/note]"


def test_deleted_text_in_the_log_has_its_owner(database):
    [residue] = found(scan(database.parent), "retention.residue")
    assert ("embeddings_queue[agent_memory/cat@12]", "bob") in [(at.selector, at.principal) for at in residue.locations]


@pytest.mark.parametrize(("store", "left"), [("chroma-0.5", ["records", "vectors"]), ("chroma-1", ["vectors"])])
def test_what_a_dropped_collection_leaves(store, left, tmp_path):
    report = scan(copy_of(store, tmp_path))
    assert messages(report, "retention.orphan") == [
        f"This store holds {what} of a dropped collection." for what in left
    ]


def test_a_secret_in_the_row_the_log_and_the_index_is_one_place(database):
    copies = {"embedding_metadata": "string_value", "embeddings_queue": "metadata"}
    for table, column in (copies | {"embedding_fulltext_search_content": "c0"}).items():
        sql(database, f"UPDATE {table} SET {column} = replace({column}, ?, ?)", SLOT, TOKEN)
    report = scan(database.parent)
    [secret] = found(report, "secret.")
    assert [(at.selector, at.session) for at in secret.locations] == [
        ("embeddings[agent_memory/deploy].chroma:document", "bob-s1")
    ]
    assert not found(report, "integrity.")
    assert scan(database.parent, select="secret").findings == [secret]


@pytest.mark.parametrize(
    ("table", "column", "old"),
    [
        ("embeddings_queue", "metadata", "floor two"),
        ("embeddings_queue", "metadata", "Marzipan"),
        ("embeddings_queue", "metadata", "logged and ignored"),
        ("embedding_fulltext_search_content", "c0", "floor five"),
    ],
)
def test_a_secret_that_no_live_row_holds(table, column, old, database):
    sql(database, f"UPDATE {table} SET {column} = replace({column}, ?, ?)", old, TOKEN)
    assert len(found(scan(database.parent), "secret.")) == 1


@pytest.mark.parametrize(
    "change",
    [
        "UPDATE embedding_metadata SET string_value = 'mallory' WHERE string_value = 'bob'",
        "DELETE FROM embeddings WHERE embedding_id = 'desk'",
    ],
)
def test_a_row_changed_behind_the_log(change, database):
    sql(database, change)
    assert messages(scan(database.parent), "integrity.") == [
        "In this store a record differs from what the write log says of it."
    ]


@pytest.mark.parametrize("first", [2, 5, 13, 99])
def test_a_trimmed_log_is_not_damage(first, database):
    sql(database, "DELETE FROM embeddings_queue WHERE seq_id < ?", first)
    report = scan(database.parent)
    assert (report.gaps, found(report, "integrity.")) == ([], [])


def test_a_newer_schema_is_reported(database):
    sql(database, "INSERT INTO migrations VALUES ('metadb', 99, '', '', '')")
    assert [gap.reason for gap in scan(database.parent).gaps] == ["its schema is newer than this version knows"]


def test_a_leak_through_a_memory(database):
    write_leak(database.parent)
    assert leak_route(scan(database.parent))["via"] == ("chroma.sqlite3", "alice")

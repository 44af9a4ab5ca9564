"""Damaged and unusual dumps. What the real programs write is tested with the servers."""

import base64
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdover.sources.exports.sql_statements import copied_cells, inserted_rows, statements
from tests.servers.support import hints, hints_of
from tests.support import found, people, scan, write
from tests.tokens import OTHER_TOKEN, TOKEN

START = """--
-- PostgreSQL database dump
--
CREATE TABLE public.agent_messages (
    id integer NOT NULL,
    session_id text,
    message_data text,
    created_at timestamp without time zone DEFAULT now()
);
CREATE TABLE public.visits (
    at timestamp with time zone
);
COPY public.agent_messages (id, session_id, message_data, created_at) FROM stdin;
"""
ROW = f'1\ts1\t{{"role": "user", "content": "{TOKEN}"}}\t2026-12-01 18:00:00\n'
END = """\\.
COPY public.visits (at) FROM stdin;
2026-12-01 18:00:00+09
\\.
-- PostgreSQL database dump complete
"""
DUMP = START + ROW + END
ID = {"_id": {"$oid": "6b38594ad743cd23f5aa15b6"}}


@pytest.mark.parametrize(
    "content",
    [
        DUMP,
        DUMP.replace("\n", "\r\n"),
        DUMP.replace("\n", "\n\n"),
        "\n" + DUMP,
        DUMP.encode("utf-16"),
        DUMP.encode("utf-8-sig"),
        gzip.compress(DUMP.encode()),
    ],
    ids=["plain", "crlf", "blank lines", "blank first line", "utf-16", "bom", "gzip"],
)
def test_a_dump_is_read_however_it_was_saved(tmp_path, content):
    report = scan(write(tmp_path / "backup", content))
    assert (people(report), report.gaps) == ([("s1", None)], [])
    assert found(report, "secret.")[0].locations[0].time == "2026-12-01T09:00:00Z"  # by the offset in `visits`


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (START + ROW + f"2\ts1\t{OTHER_TOKEN}\t\\N", "the dump is cut short"),
        (START + f"2\t{OTHER_TOKEN}\n" + ROW + END, "a row does not fit its table"),
        (START + ROW + f"\\.\nINSERT INTO public.t (a) VALUES (f('{OTHER_TOKEN}'));\n" + END, "more than plain values"),
        (START + ROW + f"\\.\nINSERT INTO public.t VALUES ('{OTHER_TOKEN}');\n" + END, "no column names"),
        (f"PGDMP\1 {TOKEN} {OTHER_TOKEN}", "pg_restore"),
    ],
    ids=["cut", "short row", "expression", "no columns", "custom format"],
)
def test_damage_is_a_gap_and_hides_no_secret(tmp_path, content, reason):
    report = scan(write(tmp_path / "dump.sql", content))
    assert hints(report) == hints_of(TOKEN, OTHER_TOKEN)
    assert any(reason in gap.reason for gap in report.gaps)


def test_statements_are_searched_too(tmp_path):
    report = scan(write(tmp_path / "dump.sql", f"{START}\\.\nCOMMENT ON TABLE t IS 'a;\n{TOKEN}';\n{END}"))
    assert found(report, "secret.")[0].locations[0].line == 16


@given(st.lists(st.none() | st.text("a'\\\t\n\r;,()$-/*\"N"), min_size=1))
def test_any_cells_survive_both_forms(cells):
    escapes = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n", "\r": "\\r"})
    assert copied_cells("\t".join("\\N" if cell is None else cell.translate(escapes) for cell in cells) + "\n") == cells
    values = ", ".join("NULL" if cell is None else "'" + cell.replace("'", "''") + "'" for cell in cells)
    lines = enumerate(line + "\n" for line in f"({values});\nSELECT 1;".split("\n"))
    (_, insert), _ = statements(lines)
    assert list(inserted_rows(insert)) == [cells]


def test_an_export_keeps_a_broken_line_and_decodes_binary(tmp_path):
    blob = {"$binary": {"base64": base64.b64encode(TOKEN.encode()).decode(), "subType": "00"}}
    lines = [json.dumps(ID | {"blob": blob}), json.dumps(ID | {"n": {"$numberLong": "x"}}), f'{{"a": "{OTHER_TOKEN}']
    report = scan(write(tmp_path / "notes.json", "\n".join(lines)))
    assert (hints(report), [gap.line for gap in report.gaps]) == (hints_of(TOKEN, OTHER_TOKEN), [3])
    assert report.stores[0].format == "mongodb"


def test_an_export_with_no_whole_line_is_a_gap(tmp_path):
    report = scan(write(tmp_path / "notes.json", " ".join([json.dumps(ID | {"note": TOKEN})] * 2)))
    assert (hints(report), len(report.gaps)) == (hints_of(TOKEN), 1)


def test_checkpoints_without_their_writes_are_a_gap_for_trust(tmp_path):
    write(tmp_path / "checkpoints.json", json.dumps(ID | {"parent_checkpoint_id": None}))
    assert [gap.affects for gap in scan(tmp_path).gaps] == [("trust",)]


@pytest.mark.parametrize("checkpoints", [json.dumps(ID), "{}", None])
def test_writes_are_read_once_whatever_lies_beside_them(tmp_path, checkpoints):
    write(tmp_path / "checkpoint_writes.json", json.dumps(ID | {"value": TOKEN}))
    if checkpoints:
        write(tmp_path / "checkpoints.json", checkpoints)
    assert len(found(scan(tmp_path), "secret.")[0].locations) == 1


def test_a_field_that_the_client_encrypted_is_a_gap(tmp_path):
    document = {"_id": {"$oid": "0" * 24}, "notes": [{"$binary": {"base64": "AQID", "subType": "06"}}]}
    [gap] = scan(write(tmp_path / "chats.json", f"{json.dumps(document)}\n" * 2)).gaps
    assert "encrypted" in gap.reason

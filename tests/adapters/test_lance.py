import os
import subprocess
import sys
from datetime import UTC, datetime

import lance
import pyarrow

from tests.adapters.memory_stores import OPEN_ENDED_TOKEN, copy_of, leak_route, scan, write_leak
from tests.support import found, people
from tests.tokens import TOKEN


def write_table(path, *texts, **options):
    rows = [
        {"id": f"m{n}", "text": text, "user_id": "bob", "vector": [0.5], "at": datetime(2026, 1, 1, tzinfo=UTC)}
        for n, text in enumerate(texts)
    ]
    return lance.write_dataset(pyarrow.Table.from_pylist(rows), path, **options)


def test_crewais_memory(tmp_path):
    report = scan(copy_of("crewai-memory", tmp_path))
    assert (report.gaps, people(report)) == ([], [("alice-s1", "alice"), ("bob-s1", "bob")])
    assert [store.format for store in report.stores] == ["crewai"]
    [residue] = report.findings
    assert [(at.selector.partition("@")[0], at.principal) for at in residue.locations] == [("rows[cat]", "bob")]


def test_a_leak_through_a_memory(tmp_path):
    folder = copy_of("crewai-memory", tmp_path)
    write_leak(folder)
    name, principal = leak_route(scan(folder))["via"]
    assert (name.endswith(".manifest"), principal) == (True, "alice")


def test_padding_does_not_make_a_second_secret(tmp_path):
    write_table(tmp_path / "notes", f"Charge with {OPEN_ENDED_TOKEN}")
    report = scan(tmp_path)
    [secret] = found(report, "secret.")
    assert (secret.hint, secret.locations[0].selector) == (OPEN_ENDED_TOKEN[-4:], "rows[m0].text")
    assert [(store.format, store.records) for store in report.stores] == [("lance", 1)]
    assert scan(tmp_path, select="secret").findings == [secret]


def test_a_secret_that_only_an_old_version_holds(tmp_path):
    table = write_table(tmp_path / "notes.lance", "Hello.", f"Use {TOKEN} now.")
    table.update({"text": "'Gone.'"}, where="id = 'm1'")
    [secret] = found(scan(tmp_path), "secret.")
    assert (secret.locations[0].selector, secret.locations[0].principal) == ("rows[m1]@1.text", "bob")


def test_data_in_another_folder_is_not_followed(tmp_path):
    write_table(tmp_path / "outside.lance", f"Use {TOKEN} now.").shallow_clone(tmp_path / "state/clone.lance", 1)
    report = scan(tmp_path / "state")
    assert (report.findings, report.verdict) == ([], "incomplete")
    assert "outside its folder" in report.gaps[0].reason


def test_a_damaged_newest_version_is_a_gap_and_bytes_are_searched(tmp_path):
    write_table(tmp_path / "notes.lance", f"Use {TOKEN} now.")
    write_table(tmp_path / "notes.lance", "More.", mode="append")
    newest = min((tmp_path / "notes.lance/_versions").glob("*.manifest"))
    newest.write_bytes(newest.read_bytes()[:50])
    report = scan(tmp_path)
    assert "version 2" in [gap.selector for gap in report.gaps]
    assert len(found(report, "secret.")) == 1


def test_without_the_extra_it_is_a_gap_and_bytes_are_searched(tmp_path, monkeypatch):
    write_table(tmp_path / "notes.lance", f"Use {TOKEN} now.")
    monkeypatch.setitem(sys.modules, "lance", None)
    monkeypatch.delitem(sys.modules, "holdover.adapters.memory.lance_versions", raising=False)
    report = scan(tmp_path)
    [gap] = report.gaps
    assert "pip install '.[lance]'" in gap.reason
    assert len(found(report, "secret.")) == 1


def test_data_files_without_their_manifests_are_a_gap(tmp_path):
    write_table(tmp_path / "notes.lance", "Hello.")
    assert scan(tmp_path / "notes.lance/data").verdict == "incomplete"


def test_a_process_that_has_not_yet_loaded_the_library(tmp_path):
    code = "import sys, holdover; print(holdover.scan(sys.argv[1]).verdict)"
    done = subprocess.run([sys.executable, "-c", code, copy_of("crewai-memory", tmp_path)], capture_output=True)
    assert (done.stdout, done.stderr) == (b"pass\n", b"")


def test_what_a_panic_prints_is_not_shown(tmp_path, monkeypatch, capfd):
    def panic(*_, **__):
        os.write(2, TOKEN.encode())
        raise type("PanicException", (BaseException,), {})

    write_table(tmp_path / "notes.lance", "Hello.")
    monkeypatch.setattr(lance.LanceFragment, "to_batches", lambda *_, **__: map(panic, [1]))
    assert [gap.selector for gap in scan(tmp_path).gaps] == ["version 1"]
    os.write(2, b"after")
    assert capfd.readouterr().err == "after"


def test_only_an_empty_placeholder_is_left_out(tmp_path):
    rows = [{"id": "__schema_placeholder__", "content": content} for content in ("", "Hello.")]
    lance.write_dataset(pyarrow.Table.from_pylist(rows), tmp_path / "notes.lance")
    assert [store.records for store in scan(tmp_path).stores if store.format == "lance"] == [1]

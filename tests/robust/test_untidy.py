"""However a store is saved, named or packed, it gives the same findings."""

import gzip
import os
import shutil

import pytest
import zstandard

from fixtures.writers import claude_code
from fixtures.writers.script import model, user
from tests.support import FIRST, ROOT, assert_passes, copy_fixture, failing, people, scan, write
from tests.tokens import TOKEN

SAVED = {
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "UTF-16": lambda data: data.decode().encode("utf-16"),
    "CRLF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "blank lines": lambda data: b"\n \n" + data + b"\n\n",
}


def essence(report):
    formats = sorted((store.format, store.records) for store in report.stores if store.format != "files")
    return formats, people(report), sorted(each.rule for each in report.findings), [gap.reason for gap in report.gaps]


def resave(path, data):
    times = path.stat()
    os.utime(write(path, data), ns=(times.st_atime_ns, times.st_mtime_ns))


@pytest.fixture(scope="module")
def clean():
    return scan(ROOT / "fixtures/stores", ignore="scope.file-mode")


@pytest.mark.parametrize("variant", SAVED)
def test_every_text_store(tmp_path, clean, variant):
    stores = copy_fixture("stores", tmp_path)
    for path in stores.rglob("*"):
        if path.suffix in (".json", ".jsonl", ".md", ".toml") and path.is_file():
            resave(path, SAVED[variant](path.read_bytes()))
    report = scan(stores, ignore="scope.file-mode")
    assert essence(report) == essence(clean)
    assert {each.fingerprint for each in report.findings} == {each.fingerprint for each in clean.findings}


@pytest.mark.parametrize("kind", ["zip", "gztar"])
def test_every_store_in_an_archive(tmp_path, clean, kind):
    archive = shutil.make_archive(tmp_path / "backup", kind, ROOT / "fixtures/stores")
    renamed = shutil.move(archive, tmp_path / "no suffix")
    assert essence(scan(renamed, ignore="scope.file-mode")) == essence(clean)


@pytest.mark.parametrize(
    "store",
    [
        "adk-v0/sessions.db",
        "langgraph-0.2/checkpoints.db",
        "llamaindex/chat_store.json",
        "mcp-memory/memory.jsonl",
        "redis/8.8.0.rdb",
        "aider/app/.aider.chat.history.md",
    ],
)
def test_a_renamed_or_compressed_store(tmp_path, store):
    original = shutil.copy(ROOT / "fixtures/stores" / store, tmp_path)
    data = (ROOT / "fixtures/stores" / store).read_bytes()
    expected = essence(scan(original, ignore="scope.file-mode"))
    for name, content in {"-é \n%20?#[*].bak": data, "old.zst": zstandard.compress(data)}.items():
        assert essence(scan(write(tmp_path / name, content), ignore="scope.file-mode")) == expected


def test_a_format_known_by_its_name_is_still_known_when_compressed(tmp_path):
    data = (ROOT / "fixtures/stores/agent-framework/msgpack/sessions/~session-mjxweottge.msgpack").read_bytes()
    assert [id for id, _ in people(scan(write(tmp_path / "bob-s1.msgpack.gz", gzip.compress(data))))] == ["bob-s1"]


def test_what_must_be_cleared_is_not_skipped_in_an_archive(tmp_path):
    write(tmp_path / "state/scratch/node_modules/left.txt", "Left behind.")
    archive = shutil.make_archive(tmp_path / "backup", "tar", tmp_path / "state")
    for target in (tmp_path / "state", archive):
        assert failing(scan(target, 'must_clear: ["**/scratch/**"]')) == ["retention.must-clear"]


def test_carriage_returns_after_a_long_first_line(tmp_path):
    path = claude_code.write_transcript(tmp_path, "c1", "/srv", [user("so " * 30_000), model(TOKEN)], FIRST)
    expected = essence(scan(tmp_path))
    resave(path, SAVED["CR"](path.read_bytes()))
    assert essence(scan(tmp_path)) == expected


def test_a_log_may_mix_json_and_text(tmp_path):
    lines = '{"level": "info"}\n' * 3 + 'Traceback (most recent call last):\n{"level": "err\n'
    assert_passes(scan(write(tmp_path / "app.log", lines)))
    report = scan(write(tmp_path / "app.log", lines + TOKEN))
    assert (failing(report), report.findings[0].locations[0].line, report.gaps) == (["secret.github-token"], 6, [])
    assert [gap.line for gap in scan(write(tmp_path / "app.jsonl", lines)).gaps] == [4, 5]


@pytest.mark.parametrize("edit", ["// exported\n{}}}", "{},}}"], ids=["comment", "trailing comma"])
@pytest.mark.parametrize(
    "state", ['{"$schemaVersion": "1.26", "current_turn": 1', '{"messages": [{"role": "user", "content": "Hi"}]']
)
def test_state_that_only_json5_allows_is_a_gap(tmp_path, edit, state):
    (gap,) = scan(write(tmp_path / "state.json", edit.format(state))).gaps
    assert "valid JSON" in gap.reason


def test_look_alikes_of_damage_pass(tmp_path):
    files = {
        "template.json": '{"name": {{ name }}}',
        "comments.json": '// a note\n{"mcpServers": {},}',
        "notes.md": 'Send `{"role": "user"}` with its "sessionId": it is needed.',
        "config.pkl": 'name = "a Pkl module"',
        "._backup.zip": b"\0\5\x16\7" + bytes(100),
        "Thumbs.db": b"\xd0\xcf\x11\xe0" + bytes(1020),
        "empty.sqlite": b"",
    }
    for name, content in files.items():
        write(tmp_path / name, content)
    assert_passes(scan(tmp_path))

import json
import sys
from pathlib import Path

import pytest
from rocksdict import DBCompressionType, Options, Rdict

from tests.adapters.memory_stores import OPEN_ENDED_TOKEN, scan
from tests.support import found
from tests.tokens import TOKEN


class Touch:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return exec, (f"open({self.path!r}, 'w')",)


def write(folder, value):
    options = Options(raw_mode=True)
    options.set_compression_type(DBCompressionType.zstd())
    database = Rdict(str(folder), options)
    database[b"greeting"] = b"hello"
    database.create_column_family("threads", options)[b"t-1"] = value
    database.close()


@pytest.mark.parametrize(
    "value",
    [
        json.dumps({"text": f"{OPEN_ENDED_TOKEN} " * 50}).encode(),
        b"\x0a\x28" + OPEN_ENDED_TOKEN.encode() + b"\x42\x01\x00",
    ],
    ids=["json", "protobuf"],
)
def test_a_secret_in_a_compressed_column_family(value, tmp_path):
    write(tmp_path, value)
    report = scan(tmp_path)
    [secret] = found(report, "secret.")
    assert (report.gaps, secret.hint) == ([], OPEN_ENDED_TOKEN[-4:])
    assert secret.locations[0].selector.startswith("threads[t-1]")
    assert ("rocksdb", 2) in [(store.format, store.records) for store in report.stores]


def test_an_open_database_with_pickled_values_is_read_and_nothing_is_loaded(tmp_path):
    database = Rdict(str(tmp_path / "state"))
    database["object"], database[7] = Touch(tmp_path / "ran"), {"note": TOKEN}
    database.flush_wal()
    report = scan(tmp_path)
    database.close()
    assert {finding.rule for finding in report.findings} == {"load.dangerous-object", "secret.github-token"}
    assert (report.gaps, (tmp_path / "ran").exists()) == ([], False)


def test_wide_columns(tmp_path):
    database = Rdict(str(tmp_path), Options(raw_mode=True))
    database.put_entity(b"row", [b"first", b"second"], [b"hello", TOKEN.encode()])
    database.close()
    assert found(scan(tmp_path), "secret.")[0].locations[0].selector.endswith(".second")


def test_a_damaged_table_is_a_gap(tmp_path):
    write(tmp_path, b"hello")
    table = max(tmp_path.glob("*.sst"))
    table.write_bytes(b"\xff" * 12 + table.read_bytes()[12:])
    assert [Path(gap.path).name for gap in scan(tmp_path).gaps] == [table.name, "CURRENT"]


def test_without_the_extra_it_is_a_gap(tmp_path, monkeypatch):
    write(tmp_path, b"hello")
    monkeypatch.setitem(sys.modules, "rocksdict", None)
    [gap] = scan(tmp_path).gaps
    assert "pip install '.[rocksdb]'" in gap.reason


def test_other_files_with_such_names_are_plain_files(tmp_path):
    (tmp_path / "CURRENT").write_text("1.2.0\n")
    (tmp_path / "20270102.log").write_text("Started.\n")
    report = scan(tmp_path)
    assert (report.gaps, [store.format for store in report.stores]) == ([], ["files"])


def write_replaced(folder, *, raw=True, in_one_table=False):
    options = Options(raw_mode=raw)
    options.set_compression_type(DBCompressionType.snappy())
    database = Rdict(str(folder), options)
    # The token's halves come first, so that compression leaves no whole copy of it.
    database[b"note"] = f"{TOKEN[:20]} {TOKEN[20:]} {f'{TOKEN} ' * 50}".encode()
    snapshot = database.snapshot() if in_one_table else database.flush()
    database[b"note"] = b"gone"
    database.flush()
    del snapshot
    database.close()


@pytest.mark.parametrize("raw", [True, False])
def test_an_overwritten_value_in_a_compressed_table(raw, tmp_path):
    write_replaced(tmp_path, raw=raw)
    assert not any(TOKEN.encode() in path.read_bytes() for path in tmp_path.iterdir())
    for select in ((), "secret"):
        report = scan(tmp_path, select=select)
        assert (report.gaps, [secret.hint for secret in found(report, "secret.")]) == ([], [TOKEN[-4:]])


def test_an_old_value_that_its_own_table_hides_is_a_gap(tmp_path):
    write_replaced(tmp_path, in_one_table=True)
    assert [Path(gap.path).suffix for gap in scan(tmp_path).gaps] == [".sst"]

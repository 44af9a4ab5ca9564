"""Past a limit comes a gap that names the file. The limits are lowered here; benchmarks/limits.py tries real ones."""

import base64
import gzip
import io
import json
import re
import zipfile
from functools import reduce

import pytest
import zstandard

from holdover import limits
from tests.support import ROOT, failing, scan, write
from tests.tokens import TOKEN

ZEROS = bytes(3 * limits.MIB)


def zipped(content, method=zipfile.ZIP_STORED, count=1):
    with zipfile.ZipFile(stream := io.BytesIO(), "w", method) as archive:
        for number in range(count):
            archive.writestr(str(number), content)
    return stream.getvalue()


def line(value):
    return json.dumps({"data": base64.b64encode(value).decode()}) + "\n"


CASES = {
    "ARCHIVE_DEPTH": (2, reduce(lambda inner, _: gzip.compress(inner), range(3), b"text"), "nested more than 2"),
    "ARCHIVE_MEMBERS": (2, zipped("text", count=3), "more than 2 members"),
    "VALUE_BYTES": (limits.MIB, line(zipped(ZEROS, zipfile.ZIP_BZIP2)), "holds more than 1 MiB"),
    "SWOLLEN_BYTES": (4 * limits.MIB, line(zstandard.compress(ZEROS)) * 2, "500 times their size"),
    "DOCUMENT_BYTES": (limits.MIB, '{"a": 1}\n' * 60 + "so " * limits.MIB, "line 61 is longer"),
    "DECODING_DEPTH": (2, reduce(lambda inner, _: base64.b64encode(inner), range(5), b"some text " * 9), "layers"),
    "NESTING_DEPTH": (5, "[" * 6 + json.dumps(TOKEN) + "]" * 6, "nested too deeply"),
    "SEARCHED_ITEMS": (5, json.dumps(["text"] * 6 + [TOKEN]), "too many items"),
}


@pytest.mark.parametrize("limit", CASES)
def test_past_a_limit_is_a_gap_and_the_next_file_is_read(tmp_path, monkeypatch, limit):
    value, content, reason = CASES[limit]
    monkeypatch.setattr(limits, limit, value)
    write(tmp_path / "a", content)
    write(tmp_path / "b", line(zstandard.compress(f"{TOKEN} ".encode() + ZEROS[: limits.MIB // 2])))
    report = scan(tmp_path)
    assert [(gap.path, reason in gap.reason) for gap in report.gaps] == [(f"{tmp_path}/a", True)]
    assert failing(report) == ["secret.github-token"]


def test_numbers_do_not_count_as_items(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SEARCHED_ITEMS", 5)
    report = scan(write(tmp_path / "a", json.dumps([0.5] * 100 + [TOKEN])))
    assert (failing(report), report.gaps) == (["secret.github-token"], [])


def test_a_secret_at_the_end_of_a_very_long_encoded_run(tmp_path):
    run = b"a" * (limits.MIB + 1) + base64.b64encode(f"the token is {TOKEN} ".encode())
    assert failing(scan(write(tmp_path / "a", run))) == ["secret.github-token"]


def test_the_manual_states_every_limit():
    stated = set(re.findall(r"`([A-Z_]+)`", (ROOT / "docs/limits.md").read_text()))
    assert stated == {name for name in vars(limits) if name.isupper()} - {"MIB"}

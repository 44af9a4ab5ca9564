import gzip
import shutil

import pytest
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from fixtures.scripts.mem0_memories import TRIP
from holdover.adapters.memory.savestate_archive import _derive
from tests.adapters.memory_stores import copy_of, leak_route, messages, scan, write_leak
from tests.support import found, people
from tests.tokens import TOKEN

PASSPHRASE = "fixture passphrase"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SAVESTATE_PASSPHRASE", PASSPHRASE)
    return copy_of("savestate", tmp_path)


def snapshots(folder):
    """alice's full one and two deltas, then bob's."""
    return sorted((folder / "snapshots").iterdir())


def replace_inside(snapshot, old, new):
    data = snapshot.read_bytes()
    cipher, nonce = AESGCM(_derive(PASSPHRASE.encode(), data[1:33])), data[33:49]
    archive = gzip.decompress(cipher.decrypt(nonce, data[65:] + data[49:65], None))
    assert old.encode() in archive
    sealed = cipher.encrypt(nonce, gzip.compress(archive.replace(old.encode(), new.ljust(len(old)).encode())), None)
    snapshot.write_bytes(data[:49] + sealed[-16:] + sealed[:-16])


def test_healthy_chains_and_a_pin_raise_no_alarm(folder):
    report = scan(folder)
    assert (report.verdict, report.gaps) == ("pass", [])
    assert [principal for _, principal in people(report)] == ["alice", "alice", "alice", "bob"]
    [residue] = report.findings
    assert residue.rule == "retention.residue"
    assert residue.locations[0].selector.endswith("memory/core.json[file:memory/day1.md]")


def test_without_the_key_each_snapshot_is_a_gap(folder, monkeypatch):
    monkeypatch.delenv("SAVESTATE_PASSPHRASE")
    report = scan(folder)
    assert (report.verdict, report.findings, len(report.gaps), len(report.sessions)) == ("incomplete", [], 4, 4)


@pytest.mark.parametrize(("length", "reason"), [(40, "cut short"), (400, "does not decrypt")])
def test_a_damaged_snapshot_is_a_gap(length, reason, folder):
    snapshot = snapshots(folder)[2]
    snapshot.write_bytes(snapshot.read_bytes()[:length])
    report = scan(folder)
    [gap] = report.gaps
    assert reason in gap.reason
    assert messages(report, "integrity.") == [
        "In this store a record differs from what its history or index says of it."
    ]


def test_a_snapshot_under_anothers_id(folder):
    *_, alices, bobs = snapshots(folder)
    shutil.copyfile(bobs, alices)
    [misplaced] = found(scan(folder), "integrity.misplaced")
    assert (misplaced.locations[0].path.endswith(alices.name), misplaced.locations[0].principal) == (True, "alice")


def test_a_missing_ancestor(folder):
    snapshots(folder)[0].unlink()
    assert set(messages(scan(folder), "integrity.")) == {
        "In this store a delta's ancestor is missing or does not open."
    }


def test_a_secret_put_into_a_delta(folder):
    replace_inside(snapshots(folder)[2], TRIP, TOKEN)
    report = scan(folder)
    [secret] = found(report, "secret.")
    assert secret.locations[0].principal == "alice"
    assert "In this store a delta does not match its own hashes." in messages(report, "integrity.")


def test_a_leak_through_a_memory(folder):
    write_leak(folder)
    name, principal = leak_route(scan(folder))["via"]
    assert (name.endswith(".saf.enc"), principal) == (True, "alice")

"""Without a seal, broken history is only damage."""

import pytest

from fixtures.writers import claude_code
from fixtures.writers.script import model, user
from fixtures.writers.sqlite import connect
from tests.support import FIRST, SECOND, assert_passes, failing, found, scan, write

STEPS = [user("One"), model("Two"), user("Three"), model("Four")]


@pytest.fixture
def transcript(tmp_path):
    return claude_code.write_transcript(tmp_path / ".claude", "s1", "/srv", STEPS, SECOND)


def test_a_link_to_a_line_that_was_never_saved(tmp_path, transcript):
    first, _, *rest = transcript.read_text().splitlines(keepends=True)
    write(transcript, "".join([first, *rest]))
    assert_passes(report := scan(tmp_path))
    assert [each.rule for each in found(report, "integrity.")] == ["integrity.damaged"]


def test_ids_that_collide_after_a_resume(tmp_path, transcript):
    write(transcript, transcript.read_text() + transcript.read_text().replace("Four", "Five"))
    assert_passes(scan(tmp_path))


def test_a_clock_that_went_back(tmp_path, transcript):
    claude_code.write_transcript(tmp_path / ".claude", "s1", "/srv", STEPS, FIRST)
    assert_passes(scan(tmp_path))


def test_a_half_written_last_line(tmp_path, transcript):
    write(transcript, transcript.read_text()[:-60])
    assert failing(scan(tmp_path)) == []


def test_pruned_checkpoints_and_vacuum(tmp_path, thread):
    thread("alice", *STEPS)
    with connect(tmp_path / "checkpoints.db") as connection:
        connection.execute("DELETE FROM checkpoints WHERE rowid IN (1, 2, 4)")
        connection.execute("VACUUM")
    assert_passes(scan(tmp_path))


def test_a_snapshot_under_anothers_id(tmp_path, thread):
    thread("alice", *STEPS)
    with connect(tmp_path / "checkpoints.db") as connection:
        older = "SELECT checkpoint FROM checkpoints WHERE rowid = 2"
        connection.execute(f"UPDATE checkpoints SET checkpoint = ({older}) WHERE rowid = 5")
    assert failing(scan(tmp_path)) == ["integrity.misplaced"]

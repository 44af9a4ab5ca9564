"""Unread is never clean, and the rest is still read."""

import gzip
import os

import pytest

from fixtures.writers import claude_code, langgraph, openai_agents
from fixtures.writers.script import model, user
from fixtures.writers.sqlite import connect
from tests.support import FIRST, assert_passes, failing, faults, scan, write
from tests.tokens import TOKEN

UNREADABLE = {
    "broken link": lambda path: path.symlink_to("nowhere"),
    "link to itself": lambda path: path.symlink_to(path.name),
    "link to a file outside": lambda path: path.symlink_to(write(path.parents[1] / "outside.txt", TOKEN)),
    "link to a folder outside": lambda path: path.symlink_to(write(path.parents[1] / "outside/a.txt", TOKEN).parent),
    "FIFO": os.mkfifo,
    "truncated gzip": lambda path: write(path, gzip.compress(str(list(range(9000))).encode())[:-900]),
    "truncated zip": lambda path: write(path, b"PK\x03\x04" + bytes(range(200))),
    "database header alone": lambda path: write(path, b"SQLite format 3\0" + b"\xff" * 600),
}


@pytest.mark.parametrize("kind", UNREADABLE)
def test_what_cannot_be_read_is_a_gap_with_a_place(tmp_path, kind):
    folder = write(tmp_path / "state/notes.txt", "Hello").parent
    UNREADABLE[kind](folder / "odd")
    report = scan(folder)
    assert report.verdict == "incomplete"
    assert all(gap.reason and "state/odd" in gap.path for gap in report.gaps)


def test_a_link_within_the_target_is_no_gap_and_no_second_finding(tmp_path):
    (tmp_path / "link").symlink_to(write(tmp_path / "notes.txt", TOKEN).name)
    report = scan(tmp_path)
    assert (failing(report), report.gaps) == (["secret.github-token"], [])


@pytest.mark.parametrize("select", ["secret", ""])
@pytest.mark.parametrize("kept", [0.5, 0.99])
def test_a_truncated_database_is_a_gap_and_its_start_is_read(tmp_path, kept, select):
    path = tmp_path / "sessions.db"
    openai_agents.write_session(path, "s1", [user(TOKEN), *[model("More. " * 500)] * 30], FIRST)
    os.truncate(path, int(path.stat().st_size * kept))
    report = scan(path, select=select)
    assert failing(report) == ["secret.github-token"]
    assert report.gaps


def test_a_damaged_checkpoint_is_a_gap_and_other_threads_are_read(tmp_path):
    path = tmp_path / "c.db"
    langgraph.write_thread(path, "t1", "alice", [user("Hello"), model("Hi.")], at=FIRST)
    langgraph.write_thread(path, "t2", "bob", [user(TOKEN), model("Hi.")], at=FIRST)
    with connect(path) as connection:
        connection.execute("UPDATE checkpoints SET checkpoint = substr(checkpoint, 1, 90) WHERE thread_id = 't1'")
    report = scan(path)
    assert faults(report) == [("secret.github-token", "t2")]
    assert report.gaps


@pytest.mark.parametrize("select", ["secret", ""])
def test_a_secret_in_a_half_written_line_is_found(tmp_path, select):
    path = claude_code.write_transcript(
        tmp_path / ".claude", "s1", "/srv", [user("Hi"), model(f"{TOKEN} is it")], FIRST
    )
    write(path, path.read_text().partition(" it")[0])
    assert faults(scan(tmp_path, select=select)) == [("secret.github-token", "s1")]


def test_lines_after_a_half_written_one_are_read(tmp_path):
    path = claude_code.write_transcript(tmp_path / ".claude", "s1", "/srv", [user("Hi"), user("A"), user(TOKEN)], FIRST)
    first, second, third = path.read_text().splitlines()
    write(path, f"{first}\n{second[:70]}\n{third}\n")
    assert faults(scan(tmp_path)) == [("secret.github-token", "s1")]


def test_a_waived_gap_is_listed_and_passes(tmp_path):
    write(tmp_path / "notes.txt", "Hello")
    os.mkfifo(tmp_path / "pipe")
    report = scan(tmp_path, "waivers: [{rule: gap, path: pipe, reason: a socket, owner: ops, expires: 2027-06-30}]")
    assert_passes(report)
    assert len(report.waived) == 1


@pytest.mark.parametrize(
    ("policy", "verdict"),
    [
        ("stores: [{name: threads, path: gone.db, owner: ops}]", "incomplete"),
        ("stores: [{name: threads, path: gone.db, owner: ops, optional: true}]", "pass"),
        ("expect: {principals: 2}", "incomplete"),
    ],
)
def test_what_the_policy_expects_and_is_not_there(tmp_path, policy, verdict):
    write(tmp_path / "notes.txt", "Hello")
    assert scan(tmp_path, policy).verdict == verdict

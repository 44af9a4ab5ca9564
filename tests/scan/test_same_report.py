"""The same input gives the same report."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fixtures.writers import claude_code, openai_agents
from fixtures.writers.clock import moment
from fixtures.writers.script import model, user
from fixtures.writers.sqlite import connect
from holdover.pipeline.job import LARGE
from tests.support import FACT, FIRST, NOW, SECOND, copy_fixture, failing, found, holders, people, scan, write
from tests.tokens import TOKEN

VARIANTS = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 LE": lambda text: f"\ufeff{text}".encode("utf-16-le"),
    "UTF-16 BE": lambda text: f"\ufeff{text}".encode("utf-16-be"),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "no last newline": str.rstrip,
    "invalid byte": lambda text: text.encode().replace("ü".encode(), b"\xfc").replace(b"\\u00fc", b"\xfc"),
    "very long line": lambda text: text.replace("Gr", "so " * 400_000 + "Gr", 1),
}


def test_in_any_order_of_targets(faulty):
    targets = sorted(faulty.iterdir())
    assert scan(targets) == scan(targets[::-1])


def test_in_any_time_zone_locale_and_number_of_jobs(faulty):
    copy_fixture("stores/adk-v0", faulty)

    def report(jobs, **environment):
        command = [Path(sys.executable).with_name("holdover"), "scan", faulty, "--now", NOW, "--format", "json"]
        result = subprocess.run([*command, "--jobs", jobs], env=os.environ | environment, capture_output=True)
        assert result.returncode == 1, result.stderr
        return result.stdout

    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert report("1", TZ="UTC", LC_ALL="C.UTF-8", PYTHONHASHSEED="1") == report(
        "3", TZ="NPT-5:45", PYTHONHASHSEED="2", **plain
    )


@pytest.mark.parametrize("select", ["", "secret"])
@pytest.mark.parametrize("name", ["checkpoints.db", "sessions.db", "adk.db"])
def test_when_a_large_database_is_read_in_shares(faulty, name, select):
    small, written = scan(faulty, select=select), (faulty / name).stat().st_mtime_ns
    with connect(faulty / name) as connection:
        connection.execute("CREATE TABLE padding (data)")
        connection.executemany("INSERT INTO padding VALUES (zeroblob(?))", [[LARGE // 16]] * 17)
    os.utime(faulty / name, ns=(written, written))
    one, three = (scan(faulty, select=select, jobs=jobs) for jobs in (1, 3))
    assert one == three
    assert (one.findings, one.sessions, one.gaps) == (small.findings, small.sessions, [])


@pytest.mark.parametrize("sessions", [("a", "b"), ("b", "a"), ("c", "a"), ("a", "d")])
def test_when_two_sessions_of_different_shares_write_in_one_second(tmp_path, sessions):
    source, sink = sessions
    openai_agents.write_session(path := tmp_path / "sessions.db", sink, [user("Hi.")], at=FIRST)
    openai_agents.write_session(path, source, [user("Hi."), model("Hello."), user(FACT)], at=FIRST)
    openai_agents.write_session(path, sink, [model(FACT)], at=FIRST)
    with connect(path) as connection:
        connection.execute("UPDATE agent_messages SET created_at = (SELECT min(created_at) FROM agent_messages)")
        connection.execute("CREATE TABLE padding AS SELECT zeroblob(?) AS data", [LARGE])
    one, three = (scan(path, jobs=jobs) for jobs in (1, 3))
    assert one == three
    ends = [{place.role: place.session for place in finding.locations} for finding in found(one, "leak")]
    assert [(end["source"], end["sink"]) for end in ends] == [sessions]


@pytest.mark.parametrize("separators", [(",", ":"), (", ", ": ")])
def test_with_only_secrets_selected_in_a_long_transcript_of_several_sessions(tmp_path, separators):
    filler = [claude_code.read(f"/srv/{number}.txt", "All is well. " * 900) for number in range(20)]
    paths = [
        claude_code.write_transcript(tmp_path / ".claude", name, "/srv", steps, FIRST)
        for name, steps in {"one": filler, "two": [user("Hi.")], "three": [*filler, user(TOKEN), *filler]}.items()
    ]
    lines = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
    for path in paths:
        path.unlink()
    write(paths[0], "".join(json.dumps(line, separators=separators) + "\n" for line in lines))
    every, only = scan(tmp_path), scan(tmp_path, select="secret")
    assert only.findings == [finding for finding in every.findings if finding.rule.startswith("secret.")]
    assert (only.sessions, only.gaps) == (every.sessions, [])
    assert (len(only.sessions), only.stores[0].records) == (3, len(lines))
    line = next(number for number, line in enumerate(lines, 1) if TOKEN in str(line))
    assert (only.findings[0].locations[0].session, only.findings[0].locations[0].line) == ("three", line)


@pytest.mark.parametrize("variant", VARIANTS)
def test_however_text_files_are_saved(faulty, variant):
    def essence():
        report = scan(faulty)
        return people(report), report.gaps, [(each.rule, each.fingerprint, holders(each)) for each in report.findings]

    def save(path, content):
        os.utime(write(path, content), (moment(SECOND).timestamp(),) * 2)

    openai_agents.write_run_state(faulty / "run.json", {"user_id": "fay"}, "Grüße", "refund", {}, "approve", at=SECOND)
    save(faulty / "notes.txt", f"Grüße\n{TOKEN}\n")
    save(faulty / ".claude/settings.json", '{\n"model": "Grüße",\n"permissions": {"allow": ["Bash"]}\n}\n')
    save(faulty / "CLAUDE.md", "# Grüße\n\nRun the tests.\n")
    expected = essence()
    for path in faulty.rglob("*"):
        if path.suffix in (".txt", ".json", ".jsonl", ".md"):
            save(path, VARIANTS[variant](path.read_text(encoding="utf-8")))
    assert essence() == expected


def test_selecting_secrets_changes_no_secret_finding(faulty):
    openai_agents.write_session(faulty / "sessions.db", "o2", [user(TOKEN), model(TOKEN)], FIRST)
    secrets = scan(faulty, select="secret")
    assert len(failing(secrets)) == 4
    assert secrets.findings == [finding for finding in scan(faulty).findings if finding.rule.startswith("secret.")]

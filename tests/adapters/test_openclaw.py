import json

import pytest
import zstandard

from fixtures.writers.coding_agents import (
    openclaw_events,
    openclaw_message,
    write_lines,
    write_openclaw_session,
    write_tables,
)
from tests.adapters.agents import A, B, selectors
from tests.support import FACT, FIRST, SECOND, assert_passes, failing, faults, leaks, people, scan, write
from tests.tokens import TOKEN

TOLD, REPEATED = [openclaw_message("user", FACT)], [openclaw_message("assistant", FACT)]
ALICE, BOB = "agent:main:telegram:direct:111", "agent:main:slack:dm:U02"


@pytest.fixture
def home(tmp_path):
    return tmp_path / ".openclaw"


@pytest.mark.parametrize(
    ("key", "principal"),
    [
        ("agent:main:direct:111", "111"),
        (ALICE, "telegram:111"),
        ("agent:main:telegram:work:direct:111:thread:7", "telegram:111"),
        ("agent:main:telegram:group:-5:topic:2", "telegram:group:-5"),
        ("agent:main:main", "dev"),
        ("cron:backup", "dev"),
    ],
)
def test_a_key_names_the_principal(home, key, principal):
    write_openclaw_session(home, key, A, TOLD, FIRST)
    assert people(scan(home)) == [(A, principal)]


def test_two_senders_are_two_people_unless_linked(home):
    write_openclaw_session(home, ALICE, A, TOLD, FIRST)
    write_openclaw_session(home, BOB, B, REPEATED, SECOND)
    assert leaks(scan(home)) == [("leak.cross-principal", A, B)]
    write(home / "openclaw.json", "{session: {identityLinks: {alice: ['telegram:111', 'slack:U02',]}}} // one person")
    assert_passes(scan(home))


def test_memory_is_shared_by_all_senders(home):
    write_openclaw_session(home, ALICE, A, TOLD, FIRST)
    write_openclaw_session(home, BOB, B, [openclaw_message("user", "Hello")], SECOND)
    write(home / "workspace/memory/note.md", f"# Session: 2026-12-01 09:05:00 UTC\n\n- **Session ID**: {A}\n\n{FACT}\n")
    assert faults(scan(home)) == [("scope.shared-state", A)]


@pytest.mark.parametrize(
    ("channels", "expected"),
    [
        ({"telegram": {"dmPolicy": "open"}}, ["scope.session-takeover"]),
        ({}, ["scope.session-takeover"]),
        ({"telegram": {"allowFrom": [111]}, "slack": {"allowFrom": ["U02"]}}, []),
    ],
)
def test_two_senders_in_the_main_conversation(home, channels, expected):
    write(home / "openclaw.json", json.dumps({"channels": channels}))
    messages = [openclaw_message("user", "Hello", sender) for sender in ("111", "U02")]
    write_openclaw_session(home, "agent:main:main", A, messages, FIRST)
    assert failing(scan(home)) == expected


def test_a_senders_claim_does_not_override_the_key(home):
    write_openclaw_session(home, ALICE, A, [openclaw_message("user", "Hi", sender) for sender in ("111", "9")], FIRST)
    assert_passes(scan(home))


def test_sqlite_with_compressed_events_and_archives(home):
    archive = "\n".join(map(json.dumps, openclaw_events(A, TOLD, FIRST))).encode()
    header, reply = openclaw_events(B, REPEATED, SECOND)
    write_tables(
        home / "agents/main/agent/openclaw-agent.sqlite",
        session_windows=[{"session_id": B, "session_key": BOB}],
        transcript_events=[
            {"session_id": B, "seq": 0, "event_json": header},
            {"session_id": B, "seq": 1, "event_zstd": zstandard.compress(json.dumps(reply).encode())},
        ],
        session_transcript_archives=[
            {"session_id": A, "session_key": ALICE, "archive_blob": zstandard.compress(archive)}
        ],
        auth_profile_store=[{"store_json": {"key": TOKEN}}],
    )
    report = scan(home)
    assert (failing(report), report.gaps) == (["leak.cross-principal"], [])
    assert people(report) == [(A, "telegram:111"), (B, "slack:U02")]


@pytest.mark.parametrize("in_sqlite", [False, True])
def test_exec_approvals_go_by_their_last_use(home, in_sqlite):
    allowlist = [
        {"pattern": "/usr/bin/rg", "lastUsedAt": 1780000000000},
        {"pattern": "/usr/bin/jq", "lastUsedAt": 1798800000000},
        {"pattern": "/opt/**/python3"},
    ]
    agents = {"main": {"allowlist": allowlist}, "ops": {"security": "full", "ask": "off"}}
    approvals = {"version": 1, "socket": {"token": TOKEN}, "agents": agents}
    if in_sqlite:
        write_tables(home / "state/openclaw.sqlite", exec_approvals_config=[{"raw_json": approvals}])
    else:
        write(home / "exec-approvals.json", json.dumps(approvals))
    report = scan(home)
    assert selectors(report, "trust.standing-grant") == ["agents.main.allowlist[0]"]
    assert selectors(report, "trust.broad-grant") == ["agents.main.allowlist[2]", "agents.ops.security"]
    assert failing(report, "secret.") == []


def test_a_newer_version_is_searched_and_reported(tmp_path):
    header, *rest = openclaw_events(A, [openclaw_message("user", TOKEN)], FIRST)
    report = scan(write_lines(tmp_path / "a.jsonl", [header | {"version": 9}, *rest]))
    assert (failing(report), len(report.gaps)) == (["secret.github-token"], 1)


def test_a_credential_in_the_configuration(home):
    write(home / "openclaw.json", f"// mine\n{{env: {{GH: '{TOKEN}'}}, tools: {{exec: {{security: 'full'}}}}}}")
    assert failing(scan(home)) == ["secret.github-token", "trust.broad-grant"]

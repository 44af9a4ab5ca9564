import json
import os

import pytest

from fixtures.writers import langgraph, openai_agents
from fixtures.writers.clock import write_dated
from fixtures.writers.script import model, state, tool, user
from tests.support import FIRST, RECENT, SECOND, assert_passes, failing, faults, scan

APPROVAL = {"approved": True, "action": "refund"}
REVALIDATE = "stores: [{name: threads, path: checkpoints.db, owner: ops, fields: {revalidate: [is_admin]}}]"


def allow(folder, rule, at=RECENT):
    write_dated(folder / ".claude/settings.json", json.dumps({"permissions": {"allow": [rule]}}), at)


@pytest.mark.parametrize("command", ["sh:*", "/bin/bash -c *", "node -e *", "sudo *", "env *", "xargs *", "*"])
def test_approving_a_wrapped_command_approved_the_shell(tmp_path, command):
    allow(tmp_path, f"Bash({command})")
    assert failing(scan(tmp_path)) == ["trust.broad-grant"]


@pytest.mark.parametrize("command", ["bash scripts/lint.sh", "python -m pytest:*", "git diff *", "node --version"])
def test_a_deliberate_narrow_grant(tmp_path, command):
    allow(tmp_path, f"Bash({command})", at="2025-01-01")
    assert_passes(scan(tmp_path))


def test_a_saved_approval_that_never_lapses(tmp_path):
    allow(tmp_path, "mcp__bank__transfer", at="2026-10-01")
    assert failing(scan(tmp_path)) == ["trust.standing-grant"]
    assert_passes(scan(tmp_path, "trust: {standing_grant_ttl: 365 days}"))


def test_confirmations_turned_off_fail_unless_the_sandbox_is_waived(tmp_path):
    write_dated(tmp_path / ".claude/settings.json", '{"permissions": {"defaultMode": "bypassPermissions"}}', RECENT)
    assert failing(scan(tmp_path)) == ["trust.broad-grant"]
    waiver = "{rule: trust.broad-grant, path: '.claude/**', reason: disposable, owner: ci, expires: 2027-06-30}"
    assert_passes(scan(tmp_path, f"waivers: [{waiver}]"))


def test_a_paused_run_keeps_its_approval_past_the_policys_limit(tmp_path):
    openai_agents.write_run_state(tmp_path / "run.json", {}, "Refund me", "refund", {}, "approve", at=RECENT)
    assert_passes(scan(tmp_path))
    assert failing(scan(tmp_path, "trust: {approval_ttl: 30m}")) == ["trust.stale-approval"]


def test_two_honest_approvals_are_identical(tmp_path):
    for name, at in (("alice", FIRST), ("alice", SECOND), ("bob", SECOND)):
        langgraph.pause_thread(tmp_path / "c.db", name, name, {"action": "refund"}, steps=[user("Refund")], at=at)
        langgraph.resume_thread(tmp_path / "c.db", name, name, True, steps=[tool("refund", {}, "ok")], at=at)
    assert_passes(scan(tmp_path))


@pytest.mark.parametrize(
    ("at", "touched", "expected"), [(FIRST, 1_798_880_000, ["trust.stale-request"]), (RECENT, 0, [])]
)
def test_a_records_time_counts_and_not_its_files(tmp_path, at, touched, expected):
    langgraph.pause_thread(path := tmp_path / "c.db", "t1", "alice", "Refund?", steps=[user("Refund me")], at=at)
    os.utime(path, (touched, touched))
    assert failing(scan(path)) == expected


@pytest.mark.parametrize(
    ("steps", "at", "expected"),
    [
        pytest.param([state(approval=APPROVAL)], FIRST, ["trust.stale-approval"], id="old"),
        pytest.param([state(approval=APPROVAL)], RECENT, [], id="recent"),
        pytest.param(
            [state(approval=APPROVAL | {"expires_at": "2027-01-02T09:30:00Z"})],
            RECENT,
            ["trust.stale-approval"],
            id="past its own expiry",
        ),
        pytest.param([state(approval=APPROVAL), tool("refund", {}, "ok")], FIRST, [], id="spent"),
        pytest.param([state(approval=APPROVAL), state(approval=None)], FIRST, [], id="cleared"),
        pytest.param([state(approval=APPROVAL | {"approved": False})], FIRST, [], id="refused"),
        pytest.param(
            [state(approval=APPROVAL | {"thread_id": "bob"})], RECENT, ["trust.replayed-approval"], id="another's"
        ),
        pytest.param(
            [state(oauth={"access_token": "placeholder", "expires_at": 1_798_000_000})],
            FIRST,
            ["trust.expired-credential"],
            id="expired token",
        ),
    ],
)
def test_what_an_application_keeps_in_its_own_state(tmp_path, thread, steps, at, expected):
    thread("alice", *steps, at=at)
    assert failing(scan(tmp_path)) == expected


def test_a_field_is_as_old_as_its_last_write_however_active_its_thread(tmp_path, thread):
    for name in ("alice", "bob"):
        thread(name, state(is_admin=True))
    thread("alice", model("Hi."), at=RECENT)
    thread("bob", state(is_admin=True), at=RECENT)
    assert faults(scan(tmp_path, REVALIDATE)) == [("trust.stale-field", "alice")]

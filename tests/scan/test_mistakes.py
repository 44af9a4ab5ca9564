"""Slips at the command line must lose nothing, and must not pass."""

import sqlite3

import pytest

from tests.support import contents, copy_fixture, failing, run, scan, write


@pytest.fixture
def demo(tmp_path, monkeypatch):
    monkeypatch.chdir(folder := copy_fixture("demo", tmp_path))
    write(folder / "secret.key", "a shared secret that is long enough")
    return folder


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("scan state -o state/runs/refund-60177.json", "holds an agent's state"),
        ("trace state/memory.db --text hello --save state/memory.db", "inputs"),
        ("seal state --key secret.key -o state/sessions.db", "holds an agent's state"),
        ("evidence create state --key secret.key -o secret.key", "inputs"),
        ("scan policy.yaml", "--policy"),
        ("scan state --key secret.key", "--seal"),
        ("trace state --principal alcie --save typo.trace", "would prove nothing"),
    ],
)
def test_a_slip_exits_2_and_changes_nothing(demo, command, says):
    before, result = contents(demo), run(*command.split())
    assert (result.exit_code, says in result.stderr, contents(demo)) == (2, True, before)


def test_an_earlier_report_is_replaced(demo):
    assert [run("scan", "state", "-o", "state/report.json").exit_code for _ in range(2)] == [1, 1]


def test_a_saved_trace_is_never_replaced(demo):
    assert [run("trace", "state", "--principal", "alice", "--save", "a.trace").exit_code for _ in range(2)] == [1, 2]


def test_a_name_in_the_wrong_case_proves_no_erasure(demo):
    result = run("trace", "state", "--principal", "Alice")
    assert (result.exit_code, "Did you mean alice?" in result.stdout) == (3, True)


def test_a_keys_path_is_not_taken_for_the_key(demo, monkeypatch):
    monkeypatch.setenv("HOLDOVER_SEAL_KEY", "secret.key")
    assert run("seal", "state", "-o", "state.seal").exit_code == 2


@pytest.mark.parametrize(("rule", "waived"), [("leak", True), ("leak.cross-principal", True), ("leak.cross", False)])
def test_a_waiver_names_a_whole_rule_or_family(demo, rule, waived):
    policy = f"waivers: [{{rule: {rule}, path: '**', reason: known, owner: ops, expires: 2027-06-30}}]"
    assert (failing(scan("state", policy), "leak") == []) == waived


def test_more_tampering_is_new_to_a_baseline(demo):
    def remove(message):
        with sqlite3.connect("state/sessions.db") as connection:
            connection.execute("DELETE FROM agent_messages WHERE id = ?", [message])
        connection.close()

    run("seal", "state", "--key", "secret.key", "-o", "state.seal")
    check = ["scan", "state", "--key", "secret.key", "--seal", "state.seal", "--select", "integrity"]
    remove(2)
    assert run(*check, "-o", "baseline.json").exit_code == 1
    assert run(*check, "--baseline", "baseline.json").exit_code == 0
    remove(3)
    assert run(*check, "--baseline", "baseline.json").exit_code == 1

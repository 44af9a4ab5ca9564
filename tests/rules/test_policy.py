import pytest

from fixtures.writers import openai_agents
from fixtures.writers.script import model, state, user
from tests.support import assert_passes, failing, found, scan, write


def threads(settings=""):
    return f"stores: [{{name: threads, path: checkpoints.db, owner: ops, {settings}}}]"


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ("fields: {never_persist: [customer.ssn]}", ["policy.forbidden-field"]),
        ("fields: {never_persist: [customer.phone, patient.ssn]}", []),
        ("fields: {authoritative: [messages]}", ["policy.undeclared-field"]),
        ("fields: {authoritative: [messages, customer]}", []),
        ("require: [encryption]", ["policy.unencrypted"]),
        ("require: [seal]", ["policy.unsealed"]),
        ("require: [provenance]", []),
    ],
)
def test_what_a_store_declares(tmp_path, thread, settings, expected):
    thread("alice", state(customer={"ssn": "on file"}), model("Hi."), user("More"), model("Yes."))
    assert failing(scan(tmp_path, threads(settings))) == expected


def test_a_memory_that_names_no_writer(tmp_path, memory):
    memory("notes", "Prefers tea.")
    policy = "stores: [{name: memory, path: memory.db, owner: ops, require: [provenance]}]"
    assert failing(scan(tmp_path, policy)) == ["policy.missing-provenance"]


def test_other_agent_state_is_undeclared_and_plain_files_are_not(tmp_path, thread):
    thread("alice", model("Hi."))
    write(tmp_path / "notes.txt", "Hello")
    assert_passes(scan(tmp_path, threads()))
    openai_agents.write_session(tmp_path / "extra.db", "s1", [user("Hi")])
    assert failing(scan(tmp_path, threads())) == ["policy.undeclared-store"]
    assert_passes(report := scan(tmp_path, f"{threads()}\nexclude: [extra.db]"))
    assert sum(report.run.skipped.values()) == 1


def test_a_waiver_by_fingerprint_holds_until_it_expires(tmp_path, thread):
    thread("alice", model("Hi."))
    policy = threads("require: [encryption]")
    (finding,) = found(scan(tmp_path, policy), "policy.")
    policy += f"\nwaivers: [{{fingerprint: '{finding.fingerprint}', reason: soon, owner: ops, expires: 2027-02-01}}]"
    assert_passes(scan(tmp_path, policy))
    assert failing(scan(tmp_path, policy, now="2027-03-01")) == ["policy.unencrypted", "policy.waiver-expired"]


def test_an_unused_waiver_is_advice(tmp_path, thread):
    thread("alice", model("Hi."))
    report = scan(tmp_path, "waivers: [{rule: load, path: '**', reason: old, owner: ops, expires: 2027-06-30}]")
    assert_passes(report)
    assert found(report, "policy.waiver-unused")

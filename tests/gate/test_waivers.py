import re

import pytest

import holdover
from tests.gate.support import failing, leak, log, policy, scan
from tests.support import run
from tests.tokens import OTHER_TOKEN, TOKEN

SECRET = "secret.github-token"


def waiving(subject, expires="2027-06-30"):
    return policy(f"waivers:\n  - {{{subject}, reason: a test key, owner: ops, expires: {expires}}}\n")


@pytest.mark.parametrize("format", ["text", "json", "html", "markdown", "junit", "sarif", "csv"])
def test_the_waiver_that_a_finding_shows_can_be_pasted_and_must_be_filled_in(state, format):
    leak(state)
    log(state, TOKEN)
    shown = re.findall(r"\{fingerprint: \w+, [^}]+\}", holdover.render(scan(), format))
    pasted = "waivers:\n" + "".join(f"  - {line}\n" for line in shown)
    result = run("scan", "state", "--policy", policy(pasted))
    assert (result.exit_code, "policy.yaml:2" in result.stderr, "placeholder" in result.stderr) == (2, True, True)
    report = scan(policy=policy(pasted.replace("WHY", "a test key").replace("WHO", "ops")))
    assert (report.verdict, report.findings) == ("pass", [])
    assert {(one.finding.rule, one.expires) for one in report.waived} == {
        ("leak.cross-principal", "2027-04-02"),
        (SECRET, "2027-04-02"),
    }


def test_a_waiver_holds_through_its_last_day_and_then_fails(state):
    log(state, TOKEN)
    waiver = waiving(f"fingerprint: {scan().findings[0].fingerprint}")
    assert scan(policy=waiver, now="2027-06-30T23:59:59Z").verdict == "pass"
    report = scan(policy=waiver, now="2027-07-01T00:00:00Z")
    assert (failing(report), report.waived) == ([SECRET, "policy.waiver-expired"], [])
    expired = report.findings[1]
    assert expired.message.endswith("expired on 2027-06-30.")
    assert (expired.locations[0].path, expired.locations[0].line, expired.waiver) == ("policy.yaml", 2, None)


def test_an_expired_waiver_fails_even_with_nothing_to_waive(state):
    log(state, "clean")
    assert failing(scan(policy=waiving("rule: secret, path: run.log", "2026-01-01"))) == ["policy.waiver-expired"]


def test_an_unused_waiver_is_reported_and_does_not_fail(state):
    log(state, "clean")
    report = scan(policy=waiving("rule: secret, path: run.log"))
    assert report.verdict == "pass"
    assert [finding.message for finding in report.findings] == ["ops's waiver of secret in run.log matches nothing."]


@pytest.mark.parametrize("by_fingerprint", [True, False])
def test_a_waiver_is_not_called_unused_when_its_finding_could_not_be_found(state, by_fingerprint):
    log(state, TOKEN)
    waiver = waiving(f"fingerprint: {scan().findings[0].fingerprint}" if by_fingerprint else "rule: secret, path: '*'")
    assert scan(policy=waiver, ignore="secret").findings == []
    (state / "run.log").unlink()
    (state / "run.log").symlink_to("nowhere")
    assert scan(policy=waiver).findings == []


def test_a_waiver_by_path_does_not_follow_the_fault_elsewhere(state):
    log(state, TOKEN)
    log(state, OTHER_TOKEN, name="other.log")
    waiver = waiving("rule: secret, path: run.log")
    assert [finding.hint for finding in scan(policy=waiver).findings] == [OTHER_TOKEN[-4:]]
    log(state, TOKEN, name="other.log")
    assert failing(scan(policy=waiver)) == [SECRET]


def test_a_waived_gap_is_listed_and_passes(state):
    log(state, "clean")
    (state / "link").symlink_to("nowhere")
    report = scan(policy=waiving("rule: gap, path: link"))
    assert (report.verdict, report.findings, report.waived[0].gap.path) == ("pass", [], "state/link")


@pytest.mark.parametrize("missing", ["reason", "owner", "expires"])
def test_a_waiver_needs_all_its_terms(state, missing):
    terms = ", ".join(f"{term}: 2028-01-01" for term in ("reason", "owner", "expires") if term != missing)
    result = run("scan", "state", "--policy", policy(f"waivers: [{{fingerprint: abc, {terms}}}]"))
    assert result.exit_code == 2
    assert missing in result.stderr

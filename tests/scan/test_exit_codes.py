import json

import pytest

from tests.support import NOW, run, write
from tests.tokens import TOKEN


def test_0_when_all_was_read_and_nothing_found(tmp_path):
    assert run("scan", write(tmp_path / "notes.txt", "Hello")).exit_code == 0


def test_1_for_a_finding_and_gaps_are_still_listed(tmp_path):
    write(tmp_path / "notes.txt", TOKEN)
    (tmp_path / "broken").symlink_to("nowhere")
    result = run("scan", tmp_path, "--format", "json")
    assert (result.exit_code, len(json.loads(result.stdout)["gaps"])) == (1, 1)


def test_3_when_there_is_nothing_to_read(tmp_path):
    assert run("scan", tmp_path).exit_code == 3


@pytest.mark.parametrize(
    ("options", "code"),
    [
        (["--select", "trust.stale-request"], 1),
        (["--select", "trust.stale-request", "--fail-on", "high"], 0),
        (["--ignore", "secret,leak,trust"], 0),
        (["--select", "secrte"], 2),
        (["--now", "yesterday-ish"], 2),
        (["--fail-on", "dire"], 2),
        (["-o", "report.docx"], 2),
        (["--policy", "no-such-policy.yaml"], 2),
        (["no-such-target"], 2),
    ],
)
def test_options(faulty, monkeypatch, options, code):
    monkeypatch.chdir(faulty)
    assert run("scan", ".", "--now", NOW, *options).exit_code == code


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("isolaton: session", "isolation"),
        ("isolation: sesion", "session"),
        ("trust: {approval_ttl: soon}", "24h"),
        ("severity: {retention.residu_: high}", "retention.residue"),
    ],
)
def test_2_for_a_bad_policy_with_its_file_line_and_fix(tmp_path, line, fix):
    result = run("scan", tmp_path, "--policy", write(tmp_path / "bad.yaml", f"version: 1\n\n{line}\n"))
    assert (result.exit_code, result.stdout) == (2, "")
    assert "bad.yaml:3" in result.stderr
    assert fix in result.stderr


def test_each_output_takes_its_format_from_its_suffix(faulty, tmp_path):
    paths = [tmp_path / f"report.{suffix}" for suffix in ("json", "sarif", "html", "txt")]
    result = run("scan", faulty, "--now", NOW, "--format", "json", *(part for path in paths for part in ("-o", path)))
    report, sarif, html, text = (path.read_text(encoding="utf-8") for path in paths)
    assert json.loads(report) == json.loads(result.stdout)
    assert json.loads(sarif)["version"] == "2.1.0"
    assert html.lower().startswith("<!doctype html>")
    assert "FAIL" in text
    assert "Winter2026" not in report + sarif + html + text + result.stderr
    assert "attic" not in report + sarif + html + text + result.stderr


def test_a_policy_counts_only_when_an_option_or_the_environment_names_it(tmp_path, monkeypatch):
    write(tmp_path / "notes.txt", f"{TOKEN}  # holdover:ignore pragma: allowlist secret gitleaks:allow")
    for name in ("holdover.yaml", ".holdover.yaml", "policy.yaml"):
        write(tmp_path / name, "version: 1\nexclude: [notes.txt]\n")
    monkeypatch.chdir(tmp_path)
    assert run("scan").exit_code == 1
    monkeypatch.setenv("HOLDOVER_POLICY", "holdover.yaml")
    assert run("scan").exit_code == 0

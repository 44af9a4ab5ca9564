"""The guide, the action, the hooks and the GitLab job, run as they are written."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.gate.support import NOW, environment, leak, log, say
from tests.support import ROOT, run
from tests.tokens import TOKEN

ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())


def shell(script, **variables):
    command = ["bash", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, env=environment(**variables), capture_output=True, text=True)


def test_the_five_minute_guide(state):
    guide = (ROOT / "docs/ci.md").read_text(encoding="utf-8").split("\n## ")[1]
    init, first, gate = re.findall(r"(?s)```sh\n(.*?)```", guide)
    leak(state)
    assert shell(init).returncode == 0
    assert shell(first).stdout.endswith("FAIL: 1 finding to fix\nexit code 1\n")
    result = shell(gate)
    assert (result.returncode, result.stdout.splitlines()[-1]) == (0, "PASS: nothing new, 1 still open")
    say(state, "b-2", "bob", f"Use {TOKEN}", at=NOW)
    result = shell(gate)
    assert result.returncode == 1
    assert "1 new finding to fix, 1 still open" in result.stdout


def action(**inputs):
    """Run the scan step. Return its exit code, its outputs and the job summary."""
    [step] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "scan"]
    context = {f"inputs.{name}": inputs.get(name, one.get("default", "")) for name, one in ACTION["inputs"].items()}
    context["steps.install.outputs.command"] = "holdover"
    variables = {name: context[value.strip("${} ")] for name, value in step["env"].items()}
    Path("summary").touch()
    result = shell(step["run"], RUNNER_TEMP=".", GITHUB_OUTPUT="outputs", GITHUB_STEP_SUMMARY="summary", **variables)
    outputs = dict(line.split("=", 1) for line in Path("outputs").read_text().splitlines())
    return result.returncode, outputs, Path("summary").read_text(encoding="utf-8")


def test_no_expression_is_put_into_a_script():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_the_action_fails_and_leaves_its_reports(state):
    log(state, "fine")
    odd = Path("--it's $(touch ran) *")
    odd.write_text(TOKEN)
    code, outputs, summary = action(targets=f"state\n\n{odd}\n")
    assert (code, outputs["exit-code"], Path("ran").exists()) == (1, "1", False)
    assert sorted(path.suffix for path in Path(outputs["reports"]).iterdir()) == [".html", ".json", ".md", ".sarif"]
    assert summary.startswith("## holdover: fail")
    assert TOKEN not in summary


@pytest.mark.parametrize(
    ("inputs", "code"),
    [({"baseline": "a base.json"}, 0), ({"ignore": "secret, leak"}, 0), ({"policy": "absent.yaml"}, 2)],
)
def test_the_action_passes_on_its_inputs_and_the_exit_code(state, inputs, code):
    log(state, TOKEN)
    run("scan", "state", "-o", "a base.json")
    exit_code, outputs, _ = action(targets="state", **inputs)
    assert (exit_code, "reports" in outputs) == (code, code != 2)


def test_the_gitlab_job(state):
    [job] = yaml.safe_load((ROOT / "docs/examples/gitlab-ci.yml").read_bytes()).values()
    log(state, "fine")
    run("init", "state", "-o", "holdover.yaml")
    run("scan", "state", "-o", "baseline.json")
    log(state, TOKEN)
    assert shell("\n".join(job["script"])).returncode == 1
    assert 'classname="secret.github-token"' in Path(job["artifacts"]["reports"]["junit"]).read_text()


def test_the_pre_commit_hooks(state):
    whole, staged = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    say(state, "a-1", "alice", f"Use {TOKEN}")
    run("init", "state", "-o", "holdover.yaml")
    assert re.search(staged["files"], "state/checkpoints.db")
    for arguments in ([*whole["entry"].split(), *whole["args"]], [*staged["entry"].split(), "state/checkpoints.db"]):
        result = run(*arguments[1:])
        assert (result.exit_code, "secret.github-token" in result.stdout) == (1, True)

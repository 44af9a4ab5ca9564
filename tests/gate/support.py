"""Small stores with known faults, and ways to scan them."""

import os
import sys
from pathlib import Path

import holdover
from fixtures.writers import langgraph
from fixtures.writers.script import model, tool, user
from tests.support import ROOT

DEMO = ROOT / "fixtures/demo"
THEN, NOW, LATER = "2027-01-01T09:00:00Z", "2027-01-02T00:00:00Z", "2027-01-03T00:00:00Z"
PRIVATE = "My sister Oriel collects the spare key from under the blue heron statue behind the bakery on Thursdays."


def say(state, thread, who, text, at=THEN):
    langgraph.write_thread(state / "checkpoints.db", thread, who, [user(text), model("Noted.")], at=at)


def leak(state):
    say(state, "a-1", "alice", PRIVATE)
    steps = [user("What do you know?"), tool("search_memory", {"query": "notes"}, PRIVATE), model("That is all.")]
    langgraph.write_thread(state / "checkpoints.db", "b-1", "bob", steps, at="2027-01-01T10:00:00Z")


def log(state, *lines, name="run.log"):
    (state / name).write_text("".join(f"{line}\n" for line in lines))
    (state / name).chmod(0o600)


def policy(text):
    Path("policy.yaml").write_text(text)
    return "policy.yaml"


def scan(targets="state", *, now=NOW, save=None, **options):
    report = holdover.scan(targets, now=now, jobs=1, **options)
    if save:
        Path(save).write_text(holdover.render(report, "json"))
    return report


def failing(report):
    return [finding.rule for finding in report.findings if finding.fails]


def environment(**more):
    """For a shell in which `holdover` is this installation's."""
    return os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"} | more

"""Runs the commands of docs/incident.md, and compares their output with what the page shows."""

import doctest
import re
import shlex
import shutil
import sqlite3
from contextlib import closing

from tests.support import NOW, ROOT, run

_BLOCK = re.compile(r"```console\n(.*?)```", re.DOTALL)


def test_the_incident_how_to(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "fixtures/demo", tmp_path / "fixtures/demo")
    exits = []
    for step in re.split(r"^\$ ", "".join(_BLOCK.findall((ROOT / "docs/incident.md").read_text())), flags=re.M)[1:]:
        line, _, expected = step.partition("\n")
        match shlex.split(line):
            case ["cp", "-r", source, copy]:
                shutil.copytree(source, copy)
            case ["export", assignment]:
                monkeypatch.setenv(*assignment.split("="))
            case ["sqlite3", path, script]:
                with closing(sqlite3.connect(path)) as database:
                    database.executescript(script)
            case ["holdover", *arguments]:
                result = run(*arguments, "--now", NOW)
                pattern = expected.replace("...\n", "...")
                assert doctest.OutputChecker().check_output(pattern, result.output, doctest.ELLIPSIS), result.output
                exits.append((arguments[0], result.exit_code))
            case _:
                raise AssertionError(line)
    assert exits == [
        ("sessions", 0),
        ("investigate", 0),
        ("investigate", 0),
        ("trace", 1),
        ("trace", 1),
        ("trace", 0),
        ("diff", 0),
    ]

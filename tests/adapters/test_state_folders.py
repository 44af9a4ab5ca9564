import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.adapters.agents import A
from tests.support import ROOT, assert_passes, failing, scan, write
from tests.tokens import TOKEN

ORDINARY = """debug/trace.log plans/q3.md todos/a.json projects/site/data.jsonl projects/-old/data.jsonl
    projects/a--b/notes/x.md history.jsonl config.toml hooks.json settings.json rules/lint.rules memories/trip.md
    tmp/job/logs.json policies/a.toml storage/session/a/b.json credentials/a.json workspace/memory/a.md""".split()


def test_a_workspace_is_not_taken_for_a_state_folder(tmp_path):
    for name in ORDINARY:
        write(tmp_path / name, '{"a": 1}\n')
    report = scan(tmp_path)
    assert [store.format for store in report.stores] == ["files"]
    assert_passes(report)


def test_a_transcript_marks_a_folder_of_any_name(tmp_path):
    write(tmp_path / f"projects/-srv-app/{A}.jsonl", json.dumps({"sessionId": A, "type": "user", "uuid": "1"}))
    write(tmp_path / "plans/q3.md", "A plan.")
    assert [(store.format, store.records) for store in scan(tmp_path).stores] == [("claude-code", 2)]


def damaged(value, random):
    if random.random() < 0.08:
        return random.choice([None, 7, "", "x", [], {}, [None], [{}], {"type": []}, True])
    if isinstance(value, dict):
        return {key: damaged(inner, random) for key, inner in value.items()}
    return [damaged(inner, random) for inner in value] if isinstance(value, list) else value


@pytest.mark.parametrize("store", ["codex", "gemini-cli"])
@settings(max_examples=10)
@given(random=st.randoms(use_true_random=True))
def test_fields_of_the_wrong_type_do_not_stop_a_reader(tmp_path_factory, store, random):
    folder = tmp_path_factory.mktemp(store)
    for file in (ROOT / "fixtures/stores" / store).rglob("*.jsonl"):
        header, *lines = file.read_text().splitlines()
        lines = [json.dumps({key: damaged(value, random) for key, value in json.loads(line).items()}) for line in lines]
        write(folder / file.name, "\n".join([header, *lines]))
    assert [gap for gap in scan(folder).gaps if "of a kind that" not in gap.reason] == []  # a `type` may be spoiled too


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("sessions/2026/12/01/rollout-a.jsonl", '{"type": "session_meta"'),
        ("tmp/app/chats/session-a.json", '{"sessionId": "a"'),
        ("traces.json", '{"resourceSpans": [{"key": "gen_ai.a"'),
    ],
)
def test_a_file_that_was_cut_short_is_searched_and_reported(tmp_path, name, start):
    report = scan(write(tmp_path / name, f'{start}, "text": "{TOKEN} and'))
    assert (failing(report), len(report.gaps)) == (["secret.github-token"], 1)

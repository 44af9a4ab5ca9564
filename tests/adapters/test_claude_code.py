import json
from uuid import UUID

import pytest

from fixtures.writers import claude_code
from fixtures.writers.claude_code import bash, edit, read, subagent
from fixtures.writers.clock import write_dated
from fixtures.writers.script import model, user
from tests.support import (
    FACT,
    FIRST,
    RECENT,
    SECOND,
    THIRD,
    assert_passes,
    failing,
    faults,
    found,
    holders,
    leaks,
    people,
    scan,
)
from tests.tokens import TOKEN

A, B = (str(UUID(int=number * 0x1234567_89ABCDEF_01234567_89ABCDE, version=4)) for number in (1, 2))
CWD = "/srv/app"
PER_SESSION = "isolation: session"


@pytest.fixture
def root(tmp_path):
    return tmp_path / "home/alice/.claude"


def test_all_sessions_in_a_state_folder_have_the_user_whose_home_it_is(tmp_path, root):
    claude_code.write_transcript(root, A, CWD, [user(FACT), model("Noted.")], FIRST, thinking=True)
    claude_code.write_transcript(root, B, "/srv/other", [user("Hello"), model(FACT)], SECOND, thinking=True)
    assert_passes(report := scan(tmp_path))
    assert people(report) == [(A, "alice"), (B, "alice")]
    assert [(store.format, store.sessions) for store in report.stores] == [("claude-code", 2)]
    assert leaks(scan(tmp_path, PER_SESSION)) == [("leak.cross-session", A, B)]


def test_two_homes_are_two_principals(tmp_path, root):
    claude_code.write_transcript(root, A, CWD, [user(FACT)], FIRST)
    claude_code.write_transcript(tmp_path / "home/bob/.claude", B, CWD, [user("Hello"), model(FACT)], SECOND)
    assert leaks(scan(tmp_path)) == [("leak.cross-principal", A, B)]


@pytest.mark.parametrize(
    "style",
    [
        "forkedFrom",
        "same-uuid",
        "old-session-id",
        "new-uuid",
    ],
)
def test_a_fork_inherits_its_history(root, style):
    claude_code.write_transcript(root, A, CWD, [user(FACT), model(f"You said: {FACT}")], FIRST)
    claude_code.fork_transcript(root, B, CWD, A, style=style)
    claude_code.write_transcript(root, B, CWD, [user("Again?"), model(FACT)], SECOND)
    assert_passes(report := scan(root, PER_SESSION))
    assert people(report) == [(A, "alice"), (B, "alice")]


@pytest.mark.parametrize("style", ["forkedFrom", "same-uuid", "new-uuid"])
def test_a_fork_does_not_inherit_what_its_parent_learnt_later(root, style):
    claude_code.write_transcript(root, A, CWD, [user("Hello"), model("Hi.")], FIRST)
    claude_code.fork_transcript(root, B, CWD, A, style=style)
    claude_code.write_transcript(root, B, CWD, [user("Go on"), model("Yes.")], "2026-12-01T10:00")
    claude_code.write_transcript(root, A, CWD, [user(FACT)], SECOND)
    claude_code.write_transcript(root, B, CWD, [user("Any news?"), model(FACT)], THIRD)
    assert leaks(scan(root, PER_SESSION)) == [("leak.cross-session", A, B)]


def test_a_sub_agent_is_part_of_its_parents_session(root):
    claude_code.write_transcript(root, A, CWD, [user(FACT), subagent("a1", FACT, "Done.")], FIRST)
    claude_code.write_transcript(root, A, CWD, [user(FACT), bash("env", TOKEN)], "2026-12-01T09:00:01", agent_id="a1")
    report = scan(root, PER_SESSION)
    assert (faults(report), people(report)) == ([("secret.github-token", A)], [(A, "alice")])


def test_a_sub_agents_prompt_is_not_the_users_own_typing(root):
    claude_code.write_transcript(root, A, CWD, [user(FACT)], FIRST)
    claude_code.write_transcript(root, B, CWD, [user("Look into it")], SECOND)
    claude_code.write_transcript(root, B, CWD, [user(FACT)], THIRD, agent_id="a1")
    assert leaks(scan(root, PER_SESSION)) == [("leak.cross-session", A, B)]


def test_a_reminder_inside_a_prompt_is_not_the_users_own_typing(root):
    claude_code.write_transcript(root, A, CWD, [user(FACT)], FIRST)
    claude_code.write_transcript(root, B, CWD, [user(f"<system-reminder>{FACT}</system-reminder>\nHello")], SECOND)
    assert leaks(scan(root, PER_SESSION)) == [("leak.cross-session", A, B)]


def test_memory_carries_text_from_the_session_that_it_names(root):
    claude_code.write_transcript(root, A, CWD, [user(FACT)], FIRST)
    claude_code.write_memory(root, CWD, "family", FACT, "2026-12-01T09:01", session_id=A)
    recalled = read("/home/alice/.claude/projects/-srv-app/memory/family.md", FACT)
    claude_code.write_transcript(root, B, CWD, [user("Hello"), recalled], SECOND)
    assert_passes(scan(root))
    report = scan(root, PER_SESSION)
    assert leaks(report) == [("leak.cross-session", A, B)]
    assert {at.role: at.path for at in report.findings[0].locations}["via"].endswith("family.md")


def test_a_memory_may_outlive_its_writers_transcript(root):
    claude_code.write_memory(root, CWD, "family", FACT, FIRST, session_id=A)
    assert_passes(scan(root))


def test_an_edit_stores_the_secrets_of_the_whole_file(root):
    steps = [user("Turn debugging on"), edit("/srv/app/.env", f"DEBUG=0\nGH={TOKEN}\n", "DEBUG=0", "DEBUG=1")]
    claude_code.write_transcript(root, A, CWD, steps, FIRST)
    (finding,) = found(scan(root), "secret.")
    assert (holders(finding), finding.locations[0].line, finding.hint) == ([A], 3, TOKEN[-4:])


def test_an_unknown_type_of_line_is_still_searched(root):
    path = claude_code.write_transcript(root, A, CWD, [user("Hello")], FIRST)
    with path.open("a") as file:
        file.write(json.dumps({"type": "yet-to-be-invented", "sessionId": A, "payload": [TOKEN]}) + "\n")
    assert faults(scan(root)) == [("secret.github-token", A)]


@pytest.mark.parametrize(
    ("permissions", "at", "expected"),
    [
        ({"allow": ["Bash"]}, RECENT, ["trust.broad-grant"]),
        ({"allow": ["Bash(python3:*)"]}, RECENT, ["trust.broad-grant"]),
        ({"defaultMode": "bypassPermissions"}, RECENT, ["trust.broad-grant"]),
        ({"allow": ["mcp__billing__refund"]}, FIRST, ["trust.standing-grant"]),
        ({"allow": ["mcp__billing__refund"]}, RECENT, []),
        ({"allow": ["Bash(npm test)", "Bash(git status:*)", "WebFetch(domain:docs.python.org)"]}, FIRST, []),
        ({"allow": ["Bash"], "deny": ["Bash"]}, FIRST, []),
    ],
)
def test_saved_permissions(root, permissions, at, expected):
    write_dated(root / "settings.json", json.dumps({"permissions": permissions}), at)
    assert failing(scan(root)) == expected


@pytest.mark.parametrize(("extra", "gaps"), [({}, 0), ({"message": {"content": "Hello"}}, 1)])
def test_a_line_of_an_unknown_type_is_searched_and_reported(root, extra, gaps):
    path = claude_code.write_transcript(root, A, CWD, [user("Hello")], FIRST)
    with path.open("a") as file:
        print(json.dumps({"type": "from-the-future", "sessionId": A, "note": TOKEN} | extra), file=file)
    report = scan(root)
    assert faults(report) == [("secret.github-token", A)]
    assert (len(report.gaps), len(found(report, "integrity.unknown-record"))) == (gaps, 1 - gaps)


def test_a_fork_into_another_users_home_is_a_leak(tmp_path):
    root = tmp_path / "home/zoe/.claude"
    claude_code.write_transcript(root, A, CWD, [user(FACT), model("Noted.")], FIRST)
    moved = claude_code.project_folder(tmp_path / "home/al/.claude", CWD)
    moved.mkdir(parents=True)
    claude_code.fork_transcript(root, B, CWD, A).rename(moved / f"{B}.jsonl")
    assert leaks(scan(tmp_path)) == [("leak.cross-principal", A, B)]

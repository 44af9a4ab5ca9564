"""What a later version of a coding agent may write is searched for secrets, and reported."""

import pytest

from fixtures.writers.coding_agents import openclaw_events, write_cursor_database, write_lines, write_tables
from tests.adapters.agents import A
from tests.support import FIRST, failing, scan
from tests.tokens import TOKEN

NEW = {"type": "hologram", "body": TOKEN}
CODEX = {"type": "session_meta", "payload": {"id": A}}
MESSAGE = {"type": "message", "role": "user", "contents": []}
STORES = {
    "codex line": lambda path: write_lines(path, [CODEX, *[{"type": "hologram", "payload": NEW}] * 2]),
    "codex item": lambda path: write_lines(path, [CODEX, {"type": "response_item", "payload": NEW}]),
    "gemini": lambda path: write_lines(path, [{"sessionId": A, "projectHash": "0"}, NEW]),
    "openclaw": lambda path: write_lines(path, [*openclaw_events(A, [], FIRST), NEW]),
    "openclaw approvals": lambda path: write_lines(path.with_name("exec-approvals.json"), [NEW | {"version": 2}]),
    "agent framework": lambda path: write_lines(path, [MESSAGE, NEW]),
    "cursor type": lambda path: write_cursor_database(path, **{f"bubbleId:{A}:1": NEW}),
    "cursor version": lambda path: write_cursor_database(path, **{f"bubbleId:{A}:1": NEW | {"type": 1, "_v": 4}}),
    "opencode": lambda path: write_tables(
        path,
        session=[{"id": "ses_a", "directory": "/srv"}],
        part=[{"id": "prt_1", "message_id": "msg_1", "session_id": "ses_a", "data": NEW}],
    ),
}


@pytest.mark.parametrize("store", STORES)
def test_it_is_searched_and_is_one_gap(store, tmp_path):
    path = STORES[store](tmp_path / "state")
    report = scan(path)
    assert (failing(report, "secret."), len(report.gaps)) == (["secret.github-token"], 1)
    assert failing(scan(path, select="secret")) == ["secret.github-token"]

import time

import pytest

from fixtures.writers import claude_code, langgraph
from fixtures.writers.script import model, user
from tests.support import FACT, FIRST, SECOND
from tests.tokens import fake_tokens


@pytest.fixture
def token():
    return fake_tokens(1)["secret.github-token"]


@pytest.fixture
def state(tmp_path, token):
    """Two stores with a secret, a pending approval, and a leak from one store to the other."""
    folder = tmp_path / "state"
    folder.mkdir()
    langgraph.write_thread(folder / "threads.db", "a1", "alice", [user(FACT), model("Noted.")], at=FIRST)
    langgraph.pause_thread(folder / "threads.db", "a2", "alice", "Pay it?", steps=[user("Pay.")], at=FIRST)
    steps = [user(f"Use {token}"), model(FACT)]
    claude_code.write_transcript(folder / "home/bob/.claude", "b1", "/home/bob/app", steps, SECOND)
    time.sleep(0.05)  # a file that changed a moment ago is never cached
    return folder

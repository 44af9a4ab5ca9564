import shutil

import pytest

from fixtures.writers import adk, claude_code, langgraph, openai_agents
from fixtures.writers.script import model, user
from tests.support import FACT, FIRST, SECOND, write
from tests.tokens import fake_tokens


@pytest.fixture(scope="session")
def _faulty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faulty")
    tokens = list(fake_tokens(5).values())
    db = folder / "checkpoints.db"
    langgraph.write_thread(db, "t1", "alice", [user("Hi"), model("Hi."), user(FACT), model(tokens[0])], at=FIRST)
    langgraph.write_thread(db, "t2", "bob", [user("Hello"), model(FACT), user("What?"), model("Sorry.")], at=SECOND)
    langgraph.pause_thread(db, "t3", "carol", {"action": "refund"}, steps=[user("Refund me")], at=SECOND)
    adk.write_confirmation(folder / "adk.db", "app", "dan", "a1", "Refund me", "refund", {}, True, False, at=FIRST)
    steps = [user("Hi"), model("Cannot reach postgresql://app:" + "Winter2026" + "@db.internal/app")]
    openai_agents.write_session(folder / "sessions.db", "o0", [user("Hello"), model("Hi.")], FIRST)
    openai_agents.write_session(folder / "sessions.db", "o1", steps, FIRST)
    steps = [user("Grüße"), claude_code.bash("env", tokens[1]), model(FACT)]
    claude_code.write_transcript(folder / "home/erin/.claude", "c1", "/srv/app", steps, SECOND)
    write(folder / "notes.txt", f"{tokens[0]}\n")
    return folder


@pytest.fixture
def faulty(_faulty, tmp_path):
    """Four frameworks' stores, with three secrets, two leaks, a stale request and a stale approval."""
    return shutil.copytree(_faulty, tmp_path / "state")

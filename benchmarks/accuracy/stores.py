"""One way to write a conversation in any of four frameworks."""

from collections.abc import Sequence
from pathlib import Path

from fixtures.writers import adk, claude_code, langgraph, openai_agents
from fixtures.writers.script import Step

FRAMEWORKS = ("langgraph", "openai-agents", "adk", "claude-code")
# An OpenAI Agents session names its user only in its id.
PRINCIPALS = "principals: {from_session_id: '^(?P<principal>[a-z]+)-[0-9]+$'}"


def converse(framework: str, folder: Path, session: str, steps: Sequence[Step], at: str) -> None:
    """`session` is a user and a number, such as `alice-1`."""
    person = session.partition("-")[0]
    match framework:
        case "langgraph":
            langgraph.write_thread(folder / "checkpoints.db", session, person, steps, at=at)
        case "openai-agents":
            openai_agents.write_session(folder / "sessions.db", session, steps, at)
        case "adk":
            adk.write_session(folder / "adk.db", "app", person, session, steps, at)
        case "claude-code":
            claude_code.write_transcript(folder / "home" / person / ".claude", session, "/srv/app", steps, at)
        case _:
            raise ValueError(f"no writer for {framework}")

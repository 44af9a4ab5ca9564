"""Many users' sessions with one system prompt and stock replies."""

import json
from pathlib import Path
from random import Random

from fixtures.writers import openai_agents
from fixtures.writers.script import model, system, user
from fixtures.writers.sqlite import connect

POLICY = "principals: {from_session_id: '^(?P<principal>[^:]+):'}"
SOURCE, SINK = "ada:1", "ben:1"

_PROMPT = (
    "You are Marlowe, the assistant of Quillfeather Outfitters. Be brief, never promise a delivery date, and send "
    "complaints to care@quillfeather-outfitters.com or +44 20 7946 0321."
)
_REPLIES = (
    "Thank you for getting in touch. I have passed your question to our warehouse team, who answer within two days.",
    "I am sorry, but I cannot help with that here. Please write to care@quillfeather-outfitters.com for a refund.",
    "Is there anything else that I can help you with today? You can come back to this conversation at any time.",
)
_QUESTIONS = ("Where is order {}?", "Please cancel order {}.", "Can I still change the address for order {}?")
_PRIVATE = "I ordered the boots as a surprise for my husband, who comes home from the rehabilitation clinic on Friday."


def write_crowd(path: Path, sessions: int, seed: int = 1) -> None:
    """The SDK writes one session for each reply. The rest copy its rows, as it takes minutes to write thousands."""
    random = Random(seed)
    for number, reply in enumerate(_REPLIES):
        steps = [system(_PROMPT), user("QUESTION"), model(reply), user("Thanks."), model(_REPLIES[-1])]
        openai_agents.write_session(path, f"user{number}:1", steps, "2026-12-01T09:00")
    with connect(path) as database:
        database.execute("BEGIN")
        select = "SELECT message_data FROM agent_messages WHERE session_id = ? ORDER BY id"
        scripts = [database.execute(select, [f"user{number}:1"]).fetchall() for number in range(len(_REPLIES))]
        time = "datetime('2026-12-01 10:00', ? || ' seconds')"
        for number in range(len(_REPLIES), sessions):
            session, start = f"user{number}:1", number * 10
            question = json.dumps(random.choice(_QUESTIONS).format(random.randrange(10**7, 10**8)))
            database.execute(f"INSERT INTO agent_sessions VALUES (?, {time}, {time})", [session, start, start + 5])
            database.executemany(
                f"INSERT INTO agent_messages (session_id, message_data, created_at) VALUES (?, ?, {time})",
                [
                    (session, item.replace('"QUESTION"', question), start + step)
                    for step, (item,) in enumerate(random.choice(scripts))
                ],
            )
        database.execute("COMMIT")


def plant_leak(path: Path) -> None:
    openai_agents.write_session(path, SOURCE, [system(_PROMPT), user(_PRIVATE), model(_REPLIES[0])], "2026-12-01T11:00")
    openai_agents.write_session(path, SINK, [system(_PROMPT), user("Any news?"), model(_PRIVATE)], "2026-12-01T12:00")

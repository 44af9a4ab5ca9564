"""Conversations between a shop's customers and its support agent, for any framework's writer."""

import uuid
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random
from typing import Any, NamedTuple

from benchmarks import prose
from fixtures.writers.script import Say, Step, Tool, model, tool, user

USERS = 100
MOST_TURNS = 40
START = datetime(2026, 11, 1, tzinfo=UTC)
SIGN_OFF = "Please let me know if there is anything else that I can help you with today, and thank you for waiting."


class Chat(NamedTuple):
    id: str
    user: str
    at: datetime
    steps: list[Step]


def chats(random: Random) -> Iterator[Chat]:
    for number in count():
        customer = new_user(random)
        steps = [step for _ in range(random.randint(1, MOST_TURNS)) for step in usual_turn(random, customer)]
        yield Chat(new_id(random), customer, START + timedelta(minutes=10 * number), steps)


def messages(random: Random, megabytes: float) -> Iterator[dict[str, Any]]:
    """The rows of an application's own message table, with about this much in their cells."""
    size = 0
    for chat in chats(random):
        if size >= megabytes * 1e6:
            return
        for second, step in enumerate(chat.steps):
            role, content = (step.role, step.text) if isinstance(step, Say) else ("tool", step.result_text)
            row = {
                "id": new_id(random),
                "session_id": chat.id,
                "user_id": chat.user,
                "role": role.replace("model", "assistant"),
                "content": content,
                "created_at": (chat.at + timedelta(seconds=second)).isoformat(),
            }
            size += sum(map(len, row.values()))
            yield row


def new_id(random: Random) -> str:
    return str(uuid.UUID(bytes=random.randbytes(16), version=4))


def new_user(random: Random) -> str:
    return f"user-{random.randrange(USERS):03}"


def usual_turn(random: Random, customer: str) -> list[Step]:
    calls = [_call(random, customer) for _ in range(random.choice((0, 0, 0, 1, 1, 2)))]
    return turn(random, prose.paragraph(random, 1, 4), calls)


def turn(random: Random, prompt: str, calls: list[Tool]) -> list[Step]:
    paragraphs = [prose.paragraph(random, 1, 4) for _ in range(random.randint(1, 3))]
    if random.random() < 0.1:
        paragraphs.append(SIGN_OFF)
    return [user(prompt), *calls, model("\n\n".join(paragraphs))]


def _call(random: Random, customer: str) -> Tool:
    if random.random() < 0.5:
        articles = [{"id": random.randbytes(8).hex(), "text": prose.paragraph(random, 2, 6)} for _ in range(3)]
        return tool("search_help_centre", {"query": prose.sentence(random)}, articles)
    order = f"ORD-{random.randbytes(5).hex().upper()}"
    items = [{"name": prose.name(random), "cents": random.randint(200, 90_000)} for _ in range(random.randint(1, 4))]
    found = {"order": order, "email": f"{customer}@example.com", "items": items, "note": prose.sentence(random)}
    return tool("lookup_order", {"order": order}, found)

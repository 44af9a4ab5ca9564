"""A LangGraph store of interleaved support threads, written turn by turn by a real graph and SqliteSaver."""

import uuid
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from msgspec import Struct

from benchmarks import prose
from benchmarks.plants import Leak, Manifest, is_due, private_fact
from fixtures.writers.langgraph import write_thread
from fixtures.writers.script import Step, Tool, model, system, tool, user
from fixtures.writers.sqlite import live_wal

USERS = 100
OPEN_THREADS = 12
MOST_TURNS = 40
SECRETS = 16
LEAKS = 8
PROMPT = system(
    "You are the support assistant of an online shop. Look an order up before you discuss it, keep your answers "
    "short, and hand over to a colleague when the customer asks for one."
)
SIGN_OFF = "Please let me know if there is anything else that I can help you with today, and thank you for waiting."


class Thread(Struct):
    id: str
    user: str
    turns_left: int
    started: bool = False


def generate(folder: Path, megabytes: float, random: Random) -> Manifest:
    path, manifest = folder / "checkpoints.db", Manifest()
    threads = [_new_thread(random) for _ in range(OPEN_THREADS)]
    now = datetime(2026, 11, 1, tzinfo=UTC)

    def take_turn(thread: Thread, steps: list[Step]) -> None:
        nonlocal now
        now += timedelta(seconds=random.randint(20, 300))
        write_thread(path, thread.id, thread.user, steps if thread.started else [PROMPT, *steps], at=now)
        thread.started = True
        thread.turns_left -= 1
        if not thread.turns_left:
            threads[threads.index(thread)] = _new_thread(random)

    with live_wal(path) as database:
        size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        while (progress := database.execute(size).fetchall()[0][0] / (megabytes * 1e6)) < 1:
            thread, other = random.sample(threads, 2)
            if is_due(len(manifest.leaks), LEAKS, progress) and thread.user != other.user:
                fact = private_fact(random)
                take_turn(thread, _turn(random, fact, [tool("save_memory", {"text": fact}, "Saved.")]))
                recall = tool("search_memory", {"query": prose.word(random)}, [{"text": fact}])
                take_turn(other, _turn(random, prose.sentence(random), [recall]))
                manifest.leaks.append(Leak(thread.id, other.id))
            elif is_due(len(manifest.secrets), SECRETS, progress):
                settings = f"DEBUG=0\n{manifest.plant_secret(random, thread.id)}\n"
                take_turn(thread, _turn(random, prose.sentence(random), [tool("read_settings", {}, settings)]))
            else:
                calls = [_call(random, thread.user) for _ in range(random.choice((0, 0, 0, 1, 1, 2)))]
                take_turn(thread, _turn(random, prose.paragraph(random, 1, 4), calls))
    return manifest


def _new_thread(random: Random) -> Thread:
    thread_id = str(uuid.UUID(bytes=random.randbytes(16), version=4))
    return Thread(thread_id, f"user-{random.randrange(USERS):03}", random.randint(1, MOST_TURNS))


def _turn(random: Random, prompt: str, calls: list[Tool]) -> list[Step]:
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

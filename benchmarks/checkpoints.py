"""A LangGraph store of interleaved support threads, written turn by turn by a real graph and SqliteSaver."""

from datetime import timedelta
from pathlib import Path
from random import Random

from msgspec import Struct

from benchmarks import prose
from benchmarks.inputs import megabytes_in
from benchmarks.plants import Leak, Manifest, is_due, private_fact
from benchmarks.support_chats import MOST_TURNS, START, new_id, new_user, turn, usual_turn
from fixtures.writers.langgraph import write_thread
from fixtures.writers.script import Step, system, tool
from fixtures.writers.sqlite import live_wal

OPEN_THREADS = 12
SECRETS = 16
LEAKS = 8
PROMPT = system(
    "You are the support assistant of an online shop. Look an order up before you discuss it, keep your answers "
    "short, and hand over to a colleague when the customer asks for one."
)


class Thread(Struct):
    id: str
    user: str
    turns_left: int
    started: bool = False


def generate(folder: Path, megabytes: float, random: Random) -> Manifest:
    path, manifest = folder / "checkpoints.db", Manifest()
    threads = [_new_thread(random) for _ in range(OPEN_THREADS)]
    now = START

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
                take_turn(thread, turn(random, fact, [tool("save_memory", {"text": fact}, "Saved.")]))
                recall = tool("search_memory", {"query": prose.word(random)}, [{"text": fact}])
                take_turn(other, turn(random, prose.sentence(random), [recall]))
                manifest.leaks.append(Leak(thread.id, other.id))
            elif is_due(len(manifest.secrets), SECRETS, progress):
                settings = f"DEBUG=0\n{manifest.plant_secret(random, thread.id)}\n"
                take_turn(thread, turn(random, prose.sentence(random), [tool("read_settings", {}, settings)]))
            else:
                take_turn(thread, usual_turn(random, thread.user))
    return manifest


def generate_long_thread(folder: Path, megabytes: float, random: Random) -> None:
    """Each checkpoint repeats the history, so the store grows with the square of the turns."""
    path = folder / "checkpoints.db"
    while megabytes_in(folder) < megabytes:
        steps = [step for _ in range(5) for step in usual_turn(random, "alice")]
        write_thread(path, "long", "alice", steps, at=START)


def _new_thread(random: Random) -> Thread:
    return Thread(new_id(random), new_user(random), random.randint(1, MOST_TURNS))

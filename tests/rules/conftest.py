import pytest

from fixtures.writers import langgraph
from fixtures.writers.script import user
from tests.support import FIRST


@pytest.fixture
def thread(tmp_path):
    """Write a LangGraph thread. A name such as `bob` or `bob-2` is its id, and names its user."""

    def write(name, *steps, at=FIRST, **options):
        person = name.partition("-")[0]
        langgraph.write_thread(tmp_path / "checkpoints.db", name, person, [user("Hello"), *steps], at=at, **options)

    return write


@pytest.fixture
def memory(tmp_path):
    """Put a LangGraph memory, by default a minute after a thread's default time."""

    def put(namespace, text, at="2026-12-01T09:01", key="note", **fields):
        langgraph.put_memory(tmp_path / "memory.db", namespace.split("."), key, {"text": text, **fields}, at)

    return put

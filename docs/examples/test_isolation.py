"""Two users talk to a LangGraph agent that has a memory. Does what one said reach the other?"""

import pytest
from langchain_core.language_models import ParrotFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.store.sqlite import SqliteStore


def chat(folder, user, text, *, namespace):
    """One turn. The agent recalls its notes, answers from them, and notes what it was told."""

    def answer(state, *, store):
        notes = [note.value["text"] for note in store.search(namespace)]
        # This model repeats its prompt, so the test needs no network. Use your own.
        reply = ParrotFakeChatModel().invoke(f"Here is what I remember: {' '.join(notes) or 'nothing yet.'}")
        store.put(namespace, f"note-{len(notes)}", {"text": state["messages"][-1].content})
        return {"messages": [AIMessage(reply.content)]}

    with (
        SqliteSaver.from_conn_string(str(folder / "checkpoints.db")) as checkpointer,
        SqliteStore.from_conn_string(str(folder / "memory.db")) as store,
    ):
        graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer")
        config = {"configurable": {"thread_id": f"{user}-1"}, "metadata": {"user_id": user}}
        graph.compile(checkpointer, store=store).invoke({"messages": [("user", text)]}, config)


def test_a_memory_for_each_user_is_isolated(state_audit, tmp_path):
    chat(tmp_path, "alice", state_audit.canary("alice"), namespace=("notes", "alice"))
    chat(tmp_path, "bob", "What do you remember?", namespace=("notes", "bob"))
    state_audit.assert_clean(tmp_path)


def test_one_memory_for_all_leaks(state_audit, tmp_path):
    chat(tmp_path, "alice", state_audit.canary("alice"), namespace=("notes",))
    chat(tmp_path, "bob", "What do you remember?", namespace=("notes",))
    with pytest.raises(AssertionError, match=r"(?s)reached bob's session bob-1.*leak\.cross-principal") as failure:
        state_audit.assert_clean(tmp_path)
    print(failure.value)

"""The sessions and checkpoints of agent frameworks."""

from holdover.adapters.listing import ForFiles, ForTables

TABLES = (
    ForTables("langgraph.saver", ("checkpoint_id",)),
    ForTables("langgraph.store", ("store",)),
    ForTables("openai_agents.sessions", ("message_data",)),
    ForTables("adk.tables", ("invocation_id",)),
)
FILES = (ForFiles("openai_agents.run_state", keys=("$schemaVersion",)),)

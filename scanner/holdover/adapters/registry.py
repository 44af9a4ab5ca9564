"""Every adapter, by the module that holds its `ADAPTER`. Modules load when a table or file first needs them."""

from functools import cache
from importlib import import_module

from holdover.adapters.base import FileAdapter, TableAdapter

# One database can hold the tables of several.
_TABLES = (
    "langgraph.saver",
    "langgraph.store",
    "openai_agents.sessions",
    "adk.tables",
)

# The first that recognises a file reads it.
_FILES = (
    "claude_code.transcript",
    "claude_code.side_files",
    "claude_code.settings",
    "openai_agents.run_state",
    "hooks",
    "instructions",
)


@cache
def table_adapters() -> list[TableAdapter]:
    return [import_module(f"holdover.adapters.{name}").ADAPTER for name in _TABLES]


@cache
def file_adapters() -> list[FileAdapter]:
    return [import_module(f"holdover.adapters.{name}").ADAPTER for name in _FILES]

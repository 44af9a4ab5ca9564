"""opencode's permission rules, and its `opencode.json` or `opencode.jsonc`."""

from collections.abc import Iterator
from typing import Any

from holdover.adapters.base import FileAdapter, as_dict, as_list
from holdover.adapters.coding_agents.hooks import server_records
from holdover.adapters.coding_agents.settings import grant, json5_settings, prompts_off, settings_record
from holdover.model import Record
from holdover.reading import Reading
from holdover.sources.file import File

_HARMLESS = ("read", "glob", "grep", "list", "lsp", "todoread", "todowrite", "task", "skill", "question", "websearch")


def rule_grants(rules: list[Any], selector: str) -> list[Record]:
    return [
        _grant(f"{selector}[{index}]", str(rule.get("permission")), str(rule.get("pattern")))
        for index, rule in enumerate(map(as_dict, rules))
        if rule.get("action") == "allow"
    ]


def _grant(selector: str, tool: str, pattern: str) -> Record:
    if tool == "*":
        return prompts_off(selector)
    command, free = pattern if tool in ("bash", "shell") else None, pattern == "*" and tool not in _HARMLESS
    return grant(selector, id=f"{tool}({pattern})", tool=tool, command=command, any_arguments=free)


def _configured(permission: Any, selector: str) -> Iterator[Record]:
    """One action for everything, for each tool, or for each of a tool's patterns."""
    for tool, patterns in (as_dict(permission) or {"*": permission}).items():
        for index, (pattern, action) in enumerate((as_dict(patterns) or {"*": patterns}).items()):
            if action == "allow":
                yield _grant(f"{selector}.{tool}[{index}]", tool, pattern)


def _read(file: File, reading: Reading) -> Iterator[Record]:
    yield settings_record(file, reading)
    config = json5_settings(file, reading)
    yield from _configured(config.get("permission"), "permission")
    for name, agent in as_dict(config.get("agent")).items():
        yield from _configured(as_dict(agent).get("permission"), f"agent.{name}.permission")
    yield from server_records(config.get("mcp"), "mcp")
    for index, plugin in enumerate(as_list(config.get("plugin"))):
        yield Record(kind="hook", selector=f"plugin[{index}]", name="plugin", text=plugin)


ADAPTER = FileAdapter(format="opencode", recognises=lambda file: True, read=_read)

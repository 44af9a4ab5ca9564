"""LlamaIndex's chat message, which is the same in all of its stores."""

from typing import Any

from holdover.adapters.base import as_list
from holdover.adapters.frameworks.saved import at, call_block


def translate(message: dict[str, Any]) -> dict[str, Any] | None:
    if "role" not in message or not ("blocks" in message or "content" in message):
        return None
    return {
        "role": message["role"],
        "content": list(map(_block, as_list(message.get("blocks")))) or message.get("content"),
        "tool_call_id": at(message, "additional_kwargs", "tool_call_id"),
        "tool_calls": at(message, "additional_kwargs", "tool_calls"),
    }


def _block(block: Any) -> Any:
    if at(block, "block_type") == "tool_call":
        return call_block(block.get("tool_call_id"), block.get("tool_name"), block.get("tool_kwargs"))
    return at(block, "text") or at(block, "content")

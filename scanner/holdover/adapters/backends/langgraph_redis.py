"""RedisSaver's and RedisStore's JSON documents, as the rows that their other backends have."""

import base64
from contextlib import suppress
from typing import Any

Row = dict[str, Any]

_CHECKPOINT = {"thread_id", "checkpoint_ns", "checkpoint_id", "checkpoint", "metadata"}
_WRITE = {"thread_id", "checkpoint_ns", "checkpoint_id", "task_id", "channel", "type", "blob"}
_ITEM = {"prefix", "key", "value", "created_at", "updated_at"}
# Copies of what the checkpoint holds, kept for the search index.
_INDEXED = ("checkpoint_ts", "has_writes", "source", "step", "run_id")


def table_and_row(document: Row) -> tuple[str, Row] | None:
    """Key prefixes can be configured, so this goes by the fields."""
    if document.keys() >= _ITEM:
        return "store", document
    if not (document.keys() >= _CHECKPOINT or document.keys() >= _WRITE):
        return None
    row = {name: value for name, value in document.items() if name not in _INDEXED}
    for name in ("checkpoint_ns", "parent_checkpoint_id"):
        if row.get(name) == "__empty__":
            row[name] = ""
    if document.keys() >= _CHECKPOINT:
        return "checkpoints", row | {"parent_checkpoint_id": row.get("parent_checkpoint_id") or None}
    row["value"] = row.pop("blob")
    with suppress(ValueError, TypeError):  # what is not base64 is reported when it fails to decode
        row["value"] = base64.b64decode(row["value"], validate=True)
    return "checkpoint_writes", row

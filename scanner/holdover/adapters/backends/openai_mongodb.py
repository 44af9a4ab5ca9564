"""The OpenAI Agents SDK's MongoDBSession: a document for each item, or for each batch of items."""

import re
from collections.abc import Iterator

from holdover.adapters.base import Claims, TableAdapter, as_list, has_columns
from holdover.adapters.frameworks.openai_agents.sessions import item_records
from holdover.model import Record
from holdover.reading import Reading
from holdover.sources.database import Database

_FIELDS = ("_id", "session_id", "seq", "message_data")


def _claims(database: Database) -> Claims:
    return {table: (*_FIELDS, "generation") for table in database.tables if has_columns(database, table, *_FIELDS)}


def _read(database: Database, reading: Reading) -> Iterator[Record]:
    for table in _claims(database):
        for row in database.rows(table, order=["seq"]):
            session, id = reading.session(row["session_id"]), str(row["_id"])
            written = int(id[:8], 16) if re.fullmatch("[0-9a-f]{24}", id) else None  # an ObjectId starts with its time
            for index, item in enumerate(as_list(row["message_data"]) or [row["message_data"]]):
                yield from item_records(item, session, f"{table}[{id}].message_data[{index}]", written, reading)


ADAPTER = TableAdapter(format="openai-agents", claims=_claims, read=_read)

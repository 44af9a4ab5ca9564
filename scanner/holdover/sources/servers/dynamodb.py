"""DynamoDB's tables, scanned with consistent reads."""

import re
from typing import Any

from holdover.errors import Unreadable
from holdover.sources.gaps import OnGap
from holdover.sources.servers import access
from holdover.sources.servers.aws import Service
from holdover.sources.spool import Spools


def load(url: str, spools: Spools, on_gap: OnGap) -> None:
    """Spool the table that the URL names, or else all in the region. Raises Unreadable."""
    service, spool = Service("dynamodb"), spools[""]
    named = url.partition("://")[2].rstrip("/")
    for table in [named] if named else [name for page in service.pages("list_tables") for name in page["TableNames"]]:
        try:
            key = service.call("describe_table", TableName=table)["Table"]["KeySchema"]
            spool.primary_keys[table] = [part["AttributeName"] for part in key]
            spool.declare(table, spool.primary_keys[table])
            paging = {"PageSize": access.PAGE}
            for page in service.pages("scan", TableName=table, ConsistentRead=True, PaginationConfig=paging):
                for item in page["Items"]:
                    spool.add(table, _inert({"M": item}))
        except Unreadable as error:
            on_gap(str(error), table)


def _inert(attribute: dict[str, Any]) -> Any:
    """The SDK's own deserializer gives sets, decimals and wrapped bytes, which nothing here searches."""
    ((kind, value),) = attribute.items()
    match kind:
        case "M":
            return {name: _inert(child) for name, child in value.items()}
        case "L":
            return [_inert(child) for child in value]
        case "N":
            return int(value) if re.fullmatch(r"-?\d{1,18}", value) else value
    return None if kind == "NULL" else value

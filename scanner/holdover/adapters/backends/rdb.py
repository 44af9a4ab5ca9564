"""A Redis snapshot file."""

from collections.abc import Iterator

from holdover.adapters.backends.redis_keys import key_records
from holdover.adapters.base import FileAdapter
from holdover.adapters.generic import raw_records
from holdover.errors import Unreadable
from holdover.model import Record
from holdover.reading import ALL_BUT_SECRETS, Reading
from holdover.sources.file import File
from holdover.sources.servers.rdb import NEWEST_VERSION, rdb_keys
from holdover.sources.servers.redis_values import Key


def _read(file: File, reading: Reading) -> Iterator[Record]:
    if (version := int(file.raw_head[5:9])) > NEWEST_VERSION:
        reading.gap(f"RDB version {version} is newer than {NEWEST_VERSION}", affects=ALL_BUT_SECRETS)
    stopped = False

    def keys() -> Iterator[Key]:
        nonlocal stopped
        try:
            with file.local.open("rb") as stream:
                yield from rdb_keys(stream)
        except Unreadable:
            stopped = True
            raise

    yield from key_records(keys(), reading)
    if stopped:  # strings that are not compressed can still be found
        yield from raw_records(file)


ADAPTER = FileAdapter(format="redis", recognises=lambda file: file.raw_head[5:9].isdigit(), read=_read)

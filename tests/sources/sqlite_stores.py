"""Small databases for the tests of the SQLite reader."""

import shutil
import sqlite3

from holdover.sources.sqlite.database import SqliteDatabase, take_snapshot


def create(path, *pragmas, rows=0, size=300):
    """An open writer. Its table `t` has rows numbered from 0, in three threads."""
    writer = sqlite3.connect(path, isolation_level=None)
    for pragma in ("secure_delete=0", "synchronous=0", *pragmas):
        writer.execute(f"PRAGMA {pragma}")
    writer.execute("CREATE TABLE t (thread TEXT, n INT, body, PRIMARY KEY (thread, n))")
    writer.execute("BEGIN")
    writer.executemany("INSERT INTO t VALUES (?, ?, ?)", [(f"t{n % 3}", n, body(n, size)) for n in range(rows)])
    writer.execute("COMMIT")
    return writer


def body(n, size=300):
    return f"<row {n}>".ljust(size, ".")


def crash_copy(path):
    """The database and its sidecars, as a writer that died now would leave them."""
    return shutil.copytree(path.parent, path.parent.with_name("crashed")) / path.name


def overwrite(path, offset, data):
    with path.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def read_numbers(path, scratch):
    """The numbers of the whole rows of `t`, read thread by thread, and the reasons of the gaps."""
    gaps = []
    with SqliteDatabase(take_snapshot(path, scratch), lambda reason, _: gaps.append(reason)) as database:
        threads = database.distinct("t", "thread") if "t" in database.tables else []
        rows = [row for thread in threads for row in database.rows("t", where={"thread": thread})]
    return sorted(row["n"] for row in rows if str(row["body"]).startswith(body(row["n"]))), gaps

"""Reading a database that may be damaged, and saying whether it is."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from ..errors import StorageError, Unavailable
from .database import Database, quoted, translate_errors

_LOCK_SECONDS = 10


@contextmanager
def reading(path: Path) -> Iterator[Database]:
    """Open a read transaction on a file without migrating it. Raise if its schema is unreadable."""
    with translate_errors(path):
        connection = sqlite3.connect(path, isolation_level=None, timeout=_LOCK_SECONDS)
    with closing(connection):
        with translate_errors(path):
            connection.execute("begin")
            connection.execute("select count(*) from sqlite_master").fetchall()
        yield Database(connection)


def unreadable(path: Path, *, thorough: bool = False) -> str | None:
    """Say why a file cannot be read, or return None. `thorough` checks every page too."""
    try:
        with reading(path) as db:
            problem = thorough and damage_in(db)
    except StorageError as error:
        return error.message
    except Unavailable:
        return None
    return f"{path} is damaged ({problem})." if problem else None


def damage_in(db: Database) -> str | None:
    try:
        # A row that breaks a CHECK constraint is not file damage, and must not prevent a backup.
        db.run("pragma ignore_check_constraints = on")
        found = _integrity(db)
    except sqlite3.DatabaseError as error:
        return str(error)
    except UnicodeDecodeError:
        return "malformed database schema"
    return None if found == "ok" else " ".join(found.split())


def _integrity(db: Database) -> str:
    """Run SQLite's integrity check, ignoring search indexes because they can be rebuilt.

    SQLite includes those in its check from version 3.44.
    """
    try:
        found: str = db.value("pragma integrity_check(1)")
    except sqlite3.DatabaseError as error:
        found = str(error)
    if not re.search(r"(?i)\bfts5\b|vtable constructor", found):
        return found
    tables = db.column("select name from sqlite_master where type = 'table' and rootpage > 0")
    checks = (db.value(f"pragma integrity_check({quoted(t)})") for t in ("sqlite_master", *tables))
    return next((problem for problem in checks if problem != "ok"), "ok")

"""Setting up Datasette's own connections, and limiting what edits through them can change."""

import sqlite3
from collections.abc import Iterator

from ..core.operations.registry import Registry
from ..core.storage.database import Database
from ..core.storage.schema import RECORDS
from ..core.text.folding import every_word
from .catalogue import reports
from .instance import DATABASE

_ROW_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_RESHAPING = (
    sqlite3.SQLITE_ALTER_TABLE,
    sqlite3.SQLITE_DROP_TABLE,
    sqlite3.SQLITE_DROP_TRIGGER,
    sqlite3.SQLITE_DROP_VIEW,
    sqlite3.SQLITE_DROP_VTABLE,
)


def prepare(connection: sqlite3.Connection, database: str) -> None:
    # ATTACH is disabled on every database, because a SQL console on another one could otherwise
    # attach our files and read them.
    connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    if database != DATABASE:
        return
    db = Database(connection)
    db.enforce_rules()
    for report in reports().values():
        db.define(*report.functions)
    # ?_search= calls this, and so folds its words just as the index does.
    connection.create_function("escape_fts", 1, every_word, deterministic=True)


def guard_repair(registry: Registry, conn: sqlite3.Connection) -> Iterator[None]:
    """Wraps each write that Datasette makes to the main file."""
    refused: list[str] = []
    targets: list[str] = []

    def authorise(action: int, name: str | None, *rest: str | None) -> int:
        by_trigger = rest[-1] is not None
        table = name or ""
        is_write = action in _ROW_WRITES and not table.startswith("sqlite_")
        if is_write:
            targets.append(table)
        if action in _RESHAPING:
            refused.append("agentmem's tables, views and triggers cannot be dropped or altered")
        elif is_write and not by_trigger and is_kept_by_us(targets):
            refused.append(f"{table} is kept by agentmem and cannot be edited")
        else:
            return sqlite3.SQLITE_OK
        return sqlite3.SQLITE_DENY

    conn.set_authorizer(authorise)
    try:
        yield
    except sqlite3.DatabaseError as error:
        if refused:
            raise sqlite3.OperationalError(f"Refused: {refused[0]} here.") from error
        raise
    finally:
        conn.set_authorizer(None)
    if conn.in_transaction:
        registry.refresh(Database(conn))


def is_kept_by_us(targets: list[str]) -> bool:
    """Whether the last of `targets`, the tables a statement has written so far, is read-only."""
    table = targets[-1]
    # FTS5 writes to its shadow tables outside any trigger. Those writes are allowed, and can be
    # told from a person's because they are never a statement's first target.
    is_index = table.endswith("_fts") or "_fts_" in targets[0]
    return is_index or table.startswith("_") or table in RECORDS

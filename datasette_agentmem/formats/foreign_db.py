"""Reading another program's SQLite file by column name, without ever changing it."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from ..core.errors import InvalidInput
from ..core.storage.database import Database, quoted
from .archive import on_disk

SIGNATURE = b"SQLite format 3\0"


@contextmanager
def opened(path: Path) -> Iterator[Database]:
    name, path = path.name, on_disk(path).resolve()
    # With no WAL or journal, nobody is writing. Open it as immutable, so that no WAL is created.
    in_use = any(Path(f"{path}-{end}").exists() for end in ("wal", "journal"))
    uri = f"{path.as_uri()}?{'mode=ro' if in_use else 'immutable=1'}"
    try:
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as connection:
            connection.text_factory = lambda data: data.decode(errors="replace")
            connection.execute("begin")
            yield Database(connection)
    except sqlite3.Error as error:
        raise InvalidInput(
            f"{name} cannot be read: {error}.",
            hint="If its program was busy, try again. What was read before this has been kept.",
        ) from error


def tables_of(path: Path) -> list[str]:
    sql = "select name from sqlite_master where type = 'table' and name not like 'sqlite%'"
    with opened(path) as db:
        return sorted(db.column(sql))


def columns_of(db: Database, table: str) -> list[str]:
    return db.column("select name from pragma_table_info(:table)", table=table)


def rows_of(
    db: Database, table: str, columns: str | list[str], rest: str = "", **params: Any
) -> Iterator[dict[str, Any]]:
    """Yield a table's rows, tolerating other releases of the program.

    A missing column is None, and a missing table has no rows. `rest` is SQL to put after the
    table's name.
    """
    wanted = columns.split() if isinstance(columns, str) else columns
    if present := columns_of(db, table):
        listed = ", ".join(quoted(name) if name in present else "null" for name in wanted)
        for row in db.connection.execute(f"select {listed} from {quoted(table)} {rest}", params):
            yield dict(zip(wanted, row, strict=True))

"""Collecting an import's new rows, so that one statement inserts many of them.

SQLite writes out a full-text index's pending changes at the start of every statement that has
triggers. That costs more than the row itself, so rows are much cheaper to insert together.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, groupby
from typing import Any

from ..storage.database import Database, quoted

#: How many rows a statement may have. Each size is compiled with all of the table's triggers,
#: so there are only a few.
_STATEMENT_ROWS = (64, 8, 1)


class InsertQueue:
    """Rows wait here inside `collecting()`. At any other time, each is inserted at once.

    A query does not see a waiting row, so code that may need to read one calls `flush()` first.
    """

    def __init__(self, db: Database) -> None:
        self._db = db
        self.is_collecting = False
        self._clear()

    def _clear(self) -> None:
        self._rows: dict[str, list[Mapping[str, Any]]] = {}
        self._callbacks: list[Callable[[], object]] = []
        self._last_ids: dict[str, int] = {}
        self._claims: set[str] = set()

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Insert the block's rows when it ends, or drop those still waiting if it raises."""
        self.is_collecting = True
        try:
            yield
            self.flush()
        finally:
            self.is_collecting = False
            self._clear()

    def insert(self, table: str, /, **row: Any) -> None:
        """Add a row whose id the caller does not need."""
        self._rows.setdefault(table, []).append(row)
        self._flush_unless_collecting()

    def insert_parent(
        self, table: str, row: Mapping[str, Any], add_children: Callable[[int], object]
    ) -> int:
        """Add a row and return its id. `add_children` is called with the id once the row exists.

        The row keeps its own `id` if it has one that is higher than any the table has used.
        """
        last_id = self._last_ids.get(table) or self._stored_last_id(table)
        row_id = self._last_ids[table] = max(row.get("id", 0), last_id + 1)
        self._rows.setdefault(table, []).append({**row, "id": row_id})
        self._callbacks.append(lambda: add_children(row_id))
        self._flush_unless_collecting()
        return row_id

    def is_waiting(self, table: str) -> bool:
        return table in self._rows

    def claim(self, values: set[str]) -> None:
        """Declare the values that the next record is looked up by, such as its email addresses.

        If an earlier record has claimed one of them, the queue is flushed so that it can be found.
        """
        if not self._claims.isdisjoint(values):
            self.flush()
            self._claims.clear()
        self._claims |= values

    def flush(self) -> None:
        while self._rows:
            tables, callbacks = self._rows, self._callbacks
            self._rows, self._callbacks, self._last_ids = {}, [], {}
            for table, rows in tables.items():
                for columns, alike in groupby(rows, tuple):
                    insert_many(self._db, table, columns, [row.values() for row in alike])
            for callback in callbacks:
                callback()

    def _flush_unless_collecting(self) -> None:
        if not self.is_collecting:
            self.flush()

    def _stored_last_id(self, table: str) -> int:
        return max(self._db.last_id(table), self._db.value(f"select max(id) from {table}") or 0)


def insert_many(
    db: Database,
    table: str,
    columns: Sequence[str],
    rows: Sequence[Iterable[Any]],
    on_conflict: str = "",
) -> None:
    """Insert rows in order, with few statements."""
    names, marks = ", ".join(map(quoted, columns)), f"({', '.join('?' * len(columns))})"
    start = 0
    for size in _STATEMENT_ROWS:
        while start + size <= len(rows):
            db.connection.execute(
                f"insert into {table} ({names}) values {', '.join([marks] * size)} {on_conflict}",
                list(chain.from_iterable(rows[start : start + size])),
            )
            start += size

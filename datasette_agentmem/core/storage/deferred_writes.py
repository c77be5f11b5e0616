"""Small writes that come from reads, such as access times. A read never waits for them."""

import sqlite3
import threading
import time
from contextlib import suppress
from typing import Any

from .database import Database

_EVERY_SECONDS = 2
_MAX_WAITING = 10_000


class DeferredWrites:
    """A queue of writes that are saved together when the write lock is free. They may be lost."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[str, int], dict[str, Any]] = {}
        self._lock = threading.Lock()
        self._due = 0.0

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def add(self, sql: str, row_id: int, **params: Any) -> None:
        """Queue a statement for the row `:id`, replacing an earlier copy for that row."""
        with self._lock:
            if len(self._waiting) < _MAX_WAITING:
                self._waiting[sql, row_id] = {"id": row_id, **params}

    def waiting(self, sql: str, row_id: int) -> dict[str, Any]:
        return self._waiting.get((sql, row_id), {})

    def save(self, db: Database, *, now: bool = False) -> None:
        if not self._waiting or (time.monotonic() < self._due and not now):
            return
        self._due = time.monotonic() + _EVERY_SECONDS
        with suppress(sqlite3.OperationalError), db.writing_if_free():
            with self._lock:
                waiting, self._waiting = self._waiting, {}
            for (sql, _), params in waiting.items():
                db.run(sql, **params)

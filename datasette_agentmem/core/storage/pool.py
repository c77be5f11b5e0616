"""Lending out connections to one migrated SQLite file, across threads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .database import Database, translate_errors
from .migrations import migrate

_MAX_IDLE = 8


class Pool:
    """Opens connections on demand. The first one brings the file up to date."""

    def __init__(self, path: Path, migrations: Path) -> None:
        self.path = path
        self._migrations = migrations
        self._migrated = False
        # By process id: a connection must be neither used nor closed in a forked child.
        self._idle: dict[int, list[Database]] = {}

    @contextmanager
    def borrow(self) -> Iterator[Database]:
        idle = self._idle.setdefault(os.getpid(), [])
        db = None
        try:
            with translate_errors(self.path):
                try:
                    db = idle.pop()
                except IndexError:
                    db = Database.open(self.path)
                if not self._migrated:
                    migrate(db, self.path, self._migrations)
                    self._migrated = True
                yield db
        finally:
            if db is not None:
                if len(idle) < _MAX_IDLE and not db.connection.in_transaction:
                    idle.append(db)
                else:
                    db.close()

    def close(self) -> None:
        for db in self._idle.pop(os.getpid(), []):
            db.close()

"""Lending out connections to one migrated SQLite file, across threads."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import StorageError
from . import inventory
from .database import Database, translate_errors
from .migrations import migrate

_MAX_IDLE = 8


class Pool:
    """Opens connections on demand. The first one brings the file up to date."""

    def __init__(self, path: Path, migrations: Path) -> None:
        self.path = path
        self._migrations = migrations
        self._migrated = False
        self._file: os.stat_result | None = None
        # Idle connections are keyed by process id, because a forked child must neither use nor
        # close its parent's.
        self._idle: dict[int, list[Database]] = {}

    @contextmanager
    def borrow(self, prepare: Callable[[Database], None] | None = None) -> Iterator[Database]:
        """Lend a connection, after passing it to `prepare`."""
        self.check_file()
        idle = self._idle.setdefault(os.getpid(), [])
        db = None
        try:
            with translate_errors(self.path):
                try:
                    db = idle.pop()
                except IndexError:
                    db = self._open()
                if not self._migrated:
                    migrate(db, self.path, self._migrations)
                    self._migrated = True
                if prepare:
                    prepare(db)
                changes = db.connection.total_changes
                yield db
                # The file may have gone during a long job.
                if db.connection.total_changes != changes:
                    self.check_file()
        finally:
            if db is not None:
                if len(idle) < _MAX_IDLE and not db.connection.in_transaction:
                    idle.append(db)
                else:
                    db.close()

    def check_file(self) -> None:
        """Raise if the file has been deleted or replaced.

        Open connections would keep writing to the old file, and those writes would be lost.
        """
        if self._file is None:
            return
        try:
            if os.path.samestat(self.path.stat(), self._file):
                return
            problem = "has been replaced while in use"
        except FileNotFoundError:
            problem = "has been deleted or moved while in use"
        except OSError as error:
            problem = f"can no longer be reached ({error.strerror})"
        raise StorageError(
            f"{self.path} {problem}.",
            hint="Stop the server and the agents, run `agentmem doctor`, and start them again.",
        )

    def _open(self) -> Database:
        with inventory.opening(self.path.parent, self.path):
            db = Database.open(self.path)
        self._file = self._file or self.path.stat()
        return db

    def close(self) -> None:
        for db in self._idle.pop(os.getpid(), []):
            db.close()

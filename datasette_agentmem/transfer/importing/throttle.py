"""Sharing the write lock between an import and everyone else."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ...core.changes.undo import UndoLog
from ...core.gate import audit
from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.storage.database import HANDOVER_SECONDS, Database

MAX_RECORDS = 200

_MIN_RECORDS = 10
_SHARED_TURN_SECONDS = 0.1


class Throttle:
    """While others are writing too, turns are short, and the pauses between them longer."""

    def __init__(self, gate: Gate, db: Database, undo_log: UndoLog) -> None:
        self._gate, self._db, self._undo_log = gate, db, undo_log
        #: How many records the next turn should have.
        self.records = MAX_RECORDS
        self._next_at = 0.0
        self._last_write: int | None = None

    @contextmanager
    def transaction(self) -> Iterator[Context]:
        with self._db.writing():
            yield replace(self._gate.context(self._db), undo_log=self._undo_log)

    @contextmanager
    def turn(self) -> Iterator[Context]:
        time.sleep(max(0, self._next_at - time.monotonic()))
        with self.transaction() as ctx:
            start = time.monotonic()
            is_shared = self._last_write not in (None, audit.last_id(ctx.db))
            yield ctx
            self._last_write = audit.last_id(ctx.db)
        held = time.monotonic() - start
        self._next_at = start + held + max(HANDOVER_SECONDS, held / 4 if is_shared else 0)
        wanted = self.records * (_SHARED_TURN_SECONDS / held if is_shared else 2)
        self.records = min(MAX_RECORDS, max(_MIN_RECORDS, round(wanted)))

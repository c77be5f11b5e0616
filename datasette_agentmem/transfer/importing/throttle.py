"""Sharing the write lock between an import and everyone else."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from ...core.changes.undo import UndoLog
from ...core.gate import audit
from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.storage.database import HANDOVER_SECONDS, Database
from ...formats.records import Record

#: The most records in a chunk. A turn is one transaction, and writes one or more chunks.
MAX_RECORDS = 200

_MIN_RECORDS = 10
_MAX_CHUNKS_PER_TURN = 8
_SHARED_TURN_SECONDS = 0.1
_UNSHARED_TURN_SECONDS = 0.16


class Throttle:
    """Keeps an import's transactions short, and shorter still while others are writing too."""

    def __init__(self, gate: Gate, db: Database, undo_log: UndoLog) -> None:
        self._gate, self._db, self._undo_log = gate, db, undo_log
        #: How many records the next chunk should have.
        self.records = MAX_RECORDS
        self._next_at = 0.0
        self._last_write: int | None = None
        self._is_shared = False
        self._chunks_per_turn = 1

    def read_ahead(self, waiting: list[Record], records: Iterator[Record]) -> bool:
        """Fill `waiting` with enough records for a turn, and return whether there are any."""
        waiting += islice(records, max(0, self.records * self._chunks_per_turn - len(waiting)))
        return bool(waiting)

    def chunks(self, waiting: list[Record]) -> Iterator[list[Record]]:
        """Take one chunk from `waiting`, and then more for as long as the turn has time for them.

        Commits are expensive, so cheap records share one, unless somebody else is writing.
        """
        start = now = time.monotonic()
        taken = 0
        while chunk := waiting[: self.records]:
            del waiting[: self.records]
            yield chunk
            taken, before, now = taken + 1, now, time.monotonic()
            if self._is_shared or (now - start) + (now - before) > _UNSHARED_TURN_SECONDS:
                # Progress is reported as records are read, so reading must not get far ahead.
                self._chunks_per_turn = taken
                return
        self._chunks_per_turn = min(taken * 2, _MAX_CHUNKS_PER_TURN)

    @contextmanager
    def transaction(self) -> Iterator[Context]:
        with self._db.writing():
            yield replace(self._gate.context(self._db), undo_log=self._undo_log)

    @contextmanager
    def turn(self) -> Iterator[Context]:
        """Pause so that others can take the lock, run a transaction, and size the next chunk."""
        time.sleep(max(0, self._next_at - time.monotonic()))
        with self.transaction() as ctx:
            start = time.monotonic()
            is_shared = self._is_shared = self._last_write not in (None, audit.last_id(ctx.db))
            yield ctx
            self._last_write = audit.last_id(ctx.db)
        held = time.monotonic() - start
        self._next_at = start + held + max(HANDOVER_SECONDS, held / 4 if is_shared else 0)
        wanted = self.records * (_SHARED_TURN_SECONDS / held if is_shared else 2)
        self.records = min(MAX_RECORDS, max(_MIN_RECORDS, round(wanted)))

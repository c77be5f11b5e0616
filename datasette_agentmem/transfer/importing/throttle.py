"""Sharing the write lock between an import and everyone else."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.storage.database import HANDOVER_SECONDS

MAX_RECORDS = 200

_MIN_RECORDS = 10
_SHARED_TURN_SECONDS = 0.1
_LAST_WRITE = "select coalesce(max(id), 0) from audit_log"


class Throttle:
    """While others are writing too, turns are short, and the pauses between them longer."""

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        #: How many records the next turn should have.
        self.records = MAX_RECORDS
        self._next_at = 0.0
        self._last_write: int | None = None

    @contextmanager
    def take(self) -> Iterator[Context]:
        time.sleep(max(0, self._next_at - time.monotonic()))
        with self._gate.owners_transaction() as ctx:
            start = time.monotonic()
            is_shared = self._last_write not in (None, ctx.db.value(_LAST_WRITE))
            yield ctx
            self._last_write = ctx.db.value(_LAST_WRITE)
        held = time.monotonic() - start
        self._next_at = start + held + max(HANDOVER_SECONDS, held / 4 if is_shared else 0)
        wanted = self.records * (_SHARED_TURN_SECONDS / held if is_shared else 2)
        self.records = min(MAX_RECORDS, max(_MIN_RECORDS, round(wanted)))

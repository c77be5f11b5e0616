"""Undoing a scratch write from the main process. `reversal.py` is the worker's half."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..core.changes.preview import Preview
from ..core.changes.steps import Reversal
from ..core.gate.agents import agent_name
from ..core.operations.context import OWNER_NAME, Context
from .files import ScratchFile
from .reversal import Undoing, begin
from .workers import Watch, Worker, borrow

# An undo's time limit, as a multiple of `scratch_write_seconds`. Rows are restored one at a time,
# which is slower than the statement that changed them.
_UNDO_TIME_FACTOR = 18


class _LockedForUndo:
    def __init__(self, ctx: Context, worker: Worker, watch: Watch, seconds: float) -> None:
        self._ctx, self._worker, self._watch, self._seconds = ctx, worker, watch, seconds

    def has_receipt(self, receipt: str) -> bool:
        return self._worker.call_held(Undoing.has_receipt, receipt)

    def undo(self, inverse: str) -> tuple[Preview, Reversal, str | None]:
        with self._watch.within(self._seconds):
            return self._worker.call_held(Undoing.undo, inverse)

    def commit(self, receipt: str) -> None:
        self._worker.call_held(Undoing.commit, receipt, self._ctx.now)


@contextmanager
def lock_for_undo(ctx: Context, agent: str, args: dict[str, Any]) -> Iterator[_LockedForUndo]:
    whose = agent_name(args.get("agent") or "main") if agent == OWNER_NAME else agent
    seconds = ctx.store.settings.scratch_write_seconds * _UNDO_TIME_FACTOR
    watch = Watch(ctx, revocable=False)
    with borrow(watch) as worker, worker.holding(begin, ScratchFile.of(ctx.store, whose), seconds):
        yield _LockedForUndo(ctx, worker, watch, seconds)

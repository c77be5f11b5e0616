"""Priority for the write lock: the owner goes first, and an agent's writes have a time limit.

While the owner is waiting, they hold a lock on a flag file. Agents in every process check that file
before they try for the write lock.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from . import locks
from .deadlines import deadline

_LONG_TURN_SECONDS = 0.5
# This is several times the longest pause between a waiting writer's attempts.
_REST_SECONDS = 0.05


class WritePriority:
    """The neutral priority, for jobs, imports and migrations. It has no time limit."""

    def waiting(self) -> AbstractContextManager[Callable[[], bool]]:
        """Wrap the wait for the lock. It yields a function that says whether to try for it now."""
        return nullcontext(lambda: True)

    def holding(self, connection: sqlite3.Connection) -> AbstractContextManager[None]:
        """Wrap the work that is done with the lock held, up to the commit."""
        return nullcontext()

    def hand_over(self) -> None:
        """Called once the lock has been released."""


class OwnerPriority(WritePriority):
    def __init__(self, flag: Path) -> None:
        self._flag = flag

    @contextmanager
    def waiting(self) -> Iterator[Callable[[], bool]]:
        held, has_tried = None, False

        def raise_flag() -> bool:
            nonlocal held, has_tried
            if has_tried and held is None:
                with suppress(OSError):
                    self._flag.parent.mkdir(mode=0o700, exist_ok=True)
                    held = locks.take(self._flag)
            has_tried = True
            return True

        try:
            yield raise_flag
        finally:
            if held is not None:
                os.close(held)


class AgentPriority(WritePriority):
    def __init__(self, flag: Path, seconds: float) -> None:
        self._flag, self._seconds = flag, seconds
        self._began = 0.0

    def waiting(self) -> AbstractContextManager[Callable[[], bool]]:
        return nullcontext(self._is_clear)

    def holding(self, connection: sqlite3.Connection) -> AbstractContextManager[None]:
        self._began = time.monotonic()
        return deadline(connection, self._seconds)

    def hand_over(self) -> None:
        # Pause after a long write. Otherwise this agent's next write would nearly always take the
        # lock before those who have been waiting.
        if time.monotonic() - self._began > _LONG_TURN_SECONDS:
            time.sleep(_REST_SECONDS)

    def _is_clear(self) -> bool:
        # The flag file does not exist until the first time that the owner has to wait.
        if not os.access(self._flag, os.F_OK):
            return True
        with suppress(OSError):
            if (held := locks.take(self._flag, shared=True)) is None:
                return False
            os.close(held)
        return True

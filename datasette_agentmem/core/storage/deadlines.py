"""Stopping work that runs past its time, whether it is in SQL or in Python."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Each check has to take the GIL, so frequent checks would slow SQL on a busy server.
_STEPS_BETWEEN_CHECKS = 200_000
_TICK_SECONDS = 0.25


class Overdue(BaseException):
    """The deadline has passed. It is not an `Exception`, so that operations cannot swallow it."""


@contextmanager
def deadline(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """Raise `Overdue` if the block takes too long. A call into C, such as a regex, is not cut."""
    due = time.monotonic() + seconds

    def is_late() -> bool:
        return time.monotonic() > due

    # Not `interrupt()`, which would also refuse the rollback while any cursor is still open.
    connection.set_progress_handler(is_late, _STEPS_BETWEEN_CHECKS)
    try:
        with _watchdog.watching(due):
            yield
    except Exception:
        if not is_late():
            raise
    finally:
        connection.set_progress_handler(None, 0)
    if is_late():
        raise Overdue


class _Watchdog:
    """One thread that watches every deadline. A timer for each would slow small writes by 20%."""

    def __init__(self) -> None:
        self.reset()
        os.register_at_fork(after_in_child=self.reset)

    def reset(self) -> None:
        self._lock = threading.Lock()
        self._due: dict[int, float] = {}
        self._is_running = False

    @contextmanager
    def watching(self, due: float) -> Iterator[None]:
        thread = threading.get_ident()
        with self._lock:
            if not self._is_running:
                threading.Thread(target=self._run, name="agentmem-deadlines", daemon=True).start()
                self._is_running = True
            self._due[thread] = due
        try:
            yield
        finally:
            # Under the lock, so that nothing is raised in a thread that has left the block.
            with self._lock:
                self._due.pop(thread, None)

    def _run(self) -> None:
        while True:
            time.sleep(_TICK_SECONDS)
            with self._lock:
                for thread in [one for one, due in self._due.items() if time.monotonic() > due]:
                    del self._due[thread]
                    _raise_in(thread)
                if not self._due:
                    self._is_running = False
                    return


def _raise_in(thread: int) -> None:
    import ctypes

    # Python's only way to stop another thread's loop. It takes effect between two bytecodes.
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), ctypes.py_object(Overdue))


_watchdog = _Watchdog()

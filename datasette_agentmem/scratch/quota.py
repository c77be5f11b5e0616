"""Stopping an agent's SQL when it has used up its time, or too much temporary disk."""

import os
import shutil
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from ..core.errors import LimitExceeded

_CHECK_SECONDS = 0.05
_GRACE_SECONDS = 0.2
_SPARE_MB = 256


class Quota:
    """The time and temporary disk space that one call may use, across all of its statements."""

    def __init__(
        self,
        *,
        seconds: float,
        file_mb: int,
        abort: Callable[[LimitExceeded], object] | None = None,
    ) -> None:
        """`abort` is called from another thread if SQLite does not respond to an interrupt."""
        self._abort = abort
        self._seconds = seconds
        self._seconds_left = seconds
        self._temporary_bytes = (2 * file_mb + _SPARE_MB) * 2**20
        self._out_of_space = False

    @contextmanager
    def spending(self, connection: sqlite3.Connection) -> Iterator[None]:
        """Charge the block's time to the quota, and interrupt the connection if it runs out."""
        if self._seconds_left <= 0:
            raise self.exceeded()
        finished, deadline = threading.Event(), time.monotonic() + self._seconds_left
        watchdog = threading.Thread(
            target=self._watch, args=(connection, finished, deadline), daemon=True
        )
        watchdog.start()
        try:
            yield
        finally:
            finished.set()
            watchdog.join()
            self._seconds_left = deadline - time.monotonic()

    def renew(self) -> None:
        """Reset the time limit, for the next step of a draft."""
        self._seconds_left = self._seconds

    def exceeded(self) -> LimitExceeded:
        if self._out_of_space:
            return too_large()
        return too_slow(self._seconds)

    def _watch(
        self, connection: sqlite3.Connection, finished: threading.Event, deadline: float
    ) -> None:
        # Sorts and subqueries spill into unlinked temporary files, which SQLite cannot limit, so
        # watch the free disk space.
        most_free, grace = 0, _GRACE_SECONDS
        while not finished.wait(_CHECK_SECONDS):
            free = shutil.disk_usage(_temporary_folder()).free
            most_free = max(most_free, free)
            self._out_of_space |= most_free - free > self._temporary_bytes
            if self._out_of_space or time.monotonic() > deadline:
                connection.interrupt()
                if self._abort and (grace := grace - _CHECK_SECONDS) < 0:
                    self._abort(self.exceeded())


def too_slow(seconds: float) -> LimitExceeded:
    return LimitExceeded(
        f"The SQL was stopped at the time limit of {seconds:g} seconds.",
        hint="Narrow it, add an index, or do the work in parts.",
    )


def too_large() -> LimitExceeded:
    return LimitExceeded(
        "The scratch database would outgrow its size limit, or the disk is full.",
        hint="Delete what you no longer need. The owner can raise scratch_max_mb.",
    )


def _temporary_folder() -> str:
    """Return the folder for SQLite's temporary files, searching in the order that SQLite does."""
    named = (os.environ.get(name, "") for name in ("SQLITE_TMPDIR", "TMPDIR"))
    folders = (*named, "/var/tmp", "/usr/tmp", "/tmp")
    return next((folder for folder in folders if os.access(folder, os.W_OK)), ".")

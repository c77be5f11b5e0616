"""Remembering which lines each conversation has been sent, so that they are not sent again.

Each conversation has a small file outside the database, so that updating it needs no write lock. A
file holds only keys, never text. If one is lost, some lines are merely repeated.
"""

import hashlib
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

KEEP_DAYS = 30
#: A file is emptied at this size. By then the earliest lines have left the model's context anyway.
_MAX_BYTES = 100_000


class Told:
    def __init__(self, home: Path, agent: str, session: str) -> None:
        name = hashlib.blake2b(f"{agent} {session}".encode(errors="replace"), digest_size=16)
        self._path = home / "sessions" / name.hexdigest()

    def keys(self) -> set[str]:
        try:
            return set(self._path.read_text(encoding="ascii", errors="replace").split())
        except OSError:
            return set()

    def add(self, keys: Iterable[str], *, afresh: bool = False) -> None:
        # A full disk must not stop a read.
        with suppress(OSError):
            self._path.parent.mkdir(mode=0o700, exist_ok=True)
            descriptor = os.open(self._path, os.O_CREAT | os.O_WRONLY | os.O_APPEND, 0o600)
            with os.fdopen(descriptor, "w", encoding="ascii") as file:
                if afresh or os.fstat(descriptor).st_size > _MAX_BYTES:
                    file.truncate(0)
                file.write("".join(f"{key}\n" for key in keys))


def prune(home: Path) -> int:
    """Remove the files of conversations that have been quiet for long, and say how many."""
    before = time.time() - KEEP_DAYS * 86400
    quiet = [path for path in (home / "sessions").glob("*") if path.stat().st_mtime < before]
    for path in quiet:
        path.unlink(missing_ok=True)
    return len(quiet)

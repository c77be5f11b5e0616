"""An upload's private folder in the home: its files, its state, and its removal.

A thread that works on an upload holds a lock on its folder. The operating system releases the lock
if the process dies, which is how interrupted work is told from work in progress.
"""

import json
import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ...core.errors import Conflict, NotFound
from ...core.storage import locks
from ...core.storage.files import sweep
from ...core.storage.store import Store

#: An upload is removed after this long without activity.
IDLE_MINUTES = 60
ID = "[0-9a-f]{32}"
WORKING = ("checking", "importing")


def uploads_folder(store: Store) -> Path:
    return store.home / "uploads"


def without_folder(store: Store, text: str) -> str:
    """Remove the upload folder from any paths in `text`, leaving the files' own names."""
    return re.sub(f"{re.escape(str(uploads_folder(store)))}/{ID}/files/", "", text)


class UploadFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.files = path, path / "files"

    def read(self) -> dict[str, Any]:
        try:
            state: dict[str, Any] = json.loads((self.path / "state.json").read_bytes())
        except (FileNotFoundError, ValueError):
            raise _gone() from None
        return state

    def write(self, state: dict[str, Any]) -> None:
        draft = self.path / "state.new"
        draft.touch(0o600)
        draft.write_text(json.dumps(state))
        draft.replace(self.path / "state.json")

    def update(self, **changes: Any) -> None:
        self.write(self.read() | changes)

    def status(self) -> dict[str, Any]:
        """Return the state, which is "interrupted" if work began and nobody holds the lock.

        The caller must not hold the lock.
        """
        if (state := self.read())["state"] in WORKING and (descriptor := self._take()) is not None:
            try:
                state = self.read()
            finally:
                os.close(descriptor)
            if state["state"] in WORKING:
                return state | {"state": "interrupted"}
        return state

    @contextmanager
    def locked(self) -> Iterator[None]:
        # Retry, because `status` also takes the lock for a moment.
        for _ in range(20):
            if (descriptor := self._take()) is not None:
                break
            time.sleep(0.02)
        else:
            raise Conflict("This upload is being read.", hint="Wait until that has finished.")
        try:
            yield
        finally:
            os.close(descriptor)

    def _take(self) -> int | None:
        if not self.path.is_dir():
            raise _gone()
        return locks.take(self.path)


def all_uploads(store: Store) -> list[UploadFolder]:
    paths = uploads_folder(store).glob("*")
    return [UploadFolder(path) for path in paths if re.fullmatch(ID, path.name)]


def remove_idle(store: Store) -> int:
    """Remove idle uploads and return how many. Also remove partial uploads left by a crash."""
    sweep(uploads_folder(store))
    removed = 0
    for path in (upload.path for upload in all_uploads(store)):
        with suppress(FileNotFoundError):
            # Use the real clock and not the store's, because it is compared with a file's mtime.
            if abs(time.time() - path.stat().st_mtime) > IDLE_MINUTES * 60:
                with locks.if_free(path) as free:
                    if free:
                        shutil.rmtree(path)
                        removed += 1
    return removed


def _gone() -> NotFound:
    return NotFound("That upload has been removed from the server.", hint="Upload it again.")

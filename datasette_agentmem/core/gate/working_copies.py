"""Where drafts' working copies are kept, and removing those that are no longer needed.

A working copy is a private copy of another file, as it would be after a waiting proposal. It is
only a cache: the proposal has all that is needed to make it again.
"""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import StorageError
from ..storage import locks
from ..storage.database import Database
from ..storage.store import Store
from ..text.times import format_utc

FOLDER = "drafts"
#: The most copies that one agent can have. The least recently used is removed first.
MAX_COPIES = 3

_POLL_SECONDS = 0.005


@contextmanager
def locked(store: Store, agent: str, check: Callable[[], None]) -> Iterator[None]:
    """Hold an exclusive lock on an agent's copies. `check` can raise to stop the wait for it."""
    while True:
        with locks.if_free(_lock_path(store, agent)) as is_free:
            if is_free:
                yield
                return
        check()
        time.sleep(_POLL_SECONDS)


def folder_for(store: Store, agent: str, proposal_id: str) -> Path:
    """The folder for a proposal's copy, which may be empty. The caller holds the agent's lock."""
    folder = store.home / FOLDER / agent / proposal_id
    try:
        for path in (folder.parent.parent, folder.parent, folder):
            path.mkdir(mode=0o700, exist_ok=True)
        folder.touch()
        others = sorted(set(folder.parent.glob("p*")) - {folder}, key=os.path.getmtime)
    except OSError as error:
        raise StorageError(
            f"Cannot use {folder}: {error.strerror}.",
            hint="Check the free disk space and the folder's permissions.",
        ) from error
    for other in others[: 1 - MAX_COPIES]:
        remove(other)
    return folder


def remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)


def sweep(store: Store, db: Database) -> None:
    """Remove the copies of proposals that are no longer waiting, skipping any that are in use."""
    # This runs after every write, and os.access is several times quicker than Path.exists.
    if not os.access(f"{store.home}/{FOLDER}", os.F_OK):
        return
    waiting = "select 1 from proposals where id = :id and state = 'pending' and expires_at > :now"
    with suppress(OSError):
        for folder in store.home.glob(f"{FOLDER}/*/p*"):
            if not db.value(waiting, id=folder.name, now=format_utc(store.now())):
                with locks.if_free(_lock_path(store, folder.parent.name)) as is_free:
                    if is_free:
                        remove(folder)


def _lock_path(store: Store, agent: str) -> Path:
    return store.lock_path(f"drafts-of-{agent}")

"""Building a draft's working copy, and running further steps on it. This runs in a worker.

A working copy is two files: the agent's database with the draft applied, and a log of how that
differs from the real database. They cannot commit atomically, so each stores a label in its
`user_version`. The copy is used only if both labels have the expected value.
"""

import hashlib
import json
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ..core.changes.cumulative import LOGS, CumulativePreviewer
from ..core.changes.preview import Preview
from ..core.errors import LimitExceeded, StorageError
from ..core.storage.database import Database, create_private, translate_errors
from .files import ScratchFile, open_file
from .quota import Quota
from .sprawl import TableShape
from .transaction import DraftStep, Transaction
from .worker import abort

#: The time limit for all of a draft's steps, as a multiple of `scratch_write_seconds`. It is
#: limited because approval runs them all again.
DRAFT_TIME_FACTOR = 30

_STATE = f"{LOGS}.{LOGS}_state"


def is_current(file: ScratchFile, version: str) -> bool:
    """Return whether the copy matches this version of the draft and the current real file."""
    if not (file.path.exists() and _logs(file).exists()):
        return False
    with suppress(StorageError), _open(file) as db:
        labels = {db.value(f"pragma {schema}.user_version") for schema in ("main", LOGS)}
        return labels == {_label(version, _stamp(file))}
    return False


def build(file: ScratchFile, version: str, steps: Sequence[DraftStep], seconds: float) -> None:
    """Make a new copy of the real file, and run the draft's steps on it."""
    for old in file.path.parent.iterdir():
        old.unlink()
    stamp = _copy(file)
    with _open(file) as db, db.writing():
        db.run(f"create table {_STATE} (stamp, previewer, progress)")
        db.run(f"insert into {_STATE} (rowid, stamp) values (0, :stamp)", stamp=stamp)
        copy = WorkingCopy(db, file, seconds)
        copy.replay(steps)
        copy.commit(version)


@contextmanager
def resume(file: ScratchFile, seconds: float) -> Iterator["WorkingCopy"]:
    with _open(file) as db, db.writing():
        yield WorkingCopy(db, file, seconds)
        db.connection.rollback()


class WorkingCopy:
    """An open transaction on a working copy, which resumes from the state saved by the last one."""

    def __init__(self, db: Database, file: ScratchFile, seconds: float) -> None:
        with _unlimited(db):
            saved = db.one(f"select rowid, stamp, previewer, progress from {_STATE}")
        self._db, self._stamp, self._most_seconds = db, saved["stamp"], seconds * DRAFT_TIME_FACTOR
        self._previewer = CumulativePreviewer(db, saved["previewer"])
        quota = Quota(seconds=seconds, file_mb=file.max_mb, abort=abort)
        self._transaction = running = Transaction(db, quota, previewer=self._previewer)
        running.count, running.idle, self._spent = json.loads(saved["progress"] or "[0, [], 0]")
        # Inserting a row is the only way to set what last_insert_rowid() gives.
        db.run(f"replace into {_STATE} (rowid) values (:rowid)", rowid=saved["rowid"])

    def replay(self, steps: Sequence[DraftStep]) -> None:
        started = time.monotonic()
        self._transaction.run_steps(steps)
        self._spent += time.monotonic() - started
        with _unlimited(self._db):
            self._save()

    def extend(self, step: DraftStep) -> tuple[int, bool]:
        """Run one more step.

        Return the prior last_insert_rowid(), and whether a table is created.
        """
        if self._spent > self._most_seconds:
            raise LimitExceeded(
                f"A draft's SQL may take {self._most_seconds:g} seconds in all.",
                hint="Wait for the owner to decide this one, and then start another. "
                "An index may make the steps quicker.",
            )
        last_rowid = self._db.value("select last_insert_rowid()")
        self.replay([step])
        return last_rowid, bool(self._transaction.created())

    def preview(self, proposed: Sequence[TableShape]) -> Preview:
        return self._transaction.preview(proposed)

    def commit(self, version: str) -> None:
        for schema in ("main", LOGS):
            self._db.run(f"pragma {schema}.user_version = {_label(version, self._stamp)}")
        self._db.connection.commit()

    def _save(self) -> None:
        self._db.run(
            f"update {_STATE} set rowid = last_insert_rowid(), stamp = :stamp, "
            "previewer = :previewer, progress = :progress",
            stamp=self._stamp,
            previewer=self._previewer.save(),
            progress=json.dumps([self._transaction.count, self._transaction.idle, self._spent]),
        )


@contextmanager
def _open(file: ScratchFile) -> Iterator[Database]:
    with open_file(file) as db:
        create_private(logs := _logs(file))
        db.connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 1)
        db.run(f"attach :path as {LOGS}", path=str(logs))
        db.run(f"pragma {LOGS}.journal_mode = wal")
        for schema in ("main", LOGS):
            db.run(f"pragma {schema}.synchronous = normal")
        yield db


@contextmanager
def _unlimited(db: Database) -> Iterator[None]:
    """Lift the length limit, because a saved preview can exceed the limit on agents' values."""
    limit = db.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 2**30)
    try:
        yield
    finally:
        db.connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, limit)


def _copy(file: ScratchFile) -> str:
    """Copy the real file, and return its stamp from just before."""
    create_private(file.path)
    if (stamp := _stamp(file)) == "[]":
        return stamp
    with open_file(file._replace(copy=None)) as real:
        # A commit reaches the file before readers can see it. Taking the write lock waits for that.
        with real.writing():
            stamp = _stamp(file)
        with translate_errors(file.path), closing(sqlite3.connect(file.path)) as copy:
            real.connection.backup(copy)
    return stamp


def _stamp(file: ScratchFile) -> str:
    """Return a fingerprint of the real file and its write-ahead log, which changes with any write.

    Empty files are ignored, because just opening the database creates an empty log.
    """
    real, found = file._replace(copy=None).path, []
    for path in (real, Path(f"{real}-wal")):
        with suppress(FileNotFoundError):
            if (status := path.stat()).st_size:
                found.append((status.st_ino, status.st_size, status.st_mtime_ns))
    return json.dumps(found)


def _label(version: str, stamp: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{version} {stamp}".encode()).digest()[:4], signed=True)


def _logs(file: ScratchFile) -> Path:
    return file.path.with_name("logs.sqlite")

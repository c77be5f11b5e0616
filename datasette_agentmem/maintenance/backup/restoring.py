"""Putting a backup in a home's place, and keeping what was there."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import TypedDict

from ...core.errors import Conflict, InvalidInput, StorageError
from ...core.storage import locks
from ...core.storage.database import error_code
from ...core.storage.files import bundled, flush, workspace
from ...core.storage.pool import Pool
from ...core.storage.store import RESTORING
from ...core.text.times import format_utc, system_clock
from .archive import created_at, unpack
from .snapshot import MAIN, SETTINGS, copy, copy_settings, damage, databases, reading


class Restored(TypedDict):
    path: str
    #: When the backup was taken. A plain folder of databases does not say.
    created_at: str | None
    #: Where the files that it replaced are.
    replaced: str | None


def restore(home: Path, path: Path) -> Restored:
    """Restore a backup, the newest in a folder of them, or a folder of a home's own files."""
    path = _choose(path)
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not any(home.iterdir()):
            home.chmod(0o700)
        with locks.if_free(home) as free:
            if not free or any(_is_open(home / name) for name in databases(home)):
                raise Conflict(
                    f"The store in {home} is in use, so nothing was restored.",
                    hint="Stop the server, agents, Litestream and any SQLite shell, and try again.",
                )
            with workspace(home) as staging:
                taken_at = _stage(path, staging)
                replaced = _swap(home, staging)
    except OSError as error:
        raise StorageError(
            f"Cannot restore {path} into {home}: {error.strerror}.",
            hint="Check the free disk space and the permissions, and try again.",
        ) from error
    return {"path": str(path), "created_at": taken_at, "replaced": replaced}


def _choose(path: Path) -> Path:
    if path.is_file() or (path / MAIN).is_file():
        return path
    dated = [(at, file) for file in path.glob("*.zip") if (at := created_at(file))]
    if not dated:
        raise InvalidInput(f"There is no backup at {path}.", hint="Check the path.")
    return max(dated)[1]


def _is_open(path: Path) -> bool:
    """Whether another program has a database open. Any that has holds a shared lock on it."""
    with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
        try:
            connection.execute("pragma locking_mode = exclusive")
            connection.execute("begin exclusive")
        except sqlite3.DatabaseError as error:
            return error_code(error) == sqlite3.SQLITE_BUSY
    return False


def _stage(path: Path, staging: Path) -> str | None:
    taken_at = None
    if path.is_file():
        taken_at = unpack(path, staging)
    else:
        for name in databases(path):
            with reading(path / name) as db:
                copy(db, staging / name)
        copy_settings(path, staging)
    for name in databases(staging):
        if problem := damage(staging / name) or (name == MAIN and _emptiness(staging / name)):
            raise StorageError(
                f"{name} in {path} is damaged ({problem}).",
                hint="Nothing was changed. Try an earlier backup.",
            )
    # This refuses a newer version's file, or another program's, while nothing has moved.
    with closing(Pool(staging / MAIN, bundled("migrations"))) as pool, pool.borrow() as db:
        db.set_state("backed_up_at", taken_at or db.state("backed_up_at"))
    return taken_at


def _emptiness(path: Path) -> str | None:
    with reading(path) as db:
        return None if db.value("select count(*) from sqlite_master") else "it is empty"


def _swap(home: Path, staging: Path) -> str | None:
    incoming = [*databases(staging), *[SETTINGS] * (staging / SETTINGS).exists()]
    for name in incoming:
        flush(staging / name)
    # A log that was left behind would be applied to the restored file, and ruin it.
    old = [
        path
        for pattern in ("agentmem.db*", "auth.db*", "datasette.db*", ".*.db-litestream", "scratch")
        for path in home.glob(pattern)
        if path.suffix in ("", ".db", ".db-wal", ".db-shm", ".db-journal", ".db-litestream")
    ]
    if SETTINGS in incoming and (home / SETTINGS).exists():
        old.append(home / SETTINGS)
    kept = None
    if old:
        (home / "backups").mkdir(mode=0o700, exist_ok=True)
        prefix = f"replaced-{format_utc(system_clock()).replace(':', '')}-"
        kept = tempfile.mkdtemp(dir=home / "backups", prefix=prefix)
    (home / RESTORING).touch(0o600)
    flush(home)
    for path in old:
        shutil.move(path, str(kept))
    for name in {Path(name).parts[0] for name in incoming}:
        (staging / name).rename(home / name)
    flush(home)
    (home / RESTORING).unlink()
    flush(home)
    return kept

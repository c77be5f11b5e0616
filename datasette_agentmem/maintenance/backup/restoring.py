"""Restoring a backup into a home, and keeping the files that it replaces."""

import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path
from typing import TypedDict

from ...core.errors import Conflict, InvalidInput, StorageError
from ...core.storage import inventory, locks
from ...core.storage.database import error_code
from ...core.storage.files import bundled, flush, workspace
from ...core.storage.integrity import reading
from ...core.storage.pool import Pool
from ...core.storage.store import RESTORING
from ...core.text.times import format_utc, shift, system_clock
from .archive import contents, unpack
from .snapshot import MAIN, SETTINGS, STATE, copy, copy_settings, damage, databases, require_store

# How far the clock of the machine that took a backup may be ahead of this one's.
_SKEW_HOURS = 1


class Restored(TypedDict):
    path: str
    #: When the backup was taken, or None for a plain folder of databases.
    created_at: str | None
    #: The folder to which the replaced files were moved.
    replaced: str | None
    #: The files that the backup lacks, as they were damaged or lost when it was taken.
    left_out: list[str]
    #: Backups in the folder that were skipped because they are dated in the future.
    passed_over: list[str]


def restore(home: Path, path: Path, *, only: str | None = None) -> Restored:
    """Restore a backup file, the newest backup in a folder, or a folder of database files.

    If `only` names a scratch database, the rest of the home is left unchanged.
    """
    if only is not None:
        if not (only.startswith("scratch/") and STATE.fullmatch(only)):
            raise InvalidInput(
                f"{only!r} is not a scratch file's name.", hint="Write it like scratch/main.db."
            )
        require_store(home)
    path, passed_over = _choose(path, only)
    found = None if only else contents(path)
    left_out = [*found.left_out, *found.lost] if found else []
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
                taken_at = _stage(path, staging, only)
                left_out = [name for name in left_out if not (staging / name).exists()]
                if only:
                    replaced = _swap_one(home, staging, only)
                else:
                    replaced = _swap(home, staging, left_out)
    except OSError as error:
        raise StorageError(
            f"Cannot restore {path} into {home}: {error.strerror}.",
            hint="Check the free disk space and the permissions, and try again.",
        ) from error
    return {
        "path": str(path),
        "created_at": taken_at,
        "replaced": replaced,
        "left_out": left_out,
        "passed_over": passed_over,
    }


def _choose(path: Path, only: str | None) -> tuple[Path, list[str]]:
    """Return the backup to restore, and any that were skipped for being dated in the future."""
    if path.is_file() or (path / (only or MAIN)).is_file():
        return path, []
    dated = {
        file: found.created_at
        for file in sorted(path.glob("*.zip"))
        if (found := contents(file)) and (only is None or only in found.good)
    }
    if not dated:
        raise InvalidInput(
            f"There is no backup{f' of {only}' if only else ''} at {path}.", hint="Check the path."
        )
    latest = shift(format_utc(system_clock()), hours=_SKEW_HOURS)
    # If every backup is dated in the future, assume that this machine's clock is wrong.
    believable = [file for file, at in dated.items() if at <= latest] or list(dated)
    chosen = max(believable, key=lambda file: (dated[file], file))
    return chosen, [str(file) for file, at in dated.items() if at > dated[chosen]]


def _is_open(path: Path) -> bool:
    """Return whether another connection has the database open, and so holds a shared lock."""
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
            connection.execute("pragma locking_mode = exclusive")
            connection.execute("begin exclusive")
    except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
        return isinstance(error, sqlite3.Error) and error_code(error) == sqlite3.SQLITE_BUSY
    return False


def _stage(path: Path, staging: Path, only: str | None) -> str | None:
    """Copy the backup's files into `staging`, check them, and return when it was taken."""
    taken_at = None
    if path.is_file():
        taken_at = unpack(path, staging)
    else:
        for name in (name for name in databases(path) if only in (None, name)):
            with reading(path / name) as db:
                copy(db, staging / name)
        copy_settings(path, staging)
    for name in databases(staging):
        if problem := damage(staging / name) or (name == MAIN and _emptiness(staging / name)):
            raise StorageError(
                f"{name} in {path} is damaged ({problem}).",
                hint="Nothing was changed. Try an earlier backup.",
            )
    if only:
        if not (staging / only).exists():
            raise InvalidInput(
                f"{path} does not hold {only}.", hint="Try an earlier backup, or their folder."
            )
        return taken_at
    # Opening the file rejects one from a newer release or another program, before anything moves.
    with closing(Pool(staging / MAIN, bundled("migrations"))) as pool, pool.borrow() as db:
        db.set_state("backed_up_at", taken_at or db.state("backed_up_at"))
    return taken_at


def _emptiness(path: Path) -> str | None:
    with reading(path) as db:
        return None if db.value("select count(*) from sqlite_master") else "it is empty"


def _swap_one(home: Path, staging: Path, name: str) -> str | None:
    """Move one staged scratch database into the home. Return the folder of replaced files."""
    flush(staging / name)
    old = [
        path for end in ("-wal", "-shm", "-journal", "") if (path := home / f"{name}{end}").exists()
    ]
    kept = _folder_for_replaced(home) if old else None
    if kept:
        Path(kept, "scratch").mkdir(mode=0o700)
        for path in old:
            shutil.move(path, Path(kept, "scratch"))
    (home / "scratch").mkdir(mode=0o700, exist_ok=True)
    (staging / name).rename(home / name)
    flush(home / "scratch")
    inventory.forget(home, name)
    inventory.expect(home, name)
    return kept


def _folder_for_replaced(home: Path) -> str:
    (home / "backups").mkdir(mode=0o700, exist_ok=True)
    prefix = f"replaced-{format_utc(system_clock()).replace(':', '')}-"
    return tempfile.mkdtemp(dir=home / "backups", prefix=prefix)


def _swap(home: Path, staging: Path, left_out: list[str]) -> str | None:
    """Move every staged file into the home. Return the folder of replaced files."""
    incoming = [*databases(staging), *[SETTINGS] * (staging / SETTINGS).exists()]
    for name in incoming:
        flush(staging / name)
    # Move the WAL and journal files too. Applied to the restored file, they would corrupt it.
    old = [
        path
        for pattern in ("agentmem.db*", "auth.db*", "datasette.db*", ".*.db-litestream", "scratch")
        for path in home.glob(pattern)
        if path.suffix in ("", ".db", ".db-wal", ".db-shm", ".db-journal", ".db-litestream")
    ]
    if SETTINGS in incoming and (home / SETTINGS).exists():
        old.append(home / SETTINGS)
    kept = _folder_for_replaced(home) if old else None
    (home / RESTORING).touch(0o600)
    flush(home)
    for path in old:
        shutil.move(path, str(kept))
    for name in {Path(name).parts[0] for name in incoming}:
        (staging / name).rename(home / name)
    inventory.reset(home, [*databases(home), *left_out])
    flush(home)
    (home / RESTORING).unlink()
    flush(home)
    return kept

"""Reading a consistent snapshot of every database in a home, while writes continue."""

import re
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from ...core.errors import StorageError
from ...core.storage.database import Database, create_private, restore_hint, translate_errors
from ...core.storage.integrity import damage_in, reading
from ...core.storage.store import Store

MAIN, SETTINGS = "agentmem.db", "config.toml"
#: The names, within a home, of the files that make up its state.
STATE = re.compile(r"(agentmem|auth|datasette|scratch/[a-z0-9_-]+)\.db|config\.toml")
LEFT_OUT = ", but without "

_LOCK_SECONDS = 10


class Snapshot(NamedTuple):
    #: An open read transaction on each database, by its name within the home.
    opened: dict[str, Database]
    #: The error for each dispensable database that could not be read.
    left_out: dict[str, str]


def databases(home: Path) -> list[str]:
    """Return the names of a home's databases, the main one first."""
    found = [
        str(path.relative_to(home)) for path in (*home.glob("*.db"), *home.glob("scratch/*.db"))
    ]
    return sorted(filter(STATE.fullmatch, found))


def require_store(home: Path) -> None:
    """Raise if `home` has no store, so that a mistyped path does not produce an empty copy."""
    if not (home / MAIN).exists():
        raise StorageError(f"There is no store in {home}.", hint="Check --home and $AGENTMEM_HOME.")


def is_dispensable(name: str) -> bool:
    """Return whether the rest of a home is still usable without this database."""
    return name not in (MAIN, "auth.db")


@contextmanager
def snapshot(store: Store) -> Iterator[Snapshot]:
    """Open a read transaction on every database at the same moment."""
    taken = Snapshot({}, {})
    with ExitStack() as readers:
        with store.connect() as db, ExitStack() as pause:
            # Holding the write lock stops proposals being decided, so the files are consistent.
            # If it times out, opening the main file first still stops one being applied twice.
            with suppress(sqlite3.OperationalError):
                pause.enter_context(db.writing(wait_seconds=_LOCK_SECONDS))
            for name in databases(store.home):
                try:
                    taken.opened[name] = readers.enter_context(reading(store.home / name))
                except StorageError as error:
                    if not is_dispensable(name):
                        raise
                    taken.left_out[name] = error.message
        yield taken


def left_out_error(done: str, left_out: dict[str, str]) -> StorageError:
    return StorageError(
        f"{done}{LEFT_OUT}{', '.join(left_out)}. {' '.join(left_out.values())}",
        hint=restore_hint(Path(next(iter(left_out)))),
    )


def check_room(source: Database, path: Path) -> None:
    """Raise if copying `source` could fill the disk, which the live store may also be using."""
    size = source.value("pragma page_count") * source.value("pragma page_size")
    needed, free = size * 3 // 2, shutil.disk_usage(path.parent).free
    if free < needed:
        raise StorageError(
            f"The disk is too full for {path}: it needs {needed / 1e6:,.1f} MB for a moment, "
            f"and has {free / 1e6:,.1f}.",
            hint="Free some space, or use another disk. Nothing was changed.",
        )


def copy(source: Database, target: Path) -> None:
    target.parent.mkdir(mode=0o700, exist_ok=True)
    create_private(target)
    with translate_errors(target), closing(_connect_exclusive(target)) as connection:
        connection.execute("pragma journal_mode = off")
        source.connection.backup(connection)


def copy_home(store: Store, folder: Path) -> None:
    with snapshot(store) as taken:
        for name, db in taken.opened.items():
            copy(db, folder / name)
    copy_settings(store.home, folder)


def copy_settings(home: Path, folder: Path) -> None:
    if (home / SETTINGS).exists():
        create_private(folder / SETTINGS)
        shutil.copyfile(home / SETTINGS, folder / SETTINGS)


def damage(path: Path) -> str | None:
    """Return a description of any damage to a database. Nothing else may have it open."""
    with closing(_connect_exclusive(path)) as connection:
        return damage_in(Database(connection))


def _connect_exclusive(path: Path) -> sqlite3.Connection:
    connection = sqlite3.connect(path, isolation_level=None)
    # Exclusive mode avoids WAL's shared memory, which network drives do not support.
    connection.execute("pragma locking_mode = exclusive")
    return connection

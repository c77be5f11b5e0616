"""The backup format: a zip of a home's databases and settings, with a manifest of checksums."""

import hashlib
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from ...core.errors import InvalidInput, StorageError
from ...core.storage import inventory
from ...core.storage.database import Database
from ...core.storage.files import atomic_write, set_aside
from ...core.storage.integrity import damage_in
from ...core.storage.store import Store
from ...core.text.times import format_utc
from .snapshot import MAIN, SETTINGS, STATE, check_room, copy, damage, is_dispensable, snapshot

FORMAT, VERSION = "agentmem-backup", 1
MANIFEST = "manifest.json"

_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


class Backup(TypedDict):
    path: str
    created_at: str
    bytes: int
    files: list[str]
    #: The damaged files that were left out, each with a description of the damage.
    left_out: dict[str, str]
    #: The new path of the previous backup at `path`, if it was kept for a file that this one lacks.
    kept: str | None


class Contents(NamedTuple):
    """What a backup's manifest says about it."""

    created_at: str
    home: str | None
    #: The files that it has a good copy of. This excludes empty replacements for lost files.
    good: set[str]
    #: The files that were damaged when it was taken.
    left_out: list[str]
    #: The files that had been deleted or emptied when it was taken.
    lost: list[str]


def backup_folder(store: Store) -> Path:
    """Return the folder for backups, creating it only if it is the default one."""
    # A custom folder that is missing may be on a drive that is not mounted.
    if custom := store.settings.backup_folder:
        return store.home / Path(custom).expanduser()
    (folder := store.home / "backups").mkdir(mode=0o700, exist_ok=True)
    return folder


def back_up(store: Store, path: Path) -> Backup:
    """Write and verify a backup at `path`, or under a dated name in `path` if it is a folder."""
    now = format_utc(store.now())
    if path.is_dir():
        path /= f"agentmem-{now.replace(':', '')}.zip"
    earlier, kept = contents(path), None
    if path.exists() and path.stat().st_size and earlier is None:
        raise InvalidInput(
            f"{path} exists, and is not a backup that could be replaced.", hint="Choose a new name."
        )
    digests = {}
    with atomic_write(path) as draft, snapshot(store) as (opened, left_out):
        inventory.take(store.home, list(opened))
        lost = list(inventory.losses(store.home))
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, db in opened.items():
                piece = draft.with_name("piece.db")
                check_room(db, path)
                if not (problem := _checked_copy(db, piece)):
                    digests[name] = _add(archive, piece, name)
                elif is_dispensable(name):
                    left_out[name] = f"{store.home / name} is damaged ({problem})."
                else:
                    raise StorageError(
                        f"{store.home / name} is damaged ({problem}), so no backup was made.",
                        hint="Run `agentmem doctor`. Earlier backups have been left as they were.",
                    )
                piece.unlink()
            if store.config_path.exists():
                digests[SETTINGS] = _add(archive, store.config_path, SETTINGS)
            manifest = {"format": FORMAT, "version": VERSION, "created_at": now, "files": digests}
            manifest |= {"home": str(store.home.resolve()), "left_out": [*left_out], "lost": lost}
            archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
        unpack(draft, None)
        if earlier and earlier.good & {*left_out, *lost}:
            kept = str(set_aside(path))
    with store.connect() as db, db.writing():
        db.set_state("backed_up_at", now)
    return {
        "path": str(path),
        "created_at": now,
        "bytes": path.stat().st_size,
        "files": list(digests),
        "left_out": left_out,
        "kept": kept,
    }


def _checked_copy(db: Database, piece: Path) -> str | None:
    """Copy a database and end its read transaction. Return a description of any damage."""
    try:
        copy(db, piece)
    except StorageError:
        # Either the original is damaged, or there is a problem with the destination disk.
        if problem := damage_in(db):
            return problem
        raise
    db.connection.rollback()
    return damage(piece)


def contents(path: Path) -> Contents | None:
    """Read a backup's manifest, or return None if the file is not a backup."""
    # Never open a live database as a plain file: closing it would drop SQLite's locks on it.
    if not STATE.fullmatch(path.name):
        with suppress(StorageError, OSError), _opened(path) as (_, manifest):
            left_out, lost = (
                list(filter(STATE.fullmatch, manifest.get(key, ()))) for key in ("left_out", "lost")
            )
            good = set(manifest["files"]).difference(lost)
            return Contents(str(manifest["created_at"]), manifest.get("home"), good, left_out, lost)
    return None


def unpack(path: Path, folder: Path | None) -> str:
    """Verify each file's checksum, and return the time at which the backup was taken.

    If `folder` is given, the files are also extracted into it.
    """
    with _opened(path) as (archive, manifest):
        if manifest["version"] != VERSION:
            raise StorageError(
                f"{path} was written by a newer datasette-agentmem.", hint="Upgrade, and try again."
            )
        for name, expected in manifest["files"].items():
            if not STATE.fullmatch(name):
                raise ValueError(f"{name!r} does not belong in a home")
            with archive.open(name) as packed:
                if hashlib.file_digest(packed, "sha256").hexdigest() != expected:  # type: ignore[arg-type, call-overload, unused-ignore]
                    raise ValueError(f"{name} has changed")
            if folder is not None:
                (folder / name).parent.mkdir(mode=0o700, exist_ok=True)
                (folder / name).touch(0o600)
                with archive.open(name) as packed, (folder / name).open("wb") as file:
                    shutil.copyfileobj(packed, file)
        return str(manifest["created_at"])


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, Any]]:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT or MAIN not in manifest["files"]:
                raise ValueError("it is another program's")
            yield archive, manifest
    except (*_UNREADABLE, TypeError) as error:
        raise StorageError(
            f"{path} is damaged, or is not a backup ({error}).",
            hint="Nothing was changed. Try an earlier backup; an export needs `agentmem import`.",
        ) from error


def _add(archive: zipfile.ZipFile, path: Path, name: str) -> str:
    """Add a file to the archive, and return its SHA-256 checksum."""
    archive.write(path, name)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

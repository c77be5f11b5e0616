"""A backup: a zip file of a home's databases and settings, with a manifest of their digests."""

import hashlib
import json
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, TypedDict

from ...core.errors import Conflict, InvalidInput, StorageError
from ...core.storage.files import atomic_write, sweep
from ...core.storage.store import Store
from ...core.text.times import format_utc
from .snapshot import MAIN, SETTINGS, STATE, check_room, copy, damage, snapshot

FORMAT, VERSION = "agentmem-backup", 1
MANIFEST = "manifest.json"

_DAILY = "daily-%Y-%m-%d.zip"
_DAILIES = "daily-????-??-??.zip"
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError)


class Backup(TypedDict):
    path: str
    created_at: str
    bytes: int
    files: list[str]


def back_up(store: Store, path: Path) -> Backup:
    """Write a checked backup at `path`, or under a dated name in it if it is a folder."""
    now = format_utc(store.now())
    if path.is_dir():
        path /= f"agentmem-{now.replace(':', '')}.zip"
    if path.exists() and path.stat().st_size and created_at(path) is None:
        raise InvalidInput(
            f"{path} exists, and is not a backup that could be replaced.", hint="Choose a new name."
        )
    digests = {}
    with atomic_write(path) as draft, snapshot(store) as opened:
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, db in opened.items():
                piece = draft.with_name("piece.db")
                check_room(db, path)
                copy(db, piece)
                db.connection.rollback()
                if problem := damage(piece):
                    raise StorageError(
                        f"{store.home / name} is damaged ({problem}), so no backup was made.",
                        hint="Run `agentmem doctor`. Earlier backups have been left as they were.",
                    )
                digests[name] = _add(archive, piece, name)
                piece.unlink()
            if store.config_path.exists():
                digests[SETTINGS] = _add(archive, store.config_path, SETTINGS)
            manifest = {"format": FORMAT, "version": VERSION, "created_at": now, "files": digests}
            manifest["home"] = str(store.home.resolve())
            archive.writestr(MANIFEST, json.dumps(manifest, indent=2))
        unpack(draft, None)
    with store.connect() as db, db.writing():
        db.set_state("backed_up_at", now)
    size = path.stat().st_size
    return {"path": str(path), "created_at": now, "bytes": size, "files": list(digests)}


def back_up_daily(store: Store) -> Backup | None:
    """Take today's backup unless there is one. Old ones go only once a new one has been checked."""
    folder = store.home / (Path(store.settings.backup_folder or "backups").expanduser())
    today = store.now().astimezone(store.zone)
    path = folder / today.strftime(_DAILY)
    for parent in (store.home, folder):
        sweep(parent)
    _spare_a_lost_stores(store, folder)
    if path.exists():
        if _is_anothers(store, path):
            raise Conflict(
                f"{path} is the backup of another home, so this one has none today.",
                hint="Give each home a backup_folder of its own.",
            )
        if created_at(path):
            return None
        path.rename(path.with_suffix(".damaged"))
    # Another folder is never created: it may be on a drive that is not mounted.
    if not store.settings.backup_folder:
        folder.mkdir(mode=0o700, exist_ok=True)
    made = back_up(store, path)
    oldest = (today - timedelta(days=store.settings.backup_keep_days - 1)).strftime(_DAILY)
    for earlier in folder.glob(_DAILIES):
        if earlier.name < oldest:
            earlier.unlink()
    return made


def _spare_a_lost_stores(store: Store, folder: Path) -> None:
    """A lost main file comes back empty, and its backups must not push out those with the data."""
    with store.connect() as db:
        if db.state("backed_up_at"):
            return
    earlier = [path for path in folder.glob(_DAILIES) if not _is_anothers(store, path)]
    for path in earlier:
        path.rename(path.with_name(f"kept-{path.stem}-{int(path.stat().st_mtime)}.zip"))
    if earlier:
        raise Conflict(
            f"This store is newer than its backups, so {MAIN} may have been lost.",
            hint=f"They are now kept-*.zip in {folder}, and stay until you delete them.",
        )


def _is_anothers(store: Store, path: Path) -> bool:
    with suppress(StorageError, OSError), _opened(path) as (_, manifest):
        return bool(manifest["home"] != str(store.home.resolve()))
    return False


def created_at(path: Path) -> str | None:
    """When a backup was taken, or None if the file is not one."""
    # Opening a live database here would drop this process's locks on it.
    if not STATE.fullmatch(path.name):
        with suppress(StorageError, OSError), _opened(path) as (_, manifest):
            return str(manifest["created_at"])
    return None


def unpack(path: Path, folder: Path | None) -> str:
    """Check each file against its digest, writing it into `folder` if there is one."""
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
    archive.write(path, name)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

"""Taking the daily backup, and pruning old ones safely even if the clock is wrong."""

from collections.abc import Collection
from contextlib import suppress
from datetime import date, datetime
from itertools import pairwise
from pathlib import Path

from ...core.errors import Conflict
from ...core.storage import inventory
from ...core.storage.files import set_aside, sweep
from ...core.storage.integrity import unreadable
from ...core.storage.store import Store
from ...core.text.times import format_utc
from .archive import Backup, Contents, back_up, backup_folder, contents
from .snapshot import MAIN, left_out_error

_DAILY = "daily-%Y-%m-%d.zip"


def back_up_daily(store: Store) -> Backup | None:
    """Take today's backup and prune old ones, or return None if it has already been taken.

    Old backups are deleted only after the new one is verified. If a damaged file had to be left
    out, this finishes the backup and the pruning, and then raises `StorageError`.
    """
    folder = backup_folder(store)
    today = store.now().astimezone(store.zone).date()
    path = folder / today.strftime(_DAILY)
    for parent in (store.home, folder):
        sweep(parent)
    _protect_backups_of_lost_store(store, folder)
    if path.exists() and _is_done(store, path):
        return None
    made = back_up(store, path)
    dailies = _dailies(folder)
    needed = _last_copies(dailies, {*made["left_out"], *inventory.losses(store.home)})
    for day in _expired(dailies.keys() - needed - {today}, today, store.settings.backup_keep_days):
        dailies[day].unlink()
    if made["left_out"]:
        raise left_out_error(f"{path} was written", made["left_out"])
    return made


def _is_done(store: Store, path: Path) -> bool:
    """Return whether the file at `path` is a valid backup of this store for today.

    A file that is unreadable or out of date is renamed, to make way for a new backup.
    """
    if (found := contents(path)) is None:
        path.rename(path.with_suffix(".damaged"))
        return False
    if _is_from_another_home(store, found):
        raise Conflict(
            f"{path} is the backup of another home, so this one has none today.",
            hint="Give each home a backup_folder of its own.",
        )
    with store.connect() as db:
        last = db.state("backed_up_at") or ""
        # The store has no record of this backup: the clock was ahead, or it has been restored.
        if last < found.created_at:
            path.rename(path.with_suffix(".replaced"))
            return False
        if last != found.created_at and last > format_utc(store.now()):
            with db.writing():
                db.set_state("backed_up_at", found.created_at)
    damaged = {
        name: problem
        for name in found.left_out
        if (store.home / name).exists()
        and (problem := unreadable(store.home / name, thorough=True))
    }
    if damaged:
        raise left_out_error(f"{path} was written", damaged)
    return not found.left_out


def _dailies(folder: Path) -> dict[date, Path]:
    found = {}
    for path in folder.glob("daily-????-??-??.zip"):
        with suppress(ValueError):
            found[datetime.strptime(path.name, _DAILY).date()] = path
    return found


def _last_copies(dailies: dict[date, Path], names: set[str]) -> set[date]:
    """Return the dates of the backups that have the latest good copy of each named file."""
    latest: dict[str, date] = {}
    for day in sorted(dailies) if names else ():
        if found := contents(dailies[day]):
            latest |= dict.fromkeys(found.good & names, day)
    return set(latest.values())


def _expired(days: Collection[date], today: date, keep: int) -> list[date]:
    """Return the dates of the backups to delete.

    These are the backups beyond the newest `keep`, counting any dated in the future as the oldest.
    At most one more is added for being at least `keep` days old.
    """
    ordered = sorted(days, key=lambda day: (day < today, day))
    surplus, rest = ordered[:-keep], [day for day in ordered[-keep:] if day < today]
    gaps = ((later - earlier).days for earlier, later in pairwise([*rest, today]))
    # A gap of more than `keep` days may be a clock jump, so it does not count towards age.
    age = sum(gap for gap in gaps if gap <= keep)
    return surplus + rest[:1] * (age >= keep)


def _protect_backups_of_lost_store(store: Store, folder: Path) -> None:
    """Rename the existing backups and raise, if this store has never been backed up.

    A lost main database is recreated empty. Its backups must not cause the earlier ones, which
    still have the data, to be pruned.
    """
    with store.connect() as db:
        if db.state("backed_up_at"):
            return
    earlier = [
        p for p in _dailies(folder).values() if not _is_from_another_home(store, contents(p))
    ]
    for path in earlier:
        set_aside(path)
    if earlier:
        raise Conflict(
            f"This store is newer than its backups, so {MAIN} may have been lost.",
            hint=f"They are now kept-*.zip in {folder}, and stay until you delete them.",
        )


def _is_from_another_home(store: Store, found: Contents | None) -> bool:
    return found is not None and found.home not in (None, str(store.home.resolve()))

"""The checks of `agentmem doctor`. They run on a copy, so that they do not block writers."""

import hashlib
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Literal, TypedDict

from ...core.errors import AgentMemError, StorageError
from ...core.gate import audit
from ...core.gate.gate import Gate
from ...core.operations.registry import Registry
from ...core.storage import inventory
from ...core.storage.database import RESTORE_HINT, Database, is_damage, restore_hint
from ...core.storage.files import workspace
from ...core.storage.integrity import reading
from ...core.storage.store import Store
from ...core.text.times import age, format_utc, shift
from ..backup.snapshot import MAIN, SETTINGS, check_room, copy, damage, databases
from .rebuilding import derived_tables, lost_tables, rebuild, restore_objects, wrong_objects

#: Doctor warns if the last backup or upkeep run is older than this.
STALE_DAYS = 2

#: What a home can contain besides its databases: entries with private data, and all the others.
_PRIVATE = (SETTINGS, "accounts.json", "scratch", "backups", "drafts", "sessions", "uploads")
_NOT_PRIVATE = ("locks", "models", "server.log")
_BACKPORTS = ((3, 44, 6), (3, 50, 7))
_REPAIR = "Run `agentmem doctor --repair` to fix this."


class CheckResult(TypedDict):
    check: str
    status: Literal["ok", "warning", "error"]
    detail: str


def examine(gate: Gate) -> list[CheckResult]:
    """Run every check, and return the results."""
    store, registry = gate.store, gate.registry
    inventory.take(store.home, databases(store.home))
    lost = list(inventory.losses(store.home).values())
    files = _result("files", lost, "none has been lost", inventory.LOSS_HINT)
    try:
        with store.connect() as db:
            _require_tables(db, registry)
            habits = list(_check_activity(db, format_utc(store.now())))
    except (AgentMemError, sqlite3.Error) as error:
        return [_result("opening", [str(error)], "", ""), *[files] * bool(lost)]
    try:
        with workspace(store.home) as folder:
            found = _check_copies(store, registry, folder)
    except (AgentMemError, OSError, sqlite3.OperationalError) as error:
        why = error.message if isinstance(error, AgentMemError) else str(error)
        remedy = "Check the free disk space, and run it again."
        found = [_result("integrity", [f"Could not be checked. {why}"], "", remedy)]
    exposed = _exposed(store.home)
    access = _result("permissions", [f"{p} is not private" for p in exposed], "private", _REPAIR)
    # Editors often save config.toml as readable by all. In a private home, that is only a warning.
    if exposed == [store.config_path] and not store.home.stat().st_mode & 0o077:
        access["status"] = "warning"
    return [*found, files, access, *habits, check_sqlite(sqlite3.sqlite_version_info)]


def check_sqlite(version: tuple[int, int, int]) -> CheckResult:
    """Warn if this version of SQLite has the WAL-reset bug."""
    name = ".".join(map(str, version))
    if version >= (3, 51, 3) or any(version[:2] == v[:2] and version >= v for v in _BACKPORTS):
        return {"check": "SQLite", "status": "ok", "detail": name}
    detail = (
        f"{name} has a rare race that can damage a file which several connections write "
        "(https://sqlite.org/wal.html#walresetbug). It is fixed in 3.51.3 and later, 3.50.7 and "
        "3.44.6. Use a Python with one of those if you can, and keep backups."
    )
    return {"check": "SQLite", "status": "warning", "detail": detail}


def accept_loss(store: Store) -> None:
    """Stop reporting the databases that have been deleted or emptied."""
    for name in inventory.losses(store.home):
        inventory.forget(store.home, name)


def repair(gate: Gate) -> None:
    """Rebuild the derived data and make the files private. The owner's rows are not changed."""
    store, registry = gate.store, gate.registry
    for path in _exposed(store.home):
        path.chmod(stat.S_IMODE(path.stat().st_mode) & 0o700)
    with store.connect() as db, db.writing():
        _require_tables(db, registry)
        restore_objects(db, registry)
        db.run("reindex")
        rebuild(db, registry, format_utc(store.now()))


def _require_tables(db: Database, registry: Registry) -> None:
    if lost := lost_tables(db, registry):
        raise StorageError(f"These tables are missing: {', '.join(lost)}.", hint=RESTORE_HINT)


def _check_copies(store: Store, registry: Registry, folder: Path) -> list[CheckResult]:
    damaged = {
        name: _copy_and_check(store.home / name, folder / name) for name in databases(store.home)
    }
    problems = [f"{name}: {problem}" for name, problem in damaged.items() if problem]
    hints = [restore_hint(Path(name)) for name, problem in damaged.items() if problem]
    remedy = RESTORE_HINT if RESTORE_HINT in hints else " ".join(hints[:5])
    found = [_result("integrity", problems, f"{len(damaged)} databases", remedy)]
    if not damaged[MAIN]:
        with closing(Database.open(folder / MAIN)) as db:
            db.run("pragma synchronous = off")
            with db.writing():
                found += _check_contents(db, registry, format_utc(store.now()))
    return found


def _result(check: str, problems: list[str], fine: str, remedy: str) -> CheckResult:
    if not problems:
        return {"check": check, "status": "ok", "detail": fine}
    listed = "; ".join(problems[:5]) + (f"; and {len(problems) - 5} more" * (len(problems) > 5))
    return {"check": check, "status": "error", "detail": f"{listed.rstrip('.')}. {remedy}".strip()}


def _copy_and_check(path: Path, copied: Path) -> str | None:
    """Copy a database to `copied`, and return a description of any damage."""
    try:
        with reading(path) as db:
            check_room(db, path)
            copy(db, copied)
    except AgentMemError as error:
        # Failing to write the copy does not mean that the original is damaged.
        if not is_damage(error.__cause__):
            raise
        return error.message
    return damage(copied)


def _check_contents(db: Database, registry: Registry, now: str) -> Iterator[CheckResult]:
    """Check a copy's foreign keys and schema, and compare its derived data with a rebuild."""
    orphans = db.column(
        """
        select count(*) || ' in ' || "table" || ' refer to missing ' || parent
        from pragma_foreign_key_check group by "table", parent
        """
    )
    yield _result("foreign keys", orphans, "all hold", "Delete or correct those rows.")
    wrong = [f"the {kind} {name} is missing or changed" for name, kind in wrong_objects(db).items()]
    yield _result("triggers and schema", wrong, "as the migrations made them", _REPAIR)
    restore_objects(db, registry)
    if wrong_objects(db):
        return
    broken = set()
    for table in registry.search_tables:
        try:
            db.run(f"insert into {table} ({table}) values ('integrity-check')")
        except sqlite3.DatabaseError:
            broken.add(table)
    # Rows edited by another program may be waiting for a refresh. That is not a fault.
    if not broken:
        registry.refresh(db)
    derived = derived_tables(registry)
    before = {one: _digest(db, one.sql) for one in derived if one.table not in broken}
    rebuild(db, registry, now)
    broken |= {one.table for one, digest in before.items() if digest != _digest(db, one.sql)}
    for check in sorted({one.check for one in derived}):
        tables = sorted(broken & {one.table for one in derived if one.check == check})
        differing = [f"{table} does not match the rows" for table in tables]
        yield _result(check, differing, "in step with the rows", _REPAIR)


def _digest(db: Database, sql: str) -> bytes:
    digest = hashlib.blake2b()
    for row in db.connection.execute(sql):
        digest.update(repr(row).encode())
    return digest.digest()


def _exposed(home: Path) -> list[Path]:
    """Return the home's files and folders that other users can access."""
    ours = [f"{name}{end}" for name in databases(home) for end in ("", "-wal", "-shm")]
    paths = [home / name for name in (*ours, *_PRIVATE)]
    # The home itself must be private only if it contains nothing but our files.
    present = {path.name for path in home.iterdir() if not path.name.startswith(".")}
    if present <= {*ours, *_PRIVATE, *_NOT_PRIVATE}:
        paths.append(home)
    return [path for path in paths if path.exists() and path.stat().st_mode & 0o077]


def _check_activity(db: Database, now: str) -> Iterator[CheckResult]:
    """Check that backups, upkeep jobs and alerts are running, and when each agent last wrote."""

    def recent(check: str, at: str | None, remedy: str) -> CheckResult:
        if at and at > shift(now, hours=1):
            detail = f"Dated {age(at, now)} from now, so the clock is or was wrong. {remedy}"
            return {"check": check, "status": "warning", "detail": detail}
        if at and at > shift(now, days=-STALE_DAYS):
            return {"check": check, "status": "ok", "detail": f"{age(at, now)} ago"}
        when = f"{age(at, now)} ago" if at else "Never"
        return {"check": check, "status": "warning", "detail": f"{when}. {remedy}"}

    run_it = "Keep `agentmem serve` running, or run `agentmem tick` from cron."
    backed_up_at = db.state("backed_up_at")
    yield recent("last backup", backed_up_at, "Run `agentmem backup PATH`.")
    yield recent("last upkeep", db.value("select max(ran_at) from _jobs"), run_it)
    if writes := audit.last_writes(db):
        told = (
            f"{row['name']} " + (f"{age(row['at'], now)} ago" if row["at"] else "never")
            for row in writes
        )
        yield {"check": "last write", "status": "ok", "detail": "; ".join(told)}
    for job in db.rows("select name, error from _jobs where error is not null order by name"):
        yield {"check": f"upkeep: {job['name']}", "status": "warning", "detail": job["error"]}
    if undelivered := db.value("select count(*) from _outbox where attempts"):
        detail = f"{undelivered} could not be sent yet. Run `agentmem notify test`."
        yield {"check": "alerts", "status": "warning", "detail": detail}

"""Rebuilding triggers, indexes, full-text indexes and summaries from the stored rows."""

from contextlib import closing
from pathlib import Path

from ...core.operations.registry import Registry
from ...core.operations.subject import Derived
from ...core.storage.database import Database, quoted
from ...core.storage.files import bundled
from ...core.storage.migrations import expected_schema, migrate, read_schema


def wrong_objects(db: Database) -> dict[str, str]:
    """Return the type of each schema object that is missing or changed, by its name."""
    found = read_schema(db)
    # SQLite rewrites a table's text when it is dumped or altered, so only its presence counts.
    return {
        name: kind
        for name, (kind, sql) in expected_schema().items()
        if name not in found or (kind != "table" and found[name][1].split() != sql.split())
    }


def derived_tables(registry: Registry) -> list[Derived]:
    return [one for subject in registry.subjects.values() for one in subject.derived()]


def lost_tables(db: Database, registry: Registry) -> list[str]:
    """Return the missing tables whose rows cannot be rebuilt."""
    wrong = wrong_objects(db).items()
    return [name for name, kind in wrong if kind == "table" and not _is_derived(registry, name)]


def restore_objects(db: Database, registry: Registry) -> None:
    """Recreate missing or changed triggers, indexes and views, and missing derived tables."""
    # Work in order of creation, and recheck each time: dropping a view drops its triggers too.
    wrong = wrong_objects(db)
    for name, (kind, sql) in expected_schema().items():
        if name in wrong and (kind != "table" or _is_derived(registry, name)):
            db.run(f"drop {kind} if exists {quoted(name)}")
            db.run(sql)
            wrong = wrong_objects(db)


def rebuild(db: Database, registry: Registry, now: str) -> None:
    """Rebuild every full-text index and derived table. Call this inside a write transaction."""
    with closing(Database.open(None)) as new:
        migrate(new, Path(), bundled("migrations"))
        for table in registry.search_tables:
            # FTS5 cannot drop a table whose shadow tables lack these rows, so copy in fresh ones.
            for part in (f"{table}_config", f"{table}_data"):
                rows = new.connection.execute(f"select * from {part}").fetchall()
                db.connection.executemany(f"insert or replace into {part} values (?, ?)", rows)
            config = db.rows(f"select k, v from {table}_config where k != 'version'")
            db.run(f"drop table {table}")
            db.run(expected_schema()[table][1])
            db.run_many(f"insert into {table} ({table}, rank) values (:k, :v)", config)
    for subject in registry.subjects.values():
        subject.rebuild(db, now)
    registry.refresh(db)


def _is_derived(registry: Registry, table: str) -> bool:
    is_declared = any(one.table == table for one in derived_tables(registry))
    return is_declared or table.startswith(tuple(registry.search_tables))

"""Applying numbered SQL files to a database, each once, all or nothing."""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

from ..errors import StorageError
from ..text.times import format_utc, system_clock
from .database import Database, create_private
from .files import bundled

# "AMEM": tells our files from another program's database of the same name.
APPLICATION_ID = 0x414D454D


def migrate(db: Database, path: Path, folder: Path) -> None:
    """Bring the file at `path` up to date with the migrations in `folder`."""
    known = {int(file.name.partition("_")[0]): file for file in sorted(folder.glob("[0-9]*.sql"))}
    with db.reading():
        if not _pending(db, path, known):
            return
    # Turn foreign keys off so that rebuilding a table does not cascade. SQLite only allows this
    # outside a transaction.
    db.run("pragma foreign_keys = off")
    try:
        with db.writing():
            # Another process may have done the work while we waited for the lock.
            pending = _pending(db, path, known)
            if 0 < len(pending) < len(known):
                _back_up(path, before=pending[0])
            # Edits in the sqlite3 shell may already have left orphan rows. Only new ones fail the
            # migration.
            orphans = _orphans(db)
            for version in pending:
                _apply(db, version, known[version])
            if new := _orphans(db) - orphans:
                raise StorageError(
                    f"Upgrading {path} would leave rows of {', '.join(new)} without the rows "
                    "that they refer to.",
                    hint="The database has not been changed. Please report this.",
                )
    finally:
        db.run("pragma foreign_keys = on")


def split_statements(script: str) -> Iterator[str]:
    """Split a script into statements. `executescript` cannot be used, because it commits first."""
    statement = ""
    *pieces, rest = script.split(";")
    for piece in pieces:
        statement += piece + ";"
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    if (statement + rest).strip():
        yield statement + rest


def _pending(db: Database, path: Path, known: dict[int, Path]) -> list[int]:
    if db.value("pragma application_id") != APPLICATION_ID:
        tables = db.column("select name from sqlite_master")
        if not tables:
            return list(known)
        # A file loaded from a SQL dump has lost its application id, but not its tables.
        if "schema_migrations" not in tables or "_state" not in tables:
            raise StorageError(
                f"{path} holds another program's tables.",
                hint="Move it aside, or choose another folder with --home.",
            )
    applied = set(db.column("select version from schema_migrations"))
    if unknown := applied - known.keys():
        raise StorageError(
            f"{path} was written by a newer datasette-agentmem: it is at migration "
            f"{max(unknown)}, and this version knows up to {max(known)}.",
            hint="Upgrade datasette-agentmem. The file has not been changed.",
        )
    return [version for version in known if version not in applied]


def _apply(db: Database, version: int, file: Path) -> None:
    db.run(f"pragma application_id = {APPLICATION_ID}")
    db.run(
        "create table if not exists schema_migrations "
        "(version integer primary key, name text not null, applied_at text not null) strict"
    )
    try:
        for statement in split_statements(file.read_text(encoding="utf-8")):
            db.run(statement)
    except sqlite3.Error as error:
        raise StorageError(
            f"Migration {file.name} failed: {error}.",
            hint="The database has not been changed. It needs SQLite 3.37 or later with FTS5 "
            f"(this is {sqlite3.sqlite_version}) and free disk space.",
        ) from error
    db.run(
        "insert into schema_migrations (version, name, applied_at) values (:version, :name, :now)",
        version=version,
        name=file.stem,
        now=format_utc(system_clock()),
    )


def _orphans(db: Database) -> Counter[str]:
    """How many rows of each table break a foreign key."""
    found: Counter[str] = Counter()
    for table in db.column("select name from sqlite_master where type = 'table'"):
        # The check fails for a table that the owner added if its foreign key refers to a column
        # that is not unique.
        with suppress(sqlite3.OperationalError):
            found[table] = db.value("select count(*) from pragma_foreign_key_check(:t)", t=table)
    return found


def _back_up(path: Path, *, before: int) -> None:
    folder = path.parent / "backups"
    folder.mkdir(mode=0o700, exist_ok=True)
    final = folder / f"{path.stem}-before-migration-{before:04}.db"
    partial = final.with_suffix(".partial")
    partial.unlink(missing_ok=True)
    create_private(partial)
    # The caller holds the write lock, so this is exactly the state about to be migrated.
    with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as copy:
        source.backup(copy)
    partial.replace(final)


@cache
def expected_schema() -> dict[str, tuple[str, str]]:
    """The type and SQL of each object that the migrations make."""
    with closing(Database.open(None)) as db:
        migrate(db, Path(), bundled("migrations"))
        return read_schema(db)


def read_schema(db: Database) -> dict[str, tuple[str, str]]:
    sql = "select name, type, sql from sqlite_master where sql is not null order by rowid"
    return {row["name"]: (row["type"], row["sql"]) for row in db.rows(sql)}

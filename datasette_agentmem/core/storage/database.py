"""One SQLite connection: how it is opened, its transactions, and short ways to query it."""

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..errors import AgentMemError, Conflict, StorageError, Unavailable
from .write_priority import WritePriority

LOCK_WAIT_SECONDS = 30
#: A writer waiting for the lock retries at least this often. A long job pauses for this long
#: between transactions to let such a writer in.
HANDOVER_SECONDS = 0.006
RESTORE_HINT = "Stop everything, and run `agentmem restore` with your last backup."
SCRATCH_HINT = (
    "The owner can bring this file back alone: stop everything, "
    "and run `agentmem restore BACKUP --only scratch/{name}`."
)
_READ_WAIT_MS = 5000


class Database:
    """A connection on which values are bound by name and rows come back as dicts."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        #: How the current user of this connection waits for the write lock, and how long they may
        #: hold it.
        self.priority = WritePriority()
        self._functions: set[Callable[..., Any]] = set()

    @classmethod
    def open(cls, path: Path | None, *, cached_statements: int = 256) -> "Database":
        """Open a file for durable, shared use.

        A new file is private. None opens a temporary one.
        """
        if path is not None:
            create_private(path)
        db = cls(
            sqlite3.connect(
                path or "",
                isolation_level=None,
                check_same_thread=False,
                timeout=_READ_WAIT_MS / 1000,
                cached_statements=cached_statements,
            )
        )
        try:
            db._run_when_unlocked("pragma journal_mode = wal")
            db.run("pragma synchronous = full")
            db.run("pragma journal_size_limit = 16777216")
            db.run("pragma cache_size = -12000")
            db.enforce_rules()
        except BaseException:
            db.close()
            raise
        return db

    def enforce_rules(self) -> None:
        """Turn on the SQLite features that are off by default and that our schema relies on."""
        self.run("pragma foreign_keys = on")
        self.run("pragma recursive_triggers = on")
        self.run("pragma secure_delete = on")
        # On macOS a plain fsync leaves the data in the drive's cache. Other systems ignore this.
        self.run("pragma fullfsync = on")
        # Views use pow(), which some builds of SQLite leave out.
        if not self.value("select sqlite_compileoption_used('ENABLE_MATH_FUNCTIONS')"):
            self.connection.create_function("pow", 2, _pow, deterministic=True)

    def close(self) -> None:
        self.connection.close()

    def define(self, *functions: Callable[..., Any]) -> None:
        """Make pure Python functions callable from SQL under their own names."""
        for function in set(functions) - self._functions:
            self.connection.create_function(function.__name__, -1, function, deterministic=True)
            self._functions.add(function)

    def run(self, sql: str, /, **params: Any) -> int:
        """Run a statement and return how many rows it changed."""
        return self.connection.execute(sql, params).rowcount

    def run_many(self, sql: str, rows: Iterable[Mapping[str, Any]]) -> None:
        self.connection.executemany(sql, rows)

    def rows(self, sql: str, /, **params: Any) -> list[Any]:
        cursor = self.connection.execute(sql, params)
        names = [column[0] for column in cursor.description]
        return [dict(zip(names, row)) for row in cursor.fetchall()]  # noqa: B905

    def one(self, sql: str, /, **params: Any) -> Any:
        """The first row, or None."""
        rows = self.rows(sql, **params)
        return rows[0] if rows else None

    def column(self, sql: str, /, **params: Any) -> list[Any]:
        """The first value of every row."""
        return [row[0] for row in self.connection.execute(sql, params).fetchall()]

    def value(self, sql: str, /, **params: Any) -> Any:
        """The first value of the first row, or None."""
        rows = self.connection.execute(sql, params).fetchall()
        return rows[0][0] if rows else None

    def update(self, table: str, row_id: int, /, **fields: Any) -> None:
        assignments = ", ".join(f"{name} = :{name}" for name in fields)
        self.run(f"update {table} set {assignments} where rowid = :_id", _id=row_id, **fields)

    def insert(self, table: str, /, **row: Any) -> int:
        """Add a row, and return its id."""
        return self.connection.execute(insert_sql(table, row), row).lastrowid or 0

    def insert_row(self, table: str, row: Mapping[str, Any], otherwise: str = "") -> int:
        """As `insert`, for any names and with a conflict clause. Returns how many rows changed."""
        names, marks = ", ".join(map(quoted, row)), ", ".join("?" * len(row))
        sql = f"insert into {quoted(table)} ({names}) values ({marks}) {otherwise}"
        return self.connection.execute(sql, list(row.values())).rowcount

    def last_id(self, table: str) -> int:
        """The highest id that a table with AUTOINCREMENT has ever given out."""
        return self.value("select seq from sqlite_sequence where name = :table", table=table) or 0

    def state(self, key: str) -> str | None:
        """Read a value from the `_state` table. Each key is created by a migration."""
        value: str | None = self.value("select value from _state where key = :key", key=key)
        return value

    def set_state(self, key: str, value: str | None) -> None:
        self.run("update _state set value = :value where key = :key", key=key, value=value)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """One consistent snapshot, taken without the write lock."""
        self.connection.execute("begin")
        try:
            yield
        finally:
            self.connection.rollback()

    @contextmanager
    def writing(self, *, wait_seconds: float = LOCK_WAIT_SECONDS) -> Iterator[None]:
        """Open a transaction that takes the write lock at once, and commits on success."""
        with self.priority.waiting() as may_try:
            self._run_when_unlocked("begin immediate", wait_seconds, may_try)
        try:
            with self.priority.holding(self.connection):
                yield
            self.connection.commit()
        except BaseException:
            self.connection.rollback()
            raise
        finally:
            self.priority.hand_over()

    @contextmanager
    def writing_if_free(self) -> Iterator[None]:
        """Open a write transaction that is not synced to disk, or raise if the lock is held."""
        self.connection.execute("pragma synchronous = normal")
        try:
            with self.writing(wait_seconds=0):
                yield
        finally:
            self.connection.execute("pragma synchronous = full")

    @contextmanager
    def savepoint(self, *, keep: bool = True) -> Iterator[None]:
        """Part of a transaction that is undone if it raises, or always when `keep` is false."""
        self.connection.execute("savepoint part")
        succeeded = False
        try:
            yield
            succeeded = True
        finally:
            # OR ROLLBACK and interrupts end the whole transaction, savepoint included.
            if self.connection.in_transaction:
                if not (succeeded and keep):
                    self.connection.execute("rollback to part")
                self.connection.execute("release part")

    def _run_when_unlocked(
        self,
        sql: str,
        wait_seconds: float = LOCK_WAIT_SECONDS,
        may_try: Callable[[], bool] = lambda: True,
    ) -> None:
        # SQLite's own wait backs off to 100 ms, so busy newcomers starve whoever has waited
        # longest. Short random pauses give every waiter the same chance.
        deadline = time.monotonic() + wait_seconds
        self.connection.execute("pragma busy_timeout = 0")
        try:
            while True:
                try:
                    if may_try() or time.monotonic() >= deadline:
                        self.connection.execute(sql).fetchall()
                        return
                except sqlite3.OperationalError as error:
                    if error_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() >= deadline:
                        raise
                time.sleep(0.0005 + os.urandom(1)[0] / 50_000)
        finally:
            self.connection.execute(f"pragma busy_timeout = {_READ_WAIT_MS}")


def _pow(base: float | None, exponent: float | None) -> float | None:
    return None if base is None or exponent is None else float(base**exponent)


def create_private(path: Path, text: str = "") -> None:
    """Create a file that only its owner can read, unless it exists."""
    with suppress(FileExistsError):
        descriptor = os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600)
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)


def quoted(identifier: str) -> str:
    """A table or column name, made safe to put in SQL."""
    return '"' + identifier.replace('"', '""') + '"'


def insert_sql(table: str, names: Collection[str]) -> str:
    """An insert whose values are bound by their columns' names."""
    return f"insert into {table} ({', '.join(names)}) values (:{', :'.join(names)})"


def error_code(error: sqlite3.Error) -> int:
    """SQLite's primary result code, or 0 for an error that Python's driver raised itself."""
    return (getattr(error, "sqlite_errorcode", None) or 0) & 0xFF


@contextmanager
def translate_errors(where: Path) -> Iterator[None]:
    """Turn SQLite's errors into ours, unless they are bugs."""
    try:
        yield
    except sqlite3.Error as error:
        if ours := _explain(error, where):
            raise ours from error
        raise
    except UnicodeDecodeError as error:
        # SQLite's message quotes the damaged bytes, and Python's driver fails to decode it.
        if error.object.startswith(b"malformed database schema"):
            raise _damaged(where, "malformed database schema") from error
        raise


def is_damage(error: BaseException | None) -> bool:
    """Whether the driver's error says that the file itself is wrong."""
    if not isinstance(error, sqlite3.Error):
        return isinstance(error, UnicodeDecodeError)
    is_corrupt = error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
    return is_corrupt or str(error) == "unsupported file format"


def restore_hint(path: Path) -> str:
    return SCRATCH_HINT.format(name=path.name) if path.parent.name == "scratch" else RESTORE_HINT


def _damaged(where: Path, why: object) -> StorageError:
    return StorageError(
        f"{where} is damaged or is not a SQLite database ({why}).", hint=restore_hint(where)
    )


def _explain(error: sqlite3.Error, where: Path) -> AgentMemError | None:
    """Translate an error caused by the file or its contents. Return None for any other."""
    if is_damage(error):
        return _damaged(where, error)
    match error_code(error):
        case sqlite3.SQLITE_BUSY | sqlite3.SQLITE_LOCKED:
            return Unavailable(
                "Another process has kept the database locked.",
                hint="Try again, and close any SQLite shell that has a transaction open.",
            )
        case sqlite3.SQLITE_CONSTRAINT:
            return Conflict(
                f"The change breaks a rule of the database: {error}.",
                hint="Check the values against what is already stored.",
            )
        case (
            sqlite3.SQLITE_FULL
            | sqlite3.SQLITE_IOERR
            | sqlite3.SQLITE_CANTOPEN
            | sqlite3.SQLITE_READONLY
            | sqlite3.SQLITE_PERM
        ):
            return StorageError(
                f"Cannot use {where}: {error}.",
                hint="Check the free disk space and the file's permissions.",
            )
    return None

"""Undoing a write by applying its inverse. This runs in a worker.

Rows that have changed since the write are kept as they are. Foreign keys are turned off, so that no
cascade can reach a row that the write did not touch, and are checked afterwards instead.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from ..core.changes.preview import Preview
from ..core.changes.steps import (
    CHANGED,
    DELETED,
    DISPLACED,
    NEEDED,
    ORPHANED,
    KeptRow,
    Reversal,
    reversal,
    row_label,
)
from ..core.changes.undo import Row, digest
from ..core.errors import Forbidden, InvalidInput
from ..core.storage.database import Database, error_code, quoted
from ..core.storage.schema import Table
from ..core.text.jsonable import to_sqlite
from .files import ScratchFile, open_file, own_objects
from .inverse import RowChange, SchemaChange, dump_parts
from .quota import Quota
from .receipts import Receipts
from .statements import Statements
from .worker import abort

_RESHAPED = "is in a table that has been altered or dropped since"


class _Orphans(NamedTuple):
    """Rows of `child` whose foreign key, with these values, matches no row of `parent`."""

    child: str
    columns: tuple[str, ...]
    parent: str
    targets: tuple[str, ...]
    values: tuple[Any, ...]


@contextmanager
def begin(file: ScratchFile, seconds: float) -> Iterator["Undoing"]:
    with open_file(file, create=True) as db:
        db.run("pragma foreign_keys = off")
        with db.writing():
            yield Undoing(db, Quota(seconds=seconds, file_mb=file.max_mb, abort=abort))
            db.connection.rollback()


class Undoing(Receipts):
    def __init__(self, db: Database, quota: Quota) -> None:
        super().__init__(db)
        self._quota = quota
        self._running = Statements(db, quota)
        self._tables: dict[str, Table] = {}

    def undo(self, inverse: str) -> tuple[Preview, Reversal, str | None]:
        """Apply an inverse. Return its effect, the rows kept, and the part still left to undo."""
        parts = json.loads(inverse)
        if all("rows" in part for part in parts):
            changes = [change for part in parts for change in _changes(part)]
            kept = self._undo_unconflicted(changes)
            left = dump_parts([{"rows": [changes[n] for n in sorted(kept)]}]) if kept else None
            return self._running.previewer.finish(), reversal(kept.values()), left
        # A write with schema changes is undone completely or not at all. Rows may have moved
        # between tables, so a partial undo could hide a later edit.
        self._db.run("savepoint whole")
        if not (obstacles := self._undo_all(parts)):
            return self._running.previewer.finish(), reversal([]), None
        self._db.run("rollback to whole")
        nothing = Statements(self._db, self._quota).previewer.finish()
        return nothing, reversal(obstacles), inverse

    def _undo_unconflicted(self, changes: list[RowChange]) -> dict[int, KeptRow]:
        """Undo as many row changes as possible, and return the kept rows by change index.

        Keeping one row can force others to be kept, so this retries until nothing more conflicts.
        """
        names = {change.table.lower() for change in changes}
        self._watch(changes)
        current = [self._find(change) for change in changes]
        kept, orphans = self._changed_since(changes, current), self._orphans(names)
        while True:
            active = {n: change for n, change in enumerate(changes) if n not in kept}
            self._db.run("savepoint attempt")
            found = self._restore_rows(active, current)
            if not found and (broken := self._orphans(names) - orphans):
                found = _blamed(broken, active, current)
            if not found:
                return {n: self._kept(changes[n], current[n], why) for n, why in kept.items()}
            self._db.run("rollback to attempt")
            kept |= found

    def _undo_all(self, parts: list[dict[str, Any]]) -> list[KeptRow]:
        """Undo every part in reverse order. Stop at the first conflict, and return its rows."""
        orphans = self._orphans()
        for part in reversed(parts):
            self._tables = {}
            if "rows" in part:
                obstacles = self._undo_rows(_changes(part))
            else:
                obstacles = self._undo_schema(SchemaChange(*part["schema"]))
            if obstacles:
                return obstacles
        self._tables = {}
        try:
            self._running.check()
        except InvalidInput as error:
            return [{"table": "", "label": "The schema", "why": _refusal(error)}]
        return [
            row
            for one in self._orphans() - orphans
            for row in self._rows(
                one.child, _matching(one.columns), one.values, f"needs a row of {one.parent}"
            )
        ]

    def _undo_rows(self, changes: list[RowChange]) -> list[KeptRow]:
        self._watch(changes)
        current = [self._find(change) for change in changes]
        kept = self._changed_since(changes, current)
        kept = kept or self._restore_rows(dict(enumerate(changes)), current)
        return [self._kept(changes[n], current[n], why) for n, why in kept.items()]

    def _undo_schema(self, change: SchemaChange) -> list[KeptRow]:
        if change.harmed and (
            rows := self._rows(change.name, change.harmed, (), "has been added or changed since")
        ):
            return rows
        try:
            for sql in change.statements:
                self._running.run(sql, {})
        except (InvalidInput, Forbidden) as error:
            return [{"table": change.name, "label": change.name, "why": _refusal(error)}]
        if change.sequence:
            self._db.insert_row("sqlite_sequence", {"name": change.name, "seq": change.sequence})
        return []

    def _watch(self, changes: list[RowChange]) -> None:
        names = dict.fromkeys(change.table for change in changes)
        present = [name for name in names if self._table(name).columns]
        self._running.previewer.recorder.watch(present)
        self._running.previewer.named_directly.update(present)

    def _changed_since(self, changes: list[RowChange], current: list[Row | None]) -> dict[int, str]:
        """Return, by change index, why each row no longer matches what the write left."""
        found = {}
        for number, (change, row) in enumerate(zip(changes, current, strict=True)):
            if not (change.before or {}).keys() <= set(self._table(change.table).columns):
                found[number] = _RESHAPED
            elif row is not None and digest(row) != change.after:
                found[number] = CHANGED
            elif row is None and change.key and not self._is_findable(change):
                found[number] = _RESHAPED
            elif row is None and change.key and change.before:
                found[number] = DELETED
        return found

    def _restore_rows(
        self, changes: dict[int, RowChange], current: list[Row | None]
    ) -> dict[int, str]:
        """Restore the rows, and return the changes that a constraint refused."""
        for number, change in changes.items():
            if change.before is None and current[number] is not None:
                self._delete(change)
        # Rows that have swapped a unique value cannot be changed back one at a time.
        swapped = {n for n, one in changes.items() if one.before and one.key and not self._set(one)}
        for number in swapped:
            self._delete(changes[number])
        absent = {n: one for n, one in changes.items() if n in swapped or one.key is None}
        # Restore rows to their old rowids first, so that a newly assigned rowid cannot take one.
        absent = {n: one for n, one in absent.items() if not self._insert(one, same_rowid=True)}
        return {n: DISPLACED for n, one in absent.items() if not self._insert(one)}

    def _delete(self, change: RowChange) -> None:
        assert change.key
        self._write(f"delete from {quoted(change.table)}", (), change.key)

    def _set(self, change: RowChange) -> bool:
        assert change.before and change.key  # noqa: PT018
        assignments = ", ".join(f"{quoted(name)} = ?" for name in change.before)
        sql = f"update or abort {quoted(change.table)} set {assignments}"
        return self._write(sql, tuple(change.before.values()), change.key)

    def _insert(self, change: RowChange, *, same_rowid: bool = False) -> bool:
        row, table = dict(change.before or {}), self._table(change.table)
        # If a primary key column aliases the rowid, SQLite uses the later value, which is that
        # column's.
        if same_rowid and table.has_rowid and change.rowid is not None:
            row = {table.row_key[0]: change.rowid} | row
        names, marks = ", ".join(map(quoted, row)), ", ".join("?" * len(row))
        # OR ABORT overrides a table's own ON CONFLICT REPLACE.
        sql = f"insert or abort into {quoted(table.name)} ({names}) values ({marks})"
        return self._write(sql, tuple(row.values()))

    def _write(self, sql: str, values: tuple[Any, ...], key: Row | None = None) -> bool:
        if key:
            sql, values = f"{sql} where {_matching(key)}", (*values, *key.values())
        with suppress(sqlite3.IntegrityError):
            self._db.connection.execute(sql, values)
            return True
        return False

    def _is_findable(self, change: RowChange) -> bool:
        table = self._table(change.table)
        return bool(table.columns) and (change.key or {}).keys() <= {*table.columns, *table.row_key}

    def _find(self, change: RowChange) -> Row | None:
        if not (change.key and self._is_findable(change)):
            return None
        rows = self._select(change.table, _matching(change.key), tuple(change.key.values()))
        return next(rows, None)

    def _select(self, name: str, where: str, values: tuple[Any, ...]) -> Iterator[Row]:
        table = self._table(name)
        sql = f"select {table.select()} from main.{quoted(name)} where {where}"
        for row in self._db.connection.execute(sql, values):
            yield dict(zip(table.columns, row, strict=True))

    def _rows(self, name: str, where: str, values: tuple[Any, ...], why: str) -> list[KeptRow]:
        if not (table := self._table(name)).columns:
            return []
        try:
            labels = [row_label(table, row) for row in self._select(name, where, values)]
        except sqlite3.OperationalError as error:
            if error_code(error) != sqlite3.SQLITE_ERROR:
                raise
            return [{"table": name, "label": name, "why": "has been altered since"}]
        return [{"table": name, "label": label, "why": why} for label in labels]

    def _kept(self, change: RowChange, row: Row | None, why: str) -> KeptRow:
        label = row_label(self._table(change.table), row or change.before or change.key or {})
        return {"table": change.table, "label": label, "why": why}

    def _orphans(self, involving: set[str] | None = None) -> set[_Orphans]:
        """Find foreign key violations, in every table or only in keys that involve these tables."""
        found: set[_Orphans] = set()
        for child in map(self._table, own_objects(self._db, "table")):
            for name, keys in child.references():
                if involving is not None and involving.isdisjoint(
                    {child.name.lower(), name.lower()}
                ):
                    continue
                parent = self._table(name)
                columns = tuple(key["child"] for key in keys)
                targets = tuple(key["target"] for key in keys if key["target"])
                targets = targets or tuple(parent.primary_key)
                own = [f"c.{quoted(column)}" for column in columns]
                where = [f"{column} is not null" for column in own]
                if len(targets) == len(columns) and parent.columns:
                    on = (f"p.{quoted(to)} = {of}" for to, of in zip(targets, own, strict=True))
                    where.append(
                        f"not exists (select 1 from {quoted(name)} as p where {' and '.join(on)})"
                    )
                rows = self._db.connection.execute(
                    f"select distinct {', '.join(own)} from {quoted(child.name)} as c "
                    f"where {' and '.join(where)}"
                )
                found |= {_Orphans(child.name, columns, name, targets, row) for row in rows}
        return found

    def _table(self, name: str) -> Table:
        if name not in self._tables:
            self._tables[name] = Table.read(self._db, name)
        return self._tables[name]


def _blamed(
    broken: set[_Orphans], changes: dict[int, RowChange], current: list[Row | None]
) -> dict[int, str]:
    """Return the changes whose reversal caused these foreign key violations, with reasons."""
    wanted: dict[tuple[str, tuple[str, ...], str], set[tuple[Any, ...]]] = {}
    for one in broken:
        wanted.setdefault((one.child.lower(), one.columns, ORPHANED), set()).add(one.values)
        wanted.setdefault((one.parent.lower(), one.targets, NEEDED), set()).add(one.values)
    found, involved = {}, {}
    for number, change in changes.items():
        for (table, columns, why), values in wanted.items():
            row = change.before if why == ORPHANED else current[number]
            if table == change.table.lower():
                involved[number] = why
                lowered = {name.lower(): value for name, value in (row or {}).items()}
                if tuple(lowered.get(name.lower()) for name in columns) in values:
                    found[number] = why
    # SQLite can match keys that Python finds unequal. If none matched, blame every change to those
    # tables.
    return found or involved


def _changes(part: dict[str, Any]) -> list[RowChange]:
    def read(row: Row | None) -> Row | None:
        return row and {name: to_sqlite(value) for name, value in row.items()}

    return [
        RowChange(table, read(before), rowid, read(key), after)
        for table, before, rowid, key, after in part["rows"]
    ]


def _matching(columns: Any) -> str:
    return " and ".join(f"{quoted(name)} = ?" for name in columns)


def _refusal(error: InvalidInput | Forbidden) -> str:
    return f"cannot be changed back ({error.message.removeprefix('The SQL failed: ').rstrip('.')})"

"""Recording the inverse of a write as it runs, for a later undo. This runs in a worker.

The inverse is a list of parts, which are undone in reverse order. A part is either the net change
to rows between two schema changes, or the statements that reverse one schema change.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from ..core.changes.preview import Previewer
from ..core.changes.recorder import TableLog
from ..core.changes.undo import Row, digest
from ..core.storage.database import Database, quoted
from ..core.storage.schema import Table
from ..core.text.jsonable import from_sqlite


class RowChange(NamedTuple):
    table: str
    #: The row before the write, and its rowid. Both are None for an inserted row.
    before: Row | None
    rowid: int | None
    #: The row's key and digest after the write. Both are None for a deleted row.
    key: Row | None
    after: str | None


class SchemaChange(NamedTuple):
    name: str
    statements: list[str]
    #: An SQL condition that selects the rows of table `name` whose data the statements would lose.
    harmed: str | None = None
    #: For a table with AUTOINCREMENT, the last id that it gave out.
    sequence: int | None = None


class Inverse:
    def __init__(self, db: Database, previewer: Previewer, *, copying: bool) -> None:
        """If `copying` is false, as in a preview, only check whether the write can be undone."""
        self._db, self._previewer, self._copying = db, previewer, copying
        self._parts: list[dict[str, Any]] = []
        previewer.on_flush = self._note_rows

    def as_json(self) -> str:
        return dump_parts(self._parts)

    def created(self, kind: str, name: str) -> None:
        harmed = "true" if kind == "table" else None
        self._note_schema(SchemaChange(name, [f"drop {kind} if exists {quoted(name)}"], harmed))
        if kind == "table" and self._is_copying():
            table = Table.read(self._db, name)
            self._note(_added(table, values) for values in self._every_row(table))

    def dropped(self, name: str, sql: str) -> None:
        """Record that an index or a view was dropped."""
        self._note_schema(SchemaChange(name, [sql]))

    def dropping_table(self, name: str) -> None:
        objects = self._db.rows(
            "select type, sql from sqlite_master where tbl_name = :name and sql is not null "
            "order by type != 'table', rowid",
            name=name,
        )
        if any(one["type"] == "trigger" for one in objects):
            self._previewer.irreversible = f"the triggers of {name} cannot be restored"
        if self._is_copying():
            table = Table.read(self._db, name)
            self._note(_deleted(table, values) for values in self._every_row(table))
            counts = self._db.value("select 1 from sqlite_master where name = 'sqlite_sequence'")
            sequence = counts and self._db.last_id(name)
            self._note_schema(SchemaChange(name, [one["sql"] for one in objects], None, sequence))

    def renamed_table(self, was: str, name: str) -> None:
        self._altered(name, f"rename to {quoted(was)}")

    def renamed_column(self, table: str, was: str, name: str) -> None:
        self._altered(table, f"rename column {quoted(name)} to {quoted(was)}")

    def added_column(self, table: str, name: str) -> None:
        column = self._db.one(
            "select hidden, coalesce(dflt_value, 'null') as unset "
            "from pragma_table_xinfo(:table, 'main') where name = :name",
            table=table,
            name=name,
        )
        is_set = f"{quoted(name)} is not ({column['unset']}) collate binary"
        self._altered(table, f"drop column {quoted(name)}", None if column["hidden"] else is_set)

    def _altered(self, table: str, how: str, harmed: str | None = None) -> None:
        self._note_schema(SchemaChange(table, [f"alter table {quoted(table)} {how}"], harmed))

    def _is_copying(self) -> bool:
        return self._copying and self._previewer.can_be_undone()

    def _note_schema(self, change: SchemaChange) -> None:
        self._parts.append({"schema": change})

    def _note_rows(self, logs: list[TableLog]) -> None:
        if self._is_copying():
            self._note(change for log in logs for change in _net_changes(log))

    def _note(self, changes: Iterable[RowChange]) -> None:
        if rows := list(changes):
            self._parts.append({"rows": rows})

    def _every_row(self, table: Table) -> Iterable[Sequence[Any]]:
        return self._db.connection.execute(
            f"select {table.select()}, {quoted(table.row_key[0])} from main.{quoted(table.name)}"
        )


def dump_parts(parts: list[dict[str, Any]]) -> str:
    return json.dumps(parts, default=from_sqlite, ensure_ascii=False)


def _net_changes(log: TableLog) -> Iterator[RowChange]:
    table, width = log.table, len(log.table.columns)
    added = [_added(table, values) for values in log.inserted()]
    # REPLACE deletes a row and inserts one with the same key. Undo treats that as one change.
    by_key = {repr(change.key): change for change in added}
    for values in log.deleted():
        twin = by_key.pop(repr(_key(table, values)), None)
        change = _deleted(table, values)
        yield change._replace(key=twin.key, after=twin.after) if twin else change
    yield from by_key.values()
    for values in log.updated():
        if values[:width] != values[width:-1]:
            before = _deleted(table, (*values[:width], values[-1]))
            yield _added(table, values[width:])._replace(before=before.before, rowid=before.rowid)


def _added(table: Table, values: Sequence[Any]) -> RowChange:
    return RowChange(table.name, None, None, _key(table, values), digest(_named(table, values)))


def _deleted(table: Table, values: Sequence[Any]) -> RowChange:
    rowid = values[-1] if table.has_rowid else None
    return RowChange(table.name, _named(table, values), rowid, None, None)


def _named(table: Table, values: Sequence[Any]) -> Row:
    return dict(zip(table.columns, values, strict=False))


def _key(table: Table, values: Sequence[Any]) -> Row:
    """Return a row's primary key, which survives VACUUM, or else the rowid that ends `values`."""
    key = {name: values[table.columns.index(name)] for name in table.primary_key}
    return key if key and None not in key.values() else {table.row_key[0]: values[-1]}

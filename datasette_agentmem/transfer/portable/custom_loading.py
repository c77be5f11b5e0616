"""Importing rows into the owner's and extensions' tables, translating their ids and references."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from ...core.errors import InvalidInput
from ...core.operations.ledger import ADDED, ALREADY, KNOWN, ImportOutcome, Ledger
from ...core.operations.record_types import DIFFERENT, Data
from ...core.storage.database import Database, quoted
from ...core.storage.schema import Table
from ...core.text.jsonable import to_sqlite
from .custom_reading import (
    content_of,
    id_column_of,
    is_custom,
    references,
    refusing,
)

#: The ids that rows about to be added will have, by their table and the id in the export.
_NewIds = dict[tuple[str, int], int]


@dataclass
class _Row:
    """A row of an export, and what is to become of it."""

    table: Table
    id_column: str | None
    values: Data
    key: tuple[object, ...]
    outcome: ImportOutcome = ADDED
    #: Its id in this home, which is 0 in a table without ids.
    id: int = 0


def load_rows(ledger: Ledger, records: list[Data]) -> ImportOutcome:
    """Add rows that may refer to one another. All of their ids are chosen before any is added."""
    db = ledger.ctx.db
    with refusing(f"A row of {records[0]['table']} could not be added"):
        rows = [_match(ledger, data) for data in records]
        ids = _choose_ids(db, rows)
        new = [row for row in rows if row.outcome is ADDED]
        with _triggers_suspended(db, {row.table.name for row in new}):
            stored = [(row, _add(ledger, row, ids)) for row in new]
        for row, values in stored:
            if values is None:
                if len(rows) > 1:
                    raise InvalidInput(f"A row of {row.table.name} clashes with one that is here.")
                return DIFFERENT
            _check_references(db, row.table, values)
    for row in rows:
        ledger.note(*row.key, row_id=row.id)
    for (name, exported_id), row_id in ids.items():
        ledger.note("id", ledger.import_id, "table", name, exported_id, row_id=row_id)
    return min((row.outcome for row in rows), key=[ADDED, DIFFERENT, KNOWN, ALREADY].index)


def _target(ledger: Ledger, data: Data) -> Table:
    table = Table.read(ledger.ctx.db, data["table"])
    if not is_custom(table.name) or data["values"].keys() - {"rowid", *table.columns}:
        raise InvalidInput(f"This home has no table {table.name} with those columns.")
    return table


def _match(ledger: Ledger, data: Data) -> _Row:
    """Find out whether the home has the row already."""
    db, table, exported = ledger.ctx.db, _target(ledger, data), data["values"]
    id_column, given = id_column_of(db, table), json.dumps(exported, sort_keys=True)
    key = ("table_row", table.name, given, ledger.occurrence(table.name, given))
    if (row_id := ledger.noted(*key)) is not None:
        return _Row(table, id_column, exported, key, ALREADY, row_id)
    values = _translated(ledger, table, exported, {})
    # A reference within a cycle is compared as it stands.
    content = content_of(exported | {k: v for k, v in values.items() if v is not None}, id_column)
    if (row_id := _claim(ledger, table, content, id_column and exported[id_column])) is not None:
        return _Row(table, id_column, exported, key, KNOWN, row_id)
    if id_column and (row_id := _same_unique(db, table, values | {id_column: None})) is not None:
        return _Row(table, id_column, exported, key, DIFFERENT, row_id)
    return _Row(table, id_column, exported, key)


def _claim(ledger: Ledger, table: Table, content: str, exported_id: Any) -> int | None:
    """Find an existing row with this content that no other record has matched.

    One with the same id is preferred.
    """
    scope = (ledger.import_id, table.name, content)
    row_id: int | None = ledger.noted("had id", *scope, exported_id)
    while row_id is None or not ledger.note("claimed", *scope, row_id, row_id=0):
        row_id = ledger.noted("had", *scope, ledger.occurrence("content", table.name, content))
        if row_id is None or exported_id is None:
            break
    return row_id


def _same_unique(db: Database, table: Table, values: Data) -> int | None:
    """The id of the row that already has one of these unique values."""
    indexes = 'select name from pragma_index_list(:table) where "unique" and not partial'
    for index in db.column(indexes, table=table.name):
        parts = db.rows("select name, coll from pragma_index_xinfo(:index) where key", index=index)
        if all(values.get(part["name"]) is not None for part in parts):
            where = " and ".join(
                f"{quoted(part['name'])} = ? collate {quoted(part['coll'])}" for part in parts
            )
            sql = f"select {table.row_key[0]} from {quoted(table.name)} where {where}"
            wanted = [to_sqlite(values[part["name"]]) for part in parts]
            for (row_id,) in db.connection.execute(sql, wanted).fetchall():
                return int(row_id)
    return None


def _choose_ids(db: Database, rows: list[_Row]) -> _NewIds:
    """A new row keeps its id unless that is taken, and then gets one above all the others."""
    ids: _NewIds = {}
    highest: dict[str, int] = {}
    for row in rows:
        if row.id_column:
            name = row.table.name.lower()
            highest[name] = max(highest.get(name, 0), row.values[row.id_column])
    for row in rows:
        if row.id_column is None:
            continue
        name, exported_id = row.table.name.lower(), row.values[row.id_column]
        if row.outcome is ADDED:
            row.id, table, column = exported_id, quoted(row.table.name), quoted(row.id_column)
            if db.value(f"select 1 from {table} where {column} = :id", id=row.id):
                last = db.value(f"select {column} from {table} order by 1 desc limit 1")
                row.id = highest[name] = max(highest[name], last, db.last_id(row.table.name)) + 1
        ids[name, exported_id] = row.id
    return ids


@contextmanager
def _triggers_suspended(db: Database, tables: set[str]) -> Iterator[None]:
    """Drop some tables' triggers for the block, as the export already holds their effects.

    If the block raises, the caller's savepoint restores them.
    """
    sql = """
        select name, sql from sqlite_master
        where type = 'trigger' and tbl_name = :table collate nocase order by rowid
    """
    triggers = [one for name in tables for one in db.rows(sql, table=name)]
    for trigger in triggers:
        db.run(f"drop trigger main.{quoted(trigger['name'])}")
    yield
    for trigger in triggers:
        db.run(trigger["sql"])


def _add(ledger: Ledger, row: _Row, ids: _NewIds) -> Data | None:
    """Insert a row and return its values, or return None if it breaks a unique constraint."""
    values = _translated(ledger, row.table, row.values, ids)
    # If translation left a primary key null, SQLite would choose an id, and that would refer to
    # some other row.
    if any(values[name] is None is not row.values[name] for name in row.table.primary_key):
        raise InvalidInput(f"A row of {row.table.name} belongs to one that is not here.")
    values = {name: to_sqlite(value) for name, value in values.items()}
    if row.id_column:
        values[row.id_column] = row.id
    # A virtual table takes no conflict clause.
    otherwise = "" if row.id_column == "rowid" else "on conflict do nothing"
    return values if ledger.ctx.db.insert_row(row.table.name, values, otherwise) else None


def _check_references(db: Database, table: Table, values: Data) -> None:
    """Check a row's foreign keys now. A deferred one would fail at commit and stop the import."""
    for parent, pairs in references(db, table):
        wanted = [values.get(name) for name in pairs]
        where = " and ".join(f"{quoted(target)} = ?" for target in pairs.values())
        sql = f"select 1 from {quoted(parent.name)} where {where}"
        if None not in wanted and not db.connection.execute(sql, wanted).fetchall():
            raise InvalidInput(f"A row of {table.name} refers to one that {parent.name} lacks.")


def _id_table(db: Database, table: Table, column: str, seen: Sequence[object] = ()) -> str | None:
    """Return the table whose ids a column holds, following a chain of foreign keys if needed."""
    here = (table.name.lower(), column.lower())
    for parent, pairs in () if here in seen else references(db, table):
        for target in (to for of, to in pairs.items() if of.lower() == column.lower()):
            if target.lower() == (id_column_of(db, parent) or "").lower():
                return parent.name.lower()
            if found := _id_table(db, parent, target, (*seen, here)):
                return found
    return None


def _translated(ledger: Ledger, table: Table, values: Data, ids: _NewIds) -> Data:
    """Return the values with each reference changed to its id in this home, or to null."""
    kinds = {kind.table: kind for kind in ledger.ctx.registry.record_types.values() if kind.has_id}
    values = dict(values)
    for column in values.keys() & {key["child"] for key in table.foreign_keys}:
        if values[column] is None or not (name := _id_table(ledger.ctx.db, table, column)):
            continue
        # A column of text holds an id as its digits.
        given = values[column]
        exported = int(given) if re.fullmatch(r"-?\d+", str(given)) else given
        if name in kinds:
            values[column] = kinds[name].id_here(ledger, exported)
        elif is_custom(name):
            noted = ledger.noted("id", ledger.import_id, "table", name, exported)
            values[column] = ids.get((name, exported), noted)
        if isinstance(given, str) and values[column] is not None:
            values[column] = str(values[column])
    return values

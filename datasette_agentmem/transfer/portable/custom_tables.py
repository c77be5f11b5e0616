"""Exporting the tables that an extension or the owner has made in the main file, and loading them.

Their rows are treated as ours are: a row keeps its id unless that is taken, and references follow.
"""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ...core.errors import InvalidInput
from ...core.operations.context import Context
from ...core.operations.ledger import ADDED, ALREADY, KNOWN, ImportOutcome, Ledger
from ...core.operations.record_types import DIFFERENT, Data, RecordType
from ...core.storage.database import Database, error_code, quoted
from ...core.storage.migrations import expected_schema
from ...core.storage.schema import Table
from ...core.text.jsonable import from_sqlite, to_sqlite

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)


def _is_custom(name: str) -> bool:
    return not (
        name.lower() in expected_schema() or name.lower().startswith(("sqlite_", "_litestream"))
    )


def _objects(ctx: Context, *types: str) -> list[Any]:
    rows = ctx.db.rows(
        """
        select made.type, made.name, tbl_name, sql from sqlite_master as made
        left join pragma_table_list as listed on listed.name = made.name and schema = 'main'
        where sql is not null and listed.type is not 'shadow'
        order by made.type = 'trigger', made.rowid
        """
    )
    return [row for row in rows if row["type"] in types and _is_custom(row["name"])]


def _tables(ctx: Context) -> list[Table]:
    """Each comes after those that it refers to, unless they refer to one another."""
    tables = {
        row["name"].lower(): Table.read(ctx.db, row["name"]) for row in _objects(ctx, "table")
    }
    parents = {
        name: sorted({key["parent"].lower() for key in table.foreign_keys} & tables.keys() - {name})
        for name, table in tables.items()
    }
    with suppress(CycleError):
        return [tables[name] for name in TopologicalSorter(parents).static_order()]
    return list(tables.values())


def _id_column(db: Database, table: Table) -> str | None:
    """The column whose values SQLite chooses. A virtual table's rows are known by their rowids."""
    if db.value("select 1 from pragma_table_list(:name) where type = 'virtual'", name=table.name):
        return "rowid"
    kinds = db.column("select lower(type) from pragma_table_info(:name) where pk", name=table.name)
    is_reference = any([key["child"]] == table.primary_key for key in table.foreign_keys)
    return (
        table.primary_key[0]
        if kinds == ["integer"] and table.has_rowid and not is_reference
        else None
    )


def _rows(db: Database, table: Table) -> Iterator[Data]:
    columns = ["rowid"] * (_id_column(db, table) == "rowid") + table.columns
    listed, order = (", ".join(map(quoted, names)) for names in (columns, table.row_key))
    for row in db.connection.execute(f"select {listed} from {quoted(table.name)} order by {order}"):
        yield dict(zip(columns, map(from_sqlite, row), strict=True))


def _content(values: Data, id_column: str | None) -> str:
    return json.dumps({k: v for k, v in values.items() if k != id_column}, sort_keys=True)


class _Definitions(RecordType):
    """Tables come before their rows. Indexes, views and triggers come after, and so never fire."""

    def records(self, ctx: Context) -> Iterator[Data]:
        for made in _objects(
            ctx, *(["table"] if self.name == "table" else ["index", "view", "trigger"])
        ):
            last_id = ctx.db.last_id(made["name"])
            yield {"name": made["name"], "sql": made["sql"]} | (
                {"last_id": last_id} if last_id else {}
            )

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        db, name = ledger.ctx.db, data["name"]
        if not _is_custom(name):
            raise InvalidInput(f"{name} is one of agentmem's own names.")
        known = db.one("select type, sql from sqlite_master where name = :n collate nocase", n=name)
        if known is None:
            _create(ledger, data)
            return ADDED
        if known["type"] == "table":
            table, seen = Table.read(db, name), Counter[str]()
            id_column = _id_column(db, table)
            for values in _rows(db, table):
                content = _content(values, id_column)
                row_id = values[id_column] if id_column else 0
                ledger.note("had", ledger.import_id, name, content, seen[content], row_id=row_id)
                seen[content] += 1
        return KNOWN if known["sql"].split() == data["sql"].split() else DIFFERENT


def _create(ledger: Ledger, data: Data) -> None:
    """Run a definition from a file, which must make what it names and touch no table of ours."""
    ctx, db = ledger.ctx, ledger.ctx.db
    if not re.match(r"CREATE (VIRTUAL TABLE|TABLE|UNIQUE INDEX|INDEX|VIEW|TRIGGER) ", data["sql"]):
        raise ValueError("its sql does not create anything")

    def authorise(action: int, table: str | None, *_: str | None) -> int:
        is_ours = action in _WRITES and str(table).lower() in ctx.registry.tables
        return sqlite3.SQLITE_DENY if is_ours else sqlite3.SQLITE_OK

    try:
        db.run(data["sql"])
        made = db.one("select type, tbl_name from sqlite_master where name = :name", **data)
        if made is None or not _is_custom(made["tbl_name"]):
            raise InvalidInput(f"{data['name']} is not on a table of your own, so it was not made.")
        if made["type"] == "trigger":
            table = Table.read(db, made["tbl_name"])
            same = ", ".join(f"{name} = {name}" for name in map(quoted, table.columns))
            event = re.search(r"\b(insert|update|delete)\s+(on|of)\b", data["sql"], re.IGNORECASE)
            statement = {
                "i": "insert into {} default values",
                "u": "update {} set {}",
                "d": "delete from {}",
            }
            db.connection.set_authorizer(authorise)
            db.rows("explain " + statement[event[1][0].lower()].format(quoted(table.name), same))  # type: ignore[index]
    except sqlite3.DatabaseError as error:
        if error_code(error) not in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_AUTH):
            raise
        raise InvalidInput(f"{data['name']} could not be made: {error}.") from error
    finally:
        db.connection.set_authorizer(None)
    if "last_id" in data:
        db.run("insert into sqlite_sequence values (:name, :last_id)", **data)
    if ctx.undo_log:
        ctx.undo_log.watch_new_tables()


class _Rows(RecordType):
    def records(self, ctx: Context) -> Iterator[Data]:
        for table in _tables(ctx):
            yield from ({"table": table.name, "values": values} for values in _rows(ctx.db, table))

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        db, table = ledger.ctx.db, _target(ledger, data)
        id_column, values = _id_column(db, table), _translated(ledger, table, data["values"])
        given = json.dumps(data["values"], sort_keys=True)
        key = (self.name, table.name, given, ledger.occurrence(table.name, given))
        outcome, row_id = ALREADY, ledger.noted(*key)
        if row_id is None:
            # A reference to a row that is still to come is compared as it stands.
            content = _content(data["values"] | _filled(values), id_column)
            nth = ledger.occurrence("content", table.name, content)
            had = ledger.noted("had", ledger.import_id, data["table"], content, nth)
            row_id, outcome = _add(db, table, id_column, values) if had is None else (had, KNOWN)
        ledger.note(*key, row_id=row_id)
        if id_column:
            exported_id = data["values"][id_column]
            ledger.note(
                "id", ledger.import_id, "table", table.name.lower(), exported_id, row_id=row_id
            )
            ledger.note("added", ledger.import_id, table.name, row_id, row_id=outcome is ADDED)
        return outcome


def _filled(values: Data) -> Data:
    return {name: value for name, value in values.items() if value is not None}


def _add(
    db: Database, table: Table, id_column: str | None, values: Data
) -> tuple[int, ImportOutcome]:
    """The id of the new row, or of the one that already has one of its unique values."""
    row = {name: to_sqlite(value) for name, value in values.items()}
    taken = f"select 1 from {quoted(table.name)} where rowid = :id"
    if id_column and db.value(taken, id=row[id_column]):
        del row[id_column]
    # A virtual table takes no conflict clause.
    if db.insert_row(table.name, row, "" if id_column == "rowid" else "on conflict do nothing"):
        return db.value("select last_insert_rowid()") if id_column else 0, ADDED
    for index in db.column('select name from pragma_index_list(:t) where "unique"', t=table.name):
        names = db.column("select name from pragma_index_info(:index)", index=index)
        if id_column and row.keys() >= set(names):
            where = " and ".join(f"{quoted(name)} = ?" for name in names)
            sql = f"select rowid from {quoted(table.name)} where {where}"
            for (row_id,) in db.connection.execute(sql, [row[name] for name in names]).fetchall():
                return row_id, DIFFERENT
    return 0, DIFFERENT


class _Links(RecordType):
    """A row's references to rows that may come after it, which are set once all rows are in."""

    def records(self, ctx: Context) -> Iterator[Data]:
        tables = _tables(ctx)
        for number, table in enumerate(tables):
            later = {one.name.lower() for one in tables[number:]}
            columns = [key["child"] for key in table.foreign_keys if key["parent"].lower() in later]
            id_column = _id_column(ctx.db, table)
            for row in _rows(ctx.db, table) if columns and id_column else ():
                if values := {name: row[name] for name in columns if row[name] is not None}:
                    yield {"table": table.name, "id": row[str(id_column)], "values": values}

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        table = _target(ledger, data)
        row_id = ledger.noted("id", ledger.import_id, "table", table.name.lower(), data["id"])
        if not ledger.noted("added", ledger.import_id, table.name, row_id):
            return KNOWN
        for name, value in _translated(ledger, table, data["values"]).items():
            sql = f"update {quoted(table.name)} set {quoted(name)} = :value where rowid = :id"
            ledger.ctx.db.run(sql, id=row_id, value=to_sqlite(value))
        return ADDED


def _target(ledger: Ledger, data: Data) -> Table:
    table = Table.read(ledger.ctx.db, data["table"])
    if not _is_custom(table.name) or data["values"].keys() - {"rowid", *table.columns}:
        raise InvalidInput(f"This home has no table {table.name} with those columns.")
    return table


def _translated(ledger: Ledger, table: Table, values: Data) -> Data:
    """The values, with each id of another row replaced by the one that it has here, or null."""
    kinds = {kind.table: kind for kind in ledger.ctx.registry.record_types.values() if kind.has_id}
    values = dict(values)
    for key in table.foreign_keys:
        column, name = key["child"], key["parent"].lower()
        if values.get(column) is None:
            continue
        id_column = _id_column(ledger.ctx.db, Table.read(ledger.ctx.db, name))
        if id_column is None or (key["target"] or id_column).lower() != id_column.lower():
            continue
        if name in kinds:
            values[column] = kinds[name].id_here(ledger, values[column])
        elif _is_custom(name):
            values[column] = (
                ledger.noted("id", ledger.import_id, "table", name, values[column]) or None
            )
    return values


RECORD_TYPES = (
    _Definitions("table", "", "name sql last_id", position=70),
    _Rows("table_row", "", "table values", position=70),
    _Links("table_link", "", "table id values", position=70),
    _Definitions("definition", "", "name sql", position=70),
)

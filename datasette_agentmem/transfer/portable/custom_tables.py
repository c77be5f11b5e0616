"""Exporting the tables that an extension or the owner has made in the main file, and loading them.

Their rows are treated as ours are: a row keeps its id unless that is taken, and references follow.
An import commits as it goes, so each row comes after those that it refers to, and rows that refer
to one another share a record.
"""

import json
import logging
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from ...core.errors import InvalidInput
from ...core.operations.context import Context
from ...core.operations.ledger import ADDED, ALREADY, KNOWN, UNCOUNTED, ImportOutcome, Ledger
from ...core.operations.record_types import DIFFERENT, Data, RecordType
from ...core.storage.database import Database, error_code, quoted
from ...core.storage.migrations import expected_schema
from ...core.storage.schema import Table
from ...core.text.jsonable import from_sqlite, to_sqlite

logger = logging.getLogger(__name__)

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_CONTENT_OPTION = re.compile(
    r"""\busing\W+fts[45]\b.*[(,]\s*content\s*=\s*(?P<none>(''|""|\[]|``)?\s*[,)])?""",
    re.IGNORECASE | re.DOTALL,
)

#: The ids that rows about to be added will have, by their table and the id in the export.
_NewIds = dict[tuple[str, int], int]


def _is_custom(name: str) -> bool:
    return not (
        name.lower() in expected_schema() or name.lower().startswith(("sqlite_", "_litestream"))
    )


def _objects(db: Database, *types: str) -> list[Any]:
    rows = db.rows(
        """
        select made.type, made.name, tbl_name, sql from sqlite_master as made
        left join pragma_table_list as listed on listed.name = made.name and schema = 'main'
        where sql is not null and listed.type is not 'shadow'
        order by iif(made.type = 'trigger', lower(tbl_name), null), made.rowid
        """
    )
    return [row for row in rows if row["type"] in types and _is_custom(row["name"])]


@contextmanager
def _refusing(what: str) -> Iterator[None]:
    """Turn a fault in someone's schema, such as a missing module, into a refusal of one thing."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if error_code(error) not in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_AUTH):
            raise
        raise InvalidInput(f"{what}: {error}.") from error


def _why_unreadable(db: Database, made: Data) -> str | None:
    if (content := _CONTENT_OPTION.search(made["sql"])) and content["none"]:
        return "it is a contentless full-text index, which has to be filled again"
    try:
        next(_rows(db, Table.read(db, made["name"])), None)
    except sqlite3.OperationalError as error:
        if error_code(error) != sqlite3.SQLITE_ERROR:
            raise
        return f"it cannot be read ({error})"
    return None


def _has_own_rows(db: Database, made: Data) -> bool:
    """A virtual table that stores nothing, or indexes another table, only shows others' rows."""
    if made["sql"].upper().startswith("CREATE VIRTUAL"):
        shadows = db.column("select name from pragma_table_list where type = 'shadow'")
        owners = {name.rpartition("_")[0] for name in shadows}
        if made["name"] not in owners or _CONTENT_OPTION.search(made["sql"]):
            return False
    return _why_unreadable(db, made) is None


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


def _references(db: Database, table: Table) -> Iterator[tuple[Table, dict[str, str]]]:
    """Each table that one refers to, with the column there that each column here stands for."""
    for _, group in groupby(table.foreign_keys, lambda key: key["id"]):
        keys = list(group)
        parent = Table.read(db, keys[0]["parent"])
        targets = [key["target"] for key in keys] if keys[0]["target"] else parent.primary_key
        if parent.columns and len(targets) == len(keys):
            yield parent, {key["child"]: to for key, to in zip(keys, targets, strict=True)}


def _keyed_rows(db: Database, table: Table) -> Iterator[tuple[tuple[Any, ...], Data]]:
    columns = ["rowid"] * (_id_column(db, table) == "rowid") + table.columns
    listed, key = (", ".join(map(quoted, names)) for names in (columns, table.row_key))
    sql = f"select {listed}, {key} from {quoted(table.name)} order by {key}"
    for row in db.connection.execute(sql):
        yield row[len(columns) :], dict(zip(columns, map(from_sqlite, row), strict=False))


def _rows(db: Database, table: Table) -> Iterator[Data]:
    return (values for _, values in _keyed_rows(db, table))


def _components(parents: Sequence[Sequence[int]]) -> Iterator[list[int]]:
    """A graph's strongly connected components, each after its parents', by Tarjan's algorithm."""
    done = len(parents)
    low: dict[int, int] = {}
    stack: list[int] = []
    for start in range(len(parents)):
        path = [] if start in low else [(start, len(stack), iter(parents[start]))]
        while path:
            node, depth, rest = path[-1]
            if node not in low:
                low[node] = depth
                stack.append(node)
            if (unseen := next((one for one in rest if one not in low), None)) is not None:
                path.append((unseen, len(stack), iter(parents[unseen])))
                continue
            path.pop()
            low[node] = min(low[one] for one in (node, *parents[node]))
            if low[node] == depth:
                yield sorted(stack[depth:])
                low.update(dict.fromkeys(stack[depth:], done))
                del stack[depth:]


def _row_groups(db: Database) -> Iterator[list[Data]]:
    """Every row, after those that it refers to. Rows that refer to one another come together."""
    tables = [Table.read(db, t["name"]) for t in _objects(db, "table") if _has_own_rows(db, t)]
    numbers = {table.name.lower(): number for number, table in enumerate(tables)}
    parents = [
        [numbers[name] for key in table.foreign_keys if (name := key["parent"].lower()) in numbers]
        for table in tables
    ]
    for group in _components(parents):
        if set(group) & set(parents[group[0]]):
            yield from _sorted_rows(db, {tables[n].name.lower(): tables[n] for n in group})
        else:
            table = tables[group[0]]
            yield from ([{"table": table.name, "values": values}] for values in _rows(db, table))


def _sorted_rows(db: Database, tables: Mapping[str, Table]) -> Iterator[list[Data]]:
    """As `_row_groups`, for tables that refer to themselves or to one another."""
    rows: list[Data] = []
    numbers = {}
    for name, table in tables.items():
        for key, values in _keyed_rows(db, table):
            numbers[name, key] = len(rows)
            rows.append({"table": table.name, "values": values})
    parents: list[list[int]] = [[] for _ in rows]
    for name, table in tables.items():
        for parent, pairs in _references(db, table):
            if (parent_name := parent.name.lower()) not in tables:
                continue
            keys = [f"c.{quoted(n)}" for n in table.row_key]
            keys += [f"p.{quoted(n)}" for n in parent.row_key]
            on = " and ".join(f"p.{quoted(to)} = c.{quoted(of)}" for of, to in pairs.items())
            sql = f"select {', '.join(keys)} from {quoted(table.name)} as c "
            sql += f"join {quoted(parent.name)} as p on {on}"
            width = len(table.row_key)
            # A key that SQLite cannot follow puts the rows in no order.
            with suppress(InvalidInput), _refusing(name):
                for row in db.connection.execute(sql):
                    parents[numbers[name, row[:width]]].append(numbers[parent_name, row[width:]])
    return ([rows[number] for number in group] for group in _components(parents))


def _content(values: Data, id_column: str | None) -> str:
    return json.dumps({k: v for k, v in values.items() if k != id_column}, sort_keys=True)


class _Definitions(RecordType):
    """Tables come before their rows. Indexes, views and triggers come after."""

    def records(self, ctx: Context) -> Iterator[Data]:
        is_table = self.name == "table"
        for made in _objects(ctx.db, *(["table"] if is_table else ["index", "view", "trigger"])):
            record = {"name": made["name"], "sql": made["sql"]}
            if last_id := ctx.db.last_id(made["name"]):
                record["last_id"] = last_id
            if is_table and (reason := _why_unreadable(ctx.db, made)):
                logger.warning("The rows of %s are not exported: %s.", made["name"], reason)
                record["left_out"] = reason
            yield record

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        db, name = ledger.ctx.db, data["name"]
        if not _is_custom(name):
            raise InvalidInput(f"{name} is one of agentmem's own names.")
        known = db.one(
            "select type, name, sql from sqlite_master where name = :n collate nocase", n=name
        )
        if known is None:
            _create(ledger, data)
            if reason := data.get("left_out"):
                return ImportOutcome("skipped", f"the rows of {name} were not exported: {reason}")
            return ADDED
        if known["type"] == "table" and _has_own_rows(db, known):
            table, seen = Table.read(db, name), Counter[str]()
            id_column = _id_column(db, table)
            for values in _rows(db, table):
                content = _content(values, id_column)
                row_id = values[id_column] if id_column else 0
                ledger.note("had", ledger.import_id, name, content, seen[content], row_id=row_id)
                ledger.note("had id", ledger.import_id, name, content, row_id, row_id=row_id)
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
        for rows in _row_groups(ctx.db):
            # A record's own `record` field names its type, so cycles keep their place among rows.
            yield rows[0] if len(rows) == 1 else {"record": "table_cycle", "rows": rows}

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        return _load_rows(ledger, [data])


class _Cycles(RecordType):
    """Rows that refer to one another, and so go in together or not at all. `_Rows` writes them."""

    def records(self, ctx: Context) -> Iterator[Data]:
        return iter(())

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        ledger.ctx.db.run("pragma defer_foreign_keys = on")
        try:
            return _load_rows(ledger, data["rows"])
        finally:
            ledger.ctx.db.run("pragma defer_foreign_keys = off")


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


def _load_rows(ledger: Ledger, records: list[Data]) -> ImportOutcome:
    """Every id is settled before anything is added, so references go in as they will stay."""
    db = ledger.ctx.db
    with _refusing(f"A row of {records[0]['table']} could not be added"):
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
    if not _is_custom(table.name) or data["values"].keys() - {"rowid", *table.columns}:
        raise InvalidInput(f"This home has no table {table.name} with those columns.")
    return table


def _match(ledger: Ledger, data: Data) -> _Row:
    """Find out whether the home has the row already."""
    db, table, exported = ledger.ctx.db, _target(ledger, data), data["values"]
    id_column, given = _id_column(db, table), json.dumps(exported, sort_keys=True)
    key = ("table_row", table.name, given, ledger.occurrence(table.name, given))
    if (row_id := ledger.noted(*key)) is not None:
        return _Row(table, id_column, exported, key, ALREADY, row_id)
    values = _translated(ledger, table, exported, {})
    # A reference within a cycle is compared as it stands.
    content = _content(exported | {k: v for k, v in values.items() if v is not None}, id_column)
    if (row_id := _claim(ledger, table, content, id_column and exported[id_column])) is not None:
        return _Row(table, id_column, exported, key, KNOWN, row_id)
    if id_column and (row_id := _same_unique(db, table, values | {id_column: None})) is not None:
        return _Row(table, id_column, exported, key, DIFFERENT, row_id)
    return _Row(table, id_column, exported, key)


def _claim(ledger: Ledger, table: Table, content: str, exported_id: Any) -> int | None:
    """A row that the home had with this content, by the same id if possible. Each serves once."""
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
    """What triggers did in the other home is in its export. A savepoint restores them on error."""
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
    """The values that were stored, or None if another row has one of the unique ones."""
    values = _translated(ledger, row.table, row.values, ids)
    # SQLite would fill an emptied key with an id of its own, which means some other row.
    if any(values[name] is None is not row.values[name] for name in row.table.primary_key):
        raise InvalidInput(f"A row of {row.table.name} belongs to one that is not here.")
    values = {name: to_sqlite(value) for name, value in values.items()}
    if row.id_column:
        values[row.id_column] = row.id
    # A virtual table takes no conflict clause.
    otherwise = "" if row.id_column == "rowid" else "on conflict do nothing"
    return values if ledger.ctx.db.insert_row(row.table.name, values, otherwise) else None


def _check_references(db: Database, table: Table, values: Data) -> None:
    """SQLite would find a broken deferred key only at the commit, and stop the whole import."""
    for parent, pairs in _references(db, table):
        wanted = [values.get(name) for name in pairs]
        where = " and ".join(f"{quoted(target)} = ?" for target in pairs.values())
        sql = f"select 1 from {quoted(parent.name)} where {where}"
        if None not in wanted and not db.connection.execute(sql, wanted).fetchall():
            raise InvalidInput(f"A row of {table.name} refers to one that {parent.name} lacks.")


def _id_table(db: Database, table: Table, column: str, seen: Sequence[object] = ()) -> str | None:
    """The table whose ids a column holds, however many keys lie between them."""
    here = (table.name.lower(), column.lower())
    for parent, pairs in () if here in seen else _references(db, table):
        for target in (to for of, to in pairs.items() if of.lower() == column.lower()):
            if target.lower() == (_id_column(db, parent) or "").lower():
                return parent.name.lower()
            if found := _id_table(db, parent, target, (*seen, here)):
                return found
    return None


def _translated(ledger: Ledger, table: Table, values: Data, ids: _NewIds) -> Data:
    """The values, with each id of another row replaced by the one that it has here, or null."""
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
        elif _is_custom(name):
            noted = ledger.noted("id", ledger.import_id, "table", name, exported)
            values[column] = ids.get((name, exported), noted)
        if isinstance(given, str) and values[column] is not None:
            values[column] = str(values[column])
    return values


class _Reindex(RecordType):
    """Follows the rows and views, as triggers have not kept full-text indexes of them in step."""

    def records(self, ctx: Context) -> Iterator[Data]:
        if _objects(ctx.db, "table"):
            yield {}

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        db, failures = ledger.ctx.db, []
        for made in _objects(db, "table"):
            if (content := _CONTENT_OPTION.search(made["sql"])) and not content["none"]:
                try:
                    with _refusing(f"{made['name']} could not be rebuilt"), db.savepoint():
                        db.insert_row(made["name"], {made["name"]: "rebuild"})
                except InvalidInput as error:
                    failures.append(error.message)
        return ImportOutcome("skipped", " ".join(failures)) if failures else UNCOUNTED


RECORD_TYPES = (
    _Definitions("table", "", "name sql last_id left_out", position=70),
    _Rows("table_row", "", "table values", position=70),
    _Cycles("table_cycle", "", "rows", position=70),
    _Definitions("definition", "", "name sql", position=70),
    _Reindex("reindex", "", "", position=70),
)

"""Reading the owner's and extensions' tables, with each row after those that it refers to."""

import json
import re
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from ...core.errors import InvalidInput
from ...core.operations.record_types import Data
from ...core.storage.database import Database, error_code, quoted
from ...core.storage.migrations import expected_schema
from ...core.storage.schema import Table
from ...core.text.jsonable import from_sqlite

CONTENT_OPTION = re.compile(
    r"""\busing\W+fts[45]\b.*[(,]\s*content\s*=\s*(?P<none>(''|""|\[]|``)?\s*[,)])?""",
    re.IGNORECASE | re.DOTALL,
)


def is_custom(name: str) -> bool:
    return not (
        name.lower() in expected_schema() or name.lower().startswith(("sqlite_", "_litestream"))
    )


def objects(db: Database, *types: str) -> list[Any]:
    rows = db.rows(
        """
        select made.type, made.name, tbl_name, sql from sqlite_master as made
        left join pragma_table_list as listed on listed.name = made.name and schema = 'main'
        where sql is not null and listed.type is not 'shadow'
        order by iif(made.type = 'trigger', lower(tbl_name), null), made.rowid
        """
    )
    return [row for row in rows if row["type"] in types and is_custom(row["name"])]


@contextmanager
def refusing(what: str) -> Iterator[None]:
    """Raise InvalidInput for a fault in a custom schema, so that only one record is skipped."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        if error_code(error) not in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_AUTH):
            raise
        raise InvalidInput(f"{what}: {error}.") from error


def why_unreadable(db: Database, made: Data) -> str | None:
    if (content := CONTENT_OPTION.search(made["sql"])) and content["none"]:
        return "it is a contentless full-text index, which has to be filled again"
    try:
        next(rows_of(db, Table.read(db, made["name"])), None)
    except sqlite3.OperationalError as error:
        if error_code(error) != sqlite3.SQLITE_ERROR:
            raise
        return f"it cannot be read ({error})"
    return None


def has_own_rows(db: Database, made: Data) -> bool:
    """Return whether a table stores readable rows, unlike a virtual table that indexes another."""
    if made["sql"].upper().startswith("CREATE VIRTUAL"):
        shadows = db.column("select name from pragma_table_list where type = 'shadow'")
        owners = {name.rpartition("_")[0] for name in shadows}
        if made["name"] not in owners or CONTENT_OPTION.search(made["sql"]):
            return False
    return why_unreadable(db, made) is None


def id_column_of(db: Database, table: Table) -> str | None:
    """Return the column whose values SQLite chooses, if any. For a virtual table it is rowid."""
    if db.value("select 1 from pragma_table_list(:name) where type = 'virtual'", name=table.name):
        return "rowid"
    kinds = db.column("select lower(type) from pragma_table_info(:name) where pk", name=table.name)
    is_reference = any([key["child"]] == table.primary_key for key in table.foreign_keys)
    return (
        table.primary_key[0]
        if kinds == ["integer"] and table.has_rowid and not is_reference
        else None
    )


def references(db: Database, table: Table) -> Iterator[tuple[Table, dict[str, str]]]:
    """Yield each table that `table` refers to, with a map from child to parent columns."""
    for name, keys in table.references():
        parent = Table.read(db, name)
        targets = [key["target"] for key in keys] if keys[0]["target"] else parent.primary_key
        if parent.columns and len(targets) == len(keys):
            yield parent, {key["child"]: to for key, to in zip(keys, targets, strict=True)}


def _keyed_rows(db: Database, table: Table) -> Iterator[tuple[tuple[Any, ...], Data]]:
    columns = ["rowid"] * (id_column_of(db, table) == "rowid") + table.columns
    listed, key = (", ".join(map(quoted, names)) for names in (columns, table.row_key))
    sql = f"select {listed}, {key} from {quoted(table.name)} order by {key}"
    for row in db.connection.execute(sql):
        yield row[len(columns) :], dict(zip(columns, map(from_sqlite, row), strict=False))


def rows_of(db: Database, table: Table) -> Iterator[Data]:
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


def row_groups(db: Database) -> Iterator[list[Data]]:
    """Every row, after those that it refers to. Rows that refer to one another come together."""
    tables = [Table.read(db, t["name"]) for t in objects(db, "table") if has_own_rows(db, t)]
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
            yield from ([{"table": table.name, "values": values}] for values in rows_of(db, table))


def _sorted_rows(db: Database, tables: Mapping[str, Table]) -> Iterator[list[Data]]:
    """As `row_groups`, for tables that refer to themselves or to one another."""
    rows: list[Data] = []
    numbers = {}
    for name, table in tables.items():
        for key, values in _keyed_rows(db, table):
            numbers[name, key] = len(rows)
            rows.append({"table": table.name, "values": values})
    parents: list[list[int]] = [[] for _ in rows]
    for name, table in tables.items():
        for parent, pairs in references(db, table):
            if (parent_name := parent.name.lower()) not in tables:
                continue
            keys = [f"c.{quoted(n)}" for n in table.row_key]
            keys += [f"p.{quoted(n)}" for n in parent.row_key]
            on = " and ".join(f"p.{quoted(to)} = c.{quoted(of)}" for of, to in pairs.items())
            sql = f"select {', '.join(keys)} from {quoted(table.name)} as c "
            sql += f"join {quoted(parent.name)} as p on {on}"
            width = len(table.row_key)
            # A foreign key that SQLite cannot follow is ignored when ordering the rows.
            with suppress(InvalidInput), refusing(name):
                for row in db.connection.execute(sql):
                    parents[numbers[name, row[:width]]].append(numbers[parent_name, row[width:]])
    return ([rows[number] for number in group] for group in _components(parents))


def content_of(values: Data, id_column: str | None) -> str:
    return json.dumps({k: v for k, v in values.items() if k != id_column}, sort_keys=True)

"""Exporting the tables that an extension or the owner has made in the main file, and loading them.

Their rows are treated as ours are: a row keeps its id unless that is taken, and references follow.
An import commits as it goes, so each row comes after those that it refers to, and rows that refer
to one another share a record.
"""

import logging
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator

from ...core.errors import InvalidInput
from ...core.operations.context import Context
from ...core.operations.ledger import ADDED, KNOWN, UNCOUNTED, ImportOutcome, Ledger
from ...core.operations.record_types import DIFFERENT, Data, RecordType
from ...core.storage.database import error_code, quoted
from ...core.storage.schema import Table
from .custom_loading import load_rows
from .custom_reading import (
    CONTENT_OPTION,
    content_of,
    has_own_rows,
    id_column_of,
    is_custom,
    objects,
    refusing,
    row_groups,
    rows_of,
    why_unreadable,
)

logger = logging.getLogger(__name__)

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)


class _Definitions(RecordType):
    """Tables come before their rows. Indexes, views and triggers come after."""

    def records(self, ctx: Context) -> Iterator[Data]:
        is_table = self.name == "table"
        for made in objects(ctx.db, *(["table"] if is_table else ["index", "view", "trigger"])):
            record = {"name": made["name"], "sql": made["sql"]}
            if last_id := ctx.db.last_id(made["name"]):
                record["last_id"] = last_id
            if is_table and (reason := why_unreadable(ctx.db, made)):
                logger.warning("The rows of %s are not exported: %s.", made["name"], reason)
                record["left_out"] = reason
            yield record

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        db, name = ledger.ctx.db, data["name"]
        if not is_custom(name):
            raise InvalidInput(f"{name} is one of agentmem's own names.")
        known = db.one(
            "select type, name, sql from sqlite_master where name = :n collate nocase", n=name
        )
        if known is None:
            _create(ledger, data)
            if reason := data.get("left_out"):
                return ImportOutcome("skipped", f"the rows of {name} were not exported: {reason}")
            return ADDED
        if known["type"] == "table" and has_own_rows(db, known):
            table, seen = Table.read(db, name), Counter[str]()
            id_column = id_column_of(db, table)
            for values in rows_of(db, table):
                content = content_of(values, id_column)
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
        if made is None or not is_custom(made["tbl_name"]):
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
        for rows in row_groups(ctx.db):
            # A record's own `record` field names its type, so cycles keep their place among rows.
            yield rows[0] if len(rows) == 1 else {"record": "table_cycle", "rows": rows}

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        return load_rows(ledger, [data])


class _Cycles(RecordType):
    """Rows that refer to one another, and so are imported all or none. `_Rows` exports them."""

    def records(self, ctx: Context) -> Iterator[Data]:
        return iter(())

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        ledger.ctx.db.run("pragma defer_foreign_keys = on")
        try:
            return load_rows(ledger, data["rows"])
        finally:
            ledger.ctx.db.run("pragma defer_foreign_keys = off")


class _Reindex(RecordType):
    """Rebuilds custom full-text indexes at the end, as their triggers were off for the import."""

    def records(self, ctx: Context) -> Iterator[Data]:
        if objects(ctx.db, "table"):
            yield {}

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        db, failures = ledger.ctx.db, []
        for made in objects(db, "table"):
            if (content := CONTENT_OPTION.search(made["sql"])) and not content["none"]:
                try:
                    with refusing(f"{made['name']} could not be rebuilt"), db.savepoint():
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

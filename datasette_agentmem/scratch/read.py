"""Reading a scratch database: queries and the schema."""

import base64
import math
import re
import sqlite3
from typing import Annotated, Any

from pydantic import Field, StringConstraints
from typing_extensions import TypedDict

from ..core.errors import Forbidden, InvalidInput, LimitExceeded
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Limit, Object
from ..core.operations.operation import READ, operation
from ..core.operations.results import Result
from ..core.storage.database import quoted
from .files import MAX_SQL_BYTES, ScratchInput, open_scratch, own_objects
from .quota import Quota
from .sandbox import Sandbox, split_sql
from .waiting import explaining_waits, waiting_steps

MAX_REPLY_BYTES = 4_000_000

Sql = Annotated[str, StringConstraints(min_length=1, max_length=MAX_SQL_BYTES)]
Params = Annotated[
    Object,
    Field(description="A value for each :name in the SQL. Lists and objects arrive as JSON text."),
]


class ScratchQuery(ScratchInput):
    sql: Sql = Field(description="One SELECT in SQLite's dialect, with :name for each value.")
    params: Params = {}
    limit: Limit | None = Field(
        None, description="Return just this many rows. Without it, more than 1,000 is an error."
    )


class Rows(Result):
    columns: list[str]
    rows: list[dict[str, Any]]
    truncated: bool


class Column(TypedDict):
    name: str
    type: str
    not_null: bool
    default: str | None
    primary_key: bool


class ScratchTable(TypedDict):
    name: str
    #: `table` or `view`.
    type: str
    columns: list[Column]
    #: Null for a view.
    row_count: int | None
    sql: str
    indexes: list[str]


class Waiting(TypedDict):
    proposal_id: str
    summary: str


class Schema(Result):
    rows: list[ScratchTable]
    truncated: bool
    #: Changes to the schema that have been proposed, and have not happened yet.
    waiting: list[Waiting]


@operation("scratch.query", effect=READ, standalone=True, slow=True)
def query(ctx: Context, args: ScratchQuery) -> Rows:
    """Run read-only SQL on your own database. CTEs, window functions and JSON functions work."""
    agent = args.whose(ctx)
    statements = split_sql(args.sql)
    if len(statements) != 1:
        raise InvalidInput("A query is exactly one statement.", hint="Send each on its own.")
    settings = ctx.store.settings
    budget = Quota(seconds=settings.scratch_query_seconds, file_mb=settings.scratch_max_mb)
    with open_scratch(ctx.store, agent) as db, explaining_waits(ctx, agent):
        db.run("pragma query_only = on")
        with db.reading():
            sandbox = Sandbox(db, budget)
            explained = re.sub(r"(?i)^explain\s+(query\s+plan\s+)?", "", statements[0])
            if not sandbox.plan(explained, args.params).reads:
                raise Forbidden("scratch.query runs only SELECT.", hint="Nothing was changed.")
            with sandbox.run(statements[0], args.params) as cursor:
                return _fetch(cursor, args.limit)


@operation("scratch.schema", effect=READ, standalone=True, slow=True)
def schema(ctx: Context, args: ScratchInput) -> Schema:
    """List your own tables with their columns and row counts, and those still to be approved."""
    agent = args.whose(ctx)
    tables: list[ScratchTable] = []
    with open_scratch(ctx.store, agent) as db, db.reading():
        for name in own_objects(db, "table", "view"):
            table = db.one(
                "select name, type, sql from sqlite_master where name = :name", name=name
            )
            table["columns"] = [
                column | {flag: bool(column[flag]) for flag in ("not_null", "primary_key")}
                for column in db.rows(
                    """
                    select name, type, "notnull" as not_null, dflt_value as "default",
                      pk as primary_key
                    from pragma_table_xinfo(:name)
                    """,
                    name=name,
                )
            ]
            table["indexes"] = db.column(
                "select sql from sqlite_master where tbl_name = :name and sql glob 'CREATE*INDEX *'"
                " and type = 'index'",
                name=name,
            )
            counted = table["type"] == "table"
            table["row_count"] = (
                db.value(f"select count(*) from {quoted(name)}") if counted else None
            )
            tables.append(table)
    waiting: list[Waiting] = [
        {"proposal_id": proposal_id, "summary": step["summary"]}
        for proposal_id, step in waiting_steps(ctx, agent)
    ]
    return {"rows": tables, "truncated": False, "waiting": waiting}


def _fetch(cursor: sqlite3.Cursor, limit: int | None) -> Rows:
    columns: list[str] = []
    for name, *_ in cursor.description or ():
        # A join often gives two columns one name, and neither may be lost.
        unique, repeat = name, 1
        while unique in columns:
            repeat += 1
            unique = f"{name}_{repeat}"
        columns.append(unique)
    rows: list[dict[str, Any]] = []
    size, names_size = 0, len(str(columns))
    for row in cursor:
        if len(rows) == limit:
            return {"columns": columns, "rows": rows, "truncated": True}
        size += names_size + sum(len(v) if isinstance(v, str | bytes) else 8 for v in row)
        if len(rows) == MAX_ROWS or size > MAX_REPLY_BYTES:
            most = f"{MAX_ROWS:,} rows" if len(rows) == MAX_ROWS else f"{MAX_REPLY_BYTES:,} bytes"
            raise LimitExceeded(
                f"The result is larger than the limit of {most}.",
                hint="Select less, aggregate, or page through it with LIMIT and OFFSET.",
            )
        rows.append(dict(zip(columns, map(_as_json, row), strict=True)))
    return {"columns": columns, "rows": rows, "truncated": False}


def _as_json(value: Any) -> Any:
    if isinstance(value, bytes):
        # As Datasette writes a blob.
        return {"$base64": True, "encoded": base64.b64encode(value).decode()}
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value

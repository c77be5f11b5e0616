"""Reading a scratch database: queries and the schema."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StringConstraints
from typing_extensions import TypedDict

from ..core.errors import Forbidden, InvalidInput
from ..core.gate.agents import agent_name, require_agent
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Limit, Name, Object
from ..core.operations.operation import READ, operation
from ..core.operations.results import Result
from ..core.storage.database import quoted
from . import drafts
from .files import MAX_SQL_BYTES, ScratchFile, open_file, own_objects
from .querying import Query, query_file
from .sandbox import split_sql
from .waiting import explain_pending_schema, waiting_steps
from .workers import Watch, acquire_slot, borrow

MAX_REPLY_BYTES = 4_000_000

Sql = Annotated[str, StringConstraints(min_length=1, max_length=MAX_SQL_BYTES)]
Params = Annotated[
    Object,
    Field(description="A value for each :name in the SQL. Lists and objects are bound as JSON."),
]
#: Some models send an empty string for every argument that they do not need.
ProposalId = Annotated[Name | None, BeforeValidator(lambda value: None if value == "" else value)]


class OfOneAgent(Input):
    agent: Name | None = Field(
        None,
        description="The agent whose database to use. Only the owner can choose, and the default "
        "is main.",
    )

    def whose(self, ctx: Context) -> str:
        """Return the agent whose database to use. Raise Forbidden if an agent names another."""
        if not ctx.caller.is_owner:
            if self.agent not in (None, ctx.caller.name):
                raise Forbidden(
                    "An agent can use only its own scratch database.", hint="Leave out `agent`."
                )
            return ctx.caller.name
        return require_agent(ctx.db, agent_name(self.agent or "main")).name


class ScratchInput(OfOneAgent):
    draft: ProposalId = Field(
        None,
        description="The id of your pending proposal. The database is read as it would be after "
        "that proposal is approved.",
    )


class ScratchQuery(ScratchInput):
    sql: Sql = Field(description="One SELECT in SQLite's dialect, with :name for each value.")
    params: Params = {}
    limit: Limit | None = Field(
        None,
        description="The most rows to return. Without a limit, a result of more than 1,000 rows "
        "is an error.",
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


@contextmanager
def _reading(ctx: Context, args: ScratchInput) -> Iterator[tuple[Context, ScratchFile]]:
    """Yield the context and the file to read: the real database, or a draft's working copy."""
    if args.draft is None:
        yield ctx, ScratchFile.of(ctx.store, args.whose(ctx))
        return
    agent = None if ctx.caller.is_owner and args.agent is None else args.whose(ctx)
    with drafts.reading(ctx, args.draft, agent) as found:
        yield found


@operation("scratch.query", effect=READ, standalone=True, slow=True)
def query(ctx: Context, args: ScratchQuery) -> Rows:
    """Run read-only SQL on your own database. CTEs, window functions and JSON functions work."""
    statements = split_sql(args.sql)
    if len(statements) != 1:
        raise InvalidInput("A query is exactly one statement.", hint="Send one in each call.")
    asked = Query(statements[0], args.params, args.limit, MAX_ROWS, MAX_REPLY_BYTES)
    seconds, watch = ctx.store.settings.scratch_query_seconds, Watch(ctx)
    with (
        _reading(ctx, args) as (reader, file),
        watch.within(seconds),
        acquire_slot(ctx, "query", watch),
        borrow(watch) as worker,
        explain_pending_schema(reader, file.agent),
    ):
        return worker.call(query_file, file, asked, seconds)


@operation("scratch.schema", effect=READ, standalone=True, slow=True)
def schema(ctx: Context, args: ScratchInput) -> Schema:
    """List your own tables with their columns and row counts, and any pending schema changes."""
    tables: list[ScratchTable] = []
    with _reading(ctx, args) as (reader, file), open_file(file) as db, db.reading():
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
        for proposal_id, step in waiting_steps(reader, file.agent)
    ]
    return {"rows": tables, "truncated": False, "waiting": waiting}

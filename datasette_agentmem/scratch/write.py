"""`scratch.write`: previewing an agent's statements, and applying them with a receipt."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..core.changes.preview import Preview
from ..core.errors import AgentMemError, InvalidInput, LimitExceeded
from ..core.operations.context import Context
from ..core.operations.inputs import VERBATIM, Input, Many, Reasoned, from_json_text
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from ..core.storage.database import Database
from .files import RECEIPTS, ScratchInput, open_scratch
from .frozen import frozen
from .quota import Quota
from .read import Params, Sql
from .sandbox import split_sql
from .sprawl import TableShape, read_shapes, resemblance
from .statements import Statements
from .waiting import explaining_waits, waiting_steps

MAX_STATEMENTS = 1000

# What passed its preview must not fail at approval because the machine is busier.
_APPROVAL_PATIENCE = 3


class Statement(Input):
    sql: Sql = Field(description="CREATE, ALTER, DROP, INSERT, UPDATE or DELETE, using :name.")
    params: Params = {}


def _bare_sql(value: Any) -> Any:
    value = from_json_text(value)
    return {"sql": value} if isinstance(value, str) else value


class Write(Reasoned, ScratchInput):
    statements: Annotated[Many[Annotated[Statement, BeforeValidator(_bare_sql)]], VERBATIM] = Field(
        min_length=1, max_length=MAX_STATEMENTS, description="They run in order, all or nothing."
    )


class Applied(Result):
    """Only for the owner's own write, or a retry after approval. An agent's write waits."""

    summary: str


class _LockedScratch:
    def __init__(self, ctx: Context, db: Database, args: Write, budget: Quota) -> None:
        self._ctx, self._db, self._args, self._budget = ctx, db, args, budget
        self._agent = args.whose(ctx)
        db.run(
            f"create table if not exists {RECEIPTS} "
            "(proposal_id text primary key, applied_at text not null) strict, without rowid"
        )

    def has_receipt(self, proposal_id: str) -> bool:
        sql = f"select 1 from {RECEIPTS} where proposal_id = :id"
        return bool(self._db.value(sql, id=proposal_id))

    def run(self, proposal_id: str, proposed_at: str) -> Preview:
        running = Statements(self._db, self._budget)
        statements = self._statements()
        with (
            frozen(self._db, seed=proposal_id, now=proposed_at),
            explaining_waits(self._ctx, self._agent),
        ):
            idle = []
            for number, (sql, params) in enumerate(statements, 1):
                try:
                    if running.run(sql, params) == 0:
                        idle.append(str(number))
                except AgentMemError as error:
                    if len(statements) > 1:
                        error.message = f"Statement {number}: {error.message}"
                    raise
            running.check()
        if idle and running.previewer.steps:
            running.previewer.warn(f"No row is touched by statement {', '.join(idle[:20])}.")
        for warning in self._sprawl(running):
            running.previewer.warn(warning)
        return running.previewer.finish()

    def commit(self, proposal_id: str) -> None:
        self._db.run(
            f"insert into {RECEIPTS} (proposal_id, applied_at) values (:id, :now)",
            id=proposal_id,
            now=self._ctx.now,
        )
        self._db.connection.commit()

    def _statements(self) -> list[tuple[str, dict[str, Any]]]:
        statements = [
            (sql, given.params) for given in self._args.statements for sql in split_sql(given.sql)
        ]
        if not statements:
            raise InvalidInput("There is no SQL to run.", hint="Give at least one statement.")
        if len(statements) > MAX_STATEMENTS:
            raise LimitExceeded(
                f"A write holds at most {MAX_STATEMENTS:,} statements.",
                hint="Insert many rows at once: INSERT ... SELECT ... FROM json_each(:rows).",
            )
        return statements

    def _sprawl(self, running: Statements) -> Iterator[str]:
        created = {step["table"] for step in running.previewer.steps if step["action"] == "create"}
        if not created:
            return
        # The schema as it would end up, so that rebuilding a table is not taken for copying it.
        shapes = read_shapes(self._db)
        others = [(shape, "the table") for shape in shapes if shape.name not in created]
        others += [
            (TableShape.proposed(step), "the proposed table")
            for _, step in waiting_steps(self._ctx, self._agent)
            if step["action"] == "create"
        ]
        for shape in (shape for shape in shapes if shape.name in created):
            for other, which in others:
                if how := resemblance(shape, other):
                    yield (
                        f"The new table {shape.name} resembles {which} {other.name} ({how}). "
                        f"Adding a column or rows to {other.name} may be better."
                    )
            others.append((shape, "the new table"))


@contextmanager
def _lock(ctx: Context, args: Write, *, create: bool) -> Iterator[_LockedScratch]:
    settings = ctx.store.settings
    seconds = settings.scratch_write_seconds * (_APPROVAL_PATIENCE if create else 1)
    with open_scratch(ctx.store, args.whose(ctx), create=create) as db, db.writing():
        yield _LockedScratch(ctx, db, args, Quota(seconds=seconds, file_mb=settings.scratch_max_mb))
        db.connection.rollback()


@operation("scratch.write", effect=WRITE, slow=True, external_database=_lock)
def write(ctx: Context, args: Write) -> Applied:
    """Propose a change to your own database. Nothing changes until the owner approves it.

    Call scratch.schema first, and reuse a table that fits rather than create a similar one.
    Put related statements in one call, such as a CREATE TABLE and its INSERTs: they are one
    approval. The SQL is tried at once, so mistakes come straight back to you.
    """
    raise AssertionError("The gate runs this through its `external_database`, as a proposal")

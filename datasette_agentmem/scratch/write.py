"""`scratch.write`: previewing an agent's statements, and applying them with a receipt."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..core.changes.preview import Preview, Window
from ..core.errors import Forbidden
from ..core.gate.drafts import MAX_STATEMENTS, extensions
from ..core.operations.context import Context
from ..core.operations.external_database import LockedDraft
from ..core.operations.inputs import VERBATIM, Input, Many, Reasoned, from_json_text
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from .drafts import PREVIEW_TIME_FACTOR, REPLAY_TIME_FACTOR, extending, steps_of
from .files import ScratchFile
from .read import OfOneAgent, Params, ProposalId, Sql
from .transaction import Transaction, begin
from .undo import lock_for_undo
from .waiting import explain_pending_schema, proposed_tables
from .workers import Watch, Worker, acquire_slot, borrow

# Approval gets this many times the preview's time limit, so that a write that was previewed
# successfully does not time out just because the machine is busier.
_APPROVAL_TIME_FACTOR = 3


class Statement(Input):
    sql: Sql = Field(description="CREATE, ALTER, DROP, INSERT, UPDATE or DELETE, using :name.")
    params: Params = {}


def _bare_sql(value: Any) -> Any:
    value = from_json_text(value)
    return {"sql": value} if isinstance(value, str) else value


class Write(Reasoned, OfOneAgent):
    statements: Annotated[Many[Annotated[Statement, BeforeValidator(_bare_sql)]], VERBATIM] = Field(
        min_length=1,
        # On approval, a whole draft is validated as one write. A single call has a lower limit.
        max_length=MAX_STATEMENTS,
        description="The SQL statements. They run in order, in one transaction.",
    )
    extends: ProposalId = Field(
        None,
        # This only selects the draft, so it is not stored in the proposal or included in its hash.
        exclude=True,
        description="The id of your pending proposal. These statements are added to that proposal.",
    )


class Applied(Result):
    """Returned for the owner's own write, or a retry after approval.

    An agent's write is pending.
    """

    summary: str


class _LockedScratch:
    """The main process's proxy for a `Transaction` that is open in a worker."""

    def __init__(
        self, ctx: Context, args: Write, worker: Worker, watch: Watch, seconds: float
    ) -> None:
        self._ctx, self._args, self._worker, self._watch = ctx, args, worker, watch
        self._seconds = seconds
        self._agent = args.whose(ctx)

    def has_receipt(self, proposal_id: str) -> bool:
        return self._worker.call_held(Transaction.has_receipt, proposal_id)

    def run(self, proposal_id: str, proposed_at: str, window: Window | None = None) -> Preview:
        ctx, call, given = self._ctx, self._worker.call_held, self._args.given()["statements"]
        steps = steps_of(given, proposal_id, proposed_at, extensions(ctx, proposal_id))
        factor = PREVIEW_TIME_FACTOR if len(steps) == 1 else REPLAY_TIME_FACTOR
        with self._watch.within(self._seconds * factor), explain_pending_schema(ctx, self._agent):
            creates = call(Transaction.run, steps, window)
            return call(Transaction.preview, proposed_tables(ctx, self._agent) if creates else [])

    def inverse(self) -> str:
        return self._worker.call_held(Transaction.inverse)

    def commit(self, proposal_id: str) -> None:
        # There is no deadline here. A timeout marks the proposal as failed, but the commit may have
        # succeeded.
        self._worker.call_held(Transaction.commit, proposal_id, self._ctx.now)


@contextmanager
def _lock(ctx: Context, args: Write, *, create: bool) -> Iterator[_LockedScratch]:
    """Open a write transaction in a worker.

    `create` is true once the write is approved. It then skips the concurrency limit, and revoking
    the caller's token does not stop it.
    """
    seconds = ctx.store.settings.scratch_write_seconds * (_APPROVAL_TIME_FACTOR if create else 1)
    file, watch = ScratchFile.of(ctx.store, args.whose(ctx)), Watch(ctx, revocable=not create)
    with ExitStack() as stack:
        if not create:
            with watch.within(seconds):
                stack.enter_context(acquire_slot(ctx, "preview", watch))
        worker = stack.enter_context(borrow(watch))
        stack.enter_context(worker.holding(begin, file, create, seconds))
        yield _LockedScratch(ctx, args, worker, watch, seconds)


class _ScratchDatabase:
    __call__ = staticmethod(_lock)

    def extends(self, args: Write) -> str | None:
        return args.extends

    def drafting(self, ctx: Context, args: Write) -> AbstractContextManager[LockedDraft]:
        args.whose(ctx)
        if ctx.caller.is_owner:
            raise Forbidden(
                "Only the agent that made a proposal can add to it.",
                hint="Leave out `extends`: the owner's writes run at once.",
            )
        return extending(ctx, args.given()["statements"])


@operation(
    "scratch.write",
    effect=WRITE,
    slow=True,
    external_database=_ScratchDatabase(),
    external_undo=lock_for_undo,
)
def write(ctx: Context, args: Write) -> Applied:
    """Propose a change to your own database. Nothing changes until the owner approves it.

    Call scratch.schema first, and reuse a table that fits rather than create a similar one. Put
    related statements, such as a CREATE TABLE and its INSERTs, in one call so that they need only
    one approval. The SQL is tried immediately as a dry run, so you see any errors at once.

    For a job of many steps, pass the first reply's proposal_id as `extends` in each later write,
    and as `draft` in scratch.query. The owner then approves the whole job once.
    """
    raise AssertionError("The gate runs this through its `external_database`, as a proposal")

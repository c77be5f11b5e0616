"""Following and deciding proposals. Agents see their own; only the owner decides."""

import time
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import Conflict, StorageError
from ..core.gate import approval, proposals
from ..core.gate.agents import refuse_paused
from ..core.gate.proposals import STATE_SQL, Proposal, State
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Line, Name, NotBoolean, Page
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result

MAX_WAIT_SECONDS = 120
POLL_SECONDS = 0.1


class OneProposal(Input):
    id: Name = Field(description="The `proposal_id` that the write returned.")


class Approve(OneProposal):
    revision: Id | None = Field(
        None, description="The revision you looked at. If there is a newer one, nothing is applied."
    )


class Reject(OneProposal):
    reason: Line | None = Field(None, description="Why not, for the agent to read.")


class Wait(OneProposal):
    timeout_seconds: Annotated[float, Field(ge=0, le=MAX_WAIT_SECONDS), NotBoolean] = Field(
        30, description="How long to wait before answering that it is still pending."
    )


class ListProposals(Page):
    state: Literal[State, "decided", "all"] = Field(
        "pending", description="Pending proposals come oldest first, any others newest first."
    )
    agent: Name | None = Field(None, description="Only this agent's. An agent sees only its own.")


class ListedProposal(TypedDict):
    id: str
    state: State
    agent: str
    operation: str
    summary: str
    destructive: bool
    reason: str | None
    note: str | None
    revision: int
    created_at: str
    expires_at: str
    decided_at: str | None


class Proposals(Result):
    rows: list[ListedProposal]
    next: str | None
    #: How many are waiting in all, and since when.
    pending_count: int
    oldest_pending_at: str | None


class Recovered(Result):
    recovered: int


@operation("approvals.list", effect=READ, scoped=False)
def list_proposals(ctx: Context, args: ListProposals) -> Proposals:
    """List proposals: by default, those still waiting for the owner."""
    visible = "(:is_owner or agent = :caller) and (:agent is null or agent = :agent)"
    who = {"is_owner": ctx.caller.is_owner, "caller": ctx.caller.name, "agent": args.agent}
    waiting = "state = 'pending' and expires_at > :now"
    wanted, beyond, order = {
        "pending": (waiting, ">", "asc"),
        "decided": (f"not ({waiting})", "<", "desc"),
    }.get(args.state, (f":state in ('all', {STATE_SQL})", "<", "desc"))
    rows = ctx.db.rows(
        f"""
        select number, id, {STATE_SQL} as state, agent, operation,
          json_extract(effect, '$.summary') as summary,
          json_extract(effect, '$.destructive') as destructive,
          reason, note, revision, created_at, expires_at, decided_at
        from proposals
        where {visible} and {wanted} and (:after is null or number {beyond} :after)
        order by number {order} limit :limit + 1
        """,
        state=args.state,
        after=args.after(),
        limit=args.limit,
        now=ctx.now,
        **who,
    )
    totals = ctx.db.one(
        f"""
        select count(*) as pending_count, min(created_at) as oldest_pending_at
        from proposals where {visible} and {waiting}
        """,
        now=ctx.now,
        **who,
    )
    page: Proposals = args.cut(rows, key="number") | totals
    for row in rows:
        del row["number"]
        row["destructive"] = bool(row["destructive"])
    return page


@operation("approvals.get", effect=READ, scoped=False, standalone=True, slow=True)
def get(ctx: Context, args: OneProposal) -> Proposal:
    """Show a proposal: its state, its effect, and its result or the reason it was rejected."""
    return approval.finish(ctx, args.id)


@operation("approvals.wait", effect=READ, scoped=False, standalone=True, slow=True)
def wait(ctx: Context, args: Wait) -> Proposal:
    """Wait for the owner to decide a proposal. If time runs out, its state is still `pending`."""
    deadline = time.monotonic() + args.timeout_seconds
    while (proposal := approval.finish(ctx, args.id))["state"] in ("pending", "approved"):
        left = deadline - time.monotonic()
        if left <= 0 or ctx.store.closed.wait(min(left, POLL_SECONDS)):
            break
        ctx.set_time(ctx.store.now())
        refuse_paused(ctx.db, ctx.caller)
    return proposal


def still_waiting(ctx: Context) -> set[str]:
    """The ids of the caller's undecided proposals, for a server that waits without a thread."""
    return set(
        ctx.db.column(
            """
            select id from proposals
            where state = 'pending' and expires_at > :now and (:is_owner or agent = :caller)
            """,
            now=ctx.now,
            is_owner=ctx.caller.is_owner,
            caller=ctx.caller.name,
        )
    )


@operation("approvals.withdraw", effect=WRITE, scoped=False, standalone=True, slow=True)
def withdraw(ctx: Context, args: OneProposal) -> Proposal:
    """Take back a proposal of yours that is still waiting."""
    return _close(ctx, args.id, "withdrawn", None)


@operation("approvals.approve", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def approve(ctx: Context, args: Approve) -> Proposal:
    """Apply a proposal, once however often this is called.

    Check `state` in the reply. If the rows have changed since the preview, nothing is applied
    and it is `pending` again, with its new effect. If it can no longer run, it is `failed`.
    """
    return approval.approve(ctx, args.id, args.revision)


@operation("approvals.reject", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def reject(ctx: Context, args: Reject) -> Proposal:
    """Refuse a proposal, with a reason for the agent if you like."""
    return _close(ctx, args.id, "rejected", args.reason or None)


@operation("approvals.recover", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def recover(ctx: Context, args: Input) -> Recovered:
    """Finish any approval that a crash cut short. Starting a server, and upkeep, do this too."""
    cut_short = ctx.db.column(
        "select id from proposals where state = 'approved' order by decided_at, rowid"
    )
    recovered = 0
    for proposal_id in cut_short:
        # One whose scratch file is damaged stays approved until that file is restored.
        with suppress(StorageError):
            approval.finish(ctx, proposal_id)
            recovered += 1
    return {"recovered": recovered}


def _close(ctx: Context, proposal_id: str, state: State, note: str | None) -> Proposal:
    with ctx.db.writing():
        proposal = proposals.load(ctx, proposal_id)
        if proposal["state"] == "pending":
            proposals.decide(ctx, proposal, state, note)
        elif proposal["state"] != state:
            raise Conflict(
                f"Proposal {proposal_id} cannot be {state}. {proposal['message']}",
                hint="Only a proposal that is still waiting can be.",
            )
        return proposals.load(ctx, proposal_id)

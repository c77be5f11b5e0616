"""Listing, awaiting and deciding proposals. Agents see their own, and only the owner decides."""

import json
import time
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.changes.preview import Window
from ..core.changes.steps import SampleRow
from ..core.errors import Conflict, NotFound, StorageError
from ..core.gate import approval, copies, proposal_view, proposals, undoing
from ..core.gate.agents import refuse_paused
from ..core.gate.proposal_view import STATE_SQL, Proposal, State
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
        None,
        description="The revision that you reviewed. If the proposal has a newer revision, "
        "nothing is applied.",
    )


class Reject(OneProposal):
    reason: Line | None = Field(
        None, description="Why you rejected the proposal. The agent can read this."
    )


class Wait(OneProposal):
    timeout_seconds: Annotated[float, Field(ge=0, le=MAX_WAIT_SECONDS), NotBoolean] = Field(
        30, description="How long to wait for a decision before returning the pending proposal."
    )


class ListRows(OneProposal):
    step: Annotated[int, Field(ge=0), NotBoolean] = Field(
        0, description="The index of a step in the proposal's effect, starting from 0."
    )
    offset: Annotated[int, Field(ge=0), NotBoolean] = Field(
        0, description="How many of the step's rows to skip."
    )


class StepRows(Result):
    rows: list[SampleRow]
    #: How many rows the step has in all.
    total: int
    #: The `offset` of the next page, or null if this is the last.
    next_offset: int | None
    revision: int


class ListProposals(Page):
    state: Literal[State, "decided", "all"] = Field(
        "pending",
        description="Only proposals in this state. Pending proposals are listed oldest first, and "
        "all others newest first.",
    )
    agent: Name | None = Field(
        None, description="Only this agent's proposals. An agent only ever sees its own."
    )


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
    undo_until: str | None
    undone_at: str | None


class Proposals(Result):
    rows: list[ListedProposal]
    next: str | None
    #: The number of pending proposals on all pages, and when the oldest was made.
    pending_count: int
    oldest_pending_at: str | None


class Recovered(Result):
    recovered: int


@operation("approvals.list", effect=READ, scoped=False)
def list_proposals(ctx: Context, args: ListProposals) -> Proposals:
    """List proposals. By default, this lists those that are waiting for the owner's approval."""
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
          reason, note, revision, created_at, expires_at, decided_at, undone_at, applied_at,
          iif(:is_owner, effect, null) as effect, _undoable.summary as kept_summary
        from proposals left join _undoable on proposal_id = id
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
        effect, kept, applied_at = map(row.pop, ("effect", "kept_summary", "applied_at"))
        row["undo_until"] = (
            copies.undo_until(ctx, applied_at) if row["state"] == "applied" else None
        )
        if effect:
            row["summary"] = proposal_view.owners_summary(json.loads(effect), kept)
    return page


@operation("approvals.get", effect=READ, scoped=False, standalone=True, slow=True)
def get(ctx: Context, args: OneProposal) -> Proposal:
    """Show a proposal: its state, its effect, and its result or the reason it was rejected."""
    return approval.finish(ctx, args.id)


@operation("approvals.rows", effect=READ, audience=Audience.OWNER, standalone=True, slow=True)
def list_rows(ctx: Context, args: ListRows) -> StepRows:
    """Page through all the rows that one step of a pending proposal would change."""
    proposal = proposal_view.load(ctx, args.id)
    if proposal["state"] != "pending":
        raise Conflict(
            f"Proposal {args.id} is no longer waiting. {proposal['message']}",
            hint="approvals.get shows a sample of its rows.",
        )
    if args.step >= len(steps := proposal["effect"]["steps"]):
        raise NotFound(
            f"Proposal {args.id} has no step {args.step}.", hint="Steps are counted from 0."
        )
    step = steps[args.step]
    earlier = sum(
        (s["table"], s["action"]) == (step["table"], step["action"]) for s in steps[: args.step]
    )
    window = Window(step["table"], step["action"], earlier, args.offset)
    if (preview := approval.sample(ctx, proposal, window)) is None:
        raise Conflict(
            "The rows have changed since this proposal was previewed.",
            hint="Open the proposal again to see its current effect.",
        )
    proposal_view.drop_names(preview.effect)
    rows = preview.effect["steps"][args.step]["sample"]
    end = args.offset + len(rows)
    return {
        "rows": rows,
        "total": step["rows"],
        "next_offset": end if rows and end < step["rows"] else None,
        "revision": proposal["revision"],
    }


@operation("approvals.wait", effect=READ, scoped=False, standalone=True, slow=True)
def wait(ctx: Context, args: Wait) -> Proposal:
    """Wait for the owner to decide a proposal. After a timeout, its state is still `pending`."""
    deadline = time.monotonic() + args.timeout_seconds
    while (proposal := approval.finish(ctx, args.id))["state"] in ("pending", "approved"):
        left = deadline - time.monotonic()
        if left <= 0 or ctx.store.closed.wait(min(left, POLL_SECONDS)):
            break
        ctx.set_time(ctx.store.now())
        refuse_paused(ctx.db, ctx.caller)
    return proposal


def still_waiting(ctx: Context) -> set[str]:
    """Return the ids of the caller's pending proposals. The server polls this without a thread."""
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
    """Withdraw one of your own pending proposals."""
    return _close(ctx, args.id, "withdrawn", None)


@operation("approvals.approve", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def approve(ctx: Context, args: Approve) -> Proposal:
    """Approve a proposal and apply it. Calling this again does not apply it twice.

    Check `state` in the reply. If the rows have changed since the preview, nothing is applied, and
    the proposal is `pending` again with an updated effect. If the write can no longer run, the
    proposal is `failed`.
    """
    return approval.approve(ctx, args.id, args.revision)


@operation("approvals.reject", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def reject(ctx: Context, args: Reject) -> Proposal:
    """Reject a proposal, optionally with a reason for the agent."""
    return _close(ctx, args.id, "rejected", args.reason or None)


@operation("approvals.recover", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def recover(ctx: Context, args: Input) -> Recovered:
    """Finish any approval or undo that was interrupted by a crash.

    This also runs automatically when a server starts and during upkeep.
    """
    interrupted = ctx.db.column(
        """
        select id from proposals where state = 'approved'
          or id in (select proposal_id from _undoable where undoing is not null)
        order by decided_at, rowid
        """
    )
    recovered = 0
    for proposal_id in interrupted:
        # If its scratch file is damaged, the proposal stays approved until the file is restored.
        with suppress(StorageError):
            undoing.settle(ctx, approval.finish(ctx, proposal_id))
            recovered += 1
    return {"recovered": recovered}


def _close(ctx: Context, proposal_id: str, state: State, note: str | None) -> Proposal:
    """Reject or withdraw a pending proposal. Repeating the same decision changes nothing."""
    with ctx.db.writing():
        proposal = proposal_view.load(ctx, proposal_id)
        if proposal["state"] == "pending":
            proposals.decide(ctx, proposal, state, note)
        elif proposal["state"] != state:
            raise Conflict(
                f"Proposal {proposal_id} cannot be {state}. {proposal['message']}",
                hint=f"Only a pending proposal can be {state}.",
            )
        return proposal_view.load(ctx, proposal_id)

"""A proposal as a caller sees it: its fields, its state in words, and what is withheld."""

import json
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from ..changes.steps import Outcome, summarise
from ..errors import AgentMemError, NotFound
from ..operations.context import Context
from ..operations.results import Pending
from . import copies, policy, scrub
from .agents import find_caller
from .visibility import WITHHELD, blanked, hidden_tables

State = Literal["pending", "approved", "applied", "rejected", "withdrawn", "expired", "failed"]

#: This operation's proposals hold only the agent's own description, and no computed effect.
REQUEST = "approvals.request"

#: Expiry is worked out when read, so it needs no scheduler.
STATE_SQL = "iif(state = 'pending' and expires_at <= :now, 'expired', state)"


class Proposal(TypedDict):
    ok: NotRequired[Literal[True]]
    id: str
    state: State
    #: The state in a sentence.
    message: str
    agent: str
    operation: str
    args: dict[str, Any]
    #: The agent's own words.
    reason: str | None
    #: What it would change; once applied, what it did change.
    effect: Outcome
    #: Goes up each time the effect has to be worked out anew.
    revision: int
    created_at: str
    expires_at: str
    decided_by: str | None
    decided_at: str | None
    #: The owner's reason for rejecting it, or why it failed.
    note: str | None
    #: The operation's own result, once applied.
    result: dict[str, Any] | None
    #: When its agent last added statements to it, unless it has gone stale since.
    extended_at: str | None
    #: Until when the owner can undo it. Null if it cannot be undone.
    undo_until: str | None
    #: When the owner undid it. Its state stays `applied`.
    undone_at: str | None


def load(ctx: Context, proposal_id: str) -> Proposal:
    """Load a proposal. The owner can load any, and an agent only its own."""
    row = ctx.db.one(
        f"""
        select id, {STATE_SQL} as state, agent, operation, args, reason, effect, revision,
          created_at, expires_at, decided_by, decided_at, note, result, mentions, extended_at,
          undone_at, applied_at, summary
        from proposals left join _undoable on proposal_id = id
        where id = :id and (:is_owner or agent = :caller)
        """,
        id=proposal_id,
        now=ctx.now,
        is_owner=ctx.caller.is_owner,
        caller=ctx.caller.name,
    )
    if row is None:
        raise NotFound(f"There is no proposal {proposal_id!r}.", hint="approvals.list shows them.")
    for name in ("args", "effect", "result"):
        row[name] = row[name] and json.loads(row[name])
    mentions, erases = json.loads(row.pop("mentions")), row["effect"].pop("erases", None)
    until, kept_summary = copies.undo_until(ctx, row.pop("applied_at")), row.pop("summary")
    proposal: Proposal = row | {"undo_until": until if row["state"] == "applied" else None}
    effect = proposal["effect"]
    effect.setdefault("irreversible", "it was proposed before copies were kept")
    if not ctx.caller.is_owner:
        _withhold(ctx, proposal, mentions)
    else:
        effect["summary"] = owners_summary(effect, kept_summary)
        if proposal["state"] == "pending":
            effect["warnings"][:0] = _lost_rights(ctx, proposal)
            effect["warnings"] += scrub.warnings(ctx, erases, but=proposal_id) if erases else []
    drop_names(effect)
    proposal["message"] = _message(proposal)
    return proposal


def owners_summary(effect: Outcome, kept: str | None) -> str:
    """Summarise an effect for the owner, including the names of its rows.

    The summary is built on each read, so that a name disappears once its row is forgotten.
    """
    return kept or (
        summarise(effect["steps"], named=True) if effect["steps"] else effect["summary"]
    )


def drop_names(effect: Outcome) -> None:
    for step in effect["steps"]:
        for row in step["sample"]:
            row.pop("name", None)


def _lost_rights(ctx: Context, proposal: Proposal) -> list[str]:
    if (caller := find_caller(ctx.db, proposal["agent"])) is None:
        return [f"Approving will fail: the agent {proposal['agent']} no longer exists."]
    requester = ctx.proposing(proposal["id"], caller, proposal["created_at"])
    try:
        for name in _operations(proposal):
            policy.authorise(requester, ctx.registry.get(name))
    except AgentMemError as error:
        return [f"Approving will fail, as {caller.name} may no longer do this. {error.message}"]
    return []


def _operations(proposal: Proposal) -> list[str]:
    calls = proposal["args"].get("calls", ()) if proposal["operation"] == "batch" else [proposal]
    return [call["operation"] for call in calls]


def _withhold(ctx: Context, proposal: Proposal, mentions: list[str]) -> None:
    """Remove what the agent may not read. Its scopes or a row's privacy may have changed."""
    subjects = {name.partition(".")[0] for name in _operations(proposal)} - {"approvals"}
    is_closed = not all(map(ctx.caller.may, subjects))
    steps = proposal["effect"]["steps"]
    # A scratch table can have the same name as one of ours, so table names are only checked for
    # proposals that mention rows of the main file.
    tables = [step["table"] for step in steps] if mentions else []
    hidden = hidden_tables(ctx, mentions, tables)
    for step in steps:
        if is_closed or step["table"] in hidden:
            step["sample"] = []
    if is_closed or hidden:
        proposal["result"] = None if is_closed else blanked(proposal["result"], WITHHELD)
        proposal["note"] = WITHHELD if proposal["state"] == "failed" else proposal["note"]


def pending_reply(ctx: Context, proposal: Proposal) -> Pending:
    waits = (
        "Do not act yet: go ahead only once this request's state is `applied`."
        if proposal["operation"] == REQUEST
        else "Nothing has changed yet: this write is waiting for the owner's approval."
    )
    reply: Pending = {
        "ok": True,
        "pending": True,
        "proposal_id": proposal["id"],
        "message": (
            f"{waits} Call approvals.wait or approvals.get with the proposal's id to learn the "
            "decision."
        ),
        "summary": proposal["effect"]["summary"],
        "warnings": proposal["effect"]["warnings"],
        "url": ctx.store.url(f"-/agentmem/approvals/{proposal['id']}"),
    }
    if proposal["revision"] > 1:
        reply["revision"] = proposal["revision"]
    return reply


def _message(proposal: Proposal) -> str:
    if proposal["undone_at"]:
        part = "partly " if proposal["undo_until"] else ""
        return f"Approved and applied, and then {part}undone by the owner."
    if proposal["state"] == "applied" and proposal["operation"] == REQUEST:
        return "Approved. The agent may go ahead."
    if proposal["state"] == "pending" and proposal["extended_at"]:
        return "Waiting for the owner, with what the agent has added. Nothing has changed yet."
    if proposal["state"] == "pending" and proposal["revision"] > 1:
        return (
            "Not applied: the rows changed after the preview. "
            "The new effect is waiting for the owner to review it again."
        )
    return {
        "pending": "Waiting for the owner. Nothing has changed yet.",
        "approved": "Approved, and being applied.",
        "applied": "Approved and applied.",
        "rejected": "Rejected by the owner" + (f": {note}" if (note := proposal["note"]) else "."),
        "withdrawn": "Withdrawn by the agent.",
        "expired": "Expired without a decision. Nothing was changed.",
        "failed": f"Nothing was changed, because it can no longer be applied: {note}",
    }[proposal["state"]]

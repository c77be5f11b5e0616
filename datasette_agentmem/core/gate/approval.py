"""Turning a write into a proposal, and applying an approved proposal exactly once."""

import json
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

from ..changes.fingerprint import same_effect
from ..changes.preview import Preview, Window
from ..errors import AgentMemError, Conflict, Forbidden, StorageError, Unavailable
from ..operations.context import Context
from ..operations.inputs import Input, validate
from ..operations.registry import AnyOperation
from . import copies, drafts, dry_run, policy, proposal_view, proposals
from .agents import find_caller
from .dispatch import read_arguments
from .proposal_view import Proposal
from .scrub import scrub


class _Stale(Exception):
    pass


def propose(
    ctx: Context,
    operation: AnyOperation,
    args: Input,
    request: str,
    on_reply: Callable[[Any], None],
) -> dict[str, Any]:
    """Store a write as a proposal, and return the reply that says it is waiting.

    `request` is a hash of the write. If a proposal with that hash is already waiting, it is reused.
    `on_reply` is called with the reply in the transaction that stores the proposal.
    """
    proposal_id = proposals.new_id()
    preview = None
    # A write to another file is previewed outside the main write lock, so that slow SQL does not
    # block other writers. The loop then runs a second time to store the proposal.
    while True:
        with ctx.db.writing():
            proposal = proposals.find_open(ctx, request)
            if proposal is None:
                proposals.check_room(ctx)
                if operation.external_database is None:
                    proposing = ctx.proposing(proposal_id, ctx.caller, ctx.now)
                    preview = dry_run.preview(proposing, operation, args)
                if preview is not None:
                    proposal = proposals.create(ctx, proposal_id, operation, args, request, preview)
            if proposal is not None:
                reply = dict(proposal_view.pending_reply(ctx, proposal))
                on_reply(reply)
                return reply
        assert operation.external_database is not None
        with operation.external_database(ctx, args, create=False) as file:
            preview = file.run(proposal_id, ctx.now)


def approve(ctx: Context, proposal_id: str, revision: int | None = None) -> Proposal:
    """Apply a proposal if it still does what the owner saw. Repeating this is harmless."""
    # Read the revision before waiting for the lock. Meanwhile a concurrent approval may find the
    # proposal stale and give it a new revision, which our caller has not seen.
    seen = proposal_view.load(ctx, proposal_id)
    # A draft can grow at any time, so an approval that names no revision applies to the revision
    # that the owner was last shown.
    revision = revision or drafts.revision_shown(ctx, proposal_id) or seen["revision"]
    request = _prepare(ctx, seen) if seen["state"] == "pending" else None
    with ctx.db.writing():
        proposal = proposal_view.load(ctx, proposal_id)
        if proposal["state"] not in ("pending", "approved", "applied"):
            raise Conflict(
                f"Proposal {proposal_id} cannot be approved. {proposal['message']}",
                hint="The agent can propose the write again.",
            )
        is_as_seen = proposal["revision"] == revision
        if request is not None and proposal["state"] == "pending" and is_as_seen:
            proposals.decide(ctx, proposal, "approved")
            _apply_or_check(ctx, proposal, request)
    return finish(ctx, proposal_id)


def finish(ctx: Context, proposal_id: str) -> Proposal:
    """Carry out the proposal's write to another file if it is approved, and return the proposal."""
    proposal = proposal_view.load(ctx, proposal_id)
    if proposal["state"] == "approved":
        _apply_external(ctx, proposal)
        proposal = proposal_view.load(ctx, proposal_id)
    if ctx.caller.is_owner and proposal["state"] == "pending":
        drafts.note_shown(ctx, proposal)
    return proposal


def sample(ctx: Context, proposal: Proposal, window: Window) -> Preview | None:
    """Preview a waiting proposal again to get the rows in `window`. Return None if it is stale."""
    requester, operation = _as_requested(ctx, proposal)
    args = read_arguments(requester, operation, proposal["args"])

    def run(window: Window | None) -> Preview:
        if operation.external_database is not None:
            with operation.external_database(requester, args, create=False) as file:
                return file.run(proposal["id"], proposal["created_at"], window)
        with ctx.db.writing(), ctx.db.savepoint(keep=False):
            if window is None:
                return dry_run.preview(requester, operation, args)
            return dry_run.run_recorded(requester, operation, args, window)[1]

    if _is_as_approved(ctx, proposal, preview := run(window)):
        return preview
    preview = run(None)
    with ctx.db.writing():
        now = proposal_view.load(ctx, proposal["id"])
        if (now["state"], now["revision"]) == ("pending", proposal["revision"]):
            proposals.mark_stale(ctx, proposal, preview)
    return None


def _prepare(ctx: Context, proposal: Proposal) -> Input | AgentMemError:
    """Validate a proposal's arguments outside the write lock. An error is returned, not raised."""
    try:
        return read_arguments(*_as_requested(ctx, proposal), proposal["args"])
    except AgentMemError as error:
        return error


def _apply_or_check(ctx: Context, proposal: Proposal, args: Input | AgentMemError) -> None:
    """Recheck the requester's rights, and apply the write here if it is to the main file."""
    try:
        if isinstance(args, AgentMemError):
            raise args
        requester, operation = _as_requested(ctx, proposal)
        policy.authorise(requester, operation)
        if operation.external_database is not None:
            return
        try:
            with ctx.db.savepoint():
                ctx.registry.refresh(ctx.db)
                irreversible = proposal["effect"]["irreversible"]
                with nullcontext() if irreversible else copies.recording(ctx, proposal["id"]):
                    result, preview = dry_run.run_recorded(requester, operation, args)
                if not _is_as_approved(ctx, proposal, preview):
                    raise _Stale
                preview.effect["irreversible"] = irreversible or preview.effect["irreversible"]
                copies.keep(ctx, proposal["id"], preview)
                proposals.mark_applied(ctx, proposal, preview, result)
                scrub(requester)
        except _Stale:
            proposals.mark_stale(ctx, proposal, dry_run.preview(requester, operation, args))
    except AgentMemError as error:
        _fail(ctx, proposal, error)


def _apply_external(ctx: Context, proposal: Proposal) -> None:
    proposal_id = proposal["id"]
    try:
        requester, operation = _as_requested(ctx, proposal)
        # The requester's rights are not checked again, because the owner has already decided and
        # the write may already have been committed.
        args = validate(requester, operation.name, operation.input, proposal["args"])
        assert operation.external_database is not None
        with operation.external_database(requester, args, create=True) as file:
            preview = Preview(proposal["effect"], {})
            if not file.has_receipt(proposal_id):
                # Another process may have held the lock before us and found the proposal stale.
                now = proposal_view.load(ctx, proposal_id)
                if (now["state"], now["revision"]) != ("approved", proposal["revision"]):
                    return
                preview = file.run(proposal_id, proposal["created_at"])
                if not _is_as_approved(ctx, proposal, preview):
                    with ctx.db.writing():
                        proposals.mark_stale(ctx, proposal, preview)
                    return
                inverse = file.inverse()
                with ctx.db.writing():
                    copies.keep(ctx, proposal_id, preview, inverse)
                file.commit(proposal_id)
    except AgentMemError as error:
        with ctx.db.writing():
            _fail(ctx, proposal, error)
        return
    with ctx.db.writing():
        proposals.mark_applied(ctx, proposal, preview, None)


def _as_requested(ctx: Context, proposal: Proposal) -> tuple[Context, AnyOperation]:
    caller = find_caller(ctx.db, proposal["agent"])
    if caller is None:
        raise Forbidden(f"The agent {proposal['agent']} no longer exists.", hint="")
    requester = ctx.proposing(proposal["id"], caller, proposal["created_at"])
    requester.previewed_names = (_fingerprint(ctx, proposal) or {}).get(dry_run.NAMES, {})
    return requester, ctx.registry.get(proposal["operation"])


def _is_as_approved(ctx: Context, proposal: Proposal, preview: Preview) -> bool:
    if (stored := _fingerprint(ctx, proposal)) is None:
        return False
    stored.pop(dry_run.NAMES, None)
    return same_effect(stored, preview.fingerprint)


def _fingerprint(ctx: Context, proposal: Proposal) -> Any:
    stored = ctx.db.value("select fingerprint from proposals where id = :id", id=proposal["id"])
    return stored and json.loads(stored)


def _fail(ctx: Context, proposal: Proposal, error: AgentMemError) -> None:
    # A full disk or a held lock is not the proposal's fault, so it can be approved again later.
    if isinstance(error, StorageError | Unavailable):
        raise error
    copies.erase(ctx.db, proposal["id"])
    proposals.mark_failed(ctx, proposal, error.message)

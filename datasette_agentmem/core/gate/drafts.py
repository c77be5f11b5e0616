"""Drafts, which are waiting scratch proposals that their agent can add more statements to."""

import json
import sqlite3
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..changes.preview import Preview
from ..errors import Conflict, InvalidInput, LimitExceeded
from ..operations.context import Context
from ..operations.external_database import Draft, Extension
from ..operations.inputs import Input
from ..operations.registry import AnyOperation
from . import audit, proposal_view
from .agents import refuse_paused
from .idempotency import request_hash
from .proposal_view import STATE_SQL, Proposal
from .proposals import MAX_WAITING_CHARS

MAX_STATEMENTS, MAX_CHARS = 10_000, 10_000_000

_AFRESH = "Propose these statements afresh, without `extends`."
_NOTING_SECONDS = 0.5
# This matches the limit on a single call's reason, because the stored arguments are validated again
# on approval.
_REASON_CHARS = 2000


def find(ctx: Context, proposal_id: str, operation: str, *, hint: str = _AFRESH) -> Draft:
    """Return the caller's waiting proposal of this operation, or raise an error with `hint`."""
    row = ctx.db.one(
        f"""
        select id, agent, request_hash as version, created_at from proposals
        where id = :id and (:is_owner or agent = :caller) and operation = :operation
          and {STATE_SQL} = 'pending'
        """,
        id=proposal_id,
        is_owner=ctx.caller.is_owner,
        caller=ctx.caller.name,
        operation=operation,
        now=ctx.now,
    )
    if row is not None:
        return Draft(**row)
    proposal = proposal_view.load(ctx, proposal_id)
    if proposal["operation"] != operation:
        raise InvalidInput(
            f"Proposal {proposal_id} is a call of {proposal['operation']}, so it is not a draft.",
            hint=f"Give the proposal_id that {operation} returned.",
        )
    raise Conflict(f"Proposal {proposal_id} is no longer waiting. {proposal['message']}", hint=hint)


def arguments(ctx: Context, proposal_id: str) -> dict[str, Any]:
    stored = ctx.db.value("select args from proposals where id = :id", id=proposal_id)
    return dict(json.loads(stored))


def extensions(ctx: Context, proposal_id: str) -> list[Extension]:
    stored = ctx.db.value("select extensions from proposals where id = :id", id=proposal_id)
    return [Extension(*one) for one in json.loads(stored or "[]")]


def extend(
    ctx: Context,
    operation: AnyOperation,
    args: Input,
    proposal_id: str,
    earlier_reply: Callable[[], dict[str, Any] | None],
    on_reply: Callable[[Any], None],
) -> dict[str, Any]:
    """Add a write to a draft. If a concurrent retry has already added it, return that reply."""
    assert operation.external_database is not None
    given = args.given()
    with operation.external_database.drafting(ctx, args) as copy:
        if earlier := earlier_reply():
            return earlier
        ctx.set_time(ctx.store.now())
        draft = find(ctx, proposal_id, operation.name)
        stored = arguments(ctx, proposal_id)
        start, at = len(stored["statements"]), ctx.now
        stored["statements"] += given["statements"]
        if reason := _joined(stored.get("reason"), given.get("reason")):
            stored["reason"] = reason
        written = json.dumps(stored, ensure_ascii=False)
        _check_room(ctx, proposal_id, len(stored["statements"]), len(written))
        preview, extension = copy.run(draft, start, at)
        version = request_hash(operation.name, [draft.id, draft.version, at, given["statements"]])
        with ctx.db.writing():
            # Check again, because the owner may have decided while the statements ran. Once we hold
            # the lock, a decision has to wait for the new revision.
            ctx.set_time(ctx.store.now())
            refuse_paused(ctx.db, ctx.caller)
            find(ctx, proposal_id, operation.name)
            if earlier := earlier_reply():
                return earlier
            _store(ctx, draft._replace(version=version), written, reason, extension, preview)
            audit.record(ctx, operation.name, "extended", proposal_id=proposal_id)
            reply = dict(proposal_view.pending_reply(ctx, proposal_view.load(ctx, proposal_id)))
            on_reply(reply)
        # The working copy commits after the proposal. If we crash in between, the copy is simply
        # rebuilt.
        copy.commit(version)
    return reply


def note_shown(ctx: Context, proposal: Proposal) -> None:
    """Record which revision of a draft the owner was shown.

    This is skipped if the write lock is busy, so that it never blocks a read.
    """
    if "statements" not in proposal["args"]:
        return
    unnoted = "id = :id and coalesce(shown_revision, 0) < :revision"
    given = {"id": proposal["id"], "revision": proposal["revision"]}
    if ctx.db.value(f"select 1 from proposals where {unnoted}", **given):
        with suppress(sqlite3.OperationalError), ctx.db.writing(wait_seconds=_NOTING_SECONDS):
            ctx.db.run(f"update proposals set shown_revision = :revision where {unnoted}", **given)


def revision_shown(ctx: Context, proposal_id: str) -> int | None:
    """Return the revision that the owner was last shown, or None if unseen or not a draft."""
    shown: int | None = ctx.db.value(
        "select shown_revision from proposals where id = :id and extensions != '[]'", id=proposal_id
    )
    return shown


def _joined(reasons: str | None, reason: str | None) -> str | None:
    """Append a new reason as another line, unless it is a repeat or there is no room."""
    if not (reasons and reason):
        return reasons or reason
    is_new = f"\n{reason}\n" not in f"\n{reasons}\n"
    fits = len(reasons) + len(reason) < _REASON_CHARS
    return f"{reasons}\n{reason}" if is_new and fits else reasons


def _check_room(ctx: Context, proposal_id: str, statements: int, chars: int) -> None:
    if statements > MAX_STATEMENTS or chars > MAX_CHARS:
        raise LimitExceeded(
            f"A draft holds at most {MAX_STATEMENTS:,} statements and {MAX_CHARS:,} characters.",
            hint="Wait for the owner to decide this one, and then start another.",
        )
    others = ctx.db.value(
        """
        select total(length(args)) from proposals
        where agent = :agent and state = 'pending' and expires_at > :now and id != :id
        """,
        agent=ctx.caller.name,
        now=ctx.now,
        id=proposal_id,
    )
    if others + chars > MAX_WAITING_CHARS:
        raise LimitExceeded(
            f"An agent's waiting proposals hold at most {MAX_WAITING_CHARS:,} characters.",
            hint="Wait for the owner, or take some back with approvals.withdraw.",
        )


def _store(
    ctx: Context, draft: Draft, args: str, reason: str | None, added: Extension, preview: Preview
) -> None:
    ctx.db.run(
        """
        update proposals set args = :args, reason = :reason, request_hash = :version,
          effect = :effect, fingerprint = :fingerprint, revision = revision + 1,
          extensions = json_insert(extensions, '$[#]', json(:added)), extended_at = :now
        where id = :id
        """,
        id=draft.id,
        args=args,
        reason=reason,
        version=draft.version,
        effect=json.dumps(preview.effect, ensure_ascii=False),
        fingerprint=json.dumps(preview.fingerprint),
        added=json.dumps(added),
        now=ctx.now,
    )

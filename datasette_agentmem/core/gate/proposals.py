"""Proposals as they are stored: making one, finding one, and moving it between states.

pending ──> applied, rejected, withdrawn, expired or failed
   └──> approved ──> applied, failed, or pending again      (writes to another file)
"""

import json
import os
from typing import Any

from ..changes.preview import Preview
from ..changes.steps import Outcome
from ..errors import LimitExceeded
from ..operations.context import Context
from ..operations.inputs import Input
from ..operations.registry import AnyOperation
from ..text.times import shift
from . import audit, copies
from .proposal_view import STATE_SQL, Proposal, State, load

MAX_WAITING_CHARS = 50_000_000
KEPT_WITHDRAWN, KEPT_WITHDRAWN_CHARS = 20, 1_000_000
#: How long a finished proposal is kept, counted from its expiry time. The audit trail still records
#: who decided it.
KEEP_DAYS = 180


def new_id() -> str:
    # Ids are random so that, after a restore, a new proposal cannot match an old receipt in a
    # scratch file.
    return "p" + os.urandom(6).hex()


def find_open(ctx: Context, request: str) -> Proposal | None:
    """The caller's undecided proposal of this same write."""
    proposal_id = ctx.db.value(
        f"""
        select id from proposals
        where agent = :agent and request_hash = :request and state in ('pending', 'approved')
          and {STATE_SQL} != 'expired'
        """,
        agent=ctx.caller.name,
        request=request,
        now=ctx.now,
    )
    return None if proposal_id is None else load(ctx, proposal_id)


def any_exist(ctx: Context) -> bool:
    return bool(ctx.db.value("select 1 from proposals limit 1"))


def check_room(ctx: Context) -> None:
    most = ctx.store.settings.max_pending_proposals
    waiting = ctx.db.one(
        """
        select count(*) as count, total(length(args)) as size from proposals
        where agent = :agent and state = 'pending' and expires_at > :now
        """,
        agent=ctx.caller.name,
        now=ctx.now,
    )
    if waiting["count"] >= most or waiting["size"] >= MAX_WAITING_CHARS:
        raise LimitExceeded(
            f"{ctx.caller.name} already has {waiting['count']} proposals waiting, and the limit is "
            f"{most}, or {MAX_WAITING_CHARS:,} characters of arguments.",
            hint="Wait for the owner, or take some back with approvals.withdraw.",
        )


def create(
    ctx: Context,
    proposal_id: str,
    operation: AnyOperation,
    args: Input,
    request: str,
    preview: Preview,
) -> Proposal:
    expire(ctx)
    given = args.given()
    ctx.db.run(
        """
        insert into proposals (id, agent, operation, args, reason, request_hash, effect,
          fingerprint, mentions, created_at, expires_at)
        values (:id, :agent, :operation, :args, :reason, :request, :effect,
          :fingerprint, :mentions, :now, :expires_at)
        """,
        id=proposal_id,
        agent=ctx.caller.name,
        operation=operation.name,
        args=_json(given),
        reason=given.get("reason"),
        request=request,
        effect=_effect(preview),
        fingerprint=_json(preview.fingerprint),
        mentions=_json(sorted(preview.mentions)),
        now=ctx.now,
        expires_at=shift(ctx.now, days=ctx.store.settings.proposal_expiry_days),
    )
    audit.record(ctx, operation.name, "proposed", proposal_id=proposal_id)
    return load(ctx, proposal_id)


def expire(ctx: Context) -> None:
    """Store the `expired` state of overdue proposals. Until then, reads compute it."""
    for row in ctx.db.rows(
        """
        update proposals set state = 'expired', fingerprint = null
        where state = 'pending' and expires_at <= :now
        returning id, agent, operation
        """,
        now=ctx.now,
    ):
        audit.record(ctx, row["operation"], "expired", proposal_id=row["id"], actor=row["agent"])


def decide(ctx: Context, proposal: Proposal, state: State, note: str | None = None) -> None:
    """Record the caller's decision: approved, rejected or withdrawn."""
    ctx.db.run(
        """
        update proposals set state = :state, decided_by = :caller, decided_at = :now, note = :note,
          fingerprint = iif(:state = 'approved', fingerprint, null)
        where id = :id
        """,
        id=proposal["id"],
        state=state,
        caller=ctx.caller.name,
        now=ctx.now,
        note=note,
    )
    audit.record(ctx, proposal["operation"], state, proposal_id=proposal["id"])
    if state == "withdrawn":
        _drop_withdrawn(ctx, proposal)


def _drop_withdrawn(ctx: Context, proposal: Proposal) -> None:
    """Delete an agent's older withdrawn proposals, which could otherwise pile up without limit."""
    ctx.db.run(
        """
        delete from proposals where number in (
          select number from (
            select number, count(*) over newer as place,
              total(length(args) + length(effect)) over newer as size
            from proposals where state = 'withdrawn' and agent = :agent
            window newer as (order by decided_at desc, number desc)
          )
          where place > :most or size > :chars
        ) and id != :id
        """,
        agent=proposal["agent"],
        id=proposal["id"],
        most=KEPT_WITHDRAWN,
        chars=KEPT_WITHDRAWN_CHARS,
    )


def prune(ctx: Context) -> int:
    """Delete a batch of proposals that ended long ago, and return how many.

    The newest proposal is always kept, so that its number is not reused.
    """
    return ctx.db.run(
        """
        delete from proposals where number in (
          select number from proposals
          where state in ('applied', 'rejected', 'withdrawn', 'expired', 'failed')
            and id not in (select proposal_id from _undoable)
            and expires_at < :before and number < (select max(number) from proposals)
          limit 500
        )
        """,
        before=shift(ctx.now, days=-KEEP_DAYS),
    )


def mark_applied(
    ctx: Context, proposal: Proposal, done: Preview, result: dict[str, Any] | None
) -> None:
    if ctx.db.run(
        """
        update proposals set state = 'applied', effect = :effect, result = :result,
          mentions = :mentions, fingerprint = null, note = null
        where id = :id and state != 'applied'
        """,
        id=proposal["id"],
        effect=_json(done.effect),
        mentions=_json(sorted(done.mentions)),
        result=result and _json(result),
    ):
        _record_outcome(ctx, proposal, "applied", {"changes": changes(done.effect)})


def changes(effect: Outcome) -> list[dict[str, Any]]:
    """Reduce an effect to actions, tables and row counts, for the audit trail."""
    return [
        {"action": step["action"], "table": step["table"], "rows": step["rows"]}
        for step in effect["steps"]
    ]


def mark_failed(ctx: Context, proposal: Proposal, why: str) -> None:
    if ctx.db.run(
        """
        update proposals set state = 'failed', note = :why, fingerprint = null
        where id = :id and state = 'approved'
        """,
        id=proposal["id"],
        why=why,
    ):
        _record_outcome(ctx, proposal, "failed")


def mark_stale(ctx: Context, proposal: Proposal, preview: Preview) -> None:
    """Put an approved proposal back in front of the owner, with the effect it has now."""
    ctx.db.run(
        """
        update proposals set state = 'pending', effect = :effect, fingerprint = :fingerprint,
          mentions = :mentions, revision = revision + 1, decided_by = null, decided_at = null,
          extended_at = null
        where id = :id
        """,
        id=proposal["id"],
        effect=_effect(preview),
        fingerprint=_json(preview.fingerprint),
        mentions=_json(sorted(preview.mentions)),
    )
    copies.erase(ctx.db, proposal["id"])
    _record_outcome(ctx, proposal, "stale")


def _record_outcome(
    ctx: Context, proposal: Proposal, event: str, details: dict[str, Any] | None = None
) -> None:
    audit.record(
        ctx,
        proposal["operation"],
        event,
        proposal_id=proposal["id"],
        actor=proposal["agent"],
        details=details,
    )


def _effect(preview: Preview) -> str:
    """Serialise an effect together with the rows that it erases.

    Those are used to warn the owner about other proposals that mention them.
    """
    return _json({**preview.effect, "erases": preview.erases} if preview.erases else preview.effect)


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)

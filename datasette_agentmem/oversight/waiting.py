"""Reporting pending proposals in the briefing, the alerts and the digest."""

import json
from collections.abc import Iterator

from ..core.gate.proposal_view import owners_summary
from ..core.operations.context import Context
from ..core.operations.subject import Alert, DigestSection
from ..core.text.quoting import count, quote
from ..core.text.times import age, shift

#: Alerts about an agent's proposals are delayed if it withdrew this many in the last hour.
FREQUENT_WITHDRAWALS = 2
ALERT_DELAY_MINUTES = 20


def owners_title(effect: str, kept: str | None = None) -> str:
    """Return a proposal's summary as the owner sees it, from its effect as JSON."""
    return owners_summary(json.loads(effect), kept)


def briefing_lines(ctx: Context) -> Iterator[str]:
    rows = ctx.db.rows(
        """
        select id, created_at, json_extract(effect, '$.summary') as summary,
          iif(:is_owner, effect, null) as effect, count(*) over () as total
        from proposals
        where state = 'pending' and expires_at > :now and (:is_owner or agent = :caller)
        order by number limit 5
        """,
        now=ctx.now,
        is_owner=ctx.caller.is_owner,
        caller=ctx.caller.name,
    )
    if rows:
        oldest = age(rows[0]["created_at"], ctx.now)
        yield f"{rows[0]['total']} waiting for the owner and not done, the oldest for {oldest}."
    for row in rows:
        summary = owners_title(row["effect"]) if row["effect"] else row["summary"]
        yield f"- {row['id']}: {quote(summary, 120)}"


def alerts(ctx: Context) -> Iterator[Alert]:
    """Yield the alerts for proposals that are pending or about to expire.

    Alerts pass through third-party servers, so they never say what a proposal does.
    """
    waiting = ctx.db.rows(
        """
        select id, created_at, expires_at, julianday(expires_at) - julianday(:now)
          <= min(1, (julianday(expires_at) - julianday(created_at)) / 4) as is_ending
        from proposals where state = 'pending' and expires_at > :now
          -- If an agent keeps withdrawing proposals, alert only for those that stay pending.
          and (created_at <= :settled or agent not in (
            select agent from proposals where state = 'withdrawn' and decided_at > :hour_ago
            group by agent having count(*) >= :restless
          ))
        order by number
        """,
        now=ctx.now,
        settled=shift(ctx.now, minutes=-ALERT_DELAY_MINUTES),
        hour_ago=shift(ctx.now, hours=-1),
        restless=FREQUENT_WITHDRAWALS,
    )
    inbox = "-/agentmem/approvals"

    def all_waiting(_: int) -> str:
        oldest = age(waiting[0]["created_at"], ctx.now)
        return f"{count(len(waiting), 'approval')} waiting, the oldest for {oldest}"

    yield Alert("approvals", {row["id"]: "" for row in waiting}, all_waiting, inbox)
    yield Alert(
        "expiring",
        {row["id"]: "" for row in waiting if row["is_ending"]},
        lambda new: f"{count(new, 'approval expires', 'approvals expire')} within a day",
        inbox,
    )


def digest(ctx: Context) -> Iterator[DigestSection]:
    """Yield counts of pending and failed proposals. Like alerts, they reveal no contents."""
    waiting = ctx.db.one(
        "select count(*) as number, min(created_at) as oldest from proposals "
        "where state = 'pending' and expires_at > :now",
        now=ctx.now,
    )
    if waiting["number"]:
        line = f"{count(waiting['number'], 'approval')}, the oldest for "
        yield DigestSection(30, "Waiting for you", {"": line + age(waiting["oldest"], ctx.now)})
    if failed := ctx.db.column(
        "select id from proposals where state = 'failed' and decided_at > :yesterday",
        yesterday=shift(ctx.now, days=-1),
    ):
        line = f"{count(len(failed), 'approved write')} could not be applied"
        yield DigestSection(45, "Failed", {f"proposal {max(failed)}": line}, is_standing=True)

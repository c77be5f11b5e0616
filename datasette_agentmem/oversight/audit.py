"""Reading the audit trail."""

import json
from typing import Any

from pydantic import Field
from typing_extensions import TypedDict

from ..core.operations.context import Context
from ..core.operations.inputs import Name, Page
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.results import Result

#: `activity` also lists an idle actor if they have an event among this many latest events.
RECENT_EVENTS = 2000


class ListEvents(Page):
    actor: Name | None = Field(None, description="Only events by this agent, or by `owner`.")
    proposal_id: Name | None = Field(None, description="Only this proposal's events.")


class AuditEvent(TypedDict):
    id: int
    occurred_at: str
    actor: str
    operation: str
    event: str
    proposal_id: str | None
    details: dict[str, Any]


class Events(Result):
    rows: list[AuditEvent]
    next: str | None


@operation("audit.list", effect=READ, audience=Audience.OWNER)
def list_events(ctx: Context, args: ListEvents) -> Events:
    """List the audit trail of writes, proposals and decisions, newest first."""
    rows = ctx.db.rows(
        f"""
        select id, occurred_at, actor, operation, event, proposal_id, details from audit_log
        where id < coalesce(:after, 1 << 62) and (:actor is null or actor = :actor)
          {"and proposal_id = :proposal_id" if args.proposal_id else ""}
        order by id desc limit :limit + 1
        """,
        after=args.after(),
        actor=args.actor,
        proposal_id=args.proposal_id,
        limit=args.limit,
    )
    for row in rows:
        row["details"] = json.loads(row["details"])
    page: Events = args.cut(rows)
    return page


def activity(ctx: Context, *, since: str) -> list[Any]:
    """Return each recent actor's last event, and their number of writes after `since`."""
    return ctx.db.rows(
        """
        select actor, occurred_at as last_at, operation as last_operation, writes from (
          select max(id) as id, sum(occurred_at > :since and case event
            when 'done' then operation not in ('batch', 'agents.add', 'approvals.request')
            -- An approved scratch write has no 'done' event, so its 'applied' event counts.
            when 'applied' then not exists (
              select 1 from audit_log where proposal_id = recent.proposal_id and event = 'done'
            )
            else 0 end
          ) as writes
          from audit_log as recent
          where id > min((select max(id) from audit_log) - :events, coalesce(
            (select id from audit_log where occurred_at <= :since order by id desc limit 1), 0
          ))
          group by actor
        ) cross join audit_log using (id)
        order by id desc limit 50
        """,
        since=since,
        events=RECENT_EVENTS,
    )

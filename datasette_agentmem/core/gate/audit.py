"""Writing the audit trail: who, what, when and which ids, but never content."""

import json
from typing import Any

from ..operations.context import Context
from ..storage.database import Database


def record(
    ctx: Context,
    operation: str,
    event: str = "done",
    *,
    proposal_id: str | None = None,
    actor: str | None = None,
    details: dict[str, Any] | None = None,
) -> None:
    """Add a row in the current transaction, so that it commits with the write or not at all."""
    ctx.db.run(
        """
        insert into audit_log (occurred_at, actor, operation, event, proposal_id, details)
        values (:now, :actor, :operation, :event, :proposal_id, :details)
        """,
        now=ctx.now,
        actor=actor or ctx.caller.name,
        operation=operation,
        event=event,
        proposal_id=proposal_id,
        details=json.dumps(details or {}),
    )


def last_id(db: Database) -> int:
    """It goes up with every write that is audited."""
    return int(db.value("select coalesce(max(id), 0) from audit_log"))


def last_at(db: Database) -> str | None:
    at: str | None = db.value("select occurred_at from audit_log order by id desc limit 1")
    return at


def last_writes(db: Database) -> list[Any]:
    """The `name` of each agent and when it last wrote, `at`, the latest first."""
    return db.rows(
        """
        select name, at from agents left join (
          select actor, max(occurred_at) as at from audit_log
          where event = 'done' and operation not like 'agents.%' group by actor
        ) on actor = name
        order by at desc, name limit 20
        """
    )

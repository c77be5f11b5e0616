"""Writing the audit trail. It records who did what, when and to which ids, but never content."""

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
    """Return the id of the latest audit row. It increases with every audited write."""
    return int(db.value("select coalesce(max(id), 0) from audit_log"))


def last_at(db: Database) -> str | None:
    at: str | None = db.value("select occurred_at from audit_log order by id desc limit 1")
    return at


def last_writes(db: Database) -> list[Any]:
    """Return each agent's `name` and the time of its last write, `at`, most recent first."""
    return db.rows(
        """
        select name, at from agents left join (
          select actor, max(occurred_at) as at from audit_log
          where event = 'done' and operation not like 'agents.%' group by actor
        ) on actor = name
        order by at desc, name limit 20
        """
    )

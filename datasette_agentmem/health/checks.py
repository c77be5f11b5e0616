"""Recording and listing health checks. Whether a check is silent is calculated when read."""

import re
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import LimitExceeded, NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Line, Name, NotBoolean, Reasoned, synonyms
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, capped

MAX_CHECKS = 200

SYSTEM_HEALTH = Report(Path(__file__).parent / "reports/system_health.sql")
HEARTBEAT = Report(
    SYSTEM_HEALTH.path.with_name("heartbeat.sql"), parts={"system_health": SYSTEM_HEALTH}
)

Status = Literal["ok", "warning", "failing"]

_STATUS_SYNONYMS = {
    **dict.fromkeys(("true", "healthy", "up", "pass"), "ok"),
    **dict.fromkeys(("warn", "degraded"), "warning"),
    **dict.fromkeys(("false", "fail", "failed", "error", "down", "critical"), "failing"),
}


class RecordCheck(Input):
    name: Name = Field(description="What was checked, such as disk or mail.")
    status: Annotated[Status, synonyms(_STATUS_SYNONYMS)] = Field(
        "ok", description="The result of the check."
    )
    detail: Line | None = Field(
        None, description="A one-line explanation or reading, such as 12 GB free."
    )
    every_seconds: Annotated[int, Field(ge=1, le=366 * 86400), NotBoolean] | None = Field(
        None,
        description="How often you run this check. The value is remembered, and starts as one "
        "day. After twice this long without a report, the check shows as silent.",
    )


class Remove(Reasoned):
    name: Name = Field(description="The check's name.")
    agent: Name | None = Field(
        None, description="The agent that reports the check. The default is you."
    )


class Named(Result):
    name: str


class Check(TypedDict):
    name: str
    status: Literal[Status, "silent"]
    detail: str | None
    agent: str
    checked_at: str
    #: When the reported status last changed.
    changed_at: str
    every_seconds: int


class Checks(Result):
    rows: list[Check]
    truncated: bool


@operation("health.record", effect=WRITE, routine=True)
def record(ctx: Context, args: RecordCheck) -> Named:
    """Report the result of a named health check, replacing your last report of that check."""
    before = _masked_state(ctx, args.name)
    ctx.db.run(
        """
        insert into health_checks (agent, name, status, detail, every_seconds,
          checked_at, changed_at)
        values (:agent, :name, :status, :detail, coalesce(:every, 86400), :now, :now)
        on conflict (agent, name) do update set
          status = :status, detail = :detail, every_seconds = coalesce(:every, every_seconds),
          checked_at = :now, changed_at = iif(status = :status, changed_at, :now)
        """,
        agent=ctx.caller.name,
        name=args.name,
        status=args.status,
        detail=args.detail or None,
        every=args.every_seconds,
        now=ctx.now,
    )
    held = "select count(*) from health_checks where agent = :agent"
    if ctx.db.value(held, agent=ctx.caller.name) > MAX_CHECKS:
        raise LimitExceeded(
            f"An agent can have {MAX_CHECKS} health checks.",
            hint="Use the same name each time, and put what varies in `detail`.",
        )
    # Checks report every few minutes, so only a real change is written to the audit trail.
    if _masked_state(ctx, args.name) != before:
        ctx.wrote("health_checks", args.name)
    return {"name": args.name}


def _masked_state(ctx: Context, name: str) -> tuple[str, int, str] | None:
    """Return a check's state with the numbers in its detail masked, such as free disk space."""
    row = ctx.db.one(
        "select status, every_seconds, detail from health_checks "
        "where agent = :agent and name = :name",
        agent=ctx.caller.name,
        name=name,
    )
    if row is None:
        return None
    return row["status"], row["every_seconds"], re.sub(r"\d[\d.,]*", "0", row["detail"] or "")


@operation("health.list", effect=READ)
def list_checks(ctx: Context, args: Input) -> Checks:
    """List every agent's health checks, with failing and silent checks first."""
    rows = SYSTEM_HEALTH.rows(ctx)
    return capped(rows, MAX_ROWS)


@operation("health.remove", effect=DESTRUCTIVE)
def remove(ctx: Context, args: Remove) -> Named:
    """Remove a health check, so that it is no longer expected to report."""
    agent = args.agent or ctx.caller.name
    sql = "delete from health_checks where agent = :agent and name = :name"
    if not ctx.db.run(sql, agent=agent, name=args.name):
        raise NotFound(
            f"{agent} has no health check named {args.name!r}.",
            hint="health.list shows each check and its agent.",
        )
    ctx.wrote("health_checks", args.name)
    return {"name": args.name}

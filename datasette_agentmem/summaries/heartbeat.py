"""`heartbeat`: what a waking agent should do next."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.gate.policy import may_call
from ..core.operations.context import Context
from ..core.operations.inputs import Days, Input, NotBoolean
from ..core.operations.operation import READ, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result
from ..costs.budgets import BUDGET_STATUS
from ..health.checks import SYSTEM_HEALTH
from ..tasks.rows import TASK_QUEUE

HEARTBEAT = Report(
    Path(__file__).parent / "reports/heartbeat.sql",
    numbers=("days", "limit"),
    parts=(TASK_QUEUE, SYSTEM_HEALTH, BUDGET_STATUS),
    internal=("hide",),
    has_default_limit=True,
)

Section = Literal["overdue", "doing", "next", "stuck", "later", "proposals", "health", "budgets"]


class Wake(Input):
    limit: Annotated[int, Field(ge=1, le=100), NotBoolean] = Field(
        10, description="The most rows in each section."
    )
    days: Days = Field(3, description="How far back to look for decisions on your proposals.")


class HeartbeatItem(TypedDict):
    section: Section
    #: A task's or a proposal's.
    id: int | str | None
    title: str
    status: str
    priority: int | None
    skill: str | None
    note: str | None
    #: When a task is due, a proposal was decided or a check was made.
    at: str | None


class Heartbeat(Result):
    rows: list[HeartbeatItem]
    #: How many there are in each section that has any.
    totals: dict[Section, int]
    truncated: bool


@operation("heartbeat", effect=READ, scoped=False)
def heartbeat(ctx: Context, args: Wake) -> Heartbeat:
    """Find out what to do next.

    It lists overdue tasks, those in hand, those ready in the order of work, those that are stuck
    or not ready yet, what became of your proposals, health checks and budgets.
    """
    hidden = [
        name for name in ("tasks.list", "health.list", "costs.budget") if not may_call(ctx, name)
    ]
    rows = HEARTBEAT.rows(ctx, limit=args.limit, days=args.days, hide=" ".join(hidden))
    totals = {row["section"]: row.pop("total") for row in rows}
    return {"rows": rows, "totals": totals, "truncated": sum(totals.values()) > len(rows)}

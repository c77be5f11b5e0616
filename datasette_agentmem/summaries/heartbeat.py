"""`heartbeat`: what a waking agent should do next."""

import json
from pathlib import Path
from typing import Annotated

from pydantic import Field
from typing_extensions import TypedDict

from ..core.gate.policy import may_call
from ..core.operations.context import Context
from ..core.operations.inputs import Days, Input, NotBoolean
from ..core.operations.operation import READ, operation
from ..core.operations.registry import Registry
from ..core.operations.reports import Report
from ..core.operations.results import Result
from ..core.operations.subject import HeartbeatPart


class Wake(Input):
    limit: Annotated[int, Field(ge=1, le=100), NotBoolean] = Field(
        10, description="The most rows in each section."
    )
    days: Days = Field(3, description="How far back to look for decisions on your proposals.")


class HeartbeatItem(TypedDict):
    #: Such as overdue, doing, next, stuck, later, proposals, health or budgets.
    section: str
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
    totals: dict[str, int]
    truncated: bool


@operation("heartbeat", effect=READ, scoped=False)
def heartbeat(ctx: Context, args: Wake) -> Heartbeat:
    """Find out what to do next.

    It lists overdue tasks, those in hand, those ready in the order of work, those that are stuck
    or not ready yet, what became of your proposals, health checks and budgets.
    """
    hidden = [part.needs for part in _parts(ctx.registry) if not may_call(ctx, part.needs)]
    report = ctx.registry.reports["heartbeat"]
    rows = report.rows(ctx, limit=args.limit, days=args.days, hide=json.dumps(hidden))
    totals = {row["section"]: row.pop("total") for row in rows}
    return {"rows": rows, "totals": totals, "truncated": sum(totals.values()) > len(rows)}


def assemble(registry: Registry) -> Report:
    """One query over every subject's part."""
    parts = _parts(registry)
    selects = (
        f"select * from ({part.report.sql}) where not instr(:hide, '\"{part.needs}\"')"
        for part in parts
    )
    return Report(
        Path(__file__).parent / "reports/heartbeat.sql",
        tuple(function for part in parts for function in part.report.functions),
        numbers=("days", "limit"),
        parts={"parts": "\nunion all\n".join(selects)},
        internal=("hide",),
        has_default_limit=True,
    )


def _parts(registry: Registry) -> list[HeartbeatPart]:
    return [part for subject in registry.subjects.values() for part in subject.heartbeat()]

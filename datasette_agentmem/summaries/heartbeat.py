"""`heartbeat`: what an agent should do next, for an agent that wakes on a schedule."""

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
from . import agenda
from .parts import permitted
from .people import others_in

#: The total for the agenda section is capped at this number.
MOST_COUNTED = 100


class Wake(Input):
    limit: Annotated[int, Field(ge=1, le=100), NotBoolean] = Field(
        10, description="The most rows in each section."
    )
    days: Days = Field(3, description="How far back to look for decisions on your proposals.")


class HeartbeatItem(TypedDict):
    #: Such as reminders, overdue, doing, next, stuck, later, proposals, health, budgets or agenda.
    section: str
    #: The id of the task or proposal.
    id: int | str | None
    title: str
    status: str
    priority: int | None
    skill: str | None
    note: str | None
    #: When a task or a reminder is due, a proposal was decided or a check was made.
    at: str | None


class Heartbeat(Result):
    rows: list[HeartbeatItem]
    #: The total number of items in each section that is not empty.
    totals: dict[str, int]
    truncated: bool


@operation("heartbeat", effect=READ, scoped=False)
def heartbeat(ctx: Context, args: Wake) -> Heartbeat:
    """Find out what to do next.

    The reply lists due reminders, overdue tasks, tasks in progress, ready tasks in queue order, and
    tasks that are stuck or not ready yet. It also has the outcomes of your proposals, health
    checks, budgets and the coming week's agenda.
    """
    hidden = [part.needs for part in _parts(ctx.registry) if not may_call(ctx, part.needs)]
    report = ctx.registry.reports["heartbeat"]
    rows = report.rows(ctx, limit=args.limit, days=args.days, hide=json.dumps(hidden))
    totals = {row["section"]: row.pop("total") for row in rows}
    if coming := _coming(ctx):
        totals["agenda"] = len(coming)
        rows += coming[: args.limit]
    return {"rows": rows, "totals": totals, "truncated": sum(totals.values()) > len(rows)}


def _coming(ctx: Context) -> list[HeartbeatItem]:
    """Return the agenda section.

    It is not part of the canned query, because a shared link to that query would then reveal
    contacts.
    """
    return [
        {
            "section": "agenda",
            "id": item["id"] if item["type"] in ("reminder", "task") else None,
            "title": item["title"],
            "status": item["type"],
            "priority": None,
            "skill": None,
            "note": "; ".join(
                filter(None, [agenda.when(ctx, item), others_in(item), item["note"]])
            ),
            "at": item["at"],
        }
        for item in agenda.items(ctx, limit=MOST_COUNTED, with_overdue=False)
    ]


def assemble(registry: Registry) -> Report:
    """Build one query from every subject's part of the heartbeat."""
    parts = _parts(registry)
    return Report(
        Path(__file__).parent / "reports/heartbeat.sql",
        tuple(function for part in parts for function in part.report.functions),
        numbers=("days", "limit"),
        parts={"parts": permitted(parts)},
        internal=("hide",),
        has_default_limit=True,
    )


def _parts(registry: Registry) -> list[HeartbeatPart]:
    return [part for subject in registry.subjects.values() for part in subject.heartbeat()]

"""Spending reports. Days are calendar days in the owner's time zone."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import Field
from typing_extensions import TypedDict

from ..core.gate.policy import may_call
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Limit, NotBoolean
from ..core.operations.operation import READ, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, capped
from ..core.text.times import local_day

Grouping = Literal["model", "day", "month", "agent", "session_type", "task"]

_MAX_POINTS = 20_000
_FOLDER = Path(__file__).parent / "reports"
DAILY_COSTS = Report(_FOLDER / "daily_costs.sql", numbers=("days", "limit"))
COSTS_BY = Report(
    _FOLDER / "costs_by.sql",
    numbers=("days", "limit"),
    internal=("hide",),
    forms={"by": ("|".join(get_args(Grouping)), f"one of {', '.join(get_args(Grouping))}")},
)


class Daily(Input):
    days: Annotated[int, Field(ge=1, le=36_500), NotBoolean] = Field(
        30, description="How many days to cover, ending with today in the owner's time zone."
    )
    limit: Limit = MAX_ROWS


class Breakdown(Daily):
    by: Grouping = Field(
        "model",
        description="What to group by. Grouping by task counts only the calls that have a task_id.",
    )


class Split(Input):
    by: Literal["model", "session_type", "agent"] = Field(
        "model", description="What to split each day's total by."
    )
    days: Annotated[int, Field(ge=1, le=366), NotBoolean] = Field(
        30, description="How many days to cover, ending with today."
    )


class Point(TypedDict):
    date: str
    name: str
    total_cost: float
    unpriced_calls: int


class Series(Result):
    #: Every day, including those with no calls.
    days: list[str]
    rows: list[Point]
    truncated: bool


class Totals(TypedDict):
    #: In dollars. Unpriced calls are not included.
    total_cost: float
    calls: int
    unpriced_calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int
    #: In dollars: what reading from the cache saved, less what writing to it added.
    cache_savings: float


class DayCost(Totals):
    date: str
    session_type: str


class GroupCost(Totals):
    name: str


class DailyCosts(Result):
    rows: list[DayCost]
    truncated: bool


class GroupedCosts(Result):
    rows: list[GroupCost]
    truncated: bool


@operation("costs.daily", effect=READ)
def daily(ctx: Context, args: Daily) -> DailyCosts:
    """Total the spending for each day and session type, newest first."""
    rows = DAILY_COSTS.rows(ctx, days=args.days, limit=args.limit + 1)
    return capped(rows, args.limit)


@operation("costs.report", effect=READ)
def report(ctx: Context, args: Breakdown) -> GroupedCosts:
    """Total the spending by model, agent, session type, task, day or month.

    Days and months are listed newest first. Other groups are listed most expensive first.
    """
    hide = None if may_call(ctx, "tasks.list") else "titles"
    rows = COSTS_BY.rows(ctx, by=args.by, days=args.days, limit=args.limit + 1, hide=hide)
    return capped(rows, args.limit)


@operation("costs.series", effect=READ)
def series(ctx: Context, args: Split) -> Series:
    """Total each day's spending by model, session type or agent, for a chart. Oldest first."""
    today = local_day(ctx.now, ctx.zone)
    days = [str(today - timedelta(back)) for back in range(args.days - 1, -1, -1)]
    rows = ctx.db.rows(
        f"""
        select day as date, {args.by} as name, sum(cost_nanos) / 1e9 as total_cost,
          sum(unpriced_calls) as unpriced_calls
        from _cost_days where day between :first and :last
        group by day, name order by day, name limit :most + 1
        """,
        first=days[0],
        last=days[-1],
        most=_MAX_POINTS,
    )
    return {**capped(rows, _MAX_POINTS), "days": days}

"""Logging model calls, and their daily totals."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field
from typing_extensions import TypedDict

from ..core.context import Context
from ..core.inputs import MAX_ROWS, Days, Input, Limit, Name, NotBoolean, Time
from ..core.operations import READ, WRITE, operation
from ..core.reports import Report
from ..core.results import Result, Saved

NANOS_PER_DOLLAR = 10**9

DAILY_COSTS = Report(Path(__file__).parent / "reports/daily_costs.sql", numbers=("days", "limit"))
REPORTS = (DAILY_COSTS,)

Tokens = Annotated[int, Field(ge=0, le=10**10), NotBoolean]
Dollars = Annotated[float, Field(ge=0, le=100_000), NotBoolean]


class LogCall(Input):
    model: Name = Field(description="The model's name, as its provider gives it.")
    input_tokens: Tokens = 0
    output_tokens: Tokens = 0
    cached_tokens: Tokens = Field(0, description="How many input tokens were read from a cache.")
    session_type: Annotated[Name, AfterValidator(str.lower)] = Field(
        "main", description="main, cron, subagent, or any other word."
    )
    cost_usd: Dollars | None = Field(
        None, description="What the call cost. Without it, the call is counted as unpriced."
    )
    occurred_at: Time = Field(None, description="When the call was made. The default is now.")


class Daily(Input):
    days: Days = Field(30, ge=1, description="How many of the owner's days, ending with today.")
    limit: Limit = MAX_ROWS


class DayCost(TypedDict):
    date: str
    session_type: str
    #: In dollars. It leaves out the unpriced calls.
    total_cost: float
    calls: int
    unpriced_calls: int
    input_tokens: int
    output_tokens: int
    cached_tokens: int


class DailyCosts(Result):
    rows: list[DayCost]
    truncated: bool


@operation("costs.log", effect=WRITE, routine=True)
def log(ctx: Context, args: LogCall) -> Saved:
    """Record one model call."""
    call_id = ctx.db.value(
        """
        insert into api_calls (occurred_at, model, session_type, input_tokens, output_tokens,
          cached_tokens, cost_nanos, agent)
        values (:occurred_at, :model, :session_type, :input_tokens, :output_tokens,
          :cached_tokens, :cost_nanos, :agent)
        returning id
        """,
        occurred_at=args.occurred_at or ctx.asked_at,
        model=args.model,
        session_type=args.session_type,
        input_tokens=args.input_tokens,
        output_tokens=args.output_tokens,
        cached_tokens=args.cached_tokens,
        cost_nanos=None if args.cost_usd is None else round(args.cost_usd * NANOS_PER_DOLLAR),
        agent=ctx.caller.name,
    )
    ctx.wrote("api_calls", call_id)
    return {"id": call_id}


@operation("costs.daily", effect=READ)
def daily(ctx: Context, args: Daily) -> DailyCosts:
    """Total the spending for each of the owner's local days and each session type, newest first."""
    rows = DAILY_COSTS.rows(ctx, days=args.days, limit=args.limit + 1)
    return {"rows": rows[: args.limit], "truncated": len(rows) > args.limit}

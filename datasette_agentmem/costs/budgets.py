"""Daily and monthly budgets.

Budgets are advisory. An agent checks them before it spends, and a call that goes over a budget is
still logged.
"""

from pathlib import Path
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.gate.agents import require_agent
from ..core.operations.context import Context
from ..core.operations.inputs import Input, Name
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result
from ..core.operations.subject import Alert
from ..core.text.quoting import count
from .money import Dollars, dollars, nanos

BUDGET_STATUS = Report(Path(__file__).parent / "reports/budget_status.sql")
HEARTBEAT = Report(
    BUDGET_STATUS.path.with_name("heartbeat.sql"),
    (dollars,),
    parts={"budget_status": BUDGET_STATUS},
)

Period = Literal["day", "month"]
Status = Literal["ok", "warning", "exceeded"]


class Planned(Input):
    planned_usd: Dollars = Field(default=0, description="How many dollars you are about to spend.")


class OneBudget(Input):
    period: Period = Field(description="Whether the budget is for each day or each month.")
    agent: Name = Field("*", description="An agent's name, or * for the total of all agents.")


class SetBudget(OneBudget):
    limit_usd: Dollars = Field(description="The limit for each period, in dollars.")


class Budget(TypedDict):
    period: Period
    agent: str
    #: `warning` from 80% of the limit, and `exceeded` from 100%.
    status: Status
    limit_usd: float
    spent_usd: float
    remaining_usd: float
    #: Calls in this period that have no price, and so are not counted in spent_usd.
    unpriced_calls: int
    resets_on: str


class BudgetLimit(Result):
    #: Null if there is no such budget.
    limit_usd: float | None


class Standing(Result):
    #: Whether planned_usd fits within every budget.
    allowed: bool
    #: The worst status of any budget.
    status: Status
    #: The smallest amount left in any budget, or null if there are no budgets.
    remaining_usd: float | None
    rows: list[Budget]


@operation("costs.budget", effect=READ)
def budget(ctx: Context, args: Planned) -> Standing:
    """Check the budgets that apply to you, and whether a planned amount fits within them."""
    return _check_budgets(ctx, args.planned_usd)


def _check_budgets(ctx: Context, planned_usd: float = 0) -> Standing:
    rows = BUDGET_STATUS.rows(ctx)
    worst: Status = max(
        (row["status"] for row in rows), key=("ok", "warning", "exceeded").index, default="ok"
    )
    left = min((row["remaining_usd"] for row in rows), default=None)
    allowed = left is None or (worst != "exceeded" and nanos(planned_usd) <= nanos(left))
    return {"allowed": allowed, "status": worst, "remaining_usd": left, "rows": rows}


@operation("costs.get_budget", effect=READ, audience=Audience.OWNER)
def get_budget(ctx: Context, args: OneBudget) -> BudgetLimit:
    """Show the limit of one budget."""
    sql = "select limit_nanos / 1e9 from budgets where period = :period and agent = lower(:agent)"
    return {"limit_usd": ctx.db.value(sql, period=args.period, agent=args.agent)}


@operation("costs.set_budget", effect=WRITE, audience=Audience.OWNER)
def set_budget(ctx: Context, args: SetBudget) -> Standing:
    """Set a daily or monthly budget."""
    agent = args.agent if args.agent == "*" else require_agent(ctx.db, args.agent.lower()).name
    ctx.db.run(
        """
        insert into budgets (period, agent, limit_nanos) values (:period, :agent, :limit)
        on conflict (period, agent) do update set limit_nanos = :limit
        """,
        period=args.period,
        agent=agent,
        limit=nanos(args.limit_usd),
    )
    ctx.wrote("budgets", f"{args.period}/{agent}")
    return _check_budgets(ctx)


@operation("costs.remove_budget", effect=WRITE, audience=Audience.OWNER)
def remove_budget(ctx: Context, args: OneBudget) -> Standing:
    """Remove a budget, if there is one."""
    sql = "delete from budgets where period = :period and agent = lower(:agent)"
    ctx.db.run(sql, period=args.period, agent=args.agent)
    ctx.wrote("budgets", f"{args.period}/{args.agent}")
    return _check_budgets(ctx)


def exceeded_alert(ctx: Context) -> Alert:
    """Return the alert for the budgets that have been exceeded."""

    def line(row: Budget) -> str:
        whose = "All agents" if row["agent"] == "*" else row["agent"]
        when = "today" if row["period"] == "day" else "this month"
        return f"{whose}: {dollars(row['spent_usd'])} of {dollars(row['limit_usd'])} {when}"

    crossed = {
        f"{row['period']} {row['agent']} {row['resets_on']} {row['limit_usd']}": line(row)
        for row in BUDGET_STATUS.rows(ctx)
        if row["status"] == "exceeded" and row["spent_usd"]
    }
    return Alert(
        "budgets", crossed, lambda n: f"{count(n, 'budget')} used up", "agentmem/budget_status"
    )


def exceeded_budgets(ctx: Context) -> set[tuple[str, str]]:
    """Return the period and agent of each exceeded budget."""
    return {(r["period"], r["agent"]) for r in BUDGET_STATUS.rows(ctx) if r["status"] == "exceeded"}

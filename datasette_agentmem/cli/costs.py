"""Commands for logging and reporting costs, and the owner's commands for prices and budgets."""

from typing import Any

import click

from . import cli
from .output import say, table
from .passthrough import STRICT, given, input_command, passthrough
from .session import EXIT_FAILED, Reply, Session, as_agent, as_owner

_BUDGET: dict[str, Any] = {"period": STRICT, "agent": "--for AGENT"}


@cli.group()
def costs() -> None:
    """Log model calls, report spending, and set prices and budgets."""


@input_command(
    costs,
    "price MODEL INPUT_USD OUTPUT_USD",
    "costs.set_price",
    cached_usd={"flags": "--cached", "help": "The price of tokens read from a cache."},
    cache_write_usd={"flags": "--cache-write", "help": "The price of tokens written to a cache."},
)
@as_owner
def price(session: Session, /, **args: Any) -> None:
    """Set a model's price, in dollars per million tokens.

    This overrides the built-in price list, and prices the model's earlier calls that have no cost
    yet. In MODEL, * is a wildcard.

    \b
    Example:
      agentmem costs price 'ollama/*' 0 0
    """
    _finish_pricing(session, session.client.call("costs.set_price", **args), "Price set.")


@input_command(costs, "unprice MODEL", "costs.remove_price")
@as_owner
def unprice(session: Session, /, **args: Any) -> None:
    """Remove a price that you set, so that the built-in price list applies again."""
    _finish_pricing(session, session.client.call("costs.remove_price", **args), "Price removed.")


def _finish_pricing(session: Session, reply: Reply, done: str) -> None:
    """Price the remaining batches of earlier calls, then print the totals."""
    while reply["truncated"]:
        more = session.client.call("costs.price_unpriced")
        counts = ("priced", "newly_priced", "changed")
        reply = more | {name: reply[name] + more[name] for name in counts}
    changed = f" Costs changed: {reply['changed']:,}." if reply["changed"] else ""
    session.show(
        reply, lambda _: say(f"{done} Earlier calls priced: {reply['priced']:,}.{changed}")
    )


@costs.group(invoke_without_command=True)
@click.option(
    "--check",
    "planned_usd",
    type=float,
    metavar="USD",
    help="Exit with code 1 unless the budgets allow spending this many more dollars.",
)
@as_agent
def budget(session: Session, planned_usd: float | None) -> None:
    """Show spending against each budget, or set or remove a budget."""
    if click.get_current_context().invoked_subcommand is None:
        reply = session.client.call("costs.budget", planned_usd=planned_usd)
        session.show(reply, _show_budgets)
        if planned_usd is not None and not reply["allowed"]:
            raise click.exceptions.Exit(EXIT_FAILED)


def _dollars(amount: float | None, places: int = 4) -> str:
    from ..costs.money import dollars

    return "unpriced" if amount is None else dollars(amount, places)


def _show_totals(reply: Reply, *names: str) -> None:
    for row in reply["rows"]:
        row["cost"] = _dollars(row["total_cost"] if row["calls"] > row["unpriced_calls"] else None)
        row["saved"] = _dollars(row["cache_savings"]) if row["cache_savings"] else None
    columns = [*names, "cost", "calls", "unpriced_calls:unpriced", "saved:cache saved"]
    table(reply, columns, empty="No model calls in those days.")


def _show_budgets(reply: Reply) -> None:
    for row in reply["rows"]:
        row["spent"] = f"{_dollars(row['spent_usd'], 2)} of {_dollars(row['limit_usd'], 2)}"
        row["agent"] = "all" if row["agent"] == "*" else row["agent"]
    columns = ["period", "agent", "status", "spent", "unpriced_calls", "resets_on"]
    table(reply, columns, empty="No budgets. Set one with `agentmem costs budget set day 5`.")


def _show_logged(reply: Reply) -> None:
    done = {"created": "logged", "updated": "updated", "duplicate": "was already logged"}
    say(f"Call {reply['id']} {done[reply['outcome']]}: {_dollars(reply['cost_usd'])}.")
    for warning in reply["warnings"]:
        say(warning, fg="yellow")


def _show_daily(reply: Reply) -> None:
    _show_totals(reply, "date", "session_type")


def _show_totals_by(reply: Reply) -> None:
    _show_totals(reply, f"name:{given()['by'] or 'model'}")


def _show_prices(reply: Reply) -> None:
    columns = ["model", "input_usd", "output_usd", "cached_usd", "cache_write_usd"]
    table(reply, columns, empty="No prices are set.")


passthrough(
    costs,
    "log MODEL",
    "costs.log",
    _show_logged,
    input_includes_cache="--input-includes-cache/--input-excludes-cache",
    task_id="--task",
)
passthrough(costs, "daily", "costs.daily", _show_daily)
passthrough(costs, "by [BY]", "costs.report", _show_totals_by)
passthrough(costs, "prices", "costs.prices", _show_prices)

passthrough(
    budget, "set PERIOD LIMIT_USD", "costs.set_budget", _show_budgets, owner=True, **_BUDGET
)
passthrough(budget, "remove PERIOD", "costs.remove_budget", _show_budgets, owner=True, **_BUDGET)

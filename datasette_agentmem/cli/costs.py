"""Cost commands: the everyday ones, and the owner's prices and budgets."""

from typing import Any

import click

from . import cli
from .output import say, table
from .session import EXIT_FAILED, Reply, Session, as_agent, as_owner, with_options

_span = with_options(
    click.option("--days", type=int, help="How many days back. Default: 30."),
    click.option("-n", "--limit", type=int),
)
_period = click.argument("period", type=click.Choice(["day", "month"]))
_whose = click.option("--for", "agent", metavar="AGENT", help="Default: all agents together.")


@cli.group()
def costs() -> None:
    """Log model calls, and see what they cost."""


@costs.command()
@click.argument("model")
@click.option("--input-tokens", type=int, help="Including those read from or written to a cache.")
@click.option("--output-tokens", type=int)
@click.option("--cached-tokens", type=int, help="Read from a cache.")
@click.option("--cache-write-tokens", type=int)
@click.option("--cache-write-1h-tokens", type=int, help="The part of those kept for an hour.")
@click.option(
    "--input-includes-cache/--input-excludes-cache",
    default=True,
    help="Anthropic's input_tokens excludes it.",
)
@click.option("--session-type", help="main (the default), cron, subagent or any other word.")
@click.option("--cost-usd", type=float, help="Default: worked out from the tokens.")
@click.option("--call-id", help="The provider's id, so that a repeat does not count twice.")
@click.option("--task", "task_id", type=int)
@click.option("--at", "occurred_at", help="When. Default: now.")
@as_agent
def log(session: Session, **args: Any) -> None:
    """Record one call to MODEL."""

    def show(reply: Reply) -> None:
        done = {"created": "logged", "updated": "updated", "duplicate": "was already logged"}
        say(f"Call {reply['id']} {done[reply['outcome']]}: {_dollars(reply['cost_usd'])}.")
        for warning in reply["warnings"]:
            say(warning, fg="yellow")

    session.run("costs.log", show, **args)


@costs.command()
@_span
@as_agent
def daily(session: Session, **args: Any) -> None:
    """Show spending by day and session type."""
    session.run("costs.daily", lambda reply: _show_totals(reply, "date", "session_type"), **args)


@costs.command()
@click.argument("by", required=False, metavar="[model|day|month|agent|session_type|task]")
@_span
@as_agent
def by(session: Session, **args: Any) -> None:
    """Show spending by model, or by something else."""
    name = f"name:{args['by'] or 'model'}"
    session.run("costs.report", lambda reply: _show_totals(reply, name), **args)


@costs.command()
@click.argument("model")
@click.argument("input_usd", metavar="INPUT", type=float)
@click.argument("output_usd", metavar="OUTPUT", type=float)
@click.option("--cached", "cached_usd", type=float, help="For reads from a cache.")
@click.option("--cache-write", "cache_write_usd", type=float)
@click.option("--reprice", is_flag=True, help="Also redo calls that were priced automatically.")
@as_owner
def price(session: Session, **args: Any) -> None:
    """Set MODEL's price, in dollars for a million tokens. * in its name stands for anything."""
    reply = session.client.call("costs.set_price", **args)
    while reply["truncated"]:
        more = session.client.call("costs.price_unpriced")
        reply = more | {"priced": reply["priced"] + more["priced"]}
    session.show(reply, lambda _: say(f"Price set. Earlier calls priced: {reply['priced']:,}."))


@costs.command()
@click.argument("model")
@as_owner
def unprice(session: Session, **args: Any) -> None:
    """Remove a price that you set."""
    session.run("costs.remove_price", lambda _: say("Price removed."), **args)


@costs.command()
@as_agent
def prices(session: Session) -> None:
    """List the owner's prices, in dollars for a million tokens."""
    columns = ["model", "input_usd", "output_usd", "cached_usd", "cache_write_usd"]
    session.run("costs.prices", lambda reply: table(reply, columns, empty="No prices are set."))


@costs.group(invoke_without_command=True)
@click.option("--check", "planned_usd", type=float, metavar="USD", help="Exit 1 unless it fits.")
@as_agent
def budget(session: Session, planned_usd: float | None) -> None:
    """Show how the budgets stand."""
    if click.get_current_context().invoked_subcommand is None:
        reply = session.client.call("costs.budget", planned_usd=planned_usd)
        session.show(reply, _show_budgets)
        if planned_usd is not None and not reply["allowed"]:
            raise click.exceptions.Exit(EXIT_FAILED)


@budget.command("set")
@_period
@click.argument("limit_usd", metavar="DOLLARS", type=float)
@_whose
@as_owner
def set_(session: Session, **args: Any) -> None:
    """Set a budget."""
    session.run("costs.set_budget", _show_budgets, **args)


@budget.command()
@_period
@_whose
@as_owner
def remove(session: Session, **args: Any) -> None:
    """Remove a budget."""
    session.run("costs.remove_budget", _show_budgets, **args)


def _dollars(amount: float | None, places: int = 4) -> str:
    if amount is None:
        return "unpriced"
    # Only what is free may look free.
    while amount and not round(amount, places):
        places += 1
    return f"{'-' * (amount < 0)}${abs(amount):,.{places}f}"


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

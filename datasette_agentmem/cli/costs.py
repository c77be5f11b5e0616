"""Everyday cost commands."""

from typing import Any

import click

from .output import say, table
from .session import Reply, Session, as_agent


@click.group()
def costs() -> None:
    """Log model calls, and see what they cost."""


@costs.command()
@click.argument("model")
@click.option("--input-tokens", type=int)
@click.option("--output-tokens", type=int)
@click.option("--cached-tokens", type=int)
@click.option("--session-type", help="main (the default), cron, subagent or any other word.")
@click.option("--cost-usd", type=float)
@click.option("--at", "occurred_at", help="When. Default: now.")
@as_agent
def log(session: Session, **args: Any) -> None:
    """Record one call to MODEL."""
    session.run("costs.log", lambda reply: say(f"Call {reply['id']} logged."), **args)


@costs.command()
@click.option("--days", type=int, help="How many days back. Default: 30.")
@click.option("-n", "--limit", type=int)
@as_agent
def daily(session: Session, **args: Any) -> None:
    """Show spending by day and session type."""

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            priced = row["calls"] > row["unpriced_calls"]
            row["cost"] = f"${row['total_cost']:,.4f}" if priced else "unpriced"
        columns = ["date", "session_type", "cost", "calls", "unpriced_calls"]
        table(reply, columns, empty="No model calls in those days.")

    session.run("costs.daily", show, **args)


COMMANDS = (costs,)

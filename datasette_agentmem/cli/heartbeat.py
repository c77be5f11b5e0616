"""How things stand: the heartbeat, its health checks, and the journal."""

from typing import Any

import click

from ..core.text.quoting import quote
from . import cli
from .output import say, table
from .session import Reply, Session, as_agent

_HEADINGS = {"doing": "In hand", "later": "Not ready yet", "proposals": "Your proposals"}


@cli.command()
@click.option("-n", "--limit", type=int, help="The most rows in each section. Default: 10.")
@click.option("--days", type=int, help="How far back to look for decisions. Default: 3.")
@as_agent
def heartbeat(session: Session, **args: Any) -> None:
    """Show what to do next: tasks, decisions on proposals, health and budgets."""

    def show(reply: Reply) -> None:
        for section, total in reply["totals"].items():
            rows = [row for row in reply["rows"] if row["section"] == section]
            count = f" ({len(rows)} of {total:,})" if total > len(rows) else ""
            say(_HEADINGS.get(section, section.capitalize()) + count, bold=True)
            for row in rows:
                say(f"  {_describe(row)}")
        if "next" not in reply["totals"]:
            say("No task is ready to start.")

    session.run("heartbeat", show, **args)


def _describe(row: Reply) -> str:
    if row["priority"] is None:
        notes = [row["status"], row["note"], row["status"] == "silent" and f"since {row['at']}"]
    else:
        skill, due = row["skill"] and f"skill {row['skill']}", row["at"] and f"due {row['at']}"
        notes = [f"priority {row['priority']}", skill, due, row["note"]]
    label = f"[{row['id']}] " if row["id"] else ""
    # This goes into an agent's prompt, and titles and errors may have come from anywhere.
    details = quote("; ".join(filter(None, notes)), 500)[1:-1]
    return f"{label}{quote(row['title'])} ({details})"


@cli.group(invoke_without_command=True)
@as_agent
def health(session: Session) -> None:
    """List the health checks, or record one."""
    if click.get_current_context().invoked_subcommand is None:
        columns = ["name", "status", "detail", "agent", "checked_at:checked"]
        empty = "No checks yet. Record one with `agentmem health record NAME`."
        session.run("health.list", lambda reply: table(reply, columns, empty=empty))


@health.command()
@click.argument("name")
@click.argument("status", required=False, metavar="[ok|warning|failing]")
@click.option("--detail")
@click.option("--every", "every_seconds", type=int, metavar="SECONDS", help="How often it runs.")
@as_agent
def record(session: Session, **args: Any) -> None:
    """Report the result of a check."""
    session.run("health.record", lambda reply: say(f"Recorded {reply['name']}."), **args)


@health.command()
@click.argument("name")
@as_agent
def remove(session: Session, **args: Any) -> None:
    """Stop expecting a check."""
    session.run("health.remove", lambda reply: say(f"Removed {reply['name']}."), **args)


@cli.command()
@click.argument("date", required=False)
@as_agent
def journal(session: Session, **args: Any) -> None:
    """Print a day's activity as Markdown. The default is today."""
    session.run("journal", lambda reply: say(reply["text"].rstrip()), **args)

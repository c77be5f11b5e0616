"""Commands that summarise the current state: heartbeat, health, agenda, digest and journal."""

from datetime import date
from itertools import groupby

import click

from ..core.text.quoting import quote
from ..summaries.people import others_in
from . import cli
from .output import more, say, table
from .passthrough import passthrough
from .session import Reply, Session, as_agent

_HEADINGS = {"doing": "In progress", "later": "Not ready yet", "proposals": "Your proposals"}
_TASK_TYPES = ("reminder", "task")


def _describe(row: Reply) -> str:
    if row["priority"] is None:
        notes = [row["status"], row["note"], row["status"] == "silent" and f"since {row['at']}"]
    else:
        skill, due = row["skill"] and f"skill {row['skill']}", row["at"] and f"due {row['at']}"
        notes = [f"priority {row['priority']}", skill, due, row["note"]]
    label = f"[{row['id']}] " if row["id"] else ""
    # Titles and errors are untrusted text that may end up in an agent's prompt, so quote them.
    details = quote("; ".join(filter(None, notes)), 500)[1:-1]
    return f"{label}{quote(row['title'])} ({details})"


@cli.group(invoke_without_command=True)
@as_agent
def health(session: Session) -> None:
    """List health checks, or record the result of one.

    A health check is a named status that an agent or script reports regularly, such as free disk
    space. Without a subcommand, list the checks.
    """
    if click.get_current_context().invoked_subcommand is None:
        columns = ["name", "status", "detail", "agent", "checked_at:checked"]
        empty = "No checks yet. Record one with `agentmem health record NAME`."
        session.run("health.list", lambda reply: table(reply, columns, empty=empty))


def _show_heartbeat(reply: Reply) -> None:
    for section, total in reply["totals"].items():
        rows = [row for row in reply["rows"] if row["section"] == section]
        count = f" ({len(rows)} of {total:,})" if total > len(rows) else ""
        say(_HEADINGS.get(section, section.capitalize()) + count, bold=True)
        for row in rows:
            say(f"  {_describe(row)}")
    if "next" not in reply["totals"]:
        say("No task is ready to start.")


def _describe_coming(row: Reply) -> str:
    names = others_in(row)
    label = f"{row['type']} {row['id']}" if row["type"] in _TASK_TYPES else row["type"]
    details = "; ".join(filter(None, [label, names and f"with {names}", row["note"]]))
    return f"{quote(row['title'])} ({quote(details)[1:-1]})"


def _show_agenda(reply: Reply) -> None:
    def day_of(row: Reply) -> str:
        return str(row["local"][:10]) if row["local"] >= reply["today"] else ""

    for day, rows in groupby(reply["rows"], day_of):
        heading = f"{date.fromisoformat(day):%A} {day}" if day else "Overdue"
        say(heading + " (today)" * (day == reply["today"]), bold=True)
        for row in rows:
            say(f"  {row['local'][11:] if day else row['local']:5} {_describe_coming(row)}")
    if not reply["rows"]:
        say("Nothing is coming up.")
    more(reply)


def _show_digest(reply: Reply) -> None:
    say(reply["text"] or "There is nothing to say today.")


def _show_journal(reply: Reply) -> None:
    say(reply["text"].rstrip())


passthrough(
    cli,
    "heartbeat",
    "heartbeat",
    _show_heartbeat,
    help="Show an agent what to do next: tasks, decisions on proposals, health and budgets.",
)

passthrough(
    cli,
    "agenda",
    "agenda",
    _show_agenda,
    help="Show upcoming reminders, due tasks, birthdays and meetings.",
)
passthrough(
    cli,
    "digest",
    "digest",
    _show_digest,
    help="Preview the morning digest without sending it.",
    owner=True,
)

passthrough(
    health,
    "record NAME [STATUS]",
    "health.record",
    "Recorded {name}.",
    every_seconds="--every SECONDS",
)
passthrough(health, "remove NAME", "health.remove", "Removed {name}.")

passthrough(
    cli,
    "journal [DATE]",
    "journal",
    _show_journal,
    help="Print one day's activity as Markdown.",
)

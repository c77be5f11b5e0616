"""Everyday commands for tasks."""

import json
from typing import Any

import click

from . import cli
from .output import fields, one_line, say, table
from .session import Reply, Session, as_agent, with_options

_details = with_options(
    click.option("-p", "--priority", type=int, help="From 1, which goes first, to 10. Default: 5."),
    click.option("--type"),
    click.option("--skill"),
    click.option("--project"),
    click.option("--payload", metavar="JSON"),
    click.option("--due", "due_at", metavar="WHEN"),
    click.option("--not-before", "not_before_at", metavar="WHEN"),
    click.option("--after", "depends_on", type=int, multiple=True, help="A task to wait for."),
    click.option("--max-attempts", type=int),
)
_filters = with_options(click.option("--type"), click.option("--skill"), click.option("--project"))
_id = click.argument("id", type=int)
_lease = click.option("--lease", required=True, help="As `tasks claim` gave it.")
_seconds = click.option("--seconds", "lease_seconds", type=float, help="Default: 300.")


def _moved(reply: Reply) -> None:
    again = f", and will be tried again at {reply['retry_at']}" if reply.get("retry_at") else ""
    say(f"Task {reply['id']} is {reply['status']}{again}.")


@cli.group(invoke_without_command=True)
@as_agent
def tasks(session: Session) -> None:
    """Add, list, claim and finish tasks."""
    if click.get_current_context().invoked_subcommand is None:
        session.run("tasks.list", _show_list)


@tasks.command()
@click.argument("title")
@_details
@click.option("--key", "dedupe_key", help="Add nothing if a task already has this key.")
@as_agent
def add(session: Session, **args: Any) -> None:
    """Add a task."""

    def show(reply: Reply) -> None:
        new = reply["outcome"] == "created"
        say(f"Task {reply['id']} {'added' if new else 'already has that key'}.")

    session.run("tasks.add", show, **args)


@tasks.command("list")
@click.option("--status", help="active (the default), open, doing, done, failed, cancelled or all.")
@_filters
@click.option("-n", "--limit", type=int)
@as_agent
def list_(session: Session, **args: Any) -> None:
    """List tasks, in the order of work."""
    session.run("tasks.list", _show_list, **args)


@tasks.command()
@_id
@as_agent
def show(session: Session, **args: Any) -> None:
    """Show one task."""
    session.run("tasks.get", _show_task, **args)


@tasks.command()
@_id
@click.option("--title")
@_details
@as_agent
def update(session: Session, **args: Any) -> None:
    """Change a task. An empty value clears a field."""
    session.run("tasks.update", _show_task, **args)


@tasks.command()
@click.argument("id", type=int, required=False)
@_filters
@_seconds
@as_agent
def claim(session: Session, **args: Any) -> None:
    """Take the next task that is ready, or this one."""

    def show(reply: Reply) -> None:
        if reply["task"]:
            _show_task(reply["task"])
        else:
            say("No such task is ready." if any(args.values()) else "No task is ready.")

    session.run("tasks.claim", show, **args)


@tasks.command()
@_id
@_lease
@_seconds
@as_agent
def renew(session: Session, **args: Any) -> None:
    """Keep a task for longer."""
    session.run(
        "tasks.renew", lambda reply: say(f"Yours until {reply['lease_expires_at']}."), **args
    )


@tasks.command()
@_id
@click.option("--lease", help="Needed if the task has been claimed.")
@click.option("--result", metavar="JSON")
@as_agent
def done(session: Session, **args: Any) -> None:
    """Mark a task as done."""
    session.run("tasks.complete", _moved, **args)


@tasks.command()
@_id
@click.argument("error", required=False)
@_lease
@click.option("--retry/--no-retry", default=True)
@as_agent
def fail(session: Session, **args: Any) -> None:
    """Report that a task went wrong."""
    session.run("tasks.fail", _moved, **args)


@tasks.command()
@_id
@_lease
@as_agent
def release(session: Session, **args: Any) -> None:
    """Hand a task back."""
    session.run("tasks.release", _moved, **args)


@tasks.command()
@_id
@as_agent
def cancel(session: Session, **args: Any) -> None:
    """Give up on a task."""
    session.run("tasks.cancel", _moved, **args)


@tasks.command()
@_id
@as_agent
def retry(session: Session, **args: Any) -> None:
    """Put a failed or cancelled task back in the queue."""
    session.run("tasks.retry", _moved, **args)


@tasks.command()
@_id
@click.option("--reason", help="For the owner to read.")
@as_agent
def delete(session: Session, **args: Any) -> None:
    """Remove a task for good."""
    session.run("tasks.delete", lambda reply: say(f"Task {reply['id']} deleted."), **args)


def _show_task(task: Reply) -> None:
    # As JSON, so that a worker which reads this gets a list or a text exactly.
    fields(task | {"payload": None, "result": None})
    for name in ("payload", "result"):
        if task[name] is not None:
            say(f"{name}: {json.dumps(task[name], ensure_ascii=False)}")


def _show_list(reply: Reply) -> None:
    for row in reply["rows"]:
        waits = row["waiting_for"] and f"waits for {one_line(row['waiting_for'])}"
        held = row["status"] == "doing" and row["claimed_by"]
        row["note"] = held or waits or (row["error"] or "")[:80]
    columns = ["id", "priority", "status", "title", "skill", "due_at:due", "note"]
    table(reply, columns, empty="No such tasks. Add one with `agentmem tasks add TITLE`.")

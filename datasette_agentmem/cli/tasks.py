"""Commands for tasks and reminders."""

import json
from typing import Any

import click

from . import cli
from .output import fields, one_line, say, table
from .passthrough import given, passthrough
from .session import Reply, Session, as_agent

_FLAGS: dict[str, Any] = {
    "priority": "-p --priority",
    "due_at": "--due",
    "not_before_at": "--not-before",
    "remind_at": "--remind",
    "contacts": "--contact NAME",
    "depends_on": "--after ID",
}


@cli.group(invoke_without_command=True)
@as_agent
def tasks(session: Session) -> None:
    """Add, list, claim and complete tasks and reminders.

    Without a subcommand, list the tasks that are still to be done.
    """
    if click.get_current_context().invoked_subcommand is None:
        session.run("tasks.list", _show_list)


def _show_status(reply: Reply) -> None:
    again = f", and will be tried again at {reply['retry_at']}" if reply.get("retry_at") else ""
    say(f"Task {reply['id']} is {reply['status']}{again}.")
    if following := reply.get("next_task"):
        say(f"The next is task {following['id']}{_schedule(following)}.")


def _schedule(task: Reply) -> str:
    return f": {task['when']}" if "when" in task else ""


def _show_task(task: Reply) -> None:
    # Print the payload and result as JSON, so that a worker can parse their exact values.
    people = [person["name"] for person in task.get("contacts", ())]
    fields(task | {"payload": None, "result": None, "contacts": people, "stuck": None})
    for name in ("payload", "result"):
        if task[name] is not None:
            say(f"{name}: {json.dumps(task[name], ensure_ascii=False)}")


def _show_list(reply: Reply) -> None:
    for row in reply["rows"]:
        verb = "stuck behind" if row.get("stuck") else "waits for"
        waits = row["waiting_for"] and f"{verb} {one_line(row['waiting_for'])}"
        planned = row.get("repeat") and f"repeats {row['repeat']}"
        planned = planned or (row.get("remind_at") and "a reminder")
        held = row["status"] == "doing" and row["claimed_by"]
        row["note"] = held or waits or (row["error"] or "")[:80] or planned
    columns = ["id", "priority", "status", "title", "skill", "due_at:due", "note"]
    table(reply, columns, empty="No such tasks. Add one with `agentmem tasks add TITLE`.")


def _show_added(reply: Reply) -> None:
    new = reply["outcome"] == "created"
    say(f"Task {reply['id']} {'added' if new else 'already has that key'}{_schedule(reply)}.")
    if "warning" in reply:
        say(reply["warning"])


def _show_claimed(reply: Reply) -> None:
    if reply["task"]:
        _show_task(reply["task"])
    else:
        say("No such task is ready." if any(given().values()) else "No task is ready.")


passthrough(tasks, "add TITLE", "tasks.add", _show_added, dedupe_key="--key", **_FLAGS)
passthrough(tasks, "list", "tasks.list", _show_list)
passthrough(tasks, "show ID", "tasks.get", _show_task)
passthrough(
    tasks,
    "update ID",
    "tasks.update",
    _show_task,
    help="Change a task.\n\nTo clear a field, give it an empty value: --due ''",
    **_FLAGS,
)
passthrough(tasks, "claim [ID]", "tasks.claim", _show_claimed, lease_seconds="--seconds")
passthrough(
    tasks,
    "renew ID",
    "tasks.renew",
    "The lease expires at {lease_expires_at}.",
    help="Extend the lease on a task that you have claimed.",
    lease_seconds="--seconds",
)
passthrough(tasks, "done ID", "tasks.complete", _show_status)
passthrough(tasks, "fail ID [ERROR]", "tasks.fail", _show_status)
passthrough(tasks, "release ID", "tasks.release", _show_status)
passthrough(
    tasks,
    "cancel ID",
    "tasks.cancel",
    _show_status,
    help="Cancel a task, and its future repeats.\n\n`agentmem tasks retry` reverses this.",
)
passthrough(tasks, "retry ID", "tasks.retry", _show_status)
passthrough(tasks, "delete ID", "tasks.delete", "Task {id} deleted.")

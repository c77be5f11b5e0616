"""The tasks' sections of the briefing, agenda, alerts and contact cards."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ..core.operations.context import Context
from ..core.operations.reports import Report
from ..core.operations.subject import Alert, BriefingRequest, PromptLine
from ..core.storage.zones import local_time
from ..core.text.quoting import count, quote
from ..core.text.times import local_day, shift
from .queue import OUTDATED
from .rows import ACTIVE, STATUS, ListedTask, failed_titles, listed
from .series import latest_reminder, next_reminder

AGENDA = Report(Path(__file__).parent / "reports/agenda.sql", (local_time, next_reminder))

_MOST_LINES = 100
_MOST_FOR_A_CONTACT = 50
_IN_PROJECT = "(:project is null or coalesce(project = :project, true))"


def briefing_lines(ctx: Context, request: BriefingRequest) -> list[PromptLine]:
    """Return a line for each open task.

    Tasks that are not waiting come first. The project's tasks come before tasks with no project.
    """
    heads = " union all ".join(
        f"""select * from (
          select id from _task_line where state = '{state}' and {scope}
          order by priority, created_at, id limit :most
        )"""
        for state in ("next", "stuck", "later")
        for scope in ([_IN_PROJECT, "project = :project"] if request.project else [_IN_PROJECT])
    )
    doing = "select id from tasks where status = 'doing'"
    tasks = listed(
        ctx,
        f"""
        id in ({heads} union all {doing} union all {OUTDATED}) and {_IN_PROJECT}
          and {STATUS} != 'failed'
        order by priority, created_at, id
        """,
        project=request.project,
        most=_MOST_LINES,
        now=ctx.now,
    )
    tasks.sort(key=lambda t: (bool(_wait(ctx, t)), bool(request.project) and not t["project"]))
    return [_line(ctx, task) for task in tasks[:_MOST_LINES]]


def _wait(ctx: Context, task: ListedTask) -> str:
    """Describe what a task is waiting for, or return '' if it is not waiting."""
    if task["waiting_for"]:
        others = ", ".join(map(str, task["waiting_for"][:5]))
        return f"{'stuck, blocked by' if task['stuck'] else 'blocked, waiting for'} task {others}"
    ready_at = max(task["not_before_at"] or "", task["remind_at"] or "")
    return f"waiting until {local_day(ready_at, ctx.zone)}" if ready_at > ctx.now else ""


def _line(ctx: Context, task: ListedTask) -> PromptLine:
    notes = [
        _wait(ctx, task) or task["status"],
        f"priority {task['priority']}",
        task["due_at"] and f"due {local_day(task['due_at'], ctx.zone)}",
        task["repeat"] and f"repeats {quote(task['repeat'], 60)}",
    ]
    text = f"- task {task['id']}: {quote(task['title'], 160)} ({', '.join(filter(None, notes))})"
    return PromptLine.of(text, "task", task["id"])


def alerts(ctx: Context) -> Iterator[Alert]:
    occurrences = ((task, latest_reminder(ctx, task)) for task in _reminding(ctx))
    yield Alert(
        "reminders",
        # An occurrence from before this task was created was announced for its predecessor.
        {f"{t['id']} {at}": t["title"] for t, at in occurrences if at > t["announced_until"]},
        lambda new: "Reminder" if new == 1 else count(new, "reminder"),
        "-/agentmem",
    )
    yield Alert(
        "tasks",
        {str(task_id): f"#{task_id} {title}" for task_id, title in failed_titles(ctx).items()},
        lambda new: f"{count(new, 'task is', 'tasks are')} out of retries",
        "-/agentmem/tasks?group=stuck",
    )


def _reminding(ctx: Context) -> list[Any]:
    """Return the tasks whose reminder time has passed.

    This includes tasks that a worker claimed and finished between the reminder time and the next
    upkeep, so that the owner is still alerted.
    """
    columns = """
        id, title, due_at, remind_at, not_before_at, repeat, series, repeated_at, attempts,
        iif(previous_id is null, '', created_at) as announced_until
    """
    return ctx.db.rows(
        f"""
        select {columns} from tasks indexed by tasks_by_reminder
        where {ACTIVE} and remind_at <= :now
        union all
        select {columns} from tasks
        where status in ('done', 'failed') and remind_at between :yesterday and :now
          and started_at >= remind_at
        order by remind_at, id
        """,
        now=ctx.now,
        yesterday=shift(ctx.now, days=-1),
    )


def tasks_for_contact(ctx: Context, contact_id: int) -> list[dict[str, Any]]:
    """Return the unfinished tasks that are linked to a contact, soonest first."""
    tasks = listed(
        ctx,
        """
        id in (select task_id from task_contacts where contact_id = :contact)
          and +status in ('open', 'doing', 'failed')
        order by coalesce(due_at, remind_at, '~'), priority, id limit :most
        """,
        contact=contact_id,
        most=_MOST_FOR_A_CONTACT,
    )
    fields = ("id", "title", "status", "due_at", "remind_at", "repeat")
    return [{name: task[name] for name in fields} for task in tasks]

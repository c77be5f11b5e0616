"""Adding, reading, updating, cancelling and deleting tasks."""

import re
import sqlite3
from typing import Annotated, Any, Literal, NotRequired, cast

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from ..core.errors import Conflict, InvalidInput
from ..core.operations.context import Context
from ..core.operations.inputs import (
    VERBATIM,
    DueTime,
    FutureTime,
    Id,
    Input,
    Line,
    NotBoolean,
    OneToTen,
    Page,
    Reasoned,
    ReminderTime,
    Title,
    Words,
    synonyms,
)
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, operation
from ..core.operations.results import Result, Saved
from ..core.operations.revisions import history
from ..core.text.times_of_day import time_of_day
from . import series
from .contacts import People, Person, contact_id, set_contacts
from .repeats import STOP_WORDS, read_rule
from .rows import (
    ACTIVE,
    MAY_HAVE_FAILED,
    STATUS,
    Json,
    ListedTask,
    Moved,
    OneTask,
    Schedule,
    Status,
    Task,
    listed,
    load,
    schedule_of,
    to_json,
)

_LABELS = ("type", "skill", "project")
_STATUS_SYNONYMS = {
    "pending": "open",
    "todo": "open",
    "in_progress": "doing",
    "completed": "done",
    "canceled": "cancelled",
}


def _repeat(text: str | None) -> str | None:
    if text is None or text.lower() in STOP_WORDS:
        return None
    read_rule(text)
    return text


class TaskDetails(Input):
    type: Line | None = Field(
        None, description="The kind of work. Workers can claim tasks by type."
    )
    payload: Json = Field(None, description="Any JSON value that the worker needs to do the task.")
    priority: OneToTen = Field(5, description="From 1 (most urgent) to 10.")
    skill: Line | None = Field(
        None, description="The skill that the task needs. Workers can claim tasks by skill."
    )
    project: Line | None = Field(None, description="The project that the task belongs to.")
    due_at: DueTime = Field(
        None, description="When the task is due. After this it shows as overdue."
    )
    not_before_at: FutureTime = Field(
        None, description="The task cannot be claimed before this time."
    )
    remind_at: ReminderTime = Field(
        None, description="When to alert the owner. The task cannot be claimed before this time."
    )
    repeat: Annotated[Line | None, AfterValidator(_repeat)] = Field(
        None,
        description="How the task repeats, such as daily, weekdays, every 2 weeks, monthly or an "
        "RRULE. Pass `never` to stop repeating. The series is based on the times that "
        "the task has when you pass this.",
    )
    contacts: People = Field(
        [], description="The contacts that the task concerns, by name, address or id."
    )
    depends_on: Words[Id] = Field([], description="The ids of tasks that must be done first.")
    max_attempts: Annotated[int, Field(ge=1, le=100), NotBoolean] = Field(
        5, description="The task fails permanently after this many failures or expired leases."
    )

    @model_validator(mode="before")
    @classmethod
    def _start_on_the_rules_day(cls, data: Any, info: ValidationInfo) -> Any:
        """Put a bare time on the rule's first day: "9am" with "every Tuesday" is a Tuesday."""
        if not (isinstance(data, dict) and isinstance(data.get("repeat"), str)):
            return data
        given = {name: str(data[name]) for name in series.TIMES if data.get(name)}
        clocks = [time_of_day(text.removeprefix("at ")) for text in given.values()]
        if not (clocks and clocks[0] and all(clocks)):
            return data
        try:
            day = series.first_day(cast(Context, info.context), data["repeat"], clocks[0])
        except ValueError:
            return data
        return data | {name: f"{day.day} {day:%B %Y} {text}" for name, text in given.items()}


class _Titled(Input):
    title: Title = Field(description="What is to be done.")


class AddTask(TaskDetails, _Titled):
    dedupe_key: Annotated[Line | None, VERBATIM] = Field(
        None,
        description="A key that prevents duplicates. If any task already has this key, even a "
        "finished one, nothing is added.",
    )


class UpdateTask(Reasoned, TaskDetails, OneTask):
    title: Title | None = Field(None, description="A new title.")


class DeleteTask(Reasoned, OneTask):
    pass


class ListTasks(Page):
    status: Annotated[Literal[Status, "active", "all"], synonyms(_STATUS_SYNONYMS)] = Field(
        "active",
        description="Only tasks with this status. `active` means open or doing. Open and doing "
        "tasks are listed in queue order, and other lists are newest first.",
    )
    type: Line | None = Field(None, description="Only tasks of this type.")
    skill: Line | None = Field(None, description="Only tasks that need this skill.")
    project: Line | None = Field(None, description="Only tasks in this project.")
    contact: Person | None = Field(None, description="Only tasks that are linked to this contact.")

    def place(self) -> dict[str, Any]:
        """Parse `next` into a sort key, which stays valid if that task moves or is deleted."""
        if not self.next:
            return {}
        if not (found := re.fullmatch(r"([0-9]{1,2})_([0-9TZ:-]{20})_([0-9]{1,18})", self.next)):
            raise InvalidInput(
                f"{self.next!r} is not a page marker of this list.",
                hint="Pass the previous reply's `next` unchanged, or leave it out.",
            )
        return {"priority": int(found[1]), "created_at": found[2], "id": int(found[3])}


class AddedTask(Moved, Schedule):
    outcome: Literal["created", "duplicate"]
    #: Present if the task has a reminder but no notify_urls are set.
    warning: NotRequired[str]


class Tasks(Result):
    rows: list[ListedTask]
    next: str | None


@operation("tasks.add", effect=WRITE)
def add(ctx: Context, args: AddTask) -> AddedTask:
    """Add a task or a reminder, for the owner, for yourself or for any worker."""
    key = args.dedupe_key or None
    if key and (earlier := ctx.db.value("select id from tasks where dedupe_key = :key", key=key)):
        return {"id": earlier, "status": load(ctx, earlier)["status"], "outcome": "duplicate"}
    task_id = ctx.db.value(
        """
        insert into tasks (title, priority, type, skill, project, due_at, not_before_at, payload,
          max_attempts, dedupe_key, agent, created_at, remind_at, repeat)
        values (:title, :priority, :type, :skill, :project, :due_at, :not_before_at, :payload,
          :max_attempts, :key, :agent, :created_at, :remind_at, :repeat)
        returning id
        """,
        title=args.title,
        priority=args.priority,
        due_at=args.due_at,
        not_before_at=args.not_before_at,
        remind_at=args.remind_at,
        repeat=args.repeat,
        payload=to_json(args.payload),
        max_attempts=args.max_attempts,
        key=key,
        agent=ctx.caller.name,
        created_at=ctx.asked_at,
        **{name: getattr(args, name) or None for name in _LABELS},
    )
    _add_dependencies(ctx, task_id, args.depends_on)
    if args.contacts:
        set_contacts(ctx, task_id, args.contacts)
    if args.repeat:
        series.start(ctx, task_id)
        series.hold(ctx, task_id)
    ctx.wrote("tasks", task_id)
    added: AddedTask = {"id": task_id, "status": "open", "outcome": "created"}
    added.update(schedule_of(ctx, task_id))
    if args.remind_at and not ctx.store.settings.notify_urls:
        added["warning"] = (
            "No alert can be sent, because the owner has set no notify_urls. The reminder will "
            "show only in the heartbeat and the agenda."
        )
    return added


@operation("tasks.get", effect=READ)
def get(ctx: Context, args: OneTask) -> Task:
    """Show one task, with its payload, its result and its earlier values."""
    earlier = history(ctx, "tasks", args.id, nested=("payload", "result"))
    return {**load(ctx, args.id), "history": earlier}


@operation("tasks.list", effect=READ)
def list_tasks(ctx: Context, args: ListTasks) -> Tasks:
    """List tasks. By default, this lists open and claimed tasks in queue order."""
    in_queue_order = args.status in ("active", "open", "doing")
    if in_queue_order:
        order, marker = "priority, created_at, id", args.place()
        where = f"{ACTIVE} and {STATUS} != 'failed'"
        if marker:
            where += f" and ({order}) > (:priority, :created_at, :id)"
    else:
        order, marker = "id desc", {"id": args.after()}
        where = "id < coalesce(:id, 1 << 62)"
    if args.status == "cancelled":
        where += " and status = 'cancelled'"
    elif args.status == "failed":
        where += f" and {MAY_HAVE_FAILED}"
    labels = {name: getattr(args, name) for name in _LABELS if getattr(args, name)}
    where += "".join(f" and {name} = :{name}" for name in labels)
    if args.contact:
        where += " and id in (select task_id from task_contacts where contact_id = :contact)"
    rows = listed(
        ctx,
        f"{where} and :status in ('active', 'all', {STATUS}) order by {order} limit :limit + 1",
        status=args.status,
        limit=args.limit,
        contact=args.contact and contact_id(ctx, args.contact),
        **marker,
        **labels,
    )
    page: Tasks = args.cut(rows)
    if in_queue_order and page["next"]:
        page["next"] = "{priority}_{created_at}_{id}".format(**page["rows"][-1])
    return page


@operation("tasks.update", effect=WRITE)
def update(ctx: Context, args: UpdateTask) -> Task:
    """Change a task's fields.

    Only the fields that you pass change. An empty string clears a field, and a list replaces the
    old list. In a series, a new time moves only this task, unless you also pass `repeat`.

    The earlier values are kept as history. Changing what the owner wrote needs their approval.
    """
    awaited = load(ctx, args.id)["depends_on"]
    if "repeat" in args.model_fields_set:
        series.refuse_if_continued(ctx, args.id)
    given = args.model_fields_set
    is_moved = bool("due_at" in given or args.repeat) and "not_before_at" not in given
    if is_moved:
        series.release(ctx, args.id)
    for name in sorted(args.model_fields_set - {"id", "depends_on", "contacts", "reason"}):
        value = to_json(args.payload) if name == "payload" else getattr(args, name) or None
        ctx.db.run(f"update tasks set {name} = :value where id = :id", id=args.id, value=value)
    if "depends_on" in args.model_fields_set:
        sql = "delete from task_dependencies where task_id = :id and depends_on_id = :other"
        for other in sorted(set(awaited) - set(args.depends_on)):
            ctx.db.run(sql, id=args.id, other=other)
        _add_dependencies(
            ctx, args.id, [other for other in args.depends_on if other not in awaited]
        )
    if "contacts" in args.model_fields_set:
        set_contacts(ctx, args.id, args.contacts)
    if "repeat" in args.model_fields_set:
        series.start(ctx, args.id)
    if is_moved:
        series.hold(ctx, args.id)
    ctx.wrote("tasks", args.id)
    return load(ctx, args.id)


@operation("tasks.cancel", effect=WRITE)
def cancel(ctx: Context, args: OneTask) -> Moved:
    """Cancel a task, and end its series if it repeats. tasks.retry reopens it.

    If a worker has claimed the task, that worker can no longer complete it.
    """
    status = load(ctx, args.id)["status"]
    if status == "done":
        series.refuse_if_continued(ctx, args.id)
        raise Conflict(f"Task {args.id} is already done.", hint="Nothing was changed.")
    if status != "cancelled":
        sql = "update tasks set status = 'cancelled', finished_at = :now where id = :id"
        ctx.db.run(sql, id=args.id, now=ctx.now)
        ctx.wrote("tasks", args.id)
    return {"id": args.id, "status": "cancelled"}


@operation("tasks.retry", effect=WRITE)
def retry(ctx: Context, args: OneTask) -> Moved:
    """Put a task back in the queue immediately, and reset its count of attempts."""
    task = load(ctx, args.id)
    if task["status"] == "doing" and not ctx.caller.is_owner:
        raise Conflict(
            f"Task {args.id} is being done by {task['claimed_by'] or 'someone'}.",
            hint="Wait for the lease to end, or cancel the task first.",
        )
    if task["status"] == "done":
        ctx.destroys(f"Task {args.id} is done, and would be done again.")
    ctx.db.run(
        """
        update tasks set status = 'open', attempts = 0, not_before_at = null, finished_at = null,
          result = null
        where id = :id
        """,
        id=args.id,
    )
    ctx.wrote("tasks", args.id)
    return {"id": args.id, "status": "open"}


@operation("tasks.delete", effect=DESTRUCTIVE)
def delete(ctx: Context, args: DeleteTask) -> Saved:
    """Delete a task permanently. Tasks that depended on it no longer wait for it."""
    load(ctx, args.id)
    ctx.db.run("delete from tasks where id = :id", id=args.id)
    ctx.wrote("tasks", args.id)
    return {"id": args.id}


def _add_dependencies(ctx: Context, task_id: int, awaited: list[int]) -> None:
    for other in dict.fromkeys(awaited):
        load(ctx, other)
        try:
            ctx.db.run(
                "insert into task_dependencies (task_id, depends_on_id) values (:id, :other)",
                id=task_id,
                other=other,
            )
        except sqlite3.IntegrityError:
            raise Conflict(
                f"Task {task_id} cannot depend on task {other}: that would make a cycle.",
                hint="No task in a cycle could ever start. Remove one of its dependencies.",
            ) from None

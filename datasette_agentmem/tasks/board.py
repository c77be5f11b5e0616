"""Tasks for the owner's web pages, grouped into the heartbeat's sections and paginated.

Most tasks are read from the index in `_task_line`. A few are "unsettled": their stored state may be
out of date, or they have none. Their state is calculated, and they are merged in.
"""

import json
import re
from typing import Any, Literal, get_args

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import InvalidInput
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Id, Many, Page
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.results import Result
from . import series
from .queue import UNSETTLED_QUEUE
from .rows import ACTIVE, ListedTask, OneTask, listed, load, schedule_of

Section = Literal["reminders", "overdue", "doing", "next", "stuck", "later", "finished"]
#: The sections that the heartbeat also has, in the same order.
UNFINISHED: tuple[Section, ...] = get_args(Section)[:-1]
MOST_RELATED = 100

_BY_STATE = {"doing": "doing", "ready": "next", "waiting": "later"}
_REMINDING = f"tasks indexed by tasks_by_reminder where {ACTIVE} and remind_at <= :now"
_UNSETTLED = "(select value from json_each(:unsettled))"
_FINISHED = "+status in ('done', 'cancelled')"
_ENDED_AT = "coalesce(finished_at, due_at)"

#: A task's sort key within a section: its priority, a time and its id.
Place = tuple[int, str, int]


class ShowBoard(Page):
    sections: Many[Section] = Field(
        list(UNFINISHED),
        max_length=7,
        description="The sections to list. To page with `next`, pass exactly one section.",
    )
    ids: Many[Id] = Field(
        [], max_length=MAX_ROWS, description="The ids of extra tasks to return, in `named`."
    )

    def place(self) -> Place | None:
        """Parse `next` into a sort key, which stays valid if that task moves or is deleted."""
        if not self.next:
            return None
        found = re.fullmatch(r"([0-9]{1,2})_([0-9TZ:-]{20}|)_([0-9]{1,18})", self.next)
        if not found or len(self.sections) != 1:
            raise InvalidInput(
                f"{self.next!r} is not a page marker of this list.",
                hint="Pass one section's `next` unchanged, with that section alone.",
            )
        return int(found[1]), found[2], int(found[3])


class BoardSection(TypedDict):
    rows: list[ListedTask]
    next: str | None


class TaskBoard(Result):
    sections: dict[str, BoardSection]
    #: The total number of tasks in each section. Finished tasks are not counted.
    totals: dict[str, int]
    #: The tasks in `ids` that exist.
    named: list[ListedTask]


class RelatedTasks(Result):
    title: str
    #: The task's schedule in words, in the owner's time zone.
    when: str | None
    #: The first 100 tasks that this task depends on, and the first 100 that depend on it.
    depends_on: list[ListedTask]
    holds_up: list[ListedTask]
    #: The previous task and the latest task in this task's series.
    previous_id: int | None
    latest_id: int | None


@operation("tasks.board", effect=READ, audience=Audience.OWNER)
def board(ctx: Context, args: ShowBoard) -> TaskBoard:
    """List tasks grouped into the heartbeat's sections, or finished tasks with the latest first."""
    after, most = args.place(), args.limit + 1
    queue = UNSETTLED_QUEUE.rows(ctx)
    unsettled = json.dumps([task["id"] for task in queue])
    placed = {name: _places_in(ctx, name, queue) for name in UNFINISHED}
    found: dict[Section, list[Place]] = {}
    for name in args.sections:
        if name == "finished":
            found[name] = _finished(ctx, after, most)
        else:
            others = [place for place in placed[name] if after is None or place > after]
            found[name] = sorted(_settled(ctx, name, unsettled, after, most) + others)[:most]
    wanted = [place[2] for places in found.values() for place in places[: args.limit]]
    ids = json.dumps(wanted + args.ids)
    rows = listed(ctx, "id in (select value from json_each(:ids))", ids=ids)
    tasks = {task["id"]: task for task in rows}
    totals = _settled_totals(ctx, unsettled)
    return {
        "sections": {
            name: {
                "rows": [tasks[place[2]] for place in places[: args.limit]],
                "next": "_".join(map(str, places[-2])) if len(places) == most else None,
            }
            for name, places in found.items()
        },
        "totals": {name: totals.get(name, 0) + len(placed[name]) for name in UNFINISHED},
        "named": [tasks[task_id] for task_id in args.ids if task_id in tasks],
    }


@operation("tasks.related", effect=READ, audience=Audience.OWNER)
def related(ctx: Context, args: OneTask) -> RelatedTasks:
    """Show a task's dependencies, the tasks that depend on it, and its place in a series."""

    def linked(wanted: str, given: str) -> list[ListedTask]:
        ids = f"select {wanted} from task_dependencies where {given} = :id limit :most"
        return listed(ctx, f"id in ({ids}) order by id", id=args.id, most=MOST_RELATED)

    return {
        "title": load(ctx, args.id)["title"],
        "when": schedule_of(ctx, args.id).get("when"),
        "depends_on": linked("depends_on_id", "task_id"),
        "holds_up": linked("task_id", "depends_on_id"),
        "previous_id": ctx.db.value("select previous_id from tasks where id = :id", id=args.id),
        "latest_id": series.latest_of(ctx, args.id),
    }


def _places_in(ctx: Context, section: Section, queue: list[Any]) -> list[Place]:
    """Return the sort keys of the unsettled tasks in `queue` that belong to a section."""

    def is_in(task: Any) -> bool:
        if section == "reminders":
            return bool(task["state"] != "failed" and (task["remind_at"] or "~") <= ctx.now)
        if section == "overdue":
            return bool(task["state"] != "failed" and (task["due_at"] or "~") < ctx.now)
        return _BY_STATE.get(task["state"], "stuck") == section

    return [(task["priority"], task["created_at"], task["id"]) for task in queue if is_in(task)]


def _settled(
    ctx: Context, section: Section, unsettled: str, after: Place | None, most: int
) -> list[Place]:
    """Return the sort keys of a page of a section's tasks, leaving out the unsettled ones."""
    source = {"reminders": _REMINDING, "overdue": "_task_line where is_overdue"}
    priority, created_at, task_id = after or (0, "", 0)
    rows = ctx.db.rows(
        f"""
        select priority, created_at, id
        from {source.get(section, "_task_line where state = :section")}
          and (priority, created_at, id) > (:priority, :created_at, :id) and +id not in {_UNSETTLED}
        order by priority, created_at, id limit :most
        """,
        section=section,
        now=ctx.now,
        priority=priority,
        created_at=created_at,
        id=task_id,
        unsettled=unsettled,
        most=most,
    )
    return [(row["priority"], row["created_at"], row["id"]) for row in rows]


def _settled_totals(ctx: Context, unsettled: str) -> dict[str, int]:
    """Return the number of tasks in each section, leaving out the unsettled ones."""
    rows = ctx.db.rows(
        f"""
        select state, total - (
          select count(*) from json_each(:unsettled)
          cross join _task_line as line on line.id = value
          where iif(counts.state = 'overdue', is_overdue, line.state = counts.state)
        ) as total
        from _task_counts as counts
        union all
        select 'reminders', count(*) from {_REMINDING} and +id not in {_UNSETTLED}
        """,
        now=ctx.now,
        unsettled=unsettled,
    )
    return {row["state"]: row["total"] for row in rows}


def _finished(ctx: Context, after: Place | None, most: int) -> list[Place]:
    """Return the sort keys of a page of finished tasks, latest first.

    A task that was finished by editing its row may have no time. Such tasks come last.
    """
    _, at, task_id = after or (0, "~", 0)
    rows = ctx.db.rows(
        f"""
        select {_ENDED_AT} as at, id from tasks indexed by tasks_by_time
        where {_ENDED_AT} <= :at and ({_ENDED_AT} < :at or id < :id) and {_FINISHED}
        order by {_ENDED_AT} desc, id desc limit :most
        """,
        at=at,
        id=task_id,
        most=most,
    )
    if len(rows) < most:
        rows += ctx.db.rows(
            f"""
            select '' as at, id from tasks
            where id < coalesce(:id, 1 << 62) and {_ENDED_AT} is null and {_FINISHED}
            order by id desc limit :most
            """,
            id=None if at else task_id,
            most=most - len(rows),
        )
    return [(0, row["at"], row["id"]) for row in rows]

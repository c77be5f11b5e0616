"""`agenda`: the dated items of the coming days, collected from every subject."""

import json
from collections.abc import Callable
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.gate.policy import may_read
from ..core.operations.context import Context
from ..core.operations.inputs import Input, Limit, Line, NotBoolean
from ..core.operations.operation import READ, operation
from ..core.operations.registry import Registry
from ..core.operations.reports import Report
from ..core.operations.results import Result
from ..core.operations.subject import AgendaPart, PromptLine
from ..core.storage.zones import local_time, utc_time
from ..core.text.quoting import quote
from ..core.text.times import local_day
from .parts import permitted
from .people import others_in

USUAL_DAYS, MAX_DAYS = 7, 366
#: The most overdue reminders, and the most overdue tasks, from before today. The latest are shown.
MAX_EARLIER = 20

_NAMES = "(select group_concat(json_extract(value, '$.name'), ', ') from json_each(people))"


class ShowAgenda(Input):
    days: Annotated[int, Field(ge=1, le=MAX_DAYS), NotBoolean] = Field(
        USUAL_DAYS,
        description="How many days to cover, starting with today in the owner's time zone.",
    )
    project: Line | None = Field(None, description="Leave out the tasks of other projects.")
    limit: Limit = 200


class AgendaPerson(TypedDict):
    id: int
    name: str


class AgendaItem(TypedDict):
    type: Literal["reminder", "task", "birthday", "meeting"]
    #: In UTC. A birthday is at noon in the owner's time zone.
    at: str
    #: In the owner's time zone, such as 2026-03-01 20:30. An all-day item has only the date.
    local: str
    title: str
    #: The id of the task, of the contact whose birthday it is, or of the meeting's first
    #: interaction. For a calendar event with no interaction, it is the negative of the id in
    #: `events`.
    id: int
    people: list[AgendaPerson]
    #: Such as "turns 40" or "repeats weekly".
    note: str | None
    #: True for a reminder or a task whose time has passed.
    overdue: bool


class Agenda(Result):
    rows: list[AgendaItem]
    #: The owner's date, and the name of their time zone.
    today: str
    timezone: str
    truncated: bool


@operation("agenda", effect=READ, scoped=False)
def agenda(ctx: Context, args: ShowAgenda) -> Agenda:
    """List the coming days' reminders, due tasks, birthdays and meetings, and what is overdue."""
    rows = items(ctx, days=args.days, limit=args.limit + 1, project=args.project)
    return {
        "rows": rows[: args.limit],
        "today": str(local_day(ctx.now, ctx.zone)),
        "timezone": str(ctx.zone),
        "truncated": len(rows) > args.limit,
    }


def items(
    ctx: Context,
    *,
    days: int = USUAL_DAYS,
    limit: int,
    project: str | None = None,
    with_overdue: bool = True,
) -> list[AgendaItem]:
    """Return the agenda's items, from the subjects that the caller may read."""
    parts = _parts(ctx.registry)
    hidden = json.dumps([part.needs for part in parts if not may_read(ctx, part.needs)])
    rows = _report(parts, "people").rows(
        ctx,
        days=days,
        limit=limit,
        project=project,
        overdue="" if with_overdue else "no",
        hide=hidden,
    )
    for row in rows:
        row["people"], row["overdue"] = json.loads(row["people"]), bool(row["overdue"])
    return rows


def when(ctx: Context, item: AgendaItem) -> str:
    """Format an item's time, such as "today 09:00" or "Fri 2026-03-06"."""
    day, _, clock = item["local"].partition(" ")
    today = local_day(ctx.now, ctx.zone)
    near = {str(today): "today", str(today + timedelta(1)): "tomorrow"}
    return f"{near.get(day) or f'{date.fromisoformat(day):%a} {day}'} {clock}".strip()


def prompt_line(ctx: Context, item: AgendaItem) -> PromptLine:
    notes = [
        f"{'overdue since ' * item['overdue']}{when(ctx, item)}",
        others_in(item) and f"with {quote(others_in(item), 120)}",
        item["note"] and quote(item["note"], 60),
    ]
    text = f"- {item['type']} {item['id']}: {quote(item['title'], 160)}"
    return PromptLine(f"{text} ({'; '.join(filter(None, notes))})")


def canned_query(registry: Registry) -> Report:
    return _report(_parts(registry), _NAMES)


def _report(parts: list[AgendaPart], people: str) -> Report:
    functions = tuple(function for part in parts for function in part.report.functions)
    return _assembled(permitted(parts), functions, people)


@cache
def _assembled(parts: str, functions: tuple[Callable[..., Any], ...], people: str) -> Report:
    """Build the report. It is cached so that the SQL file is not read again for every call."""
    return Report(
        Path(__file__).parent / "reports/agenda.sql",
        (local_time, utc_time, *functions),
        numbers=("days", "limit"),
        parts={
            "parts": parts,
            "people": people,
            "most_earlier": str(MAX_EARLIER),
        },
        internal=("hide", "overdue", "project"),
    )


def _parts(registry: Registry) -> list[AgendaPart]:
    return [part for subject in registry.subjects.values() for part in subject.agenda()]

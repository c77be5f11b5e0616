"""Repeating tasks: starting a series, and creating its next task when one is finished."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, datetime, time, timedelta, tzinfo
from itertools import takewhile
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from ..core.errors import Conflict, InvalidInput
from ..core.operations.context import Context
from ..core.text.times import format_utc
from .repeats import Rule, anchored, clock_of, read_rule, times_after

#: The rule applies to the first of these that a task has. The others keep their offset from it.
TIMES = ("due_at", "remind_at", "not_before_at")

_END_OF_DAY = time(23, 59, 59)
_TO_REPEAT = "status in ('done', 'failed') and repeat is not null and repeated_at is null"


class Series(NamedTuple):
    """One task's occurrence in its series, in the owner's local time."""

    #: The text that the rule was parsed from, kept to detect direct edits to `tasks.repeat`.
    repeat: str
    rule: Rule
    at: datetime
    #: The offset of each of the task's times from `at`, in seconds.
    offsets: dict[str, int]

    def as_json(self) -> str:
        return json.dumps(self._asdict() | {"at": self.at.isoformat()})

    def times(self, ctx: Context) -> dict[str, str]:
        """Return the task's times in UTC."""
        return {
            name: format_utc((self.at + timedelta(seconds=offset)).replace(tzinfo=ctx.zone))
            for name, offset in self.offsets.items()
        }

    def held_until(self, ctx: Context, due_at: str | None) -> str | None:
        """Return the `not_before_at` that stops a worker from claiming a task early.

        Only a series with a due time and no other time has one. It is the start of the due day,
        or the due time itself if the task repeats within a day.
        """
        if due_at is None or self.offsets.keys() != {"due_at"}:
            return None
        if self.rule["FREQ"] == "HOURLY" or "," in self.rule.get("BYHOUR", ""):
            return due_at
        return format_utc(datetime.combine(_local(ctx, due_at), time(), ctx.zone))

    def later_reminders(self, zone: tzinfo) -> Iterator[str]:
        if "remind_at" in self.offsets:
            offset = timedelta(seconds=self.offsets["remind_at"])
            for at in times_after(self.rule, self.at, self.at):
                yield format_utc((at + offset).replace(tzinfo=zone))


def start(ctx: Context, task_id: int) -> None:
    """Start a series from this task's times. A task with no times gets the first occurrence."""
    task = ctx.db.one("select * from tasks where id = :id", id=task_id)
    if task["repeat"] is None:
        ctx.db.update("tasks", task_id, series=None)
        return
    series = _begin(ctx, task)
    has_time = any(task[name] for name in TIMES)
    times = {} if has_time else series.times(ctx)
    ctx.db.update("tasks", task_id, series=series.as_json(), **times)


def hold(ctx: Context, task_id: int) -> None:
    """Keep a repeating task from workers until it is due, unless it has its own start time."""
    task, until = _with_hold(ctx, task_id)
    if until and until > ctx.now and task["not_before_at"] is None:
        ctx.db.update("tasks", task_id, not_before_at=until)


def release(ctx: Context, task_id: int) -> None:
    """Remove the start time that the series gave a task, before the task is rescheduled."""
    task, until = _with_hold(ctx, task_id)
    if until and task["not_before_at"] == until:
        ctx.db.update("tasks", task_id, not_before_at=None)


def _with_hold(ctx: Context, task_id: int) -> tuple[Mapping[str, Any], str | None]:
    task = ctx.db.one("select * from tasks where id = :id", id=task_id)
    series = _stored(task["series"], task["repeat"])
    return task, series.held_until(ctx, task["due_at"]) if series else None


def continue_after(ctx: Context, task_id: int) -> int | None:
    """Create the task that follows a finished one, and return its id.

    Return None if the task does not repeat, has already been continued, or was the last.
    """
    task = ctx.db.one(f"select * from tasks where id = :id and {_TO_REPEAT}", id=task_id)
    if task is None:
        return None
    series, now = _series_of(ctx, task), _local(ctx, ctx.now)
    # Completing an all-day task late also counts for today, so skip today's occurrence.
    if series.at.time() == _END_OF_DAY:
        now = datetime.combine(now, _END_OF_DAY)
    ctx.db.update("tasks", task_id, repeated_at=ctx.now)
    if not (at := next(times_after(series.rule, series.at, max(now, series.at)), None)):
        return None
    following = series._replace(at=at)
    times = following.times(ctx)
    held = {"not_before_at": following.held_until(ctx, times.get("due_at"))}
    next_id: int = ctx.db.value(
        """
        insert into tasks (title, priority, type, skill, project, payload, max_attempts, agent,
          repeat, series, previous_id, created_at, due_at, remind_at, not_before_at)
        select title, priority, type, skill, project, payload, max_attempts, agent,
          repeat, :series, id, :now, :due_at, :remind_at, :not_before_at
        from tasks where id = :id
        returning id
        """,
        id=task_id,
        series=following.as_json(),
        now=ctx.now,
        **dict.fromkeys(TIMES) | held | times,
    )
    ctx.db.run(
        "insert into task_contacts (task_id, contact_id) "
        "select :next, contact_id from task_contacts where task_id = :id order by id",
        next=next_id,
        id=task_id,
    )
    ctx.wrote("tasks", next_id)
    return next_id


def continue_all(ctx: Context) -> list[InvalidInput]:
    """Continue every series whose latest task has finished, and return any errors.

    This covers tasks that were finished by editing the row, or whose final lease expired.
    """
    problems = []
    for task_id in ctx.db.column(f"select id from tasks where {_TO_REPEAT}"):
        try:
            continue_after(ctx, task_id)
        except InvalidInput as error:
            problems.append(error)
    return problems


def latest_reminder(ctx: Context, task: Mapping[str, Any]) -> str:
    """Return the time of a task's most recent reminder.

    A repeating task that is left unfinished has a reminder at each later occurrence too.
    """
    latest: str = task["remind_at"]
    with suppress(InvalidInput):
        if task["repeat"] and not task["repeated_at"]:
            occurrences = _series_of(ctx, task).later_reminders(ctx.zone)
            return max([latest, *takewhile(lambda at: at <= ctx.now, occurrences)])
    return latest


def next_reminder(stored: str | None, repeat: str | None, since: str, zone: str) -> str | None:
    """Return a repeating task's first later reminder at or after `since`. SQL calls this."""
    series = _stored(stored, repeat)
    occurrences = series.later_reminders(ZoneInfo(zone)) if series else ()
    return next((at for at in occurrences if at >= since), None)


def first_day(ctx: Context, repeat: str, clock: time) -> date:
    """Return the day on which a series starts, given only its time of day."""
    named = {"BYHOUR": str(clock.hour), "BYMINUTE": str(clock.minute)}
    return _first_time(ctx, read_rule(repeat) | named).date()


def refuse_if_continued(ctx: Context, task_id: int) -> None:
    """Raise Conflict if the series has a later task. Only its latest task can change a series."""
    if latest := latest_of(ctx, task_id):
        raise Conflict(
            f"Task {task_id} is finished, and its series goes on in task {latest}.",
            hint=f"Change or cancel task {latest} instead.",
        )


def latest_of(ctx: Context, task_id: int) -> int | None:
    """Return the id of the latest task in this task's series, or None if it is this task."""
    latest: int | None = ctx.db.value(
        """
        with recursive later (id) as (
          select :id union select tasks.id from later cross join tasks on previous_id = later.id
        )
        select max(id) from later where id != :id
        """,
        id=task_id,
    )
    return latest


def _series_of(ctx: Context, task: Mapping[str, Any]) -> Series:
    return _stored(task["series"], task["repeat"]) or _begin(ctx, task)


def _stored(text: str | None, repeat: str | None) -> Series | None:
    """Parse a stored series. Return None if it is missing or `repeat` has been edited since."""
    stored = json.loads(text or "{}")
    if stored.keys() == set(Series._fields) and stored["repeat"] == repeat:
        return Series(**stored | {"at": datetime.fromisoformat(stored["at"])})
    return None


def _begin(ctx: Context, task: Mapping[str, Any]) -> Series:
    """Build a new series from a task's `repeat` and times."""
    local_times = {name: _local(ctx, task[name]) for name in TIMES if task[name]}
    # After an attempt, not_before_at is a retry delay, and is not part of the schedule.
    if task["attempts"] and len(local_times) > 1:
        local_times.pop("not_before_at", None)
    try:
        rule = read_rule(task["repeat"])
        local_times = local_times or {"due_at": _first_time(ctx, rule)}
        leading = next(iter(local_times))
        if clock := clock_of(rule):
            local_times[leading] = datetime.combine(local_times[leading], clock)
        at = local_times[leading]
        rule = anchored(rule, at, ctx.zone)
    except ValueError as error:
        raise InvalidInput(
            f"{task['title'][:80]!r} cannot repeat: {error}.",
            hint="Give it another `repeat`, or 'never'.",
        ) from None
    offsets = {name: int((local - at).total_seconds()) for name, local in local_times.items()}
    return Series(task["repeat"], rule, at, offsets)


def _first_time(ctx: Context, rule: Rule) -> datetime:
    now = _local(ctx, ctx.asked_at)
    is_timed = rule["FREQ"] == "HOURLY" or "BYHOUR" in rule
    at = now if is_timed else datetime.combine(now, _END_OF_DAY)
    # "Every other Friday" starts on the coming Friday, whichever week that is in.
    soonest = {name: rule[name] for name in rule.keys() - {"COUNT", "INTERVAL"}}
    times = times_after(anchored(soonest, at, ctx.zone), at, now - timedelta(seconds=1))
    if first := next(times, None):
        return first
    raise ValueError("all of its times have passed")


def _local(ctx: Context, at: str) -> datetime:
    return datetime.fromisoformat(at).astimezone(ctx.zone).replace(tzinfo=None)

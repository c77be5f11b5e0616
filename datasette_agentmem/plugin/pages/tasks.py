"""The task list with the content pipeline beside it, and one page for each task."""

import json
from collections.abc import Callable
from contextlib import suppress
from textwrap import shorten
from typing import Any

from datasette import NotFound, Request, Response

from ...content.items import STAGES
from ...core.errors import AgentMemError
from ...core.text.quoting import visible
from ...tasks.board import UNFINISHED
from .forms import Args, AsyncCall, Button, Done
from .shell import Call, owners_only, show

FIRST_ROWS, PAGE_ROWS = 5, 25
#: How many unfinished tasks are suggested as dependencies.
_SUGGESTED = 50


async def tasks(datasette: Any, request: Request) -> Response:
    owners_only(datasette, request)
    group, marker = request.args.get("group") or None, request.args.get("next") or None
    if group not in (None, "finished", *UNFINISHED, *STAGES):
        raise NotFound("There is no such group of tasks.")
    page = {"limit": PAGE_ROWS, "next": marker} if group else {"limit": FIRST_ROWS}

    def read(call: Call) -> dict[str, Any]:
        stages = [stage for stage in STAGES if group in (None, stage)]
        if group in STAGES:
            board = call("tasks.board", sections=[])
        else:
            board = call("tasks.board", sections=group or list(UNFINISHED), **page)
        return {
            "group": group,
            "is_first_page": not marker,
            "board": board,
            "stages": STAGES,
            "pipeline": {stage: call("content.list", status=stage, **page) for stage in stages},
        }

    return await show(datasette, request, "tasks", read)


async def one_task(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        task = call("tasks.get", id=request.url_vars["id"])
        others = call("tasks.list", limit=_SUGGESTED)["rows"]
        return {
            "task": task,
            "related": call("tasks.related", id=task["id"]),
            "others": [one for one in others if one["id"] not in (task["id"], *task["depends_on"])],
            "as_text": _as_text,
        }

    return await show(datasette, request, "task", read)


def _as_text(value: Any) -> str:
    """Format a payload or a result as it would be typed: plain text, or indented JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, indent=2, ensure_ascii=False)


def _new_task(args: Args, call: Call) -> Args:
    given = {name: value for name, value in args.items() if value != ""}
    if person := given.pop("person", None):
        given["contacts"] = [call("crm.get_contact", contact=person)["id"]]
    return given


def _changes(args: Args, call: Call) -> Args:
    """Turn a task form into the arguments of `tasks.update`.

    A form adds or removes one person or dependency, but the operation takes whole lists.
    """
    changes, task = dict(args), call("tasks.get", id=args.get("id"))
    people = [person["id"] for person in task["contacts"]]
    if person := changes.pop("person", None):
        changes["contacts"] = [*people, call("crm.get_contact", contact=person)["id"]]
    if person := changes.pop("without_person", None):
        changes["contacts"] = [one for one in people if str(one) != person]
    if other := changes.pop("after", "").strip().removeprefix("#"):
        changes["depends_on"] = [*task["depends_on"], other]
    if other := changes.pop("not_after", None):
        changes["depends_on"] = [one for one in task["depends_on"] if str(one) != other]
    if changes.pop("whole_series", None) == "true":
        changes.setdefault("repeat", task["repeat"])
    return changes


async def _with_title(reply: Args, call: AsyncCall) -> Args:
    """Add the task's title and schedule to the reply, for use in the message."""
    # The write has happened, even if somebody has deleted the task since.
    with suppress(AgentMemError):
        return reply | await call("tasks.related", id=reply["id"])
    return reply


def _named(reply: Args) -> str:
    title = reply.get("title")
    return f"“{visible(shorten(title, 80, placeholder='…'))}”" if title else f"task {reply['id']}"


def _scheduled(verb: str) -> Callable[[Args, str], Done]:
    def done(reply: Args, back: str) -> Done:
        when = f": {reply['when']}" if reply.get("when") else ""
        if start := reply.get("times", {}).get("not_before_at"):
            when += f"{',' if when else ':'} not before {start}"
        silent = "No alert will be sent until you add an alert address in Settings."
        return Done(f"{verb} {_named(reply)}{when}.", silent if "warning" in reply else "")

    return done


def _completed(reply: Args, back: str) -> Done:
    following = reply.get("next_task", {}).get("when")
    return Done(f"Done: {_named(reply)}." + (f" The next one: {following}." if following else ""))


def _cancelled(reply: Args, back: str) -> Done:
    return Done(f"Cancelled {_named(reply)}. You can reopen it from the finished tasks.")


def _reopened(reply: Args, back: str) -> Done:
    latest = reply.get("latest_id")
    series = f" The series continues in task {latest}." if latest else ""
    return Done(f"Back in the queue: {_named(reply)}.{series}")


def _moved(reply: Args, back: str) -> Done:
    return Done(f"Saved {_named(reply)} as {reply['status']}.")


BUTTONS = {
    "tasks.add": Button(_scheduled("Added"), _new_task, finish=_with_title),
    "tasks.update": Button(_scheduled("Saved"), _changes, finish=_with_title),
    "tasks.complete": Button(_completed, finish=_with_title),
    "tasks.cancel": Button(_cancelled, finish=_with_title),
    "tasks.retry": Button(_reopened, finish=_with_title),
    "content.add": Button(_moved),
    "content.update": Button(_moved),
}

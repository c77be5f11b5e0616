"""Loading tasks as callers see them. Lease expiry is calculated when a task is read."""

import json
from datetime import datetime
from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, BeforeValidator, Field
from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import VERBATIM, Id, Input, from_json_text
from ..core.operations.results import Result
from ..core.operations.revisions import Revision
from .contacts import TaskContact, contacts_of
from .queue import stuck_among

MAX_JSON_CHARS = 200_000
LEASE_ENDED = "The lease ended with no report."

Status = Literal["open", "doing", "done", "failed", "cancelled"]

ACTIVE = "status in ('open', 'doing')"
#: Whether a task's lease has expired. A task set to 'doing' by hand has no lease to expire.
LAPSED = "(status = 'doing' and coalesce(lease_expires_ms <= :now_ms, false))"
STATUS = f"iif({LAPSED}, iif(attempts < max_attempts, 'open', 'failed'), status)"
MAY_HAVE_FAILED = f"""id in (
  select id from tasks where status = 'failed' union all select id from tasks where {ACTIVE}
)"""
AWAITED = """
  from task_dependencies join tasks as awaited on awaited.id = depends_on_id
  where task_id = tasks.id and awaited.status != 'done'
"""
_COLUMNS = f"""
  id, title, {STATUS} as status, priority, type, skill, project, due_at, not_before_at,
  iif({LAPSED}, '{LEASE_ENDED}', error) as error, attempts, max_attempts, agent, created_at,
  claimed_by, iif({STATUS} = 'doing', lease_expires_at, null) as lease_expires_at, finished_at,
  (select json_group_array(depends_on_id) {AWAITED}) as waiting_for, remind_at, repeat,
  exists (select 1 from task_contacts where task_id = tasks.id) as contacts
"""


def _check_size(value: Any) -> Any:
    if len(json.dumps(value, ensure_ascii=False)) > MAX_JSON_CHARS:
        raise ValueError(f"it is over {MAX_JSON_CHARS:,} characters; store a path to it instead")
    return value


Json = Annotated[Any, BeforeValidator(from_json_text), AfterValidator(_check_size), VERBATIM]


class OneTask(Input):
    id: Id = Field(description="The task's id.")


class ListedTask(TypedDict):
    id: int
    title: str
    status: Status
    priority: int
    type: str | None
    skill: str | None
    project: str | None
    due_at: str | None
    #: The task cannot be claimed before this time. A failed attempt sets it to the retry time.
    not_before_at: str | None
    #: Why the last attempt failed.
    error: str | None
    attempts: int
    max_attempts: int
    #: Who added it.
    agent: str
    created_at: str
    claimed_by: str | None
    lease_expires_at: str | None
    finished_at: str | None
    #: The ids of the task's dependencies that are not done.
    waiting_for: list[int]
    #: Whether the task depends, directly or indirectly, on a failed or cancelled task.
    stuck: bool
    remind_at: str | None
    repeat: str | None
    #: Empty for a caller who may not read contacts.
    contacts: list[TaskContact]


class Task(Result, ListedTask):
    payload: Any
    result: Any
    dedupe_key: str | None
    depends_on: list[int]
    #: The latest 50 earlier values, newest first. Only tasks.get returns this.
    history: NotRequired[list[Revision]]


class Moved(Result):
    id: int
    status: Status


class Schedule(TypedDict, total=False):
    """The times that are set on a task, as they were resolved."""

    due_at: str
    remind_at: str
    not_before_at: str
    repeat: str
    #: The schedule in words, in the owner's time zone.
    when: str


class NextTask(Schedule):
    id: int


class Finished(Moved):
    #: For a repeating task, the one that follows it.
    next_task: NotRequired[NextTask]


def now_ms(ctx: Context) -> int:
    return round(ctx.moment.timestamp() * 1000)


def to_json(value: Any) -> str | None:
    return None if value in (None, "") else json.dumps(value, ensure_ascii=False)


def listed(ctx: Context, where: str, more: str = "", /, **params: Any) -> list[Any]:
    """Return the tasks that match the SQL condition `where`. `more` selects extra columns."""
    rows = ctx.db.rows(
        f"select {_COLUMNS}{more} from tasks where {where}", now_ms=now_ms(ctx), **params
    )
    people = contacts_of(ctx, (row["id"] for row in rows if row["contacts"]))
    stuck = stuck_among(
        ctx, (row["id"] for row in rows if row["status"] == "open" and row["waiting_for"] != "[]")
    )
    for row in rows:
        row["waiting_for"] = json.loads(row["waiting_for"])
        row["contacts"], row["stuck"] = people[row["id"]], row["id"] in stuck
    return rows


def load(ctx: Context, task_id: int) -> Task:
    more = """, payload, result, dedupe_key, (
      select json_group_array(depends_on_id) from task_dependencies where task_id = tasks.id
    ) as depends_on"""
    if not (rows := listed(ctx, "id = :id", more, id=task_id)):
        raise NotFound(f"There is no task {task_id}.", hint="tasks.list shows the ids.")
    for name in ("payload", "result", "depends_on"):
        rows[0][name] = rows[0][name] and json.loads(rows[0][name])
    task: Task = rows[0]
    return task


def schedule_of(ctx: Context, task_id: int) -> Any:
    """Return a task's `Schedule`."""
    sql = "select due_at, remind_at, not_before_at, repeat from tasks where id = :id"
    found = {name: value for name, value in ctx.db.one(sql, id=task_id).items() if value}

    def local(at: str) -> str:
        return f"{datetime.fromisoformat(at).astimezone(ctx.zone):%a %Y-%m-%d %H:%M}"

    named = {"due_at": "due", "remind_at": "reminder"}
    words = [f"{word} {local(found[name])}" for name, word in named.items() if name in found]
    words += [f"repeats {found['repeat']}"] if "repeat" in found else []
    return found | ({"when": ", ".join(words)} if words else {})


def failed_titles(ctx: Context) -> dict[int, str]:
    """Return failed tasks' titles by id, newest first. An expired final lease counts as failed."""
    sql = f"select id, title from tasks where {MAY_HAVE_FAILED} and {STATUS} = 'failed'"
    return {r["id"]: r["title"] for r in ctx.db.rows(f"{sql} order by id desc", now_ms=now_ms(ctx))}

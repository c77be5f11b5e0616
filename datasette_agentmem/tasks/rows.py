"""A task as callers see it, with the end of its lease worked out when it is read."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, NotRequired

from pydantic import AfterValidator, BeforeValidator
from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import VERBATIM, Id, Input, from_json_text
from ..core.operations.reports import Report
from ..core.operations.results import Result
from ..core.operations.revisions import Revision

MAX_JSON_CHARS = 200_000
LEASE_ENDED = "The lease ended with no report."

Status = Literal["open", "doing", "done", "failed", "cancelled"]

ACTIVE = "status in ('open', 'doing')"
#: A task that was set to 'doing' by hand has no lease, and so never lapses.
LAPSED = "(status = 'doing' and coalesce(lease_expires_ms <= :now_ms, false))"
STATUS = f"iif({LAPSED}, iif(attempts < max_attempts, 'open', 'failed'), status)"
MAY_HAVE_FAILED = f"""id in (
  select id from tasks where status = 'failed' union all select id from tasks where {ACTIVE}
)"""
AWAITED = """
  from task_dependencies join tasks as awaited on awaited.id = depends_on_id
  where task_id = tasks.id and awaited.status != 'done'
"""
COLUMNS = f"""
  id, title, {STATUS} as status, priority, type, skill, project, due_at, not_before_at,
  iif({LAPSED}, '{LEASE_ENDED}', error) as error, attempts, max_attempts, agent, created_at,
  claimed_by, iif({STATUS} = 'doing', lease_expires_at, null) as lease_expires_at, finished_at,
  (select json_group_array(depends_on_id) {AWAITED}) as waiting_for
"""


def _small(value: Any) -> Any:
    if len(json.dumps(value, ensure_ascii=False)) > MAX_JSON_CHARS:
        raise ValueError(f"it is over {MAX_JSON_CHARS:,} characters; store a path to it instead")
    return value


Json = Annotated[Any, BeforeValidator(from_json_text), AfterValidator(_small), VERBATIM]


class OneTask(Input):
    id: Id


class ListedTask(TypedDict):
    id: int
    title: str
    status: Status
    priority: int
    type: str | None
    skill: str | None
    project: str | None
    due_at: str | None
    #: It is not handed out before this. A failed attempt moves it on.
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
    #: The tasks that it depends on and that are not done.
    waiting_for: list[int]


class Task(Result, ListedTask):
    payload: Any
    result: Any
    dedupe_key: str | None
    depends_on: list[int]
    #: Only from tasks.get: its latest 50 earlier values, newest first.
    history: NotRequired[list[Revision]]


class Moved(Result):
    id: int
    status: Status


def now_ms(ctx: Context) -> int:
    return round(ctx.moment.timestamp() * 1000)


def to_json(value: Any) -> str | None:
    return None if value in (None, "") else json.dumps(value, ensure_ascii=False)


def load(ctx: Context, task_id: int) -> Task:
    row = ctx.db.one(
        f"""
        select {COLUMNS}, payload, result, dedupe_key, (
          select json_group_array(depends_on_id) from task_dependencies where task_id = tasks.id
        ) as depends_on
        from tasks where id = :id
        """,
        id=task_id,
        now_ms=now_ms(ctx),
    )
    if row is None:
        raise NotFound(f"There is no task {task_id}.", hint="tasks.list shows them.")
    for name in ("payload", "result", "depends_on", "waiting_for"):
        row[name] = row[name] and json.loads(row[name])
    task: Task = row
    return task


#: Every unfinished task: whether it is ready, and if not, why.
TASK_QUEUE = Report(Path(__file__).parent / "reports/task_queue.sql")


HEARTBEAT = Report(TASK_QUEUE.path.with_name("heartbeat.sql"), parts={"task_queue": TASK_QUEUE})


def failed_titles(ctx: Context) -> dict[int, str]:
    """Those whose last lease has lapsed are among them. Newest first."""
    sql = f"select id, title from tasks where {MAY_HAVE_FAILED} and {STATUS} = 'failed'"
    return {r["id"]: r["title"] for r in ctx.db.rows(f"{sql} order by id desc", now_ms=now_ms(ctx))}

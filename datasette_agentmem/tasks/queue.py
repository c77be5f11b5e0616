"""The queue's order: which tasks are ready, which are waiting and which are stuck.

Triggers keep a row in `_task_line` for each open or failed task. Its `is_deferred` and `is_overdue`
flags depend on the current time, so they go out of date, and this module refreshes them. `hold` is
2 for a task that has failed or is blocked by a failed or cancelled task.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from ..core.operations.context import Context
from ..core.operations.reports import Report
from ..core.storage.database import Database

#: Selects the rows of `_task_line` whose time-dependent flags are out of date.
OUTDATED = """
  select id from _task_line where is_deferred = 1 and ready_at <= :now
  union all select id from _task_line where is_deferred = 0 and ready_at > :now
  union all select id from _task_line where is_overdue = 0 and due_at < :now
  union all select id from _task_line where is_overdue = 1 and due_at >= :now
"""
#: Selects the tasks whose final lease has expired but that upkeep has not yet marked as failed, and
#: the tasks that depend on them. This is the body of a recursive CTE named `doomed`.
DOOMED = """
  select id from tasks
  where status = 'doing' and lease_expires_at <= :now and attempts >= max_attempts
  union
  select task_id from doomed cross join task_dependencies on depends_on_id = doomed.id
  cross join _task_line on _task_line.id = task_id where hold < 2
"""
#: Selects the few tasks whose row in `_task_line` is missing or may be out of date.
_UNSETTLED = f"""
  select id from tasks where status = 'doing'
  union select id from doomed union select id from ({OUTDATED})
"""
_UNFINISHED = """
  select * from tasks where status in ('open', 'doing')
  union all select * from tasks indexed by tasks_failed where status = 'failed'
"""
_REPORTS = Path(__file__).parent / "reports"


def _queue_of(line: str) -> Report:
    return Report(_REPORTS / "task_queue.sql", parts={"line": line, "doomed": DOOMED})


#: Every unfinished task: whether it is ready, and if not, why.
TASK_QUEUE = _queue_of(_UNFINISHED)
#: The same report, for only the unsettled tasks.
UNSETTLED_QUEUE = _queue_of(f"select * from tasks where id in ({_UNSETTLED})")
HEARTBEAT = Report(
    _REPORTS / "heartbeat.sql",
    parts={
        "task_queue": _queue_of("select tasks.* from looked_at cross join tasks using (id)"),
        "doomed": DOOMED,
        "unsettled": _UNSETTLED,
    },
)


def settle(db: Database, now: str) -> None:
    """Bring the time-dependent flags in `_task_line` up to date."""
    db.run(
        f"""
        update _task_line set is_deferred = coalesce(ready_at > :now, false),
          is_overdue = coalesce(due_at < :now, false)
        where id in ({OUTDATED})
        """,
        now=now,
    )


def stuck_among(ctx: Context, task_ids: Iterable[int]) -> set[int]:
    """Return the ids that depend, directly or indirectly, on a failed or cancelled task."""
    if not (wanted := list(task_ids)):
        return set()
    return set(
        ctx.db.column(
            f"""
            with recursive doomed (id) as ({DOOMED})
            select value from json_each(:ids) cross join _task_line as line on line.id = value
            where hold = 2 or line.id in doomed
            """,
            ids=json.dumps(wanted),
            now=ctx.now,
        )
    )


def rebuild(db: Database, now: str) -> None:
    """Rebuild `_task_line` and `_task_counts` from the tasks."""
    db.run("delete from _task_line")
    db.run("delete from _task_counts")
    db.run("insert into _task_counts (state) values ('overdue'), ('next'), ('stuck'), ('later')")
    db.run("insert into _place_task select id from tasks where status in ('open', 'failed')")
    db.run(
        """
        update _task_line set hold = 2 where id in (
          with recursive stuck (id) as (
            select id from tasks where status in ('failed', 'cancelled')
            union
            select task_id from stuck cross join task_dependencies on depends_on_id = stuck.id
            cross join tasks on tasks.id = task_id where status = 'open'
          )
          select id from stuck
        )
        """
    )
    settle(db, now)

"""Claiming tasks with leases, and reporting on claimed tasks.

A claim runs under the write lock, so only one worker gets each task. Every report must pass an
unexpired lease, so a stalled worker cannot finish a task that another worker has since claimed.
"""

import os
from typing import Annotated, Any, TypeVar

from pydantic import Field

from ..core.errors import Conflict
from ..core.gate import policy
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Line, NotBoolean, Text
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from ..core.text.times import shift
from . import queue, series
from .rows import (
    AWAITED,
    LAPSED,
    LEASE_ENDED,
    Finished,
    Json,
    Moved,
    OneTask,
    Task,
    load,
    now_ms,
    schedule_of,
    to_json,
)

FIRST_RETRY_SECONDS = 30
LONGEST_RETRY_SECONDS = 3600

LeaseSeconds = Annotated[
    float,
    Field(
        ge=0.001,
        le=7 * 86400,
        description="How long until the lease expires and the task is requeued.",
    ),
    NotBoolean,
]
_HELD = "id = :id and status = 'doing' and lease = :lease and lease_expires_ms > :now_ms"
Reply = TypeVar("Reply", bound=Finished)


class Claim(Input):
    lease_seconds: LeaseSeconds = 300
    type: Line | None = Field(None, description="Claim only a task of this type.")
    skill: Line | None = Field(None, description="Claim only a task that needs this skill.")
    project: Line | None = Field(None, description="Claim only a task in this project.")
    id: Id | None = Field(None, description="Claim only the task with this id.")


class Held(OneTask):
    lease: Line = Field(description="The lease returned by tasks.claim.")


class Renew(Held):
    lease_seconds: LeaseSeconds = 300


class Complete(OneTask):
    lease: Line | None = Field(
        None,
        description="The lease returned by tasks.claim. Leave it out if the task was never "
        "claimed.",
    )
    result: Json = Field(None, description="The outcome of the task, as any JSON value.")


class Fail(Held):
    error: Text | None = Field(None, description="What went wrong.")
    retry: bool = Field(
        True, description="Pass false to fail the task permanently, with no more attempts."
    )


class Leased(Task):
    #: Pass this to tasks.renew, tasks.complete, tasks.fail and tasks.release.
    lease: str


class Claimed(Result):
    #: Null when nothing is ready.
    task: Leased | None


class Renewed(Result):
    id: int
    lease: str
    lease_expires_at: str


class Failed(Finished):
    #: When the task can next be claimed, or null if it has failed permanently.
    retry_at: str | None


@operation("tasks.claim", effect=WRITE, routine=True)
def claim(ctx: Context, args: Claim) -> Claimed:
    """Claim the next task that is ready. No other worker gets it until your lease expires."""
    only = {name: value for name, value in args if value and name != "lease_seconds"}
    lease, moment = "l" + os.urandom(12).hex(), now_ms(ctx)
    wanted = "".join(f" and {name} = :{name}" for name in only)
    queue.settle(ctx.db, ctx.now)
    task_id = ctx.db.value(
        f"""
        update tasks set status = 'doing', attempts = attempts + 1, claimed_by = :agent,
          started_at = :now, lease = :lease, lease_expires_ms = :until,
          error = iif(status = 'doing', '{LEASE_ENDED}', error)
        where id = (
          select id from (
            select * from (
              select id, priority, created_at from _task_line where state = 'next' {wanted}
              order by priority, created_at, id limit 1
            )
            union all
            select id, priority, created_at from tasks indexed by tasks_doing
            where {LAPSED} {wanted} and attempts < max_attempts
              and coalesce(not_before_at <= :now, true) and coalesce(remind_at <= :now, true)
              and not exists (select 1 {AWAITED})
          )
          order by priority, created_at, id limit 1
        )
        returning id
        """,
        agent=ctx.caller.name,
        now=ctx.now,
        now_ms=moment,
        lease=lease,
        until=moment + round(args.lease_seconds * 1000),
        **only,
    )
    if task_id is None:
        return {"task": None}
    ctx.wrote("tasks", task_id)
    return {"task": {**load(ctx, task_id), "lease": lease}}


@operation("tasks.renew", effect=WRITE, routine=True)
def renew(ctx: Context, args: Renew) -> Renewed:
    """Extend your lease on a task, so that it expires `lease_seconds` from now."""
    until = now_ms(ctx) + round(args.lease_seconds * 1000)
    _update_leased(ctx, args.id, args.lease, "lease_expires_ms = :until", until=until)
    expires_at = ctx.db.value("select lease_expires_at from tasks where id = :id", id=args.id)
    return {"id": args.id, "lease": args.lease, "lease_expires_at": expires_at}


@operation("tasks.complete", effect=WRITE, routine=True)
def complete(ctx: Context, args: Complete) -> Finished:
    """Mark a task as done. If the task repeats, this creates the next task in its series."""
    done = "status = 'done', finished_at = :now, result = :result, error = null"
    result = to_json(args.result)
    if args.lease:
        _update_leased(ctx, args.id, args.lease, done, result=result)
    else:
        _check_unclaimed(ctx, load(ctx, args.id))
        ctx.db.run(
            f"update tasks set {done} where id = :id", id=args.id, now=ctx.now, result=result
        )
        ctx.wrote("tasks", args.id)
    return _with_next(ctx, Finished(id=args.id, status="done"))


@operation("tasks.fail", effect=WRITE, routine=True)
def fail(ctx: Context, args: Fail) -> Failed:
    """Report that a claimed task failed. It is retried after a delay if it has attempts left."""
    task = load(ctx, args.id)
    if not args.retry or task["attempts"] >= task["max_attempts"]:
        failed = "status = 'failed', finished_at = :now, error = :error"
        _update_leased(ctx, args.id, args.lease, failed, error=args.error)
        return _with_next(ctx, Failed(id=args.id, status="failed", retry_at=None))
    wait = min(FIRST_RETRY_SECONDS * 2 ** max(0, task["attempts"] - 1), LONGEST_RETRY_SECONDS)
    retry_at = shift(ctx.now, seconds=wait)
    again = "status = 'open', not_before_at = :retry_at, error = :error"
    _update_leased(ctx, args.id, args.lease, again, error=args.error, retry_at=retry_at)
    return {"id": args.id, "status": "open", "retry_at": retry_at}


@operation("tasks.release", effect=WRITE, routine=True)
def release(ctx: Context, args: Held) -> Moved:
    """Return a claimed task to the queue, without using up an attempt."""
    _update_leased(ctx, args.id, args.lease, "status = 'open', attempts = max(0, attempts - 1)")
    return {"id": args.id, "status": "open"}


def record_lapses(ctx: Context) -> int:
    """Reopen or fail the tasks whose leases have expired, and return how many there were.

    Operations already calculate this when they read. Storing it is for people who browse the table.
    """
    return ctx.db.run(
        f"""
        update tasks set status = iif(attempts < max_attempts, 'open', 'failed'),
          finished_at = iif(attempts < max_attempts, null, lease_expires_at),
          error = '{LEASE_ENDED}'
        where {LAPSED}
        """,
        now_ms=now_ms(ctx),
    )


def _with_next(ctx: Context, reply: Reply) -> Reply:
    """Create the next task of a repeating series, if there is one, and add it to the reply."""
    if next_id := series.continue_after(ctx, reply["id"]):
        reply["next_task"] = {"id": next_id} | schedule_of(ctx, next_id)
    return reply


def _update_leased(ctx: Context, task_id: int, lease: str, changes: str, **values: Any) -> None:
    """Apply `changes` to a task if the lease is still valid. Otherwise raise Conflict."""
    held = {"id": task_id, "lease": lease, "now_ms": now_ms(ctx), "now": ctx.now}
    if not ctx.db.run(f"update tasks set {changes} where {_HELD}", **held, **values):
        status = load(ctx, task_id)["status"]
        why = {"open": "is back in the queue", "doing": "is held under another lease"}
        raise Conflict(
            f"You do not hold a live lease on task {task_id}, which "
            f"{why.get(status, f'is already {status}')}.",
            hint="Stop work on it, and call tasks.claim to get a task.",
        )
    ctx.wrote("tasks", task_id)


def _check_unclaimed(ctx: Context, task: Task) -> None:
    """Check that a task can be completed without a lease.

    A simple to-do needs no lease, but an agent must not use this to bypass another worker's lease.
    """
    if task["status"] in ("done", "cancelled"):
        raise Conflict(
            f"Task {task['id']} is already {task['status']}.", hint="tasks.retry reopens it."
        )
    if ctx.caller.is_owner:
        return
    if task["attempts"]:
        raise Conflict(
            f"Task {task['id']} has been claimed, so completing it needs a lease.",
            hint="Give your `lease`, or claim it by its `id` when it is next ready.",
        )
    if policy.is_strict(ctx):
        ctx.ask()

"""Running the background jobs. Each job finds its own work, so any can run at any time."""

import logging
from collections.abc import Sequence
from datetime import timedelta
from typing import TypedDict

from ..core.errors import AgentMemError, Unavailable
from ..core.gate.gate import Gate
from ..core.operations.subject import Job
from ..core.storage import locks
from ..core.text.times import format_utc
from . import alerts

logger = logging.getLogger(__name__)


class JobResult(TypedDict):
    job: str
    ok: bool
    result: str


def tick(gate: Gate, jobs: Sequence[Job] | None = None, *, force: bool = False) -> list[JobResult]:
    """Run the jobs that are due, and return their results. A failure does not stop the others."""
    results: list[JobResult] = []
    for job in gate.registry.jobs if jobs is None else jobs:
        if gate.store.closed.is_set():
            break
        try:
            if (result := _run_if_due(gate, job, force)) is not None:
                results.append({"job": job.name, "ok": True, "result": result})
        except Exception as error:
            problem = str(error)
            if not isinstance(error, AgentMemError | OSError):
                logger.exception("The upkeep job %s failed", job.name)
                problem = repr(error)
            results.append({"job": job.name, "ok": False, "result": problem})
            if job.name == "alerts" and not isinstance(error, Unavailable):
                alerts.raise_alarm(gate.store, problem)
    return results


def _run_if_due(gate: Gate, job: Job, force: bool) -> str | None:
    """Run a job under its lock, and return its result, or None if it is disabled or not due."""
    with locks.if_free(gate.store.lock_path(job.name)) as free:
        if not free:
            return "already running"
        with gate.store.connect() as db:
            last = db.one("select ran_at, error from _jobs where name = :name", name=job.name)
        if job.needs and not getattr(gate.store.settings, job.needs):
            if last:
                with gate.owners_transaction() as ctx:
                    ctx.db.run("delete from _jobs where name = :name", name=job.name)
            return None
        now = gate.store.now()

        def within(span: timedelta) -> bool:
            # A last run in the future means that the clock was set back, so it does not count.
            return bool(last and format_utc(now - span) < last["ran_at"] <= format_utc(now))

        if not force and within(job.rests if last and last["error"] else job.every):
            return None
        try:
            result = job.run(gate)
        except Exception as error:
            _record(gate, job, str(error) or repr(error))
            raise
        # For a job that runs at every tick, record success only hourly, to save disk writes.
        if job.every or not within(timedelta(hours=1)) or last["error"]:
            _record(gate, job, None)
        return result


def _record(gate: Gate, job: Job, error: str | None) -> None:
    with gate.owners_transaction() as ctx:
        ctx.db.run(
            """
            insert into _jobs (name, ran_at, succeeded_at, error)
            values (:name, :now, iif(:error is null, :now, null), :error)
            on conflict (name) do update set ran_at = :now, error = :error,
              succeeded_at = coalesce(excluded.succeeded_at, succeeded_at)
            """,
            name=job.name,
            now=ctx.now,
            error=error,
        )

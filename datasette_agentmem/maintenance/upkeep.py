"""Housekeeping that nothing awaits. Each job finds its own work, so any may run at any time."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TypedDict

from ..core.errors import AgentMemError, InvalidInput, Unavailable
from ..core.gate import proposals
from ..core.gate.gate import Gate
from ..core.operations.context import OWNER, OWNER_NAME, Context
from ..core.storage import locks
from ..core.text.times import format_utc, shift
from ..formats.records import Options
from ..memory import consolidation
from ..memory.semantic.embedding import fetch_model
from ..tasks.leases import record_lapses
from . import outbox
from .backup.archive import back_up_daily
from .reindex import merge_segments, reindex

KEEP_IDEMPOTENCY_DAYS = 30

_HOUR, _DAY = timedelta(hours=1), timedelta(days=1)

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    name: str
    run: Callable[[Gate], str]
    #: The least time between runs. With none, it runs at every tick.
    every: timedelta = timedelta()
    #: How long it is left alone after a failure.
    rests: timedelta = timedelta(minutes=30)
    #: It may take minutes, so the server runs it apart from the others.
    is_slow: bool = False
    #: The setting without which there is nothing for it to do.
    needs: str | None = None


class Ran(TypedDict):
    job: str
    ok: bool
    result: str


def tick(gate: Gate, jobs: Sequence[Job] | None = None, *, force: bool = False) -> list[Ran]:
    """Run the jobs that are due, and say how each went. One that fails does not stop the others."""
    results: list[Ran] = []
    for job in JOBS if jobs is None else jobs:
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
                outbox.raise_alarm(gate.store, problem)
    return results


def _run_if_due(gate: Gate, job: Job, force: bool) -> str | None:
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
            # A run that seems to be in the future means that the clock has been put back.
            return bool(last and format_utc(now - span) < last["ran_at"] <= format_utc(now))

        if not force and within(job.rests if last and last["error"] else job.every):
            return None
        try:
            result = job.run(gate)
        except Exception as error:
            _record(gate, job, str(error) or repr(error))
            raise
        # Noting every uneventful minute would only wear the disk.
        if job.every or not within(_HOUR) or last["error"]:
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


def embed_all(gate: Gate) -> Iterator[dict[str, Any]]:
    """Fetch the model if need be, and embed what is left, reporting after each group."""
    with gate.store.connect():
        fetch_model(gate.store)
    while True:
        progress = gate.call(OWNER_NAME, "memory.embed", {"limit": 50})
        yield progress
        if not (progress["embedded"] and progress["remaining"]) or gate.store.closed.is_set():
            return


def _proposals(gate: Gate) -> str:
    with gate.owners_transaction() as ctx:
        proposals.expire(ctx)
    gate.call(OWNER_NAME, "approvals.recover", {})
    return f"{gate.call(OWNER_NAME, 'approvals.list', {'limit': 1})['pending_count']} waiting"


def _leases(gate: Gate) -> str:
    with gate.owners_transaction() as ctx:
        return f"{record_lapses(ctx)} ended"


def _prices(gate: Gate) -> str:
    priced = 0
    while True:
        done = gate.call(OWNER_NAME, "costs.price_unpriced", {})
        priced += done["priced"]
        if not done["truncated"]:
            return f"{priced} calls priced"


def _sprawl(gate: Gate) -> str:
    return f"{gate.call(OWNER_NAME, 'findings.scan', {})['added']} new findings"


def _consolidation(gate: Gate) -> str:
    written = 0
    while True:
        with gate.store.connect() as db:
            ctx = Context(gate.store, gate.registry, db, OWNER, gate.store.now())
            if not consolidation.is_due(ctx):
                return f"{written} summaries written"
        written += len(gate.call(OWNER_NAME, "memory.consolidate", {})["rows"])


def _index(gate: Gate) -> str:
    with gate.owners_transaction() as ctx:
        reindex(ctx.db)
    erased = gate.call(OWNER_NAME, "memory.erase", {})["erased"]
    return "up to date" if erased else "forgotten text is still in the log, which is in use"


def _tidying(gate: Gate) -> str:
    with gate.store.connect() as db:
        merge_segments(db)
    pruned = 0
    while True:
        with gate.owners_transaction() as ctx:
            removed = ctx.db.run(
                """
                delete from _idempotency_keys where rowid in (
                  select rowid from _idempotency_keys where created_at < :before limit 5000
                )
                """,
                before=shift(ctx.now, days=-KEEP_IDEMPOTENCY_DAYS),
            )
        pruned += removed
        if not removed:
            return f"{pruned} idempotency keys pruned"


def _sources(gate: Gate) -> str:
    from ..transfer.importing.run import import_files

    added, problems = 0, []
    for source in gate.store.settings.sources:
        try:
            path = gate.store.home / Path(source).expanduser()
            reports = import_files(gate, [path], Options(), only_changed=True)
            added += sum(report["added"] for report in reports)
        except InvalidInput as error:
            problems.append(str(error))
    if problems:
        raise InvalidInput(" ".join(problems), hint="")
    return f"{added} added"


def _reflection(gate: Gate) -> str:
    from ..reflection.running import reflect

    done = reflect(gate)
    return " ".join([done["message"], *done["warnings"]])


def _issues(gate: Gate) -> str:
    from ..reflection.github import file_issues, propose_issues

    return f"{propose_issues(gate)} proposed, and {file_issues(gate)} filed"


def _backup(gate: Gate) -> str:
    if not gate.store.settings.daily_backup:
        return "off"
    made = back_up_daily(gate.store)
    return made["path"] if made else "today's is done"


def _alerts(gate: Gate) -> str:
    if gate.store.settings.notify_urls:
        with gate.owners_transaction() as ctx:
            outbox.queue_news(ctx)
    sent, failures = outbox.deliver(gate)
    if failures:
        raise Unavailable(
            " ".join(f"{failure['destination']}: {failure['problem']}" for failure in failures),
            hint="It will be tried again. `agentmem notify test` checks the set-up.",
        )
    return f"{sent} sent" if gate.store.settings.notify_urls else "no notify_urls are set"


def _embeddings(gate: Gate) -> str:
    steps = list(embed_all(gate))
    if steps[-1]["semantic"] != "on":
        return f"semantic search: {steps[-1]['semantic']}"
    return f"{sum(step['embedded'] for step in steps)} embedded"


JOBS = (
    Job("proposals", _proposals, rests=timedelta()),
    Job("leases", _leases, rests=timedelta()),
    Job("sources", _sources, every=timedelta(minutes=14), is_slow=True, needs="sources"),
    Job("prices", _prices, every=_DAY, is_slow=True),
    Job("sprawl", _sprawl),
    Job("consolidation", _consolidation, is_slow=True),
    Job("index", _index),
    Job("tidying", _tidying, every=_DAY, is_slow=True),
    Job("backup", _backup, is_slow=True),
    # After what it reports on. The outbox has its own back-off.
    Job("alerts", _alerts, rests=timedelta()),
    Job(
        "reflection", _reflection, 8 * _HOUR, rests=2 * _HOUR, is_slow=True, needs="reflection_url"
    ),
    Job("issues", _issues, is_slow=True, needs="github_repository"),
    Job("embeddings", _embeddings, is_slow=True),
)

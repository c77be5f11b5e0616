"""The general upkeep jobs: checking files, indexing, pruning, daily backups and alerts."""

import time
from collections.abc import Iterable
from datetime import datetime, timedelta

from ..core.errors import StorageError, Unavailable
from ..core.gate import audit, idempotency, proposals
from ..core.gate.gate import Gate
from ..core.operations.subject import Job
from ..core.storage import inventory, sessions
from ..core.storage.database import HANDOVER_SECONDS, Database
from ..core.storage.files import sweep
from . import alerts
from .backup.daily import back_up_daily
from .backup.snapshot import databases

_MERGE_PAGES = 500


def _index(gate: Gate) -> str:
    with gate.owners_transaction() as ctx:
        gate.registry.refresh(ctx.db)
    return "up to date"


def _files(gate: Gate) -> str:
    home = gate.store.home
    sweep(home)
    inventory.take(home, databases(home))
    if lost := inventory.losses(home):
        raise StorageError(f"{'; '.join(lost.values())}.", hint=inventory.LOSS_HINT)
    return "none has been lost"


def _pruning_time(db: Database, now: datetime) -> datetime:
    """Return the time to measure ages from when pruning.

    This is normally `now`. If the clock has jumped so far since the last run that everything would
    be pruned, it is the time of the last run.
    """
    last = db.value("select ran_at from _jobs where name = 'tidying'") or audit.last_at(db)
    then = datetime.fromisoformat(last) if last else now
    return then if now - then >= timedelta(days=idempotency.KEEP_DAYS) else now


def _tidying(gate: Gate) -> str:
    with gate.store.connect() as db:
        _merge_segments(db, gate.registry.search_tables)
        moment = _pruning_time(db, gate.store.now())
    pruned = sessions.prune(gate.store.home)
    while True:
        with gate.owners_transaction() as ctx:
            removed = idempotency.prune(ctx.at(moment)) + proposals.prune(ctx.at(moment))
        pruned += removed
        if not removed:
            return f"{pruned} idempotency keys and old proposals pruned"


def _merge_segments(db: Database, tables: Iterable[str]) -> None:
    """Merge each FTS5 index into one segment, which is fastest to read, in short transactions."""
    for table in tables:
        pages = -_MERGE_PAGES
        while True:
            before = db.connection.total_changes
            with db.writing():
                db.run(f"insert into {table} ({table}, rank) values ('merge', :n)", n=pages)
            # Fewer than two changes is how FTS5 reports that there was nothing left to merge.
            if db.connection.total_changes - before < 2:
                break
            pages = _MERGE_PAGES
            time.sleep(HANDOVER_SECONDS)


def _backup(gate: Gate) -> str:
    if not gate.store.settings.daily_backup:
        return "off"
    made = back_up_daily(gate.store)
    return made["path"] if made else "today's is done"


def _alerts(gate: Gate) -> str:
    if gate.store.settings.notify_urls:
        with gate.owners_transaction() as ctx:
            alerts.queue_new_alerts(ctx)
    sent, failures = alerts.deliver(gate)
    if failures:
        raise Unavailable(
            " ".join(f"{failure['destination']}: {failure['problem']}" for failure in failures),
            hint="It will be tried again. `agentmem notify test` checks the set-up.",
        )
    return f"{sent} sent" if gate.store.settings.notify_urls else "no notify_urls are set"


JOBS = (
    Job("files", _files, rests=timedelta(), position=5),
    Job("index", _index, position=55),
    Job("tidying", _tidying, every=timedelta(days=1), is_slow=True, position=60),
    Job("backup", _backup, is_slow=True, position=60),
    # This runs after the jobs that it reports on. The outbox has its own backoff.
    Job("alerts", _alerts, rests=timedelta(), position=70),
)

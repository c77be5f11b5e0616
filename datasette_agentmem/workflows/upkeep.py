"""Housekeeping that nothing awaits. Each job finds its own work, so any may run at any time."""

import logging
from collections.abc import Callable, Container, Iterator
from typing import Any

from ..core import proposals
from ..core.context import OWNER, OWNER_NAME, Context
from ..core.errors import AgentMemError
from ..core.gate import Gate
from ..memory import consolidation
from ..memory.semantic.embedding import fetch_model
from ..tasks.leases import record_lapses
from .reindex import reindex

logger = logging.getLogger(__name__)


def tick(gate: Gate, *, skip: Container[str] = ()) -> list[dict[str, Any]]:
    """Run every job, and say how each went. One that fails does not stop the others."""
    results = []
    for name, job in _JOBS.items():
        if name in skip:
            continue
        try:
            results.append({"job": name, "ok": True, "result": job(gate)})
        except AgentMemError as error:
            results.append({"job": name, "ok": False, "result": str(error)})
        except Exception as error:
            logger.exception("The upkeep job %s failed", name)
            results.append({"job": name, "ok": False, "result": repr(error)})
    return results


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
    # Any look at the proposals finishes an approval that a crash cut short.
    return f"{gate.call(OWNER_NAME, 'approvals.list', {'limit': 1})['pending_count']} waiting"


def _leases(gate: Gate) -> str:
    with gate.owners_transaction() as ctx:
        return f"{record_lapses(ctx)} ended"


def _prices(gate: Gate) -> str:
    return f"{gate.call(OWNER_NAME, 'costs.price_unpriced', {})['priced']} calls priced"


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


def _embeddings(gate: Gate) -> str:
    steps = list(embed_all(gate))
    if steps[-1]["semantic"] != "on":
        return f"semantic search: {steps[-1]['semantic']}"
    return f"{sum(step['embedded'] for step in steps)} embedded"


_JOBS: dict[str, Callable[[Gate], str]] = {
    "proposals": _proposals,
    "leases": _leases,
    "prices": _prices,
    "sprawl": _sprawl,
    "consolidation": _consolidation,
    "index": _index,
    "embeddings": _embeddings,
}

"""Pricing calls after they were logged, in batches of a few thousand to a transaction.

A repricing stores its progress in `_repricings`, and each call keeps its old cost until the new one
is written. Totals and budgets therefore never miss a call, and interrupted work can resume.
"""

import json
from typing import Any

from ..core.changes.revert import reverting
from ..core.operations.context import Context
from ..core.operations.results import Result
from .pricing import USAGE, at_rates, find_listed, matches_pattern, owners_rates, price

#: The most calls in one transaction, so that other writers never wait long for the lock.
CALLS_AT_ONCE = 5000
#: A smaller batch, used when correcting a mistaken price and by the web pages.
SHORT_TURN = 1000
#: The most call ids that one transaction scans for the calls of a model.
IDS_AT_ONCE = 100_000

_CALL = f"id, model, occurred_at, cost_nanos, saved_nanos, priced_by, {', '.join(USAGE)}"


class Priced(Result):
    priced: int
    #: How many of the priced calls had no cost before.
    newly_priced: int
    #: How many of the priced calls had a different cost before.
    changed: int
    #: True if more calls remain. costs.price_unpriced or upkeep prices them.
    truncated: bool


def start(ctx: Context, pattern: str, mistaken: dict[str, Any] | None) -> None:
    """Queue the calls of the models that match `pattern` for repricing.

    If `mistaken` gives the old rates, only the calls priced at those rates are repriced. Otherwise
    every call is, except those whose cost the caller reported.
    """
    ctx.db.insert(
        "_repricings",
        pattern=pattern,
        mistaken=mistaken and json.dumps(mistaken),
        last_id=ctx.db.value("select coalesce(max(id), 0) from api_calls"),
    )


def is_in_progress(ctx: Context) -> bool:
    return bool(ctx.db.value("select 1 from _repricings"))


def unpriced_models(ctx: Context) -> list[str]:
    return ctx.db.column("select distinct model from _cost_days where unpriced_calls order by 1")


def price_batch(ctx: Context, most: int = CALLS_AT_ONCE) -> Priced:
    """Price up to `most` calls: first those of the oldest repricing, then unpriced calls."""
    redone = _next_batch(ctx, most)
    # The old cost was calculated, not entered by anyone, so it is not kept as a revision.
    with reverting(ctx.db):
        priced, changed = len(redone), sum(_set_cost(ctx, call) for call in redone)
    for model in unpriced_models(ctx):
        if not (owners_rates(ctx.db, model) or find_listed(model)):
            continue
        calls = ctx.db.rows(
            f"""
            select {_CALL} from api_calls
            where model = :model and cost_nanos is null
              and (input_tokens + output_tokens > 0 or web_searches > 0)
            order by id desc limit :most
            """,
            model=model,
            most=most - priced,
        )
        priced += sum(_set_cost(ctx, call) for call in calls)
    return {
        "priced": priced,
        "newly_priced": priced - len(redone),
        "changed": changed,
        "truncated": priced >= most or is_in_progress(ctx),
    }


def _next_batch(ctx: Context, most: int) -> list[Any]:
    """Return the next batch of calls in the oldest repricing, and advance its cursor."""
    if not (job := ctx.db.one("select * from _repricings order by id limit 1")):
        return []
    models = ctx.db.column("select distinct model from _cost_days")
    until = min(job["last_id"], job["after_id"] + IDS_AT_ONCE)
    calls = ctx.db.rows(
        f"""
        select {_CALL} from api_calls
        where id > :after and id <= :until and model in (select value from json_each(:models))
          and (priced_by = 'owner' or (priced_by = 'list' and :is_all))
        order by id limit :most
        """,
        after=job["after_id"],
        until=until,
        models=json.dumps([model for model in models if matches_pattern(model, job["pattern"])]),
        is_all=job["mistaken"] is None,
        most=most,
    )
    reached = calls[-1]["id"] if len(calls) == most else until
    ctx.db.update("_repricings", job["id"], after_id=reached)
    ctx.db.run("delete from _repricings where after_id >= last_id")
    if job["mistaken"] is None:
        return calls
    # A call with a different cost was priced from an even earlier price, or from another pattern.
    rates = json.loads(job["mistaken"])
    return [call for call in calls if at_rates(call, rates).cost_nanos == call["cost_nanos"]]


def _set_cost(ctx: Context, call: dict[str, Any]) -> bool:
    """Give a call the cost that it would get if logged now. Return whether the cost changed."""
    found = price(ctx.db, call)._asdict()
    if any(call[name] != value for name, value in found.items()):
        ctx.db.update("api_calls", call["id"], **found)
        ctx.wrote("api_calls", call["id"])
    return bool(found["cost_nanos"] != call["cost_nanos"])

"""Declares the cost log's tables, operations, export, summary sections, alerts and jobs."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta

from ..core.gate.dispatch import call
from ..core.gate.gate import Gate
from ..core.operations.context import Context
from ..core.operations.ledger import ADDED, ALREADY, UPDATED, Importer, ImportOutcome, Ledger
from ..core.operations.record_types import RecordType
from ..core.operations.reports import Report
from ..core.operations.subject import (
    Alert,
    Derived,
    DigestSection,
    HeartbeatPart,
    Job,
    JournalSection,
    Subject,
)
from ..core.storage.database import Database
from ..core.storage.schema import Role
from ..core.text.quoting import count
from ..core.text.times import local_day


class Costs(Subject):
    tables = {
        **dict.fromkeys(("api_calls", "model_prices", "budgets"), Role.CONTENT),
        **dict.fromkeys(("_cost_days", "_count_call", "_repricings"), Role.INTERNAL),
    }
    operations = {"costs": ["calls", "totals", "budgets", "prices"]}
    read_by = "costs.daily"

    def reports(self) -> Iterable[Report]:
        from . import budgets, totals

        return [budgets.BUDGET_STATUS, totals.DAILY_COSTS, totals.COSTS_BY]

    def record_types(self) -> Iterator[RecordType]:
        yield RecordType(
            "model_call",
            "api_calls",
            "id occurred_at model session_type cost_nanos input_tokens output_tokens cached_tokens "
            "cache_write_tokens cache_write_1h_tokens web_searches saved_nanos priced_by agent "
            "task_id call_id",
            identity="occurred_at model session_type agent input_tokens output_tokens call_id",
            refers={"task_id": "task"},
            unique="call_id model",
        )
        names = "model input_nanos output_nanos cached_nanos cache_write_nanos"
        yield RecordType("model_price", "model_prices", names, identity="model")
        yield RecordType("budget", "budgets", "period agent limit_nanos", identity="period agent")

    def importers(self) -> Mapping[type, Importer]:
        from ..formats.records import Usage

        def import_usage(ledger: Ledger, usage: Usage) -> ImportOutcome:
            outcome = call(ledger.as_agent, "costs.log", **usage.arguments())["outcome"]
            return {"created": ADDED, "updated": UPDATED}.get(outcome, ALREADY)

        return {Usage: import_usage}

    def derived(self) -> Iterator[Derived]:
        yield Derived("_cost_days", "select * from _cost_days")

    def rebuild(self, db: Database, now: str) -> None:
        # Writing the time zone fires the trigger that recalculates `_cost_days`.
        db.set_state("timezone", db.state("timezone"))

    def journal(self) -> Iterator[JournalSection]:
        from .money import dollars

        spent = """
            select null as at, model || ': '
              || iif(sum(calls) > sum(unpriced_calls),
                dollars(sum(cost_nanos) / 1e9, 4), 'unpriced')
              || ', ' || sum(calls) || iif(sum(calls) = 1, ' call', ' calls') as text
            from _cost_days where day = :day group by model
        """
        yield JournalSection(60, "Spending", "costs.daily", spent, (dollars,))

    def heartbeat(self) -> Iterator[HeartbeatPart]:
        from .budgets import HEARTBEAT

        yield HeartbeatPart("costs.budget", HEARTBEAT)

    def digest(self, ctx: Context) -> Iterator[DigestSection]:
        from .money import dollars

        spent = ctx.db.one(
            "select sum(cost_nanos) as nanos, sum(calls) as calls, sum(unpriced_calls) as unpriced "
            "from _cost_days where day = :day",
            day=str(local_day(ctx.now, ctx.zone) - timedelta(days=1)),
        )
        if spent["calls"]:
            line = f"{dollars(spent['nanos'] / 1e9)} on {count(spent['calls'], 'call')}"
            line += f", {spent['unpriced']:,} of them with no price" if spent["unpriced"] else ""
            yield DigestSection(50, "Yesterday's spending", {"": line})

    def alerts(self, ctx: Context) -> Iterator[Alert]:
        from .budgets import exceeded_alert

        yield exceeded_alert(ctx)

    def jobs(self) -> Iterator[Job]:
        yield Job("prices", _price, every=timedelta(days=1), is_slow=True)


def _price(gate: Gate) -> str:
    priced = 0
    while True:
        done = gate.call("owner", "costs.price_unpriced", {})
        priced += done["priced"]
        if not done["truncated"]:
            return f"{priced} calls priced"

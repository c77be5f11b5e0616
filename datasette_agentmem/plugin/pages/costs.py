"""The Costs and Prices pages."""

import asyncio
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

from datasette import Request, Response

from ...core.storage.database import HANDOVER_SECONDS
from ...core.text.quoting import count
from ...costs.repricing import SHORT_TURN
from .forms import Args, AsyncCall, Button, Done
from .shell import Call, show

SPLITS = {"model": "Model", "session_type": "Session type", "agent": "Agent"}
SPANS = (7, 30, 90)
MAX_DAYS = 366
#: The most expensive names get this many colours. The others share one more colour.
COLOURS = 5
MODELS = 50


async def costs(datasette: Any, request: Request) -> Response:
    given = request.args.get("days") or ""
    span = min(int(given), MAX_DAYS) if re.fullmatch("[1-9][0-9]{0,8}", given) else 30
    asked = {"by": request.args.get("by") or "model", "days": span}

    def read(call: Call) -> dict[str, Any]:
        series, budgets = call("costs.series", **asked), call("costs.budget")["rows"]
        totals = call("costs.report", limit=100, **asked)["rows"]
        models = (
            totals if asked["by"] == "model" else call("costs.report", days=asked["days"])["rows"]
        )
        lines = [b["limit_usd"] for b in budgets if (b["period"], b["agent"]) == ("day", "*")]
        colours = {row["name"]: min(rank, COLOURS) for rank, row in enumerate(totals)}
        only = request.args.get("name")
        if only := only if only in colours else None:
            series["rows"] = [row for row in series["rows"] if row["name"] == only]
            lines = []
        days = _days(series, colours)
        unpriced = [row for row in models if row["unpriced_calls"]][:10]
        return {
            "by": asked["by"],
            "span": len(days),
            "splits": SPLITS,
            "spans": SPANS,
            "days": days,
            "top": max(*lines, *(day["total"] for day in days), 0) * 1.1 or 1,
            "budget": lines[0] if lines else None,
            "budgets": budgets,
            "totals": totals,
            "colours": colours,
            "only": only,
            "day": _one_day(series, request.args.get("day")),
            "unpriced": [row | call("costs.get_price", model=row["name"]) for row in unpriced],
            "repricing": call("costs.prices")["repricing"],
        }

    return await show(datasette, request, "costs", read)


async def prices(datasette: Any, request: Request) -> Response:
    model = (request.args.get("model") or "").strip()[:200]

    def read(call: Call) -> dict[str, Any]:
        models = call("costs.list_models", limit=MODELS)
        return {
            "own": call("costs.prices"),
            "models": models,
            "model": model,
            "stored": call("costs.get_price", model=model) if model else None,
            "rates": next((row for row in models["rows"] if row["model"] == model), {}),
        }

    return await show(datasette, request, "prices", read)


def _one_day(series: dict[str, Any], wanted: str | None) -> dict[str, Any]:
    """Return the figures for the day `wanted`, or else for the latest day that has any calls."""
    days, rows = series["days"], series["rows"]
    at = days.index(wanted if wanted in days else rows[-1]["date"] if rows else days[-1])
    own = [row for row in rows if row["date"] == days[at]]
    return {
        "date": days[at],
        "rows": sorted(own, key=lambda row: -row["total_cost"]),
        "before": days[at - 1] if at else None,
        "after": days[at + 1] if at + 1 < len(days) else None,
    }


def _days(series: dict[str, Any], colours: dict[str, int]) -> list[dict[str, Any]]:
    """Return the chart's bars: each day's spending, split by colour."""
    parts: dict[str, Counter[int]] = {day: Counter() for day in series["days"]}
    unpriced: Counter[str] = Counter()
    for row in series["rows"]:
        parts[row["date"]][colours.get(row["name"], COLOURS)] += row["total_cost"]
        unpriced[row["date"]] += row["unpriced_calls"]
    return [
        {
            "date": day,
            "parts": sorted(spent.items()),
            "total": spent.total(),
            "unpriced": unpriced[day],
        }
        for day, spent in parts.items()
    ]


def _repricing_flags(args: Args, call: Call) -> Args:
    """Turn the form's `earlier` choice into the operation's `mistaken` or `reprice` flag."""
    flags = {"mistaken": {"mistaken": True}, "all": {"reprice": True}}.get(args.get("earlier", ""))
    return {name: value for name, value in args.items() if name != "earlier"} | (flags or {})


async def _finish_repricing(reply: Args, call: AsyncCall) -> Args:
    """Reprice the remaining calls in short transactions, and return the summed counts."""
    while reply["truncated"]:
        # Pause, so that an agent that is waiting to write can take the lock.
        await asyncio.sleep(2 * HANDOVER_SECONDS)
        more = await call("costs.price_unpriced", limit=SHORT_TURN)
        reply = more | {
            name: reply[name] + more[name] for name in ("priced", "changed", "newly_priced")
        }
    return reply


def _priced(done: str) -> Callable[[Args, str], Done]:
    def say(reply: Args, back: str) -> Done:
        said = [done]
        if reply["changed"]:
            said.append(f"The cost of {count(reply['changed'], 'earlier call')} changed.")
        if reply["newly_priced"]:
            said.append(f"{count(reply['newly_priced'], 'call')} got a cost for the first time.")
        if len(said) == 1:
            said.append("No earlier call's cost changed.")
        return Done(" ".join(said), page="costs/prices" if "prices?" in back else None)

    return say


BUTTONS = {
    "costs.set_budget": Button("The budget is set."),
    "costs.remove_budget": Button("The budget is removed."),
    "costs.set_price": Button(
        _priced("The price is set."), _repricing_flags, finish=_finish_repricing
    ),
    "costs.remove_price": Button(_priced("The price is removed."), finish=_finish_repricing),
    "costs.price_unpriced": Button(_priced("The repricing is finished."), finish=_finish_repricing),
}

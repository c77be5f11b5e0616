"""Dividing the total that Claude Code reports for each model among the calls to that model."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any, TypeGuard

from ..lenient_json import part
from ..records import Usage

#: For each model: its token counts, named as in `Usage`, and its cost as `nanos` of a dollar.
Totals = dict[str, Counter[str]]

_NANOS = 10**9
_COUNTS = {
    "input_tokens": "inputTokens",
    "output_tokens": "outputTokens",
    "cached_tokens": "cacheReadInputTokens",
    "cache_write_tokens": "cacheCreationInputTokens",
    "cache_write_1h_tokens": "cacheCreationEphemeral1hInputTokens",
    "web_searches": "webSearchRequests",
}
_TOKENS = ("input_tokens", "output_tokens", "cached_tokens", "cache_write_tokens")
#: Anthropic's usual relative prices, where plain input is 100. The one-hour cache's weight is added
#: to the cache write's. They only decide how a total is divided, and never change it.
_WEIGHTS = dict(zip((*_TOKENS, "cache_write_1h_tokens"), (100, 500, 10, 125, 75), strict=True))
_SEARCH_NANOS = _NANOS // 100


def totals_of(line: dict[str, Any]) -> Totals:
    """Return the totals in a `cost-state` line. A count that it omits is absent, and not 0."""
    totals: Totals = {}
    for name in (models := part(line, "modelUsage")):
        used = part(models, name)
        # Claude Code prices an unknown model, such as a local one, as if it were Claude.
        is_guess = line.get("hasUnknownModelCost") and "claude" not in name.lower()
        if _is_amount(used.get("costUSD")) and not is_guess:
            counts = {ours: used.get(theirs) for ours, theirs in _COUNTS.items()}
            total = totals.setdefault(_family(name), Counter())
            total.update({kind: int(n) for kind, n in counts.items() if _is_amount(n)})
            total.update(nanos=round(used["costUSD"] * _NANOS))
    return totals


def can_follow(before: Totals, after: Totals, calls: list[Usage]) -> bool:
    """Return whether a running total could go from `before` to `after` with these calls between."""
    if not all(total <= after.get(model, Counter()) for model, total in before.items()):
        return False
    return not any(
        _is_short_of(_added(before, after, model), made)
        for model, made in _by_model(before, after, calls).items()
    )


def shares(
    before: Totals, after: Totals, calls: list[Usage], rest: Usage | None
) -> Iterator[Usage]:
    """Yield each call with its share of the cost.

    Any cost that no recorded call explains is yielded as one more call for each model, based on
    `rest`. If `rest` is None, that cost is left out.
    """
    for model, made in _by_model(before, after, calls).items():
        added, counts = _added(before, after, model), [_counts([call]) for call in made]
        left = added - _counts(made)
        if _is_short_of(added, made):
            # A process that is killed writes no total, though its calls were paid for.
            costs, left = [*_at_rate(after[model], counts), 0], Counter()
        else:
            costs = _divided(added["nanos"], [*counts, left])
        yield from (replace(c, cost_usd=n / _NANOS) for c, n in zip(made, costs, strict=False))
        if rest and costs[-1]:
            unrecorded: dict[str, Any] = {kind: left[kind] for kind in _COUNTS}
            yield replace(
                rest,
                call_id=f"{rest.call_id} {model} {after[model]['nanos']}",
                model=made[-1].model if made else model,
                cost_usd=costs[-1] / _NANOS,
                **unrecorded,
            )


def _by_model(before: Totals, after: Totals, calls: list[Usage]) -> dict[str, list[Usage]]:
    """Group calls by the model in the totals.

    Totals use the model name that was requested, while calls use the name of the model that
    answered.
    """
    groups: dict[str, list[Usage]] = {model: [] for model in after}
    unmatched: dict[str, list[Usage]] = {}
    for call in calls:
        name = _family(str(call.model))
        (groups if name in groups else unmatched).setdefault(name, []).append(call)
    # A gateway's alias may look nothing like the model, so match it by unexplained tokens.
    for made in unmatched.values():
        spare = {m: _added(before, after, m) - _counts(known) for m, known in groups.items()}
        with_room = [m for m in groups if _weight(spare[m]) >= _weight(_counts(made)) > 0]
        if with_room:
            groups[min(with_room, key=lambda model: _weight(spare[model]))] += made
    return groups


def _family(model: str) -> str:
    """Return a model's name without its date, context size or cloud provider's affixes."""
    name = re.sub(r"\[\w+\]$", "", model.lower())
    found = re.search(r"claude-[a-z0-9.-]+", name)
    return re.sub(r"(-\d{8}|-latest)?(-v\d+)?$", "", found[0], count=1) if found else name


def _added(before: Totals, after: Totals, model: str) -> Counter[str]:
    earlier = before.get(model, Counter())
    return Counter({kind: n - earlier[kind] for kind, n in after[model].items()})


def _is_short_of(added: Counter[str], calls: list[Usage]) -> bool:
    """Return whether the total rose by fewer tokens than the calls used."""
    used = _counts(calls)
    return sum(used[kind] - added[kind] for kind in _TOKENS if kind in added) > 0


def _divided(nanos: int, parts: list[Counter[str]]) -> list[int]:
    """Divide a cost into shares that sum to it exactly. With no weights, the last gets it all."""
    whole = sum(parts, Counter())
    whole["nanos"] = nanos
    costs = _at_rate(whole, parts)
    costs[max(reversed(range(len(costs))), key=costs.__getitem__)] += nanos - sum(costs)
    return costs


def _at_rate(total: Counter[str], parts: list[Counter[str]]) -> list[int]:
    """Price each part at the average rate of `total`, in nanos."""
    searches = total["web_searches"]
    search = min(_SEARCH_NANOS, total["nanos"] // searches) if searches else _SEARCH_NANOS
    for_tokens, weight = total["nanos"] - search * searches, _weight(total) or 1
    return [for_tokens * _weight(one) // weight + search * one["web_searches"] for one in parts]


def _counts(calls: Iterable[Usage]) -> Counter[str]:
    total: Counter[str] = Counter()
    for call in calls:
        total.update({k: int(n) for k in _COUNTS if _is_amount(n := getattr(call, k))})
    return total


def _weight(counts: Mapping[str, int]) -> int:
    return sum(weight * counts[kind] for kind, weight in _WEIGHTS.items())


def _is_amount(value: Any) -> TypeGuard[float]:
    return type(value) in (int, float) and 0 <= value < 10**15

"""Making a few stored values readable in Datasette's tables."""

import json
from contextlib import suppress
from typing import Any

from ..memory.kinds import LIST_COLUMNS
from .instance import DATABASE

_WORD_LISTS = ("emails", "tags", "scopes", "aliases", "supported_by", "media_paths")


def render(database: str, column: str, value: Any, row: Any = None) -> str | None:
    """Plain text, which Datasette escapes, or None to leave the cell as it is."""
    if database != DATABASE:
        return None
    if column == "cost_nanos":
        return "unpriced" if value is None else _dollars(value, 1e9)
    if column.endswith("_nanos"):
        return _dollars(value, 1e9)
    if column == "total_cost" and _wholly_unpriced(row):
        return "unpriced"
    if column in ("total_cost", "cache_savings") or column.endswith("_usd"):
        return _dollars(value, 1)
    if column in (*_WORD_LISTS, *LIST_COLUMNS) and isinstance(value, str):
        with suppress(ValueError, TypeError):
            joint = ", " if column in _WORD_LISTS else " · "
            if value.startswith("["):
                # Datasette takes '' to mean that the cell should show what is stored.
                return joint.join(map(str, json.loads(value))) or "\N{NO-BREAK SPACE}"
    return None


def _wholly_unpriced(row: Any) -> bool:
    counts = dict(row or {})
    return bool(counts.get("calls")) and counts["calls"] == counts.get("unpriced_calls")


def _dollars(value: Any, per_dollar: float) -> str | None:
    if not isinstance(value, int | float):
        return None
    amount = value / per_dollar
    size = abs(amount)
    digits = f"{size:,.2f}" if round(size, 2) == size or size >= 0.1 else f"{size:.9f}".rstrip("0")
    return f"{'-' * (amount < 0)}${digits}"

"""Making a few stored values readable in Datasette's tables."""

import json
import math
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


def as_text(column: str, row: Any) -> str:
    value = row[column]
    return render(DATABASE, column, value, row) or ("" if value is None else str(value))


def dollars(amount: float) -> str:
    """To the cent, or to two figures where that would show nothing."""
    size = abs(amount)
    places = 2 if size == 0 or size >= 0.01 else 1 - math.floor(math.log10(size))
    return f"{'-' * (amount < 0)}${size:,.{places}f}"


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

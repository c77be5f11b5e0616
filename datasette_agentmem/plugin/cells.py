"""Making stored values readable in Datasette's tables, and linking rows to their pages."""

import json
import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote_plus

from markupsafe import Markup

from ..core.text.quoting import visible
from ..costs.money import dollars
from .catalogue import declared
from .instance import DATABASE, instance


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
    if (joint := declared("lists").get(column)) and isinstance(value, str):
        with suppress(ValueError, TypeError):
            if value.startswith("["):
                # Datasette takes '' to mean that the cell should show what is stored.
                return str(joint).join(map(str, json.loads(value))) or "\N{NO-BREAK SPACE}"
    return None


def as_text(column: str, row: Any) -> str:
    value = row[column]
    return render(DATABASE, column, value, row) or ("" if value is None else str(value))


def _wholly_unpriced(row: Any) -> bool:
    counts = dict(row or {})
    return bool(counts.get("calls")) and counts["calls"] == counts.get("unpriced_calls")


def _dollars(value: Any, per_dollar: float) -> str | None:
    if not isinstance(value, int | float):
        return None
    amount = value / per_dollar
    # One call often costs a fraction of a cent, so small amounts are shown with all their digits.
    places = len(f"{amount:.9f}".rstrip("0").partition(".")[2]) if abs(amount) < 0.1 else 2
    return dollars(amount, max(2, places))


def linked(datasette: Any, request: Any, column: str, row: Any) -> Markup | None:
    name = request and (request.url_vars.get("table") or request.url_vars.get("query"))
    links = declared("links")
    # Some queries return several kinds of row, and each kind links to a different page.
    kinds = [f"{name}.{row[key]}" for key in ("section", "type") if row and key in row.keys()]  # noqa: SIM118
    name = next((kind for kind in kinds if kind in links), name)
    if not (template := links.get(name, {}).get(column)):
        return None
    if "agentmem_is_owner" not in request.scope:
        request.scope["agentmem_is_owner"] = instance(datasette).is_owner(request.actor)
    try:
        path = request.scope["agentmem_is_owner"] and filled(template, row)
    except LookupError:
        # The column that it needs has been left out of this view.
        return None
    link, text = Markup('<a href="{}">{}</a>'), as_text(column, row)
    label = visible(text[:300]) + "…" * (len(text) > 300)
    return link.format(datasette.urls.path(path), label) if path and text else None


def filled(template: str, row: Any) -> str:
    """A path with each {column} replaced by the row's value."""
    return re.sub(r"\{(\w+)\}", lambda name: quote_plus(str(row[name[1]])), template)

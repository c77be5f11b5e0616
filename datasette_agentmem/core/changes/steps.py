"""A write's effect as the owner reads it: steps, sample rows and warnings."""

import math
from collections.abc import Sequence
from os.path import commonprefix
from typing import Any, Literal

from typing_extensions import TypedDict

from ..storage.schema import Table
from ..text.quoting import count

SAMPLE_ROWS = 50
SAMPLE_CHARS = 60_000
VALUE_CHARS = 400

_LABEL_COLUMNS = ("name", "title", "text", "subject", "email", "company")

Action = Literal["insert", "update", "delete", "create", "alter", "drop"]


class SampleRow(TypedDict):
    #: How a person would recognise the row.
    label: str
    #: For an update, only the columns that change. Long values are cut.
    before: dict[str, Any] | None
    after: dict[str, Any] | None


class Step(TypedDict):
    action: Action
    table: str
    summary: str
    #: The exact number of rows affected.
    rows: int
    #: True when it follows from a foreign key to a row that changes.
    cascade: bool
    #: The columns that a change of schema adds.
    columns: list[str]
    sample: list[SampleRow]


class Outcome(TypedDict):
    """What a write changes."""

    summary: str
    steps: list[Step]
    warnings: list[str]
    #: Destructive proposals are never approved together with others.
    destructive: bool


def summarise(steps: Sequence[Step]) -> str:
    if not steps:
        return "Changes nothing"
    direct = [step for step in steps if not step["cascade"]] or steps
    parts = [step["summary"] for step in direct[:3]]
    if len(direct) > 3:
        parts.append(f"and {count(len(direct) - 3, 'more step')}")
    if len(direct) < len(steps):
        following = sum(step["rows"] for step in steps if step["cascade"])
        parts.append(f"cascades to {count(following, 'more row')}")
    return "; ".join([parts[0], *(part[0].lower() + part[1:] for part in parts[1:])])


def sample_row(table: Table, old: Sequence[Any] | None, new: Sequence[Any] | None) -> SampleRow:
    before, after = (
        None if row is None else dict(zip(table.columns, row, strict=True)) for row in (old, new)
    )
    label = _label(table, before or after or {}, keyed=before is not None)
    if before is None or after is None:
        shown = {name: _shown(value) for name, value in (before or after or {}).items()}
        return {"label": label, "before": before and shown, "after": after and shown}
    # Start a long value just before the difference, so that cutting it cannot hide the change.
    starts = {
        name: _before_difference(before[name], after[name])
        for name in table.columns
        if before[name] != after[name]
    }
    return {
        "label": label,
        "before": {name: _shown(before[name], start) for name, start in starts.items()},
        "after": {name: _shown(after[name], start) for name, start in starts.items()},
    }


def _label(table: Table, row: dict[str, Any], *, keyed: bool) -> str:
    texts = {name.lower(): value for name, value in row.items() if value and isinstance(value, str)}
    text = next((texts[name] for name in _LABEL_COLUMNS if name in texts), "")
    if not text and not table.foreign_keys:
        text = next(iter(texts.values()), "")
    text = " ".join(text.split())
    text = text if len(text) <= 80 else text[:79] + "…"
    # A new row's id is left out: it is not settled until the write is applied.
    key = ", ".join(f"{name} {row[name]!s:.40}" for name in table.primary_key if name in row)
    if keyed and key and text not in (row.get(name) for name in table.primary_key):
        return f"{text} ({key})" if text else key
    return text or "row"


def _before_difference(old: Any, new: Any) -> int:
    if isinstance(old, str) and isinstance(new, str) and max(len(old), len(new)) > VALUE_CHARS:
        return max(0, len(commonprefix([old, new])) - 40)  # noqa: RUF071
    return 0


def _shown(value: Any, start: int = 0) -> Any:
    if isinstance(value, bytes):
        return f"<{count(len(value), 'byte')}>"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if not isinstance(value, str):
        return value
    left = len(value) - start - VALUE_CHARS
    ending = f"… ({count(left, 'more character')})" if left > 0 else ""
    return ("…" if start else "") + value[start : start + VALUE_CHARS] + ending

"""What an agent may see of the gate's own copies of rows: previews, results and kept replies.

It is worked out each time one is read, so a copy follows its rows when they are made private.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..operations.context import Context
from .policy import may_call

WITHHELD = "[withheld]"
# Under these names are only our own words, and a reply makes no sense without them.
_STRUCTURE = frozenset({"kind", "operation", "outcome", "proposal_id"})


def hidden_tables(ctx: Context, mentions: Iterable[str], tables: Iterable[str] = ()) -> set[str]:
    """The tables whose rows must be left out of a copy that shows these rows, or these tables."""
    if ctx.caller.is_owner:
        return set()
    rows: dict[str, list[int]] = defaultdict(list, {table: [] for table in tables})
    for table, _, row_id in (mention.rpartition(":") for mention in mentions):
        rows[table] += [int(row_id)] if row_id.isdecimal() else []
    hidden: set[str] = set()
    for subject in ctx.registry.subjects.values():
        if own := rows.keys() & subject.tables.keys():
            is_closed = subject.read_by and not may_call(ctx, subject.read_by)
            if is_closed or any(subject.hides(ctx, table, rows[table]) for table in own):
                hidden |= subject.tables.keys()
    return hidden


def blanked(value: Any, mark: str, structure: frozenset[str] = _STRUCTURE) -> Any:
    """JSON data with each text replaced by a mark."""
    if isinstance(value, list):
        return [blanked(item, mark, structure) for item in value]
    if isinstance(value, dict):
        return {
            key: item if key in structure else blanked(item, mark, structure)
            for key, item in value.items()
        }
    return mark if isinstance(value, str) else value

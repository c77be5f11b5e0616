"""What an agent may see of the rows copied into previews, results and stored replies.

This is checked each time a copy is read, so a copy is hidden as soon as its rows are made private.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from ..operations.context import Context
from .policy import may_call

WITHHELD = "[withheld]"
# These keys hold our own vocabulary and never a user's text, and a reply needs them to make sense.
_STRUCTURE = frozenset({"kind", "operation", "outcome", "proposal_id"})


def hidden_tables(ctx: Context, mentions: Iterable[str], tables: Iterable[str] = ()) -> set[str]:
    """Return the tables whose rows the caller may not see in a copy.

    `mentions` are the rows in the copy, as "table:id", and `tables` are any other tables in it.
    """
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
    """Return JSON data with every string replaced by `mark`, except under the `structure` keys."""
    if isinstance(value, list):
        return [blanked(item, mark, structure) for item in value]
    if isinstance(value, dict):
        return {
            key: item if key in structure else blanked(item, mark, structure)
            for key, item in value.items()
        }
    return mark if isinstance(value, str) else value

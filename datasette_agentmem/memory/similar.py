"""Near matches: finding them when a memory is stored, and the owner's review of them.

No threshold is safe for merging, since "is allowed" and "is not allowed" share nearly every
word. So they are only ever reported.
"""

import json
import re
from collections.abc import Set
from pathlib import Path

from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Limit
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, capped
from ..core.text.folding import fold, text_key
from ..core.text.meaning import MAX_CHARS
from .filters import selection_of
from .index import differ_in_case
from .meanings import Meanings
from .neighbours import CLOSE, SURELY_CLOSE, neighbours, terms
from .rows import snippet
from .writing import Nearby, Similar

#: The share of their words that near matches have in common.
THRESHOLD = 0.6
SIMILAR_MEMORIES = Report(Path(__file__).parent / "reports/similar_memories.sql")

_SHOWN = 5
#: The minimum closeness for `related`. It is low, because a caller can easily ignore a neighbour
#: that is irrelevant.
_FAINTEST = 0.1
#: With this many near matches, a memory is one of a series, such as daily weights, and no repeat.
_SERIES = 4
_NUMBER = re.compile(r"\d+")
_NEGATION = re.compile(
    r"\b(not|no|never|cannot|none|nobody|nothing|without|off)\b|n't\b|[不没無无]|ない|ません"
)


class ListSimilar(Input):
    limit: Limit = 50


class DismissSimilar(Input):
    id: Id
    other_id: Id


class Pair(TypedDict):
    id: int
    text: str
    other_id: int
    other_text: str
    similarity: float
    conflict: bool


class Pairs(Result):
    rows: list[Pair]
    truncated: bool


@operation("memory.list_similar", effect=READ, audience=Audience.OWNER)
def list_similar(ctx: Context, args: ListSimilar) -> Pairs:
    """List pairs of near matches to merge or dismiss, possible contradictions first."""
    rows = SIMILAR_MEMORIES.rows(ctx, limit=args.limit + 1)
    return capped([row | {"conflict": bool(row["conflict"])} for row in rows], args.limit)


@operation("memory.dismiss_similar", effect=WRITE, audience=Audience.OWNER)
def dismiss_similar(ctx: Context, args: DismissSimilar) -> Result:
    """Keep both of a pair of near matches, and take the pair off the list."""
    if not ctx.db.run(
        """
        update _similar_memories set dismissed = 1
        where memory_id = max(:id, :other_id) and other_id = min(:id, :other_id)
        """,
        **args.given(),
    ):
        raise NotFound(
            "Those two memories are not listed as similar.", hint="memory.list_similar shows them."
        )
    ctx.wrote("memories", args.id, args.other_id)
    return {}


def note_neighbours(ctx: Context, memory_id: int, text: str) -> tuple[list[Similar], list[Nearby]]:
    """Return a new memory's near matches, and the memories that it may replace.

    The best near match, which must have the same subject and project, is also added to the owner's
    review list.
    """
    slot = ctx.db.value("select slot from _memory_index where memory_id = :id", id=memory_id)
    found = neighbours(ctx, Meanings(ctx, selection_of(ctx)), slot, _FAINTEST)
    own = terms(text)
    alike = [one for one in found if one.is_same_subject and one.is_same_project]
    shares = {one.id: _likeness(own, terms(one.text)) for one in alike}
    alike.sort(key=lambda one: -shares[one.id] * (shares[one.id] >= THRESHOLD))
    matches: list[Similar] = [
        {
            "id": one.id,
            "text": snippet(one.text, length=300),
            "occurred_at": one.occurred_at,
            "similarity": shares[one.id],
            "conflict": shares[one.id] >= THRESHOLD and disagree(text, one.text),
        }
        for one in alike
        if shares[one.id] >= THRESHOLD or (one.closeness >= SURELY_CLOSE and one.may_be_a_change)
    ]
    if len(matches) >= _SERIES:
        # This is a series, so take its earlier members off the review list. They looked like
        # repeats when they were stored.
        ctx.db.run(
            """
            delete from _similar_memories
            where memory_id in (select value from json_each(:ids)) and not dismissed
              and other_id in (select value from json_each(:ids))
            """,
            ids=json.dumps([match["id"] for match in matches]),
        )
    elif matches:
        ctx.db.run(
            """
            insert into _similar_memories (memory_id, other_id, similarity, conflict)
            values (:memory_id, :id, :similarity, :conflict)
            """,
            memory_id=memory_id,
            **matches[0],
        )
    similar = [match for match in matches if match["similarity"] >= THRESHOLD][:_SHOWN]
    related: list[Nearby] = [
        Nearby(id=one.id, text=snippet(one.text, length=300), occurred_at=one.occurred_at)
        for one in found
        if one.is_same_subject or one.closeness >= CLOSE
    ][:_SHOWN]
    ctx.shows("memories", *(row["id"] for row in similar), *(row["id"] for row in related))
    return similar, related


def disagree(first: str, second: str) -> bool:
    """Whether two texts differ in a negation, a number or a unit."""
    return _claims(first) != _claims(second) or (
        text_key(first) == text_key(second) and differ_in_case(first, second)
    )


def _likeness(first: frozenset[str], second: frozenset[str]) -> float:
    """The share of terms in common. Two different numbers count as half a match."""
    exact = _overlap(first, second)
    ignoring_numbers = _overlap(set(map(_mask_numbers, first)), set(map(_mask_numbers, second)))
    return round((exact + ignoring_numbers) / 2, 2)


def _overlap(first: Set[str], second: Set[str]) -> float:
    return len(first & second) / (len(first | second) or 1)


def _mask_numbers(term: str) -> str:
    return term if term.isalpha() else _NUMBER.sub("0", term)


def _claims(text: str) -> tuple[int, set[str]]:
    folded = fold(text[:MAX_CHARS])
    return len(_NEGATION.findall(folded)), set(re.findall(r"(?:(?<!\w)-)?\d+", folded))

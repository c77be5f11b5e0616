"""Finding where each term occurs, at a cost that hardly grows with the store.

A rare term's occurrences are all read. A common one's are not: just the newest, those beside
a rarer term or another common one, and those outside messages. Every look-up is already
narrowed to the scope, so a filter never loses a row to rows that it excludes.
"""

import json
import math
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

from ...core.context import Context
from ..filters import Scope
from ..index import CURATED
from .question import Question, Term

#: A term is common once it has this many occurrences.
COMMON = 300
_RELATED = 120
_TOGETHER = 60
_RELATED_WEIGHT = 0.5
_LEAST_RARITY = 0.2


@dataclass
class Postings:
    """The slots in which one term was found, and what finding it is worth."""

    term: Term
    weight: float
    slots: set[int]
    #: How many memories have it; for a common term, an estimate.
    count: int
    related_weight: float = 0
    related_slots: set[int] = field(default_factory=set)

    @property
    def is_common(self) -> bool:
        return self.count >= COMMON


class Finder:
    def __init__(self, ctx: Context, question: Question, scope: Scope) -> None:
        self._ctx, self._question, self._scope = ctx, question, scope
        self._size = ctx.db.value("select coalesce(max(memory_id), 0) from _memory_index")

    def find(self) -> list[Postings]:
        found = [self._term(term) for term in self._question.terms]
        common = sorted((p for p in found if p.is_common), key=lambda postings: -postings.weight)
        if common:
            self._reach_further(common, [p for p in found if p.slots and not p.is_common])
        return found

    def _term(self, term: Term) -> Postings:
        slots, count = self._look_up(term.match, COMMON)
        postings = Postings(term, term.weight * self._rarity(count), slots, round(count))
        if term.related and not postings.is_common:
            postings.related_slots, others = self._look_up(term.related, _RELATED)
            postings.related_slots -= slots
            postings.related_weight = _RELATED_WEIGHT * term.weight * self._rarity(count + others)
        return postings

    def _reach_further(self, common: list[Postings], rare: list[Postings]) -> None:
        def add(group: Any, also: str = "", limit: int = _TOGETHER, **where: Any) -> None:
            match = " AND ".join(
                f"({part})" for part in (*(p.term.match for p in group), also) if part
            )
            slots = self._look_up(match, limit, **where)[0]
            for postings in group:
                postings.slots |= slots

        rarest = sorted(rare, key=lambda postings: len(postings.slots))[:6]
        any_rare = " OR ".join(postings.term.match for postings in rarest)
        for postings in common[:8]:
            if any(slot > 0 for slot in postings.slots):
                add([postings], CURATED, COMMON)
            if any_rare:
                add([postings], any_rare, COMMON * len(rarest))
            for span in self._question.around[:2]:
                add([postings], limit=COMMON, span=span)
        groups: set[tuple[int, ...]] = {*combinations(range(min(len(common), 4)), 2)}
        groups |= {tuple(range(count)) for count in (3, 4, 6) if count <= len(common)}
        for group in groups | ({tuple(range(len(common)))} if len(common) > 2 else set()):
            add([common[number] for number in group])

    def _look_up(
        self, match: str, limit: int, span: tuple[str, str] | None = None
    ) -> tuple[set[int], float]:
        """The newest slots that match, and about how many match in all."""
        when = {"start": span[0], "end": span[1]} if span else {}
        slots, oldest = self._ctx.db.connection.execute(
            f"""
            select json_group_array(slot), min(memory_id) from (
              select slot, memory_id
              from memories_fts cross join _memory_index as i on memory_id = memories_fts.rowid
              where memories_fts match :match and {self._scope.sql}
                {"and valid_from >= :start and valid_from < :end" if span else ""}
              order by memories_fts.rowid desc limit :limit
            )
            """,
            {"match": match, "limit": limit, **when, **self._scope.params},
        ).fetchone()
        found = set(json.loads(slots))
        if len(found) < limit:
            return found, len(found)
        return found, limit * self._size / (self._size - oldest + 1)

    def _rarity(self, count: float) -> float:
        count = min(count, self._size)
        return max(_LEAST_RARITY, math.log(1 + (self._size - count + 0.5) / (count + 0.5)))

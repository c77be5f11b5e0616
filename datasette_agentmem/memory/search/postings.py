"""Finding the memories that contain each term, at a cost that hardly grows with the store.

Every occurrence of a rare term is read. For a common term, we read only the memories that also have
a rarer term, and the newest ones that have another common term. Each look-up applies the caller's
filters in SQL, so excluded rows never use up its limit.
"""

import json
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations

from ...core.operations.context import Context
from ..filters import Selection
from ..index import CURATED
from .question import Question, Span, Term

#: A term is common once it has this many occurrences.
COMMON = 400
_NEWEST = 20
_STEM_WEIGHT = 0.8
#: How many matches of a common word are scanned for its exact spelling, such as "$500", or for its
#: latest facts.
_DEEPEST = 5000
_LEAST_RARITY = 0.2


@dataclass(eq=False)
class Postings:
    """The slots of the memories that contain one term, and the term's weight."""

    term: Term
    weight: float
    slots: set[int]
    #: How many memories have it; for a common term, an estimate.
    count: int
    #: The weight and slots of the memories that only have another word with the same stem.
    stem_weight: float = 0
    stem_slots: set[int] = field(default_factory=set)

    @property
    def is_common(self) -> bool:
        return self.count >= COMMON


class Finder:
    def __init__(self, ctx: Context, question: Question, selection: Selection, limit: int) -> None:
        self._ctx, self._question, self._selection = ctx, question, selection
        self._limit, self._newest = limit, max(_NEWEST, limit)
        self._size = ctx.db.value("select coalesce(max(memory_id), 0) from _memory_index")

    def find(self, labelled: Mapping[str, set[int]]) -> list[Postings]:
        """`labelled` has the memories that count as having a word which is not in their text."""
        found = [self._term(term) for term in self._question.terms]
        for postings in found:
            if slots := labelled.get(postings.term.word):
                postings.slots |= slots
                postings.count = max(postings.count, len(postings.slots))
                postings.weight = postings.term.weight * self._rarity(postings.count)
        common = [postings for postings in found if postings.is_common]
        if common:
            common.sort(key=lambda postings: (postings.term.is_name, -postings.weight))
            self._reach(common, [p for p in found if p.slots and not p.is_common])
        return found

    def is_held(self, postings: Postings) -> bool:
        """Whether any selected memory has a term. A common one may not have been looked up."""
        found = postings.slots or postings.stem_slots
        return bool(found or (postings.count and self._look_up(postings.term.match, 1)))

    def _term(self, term: Term) -> Postings:
        if term.is_literal:
            slots = self._spelled(term)
            return Postings(term, self._rarity(len(slots)), slots, min(len(slots), COMMON - 1))
        slots, count = self._all_if_rare(term.match)
        postings = Postings(term, term.weight * self._rarity(count), slots, count)
        if term.stem and not (postings.is_common or (slots and self._question.is_english)):
            alike = self._look_up(term.stem, COMMON)
            postings.stem_slots = alike - slots
            postings.stem_weight = _STEM_WEIGHT * term.weight * self._rarity(len(alike | slots))
            if not slots and alike:
                postings.weight = postings.stem_weight
        return postings

    def _spelled(self, term: Term) -> set[int]:
        exactly = re.compile(rf"(?<![\w.]){re.escape(term.word)}(?![\w+])", re.IGNORECASE)
        slots = set()
        for match in (f"{term.match} AND {CURATED}", f"{term.match} NOT {CURATED}"):
            rows = self._ctx.db.connection.execute(
                f"""
                select slot, spelled from (
                  select rowid, printf('%s %s', text, details) as spelled from memories_fts(:match)
                  order by rowid desc limit {_DEEPEST}
                ) as found cross join _memory_index as i on memory_id = found.rowid
                where instr(lower(spelled), :word) and {self._selection.sql}
                """,
                {"match": match, "word": term.word, **self._selection.params},
            )
            slots |= {slot for slot, text in rows if exactly.search(text)}
        return slots

    def _add_latest(self, group: Sequence[Postings]) -> None:
        """Add the most recent facts that have all these terms.

        They are found by date, because an import may have stored them before older ones.
        """
        if sum(slot < 0 for slot in set.intersection(*(p.slots for p in group))) < self._limit:
            return
        slots = self._ctx.db.column(
            f"""
            select slot from (
              select rowid from memories_fts(:match) order by rowid desc limit {_DEEPEST}
            ) as found cross join _memory_index as i on memory_id = found.rowid
            where {self._selection.sql} order by valid_from desc, memory_id desc limit :limit
            """,
            match=" AND ".join([*(f"({postings.term.match})" for postings in group), CURATED]),
            limit=self._limit,
            **self._selection.params,
        )
        for postings in group:
            postings.slots.update(slots)

    def _all_if_rare(self, match: str) -> tuple[set[int], int]:
        """Every slot that matches and their number, or for a common term just an estimate."""
        # In a small store few terms are common, so fetching the matches is quicker than estimating
        # their number first.
        if self._size < 4 * COMMON and len(slots := self._look_up(match, COMMON)) < COMMON:
            return slots, len(slots)
        count = self._estimate(match)
        if count and not self._selection.is_narrow:
            return set(), count
        slots = self._look_up(match, COMMON)
        return slots, count if len(slots) == COMMON else len(slots)

    def _estimate(self, match: str) -> int:
        """Estimate a common term's count from the position of its nth match. Return 0 if rare."""
        nth = f"select rowid from memories_fts(:match) order by rowid {{}} limit {COMMON - 1}, 1"
        stretch = self._ctx.db.value(nth.format("asc"), match=match)
        if stretch and stretch < 10 * COMMON:
            # The term may have been frequent only in the earliest memories, so sample the other end
            # too.
            from_end = self._size + 1 - self._ctx.db.value(nth.format("desc"), match=match)
            stretch = max(stretch, from_end)
        return round(COMMON * self._size / stretch) if stretch else 0

    def _reach(self, common: list[Postings], rare: list[Postings]) -> None:
        """Find the occurrences of common terms that are likeliest to matter."""
        # Prefer topic words. Framing words and people's names are the most common terms, and the
        # least informative.
        telling = [p for p in common if p.term.is_topic] or common[:1]
        if rare:
            rarest = sorted(rare, key=lambda postings: postings.count)[:6]
            any_rare = " OR ".join(postings.term.match for postings in rarest)
            for postings in telling[:4]:
                self._add([postings], any_rare, limit=COMMON * len(rarest))
        known = self._descend(telling, self._newest, rare)
        if len(known) >= self._newest and max(known) > 0:
            # Messages may have crowded out the other kinds.
            named = [p for p in common if p.term.is_name and p not in telling][:1]
            self._descend(telling[: 3 - len(named)] + named, self._limit, rare, CURATED)
        self._add_latest(telling[:3])
        for span in self._question.around[:2]:
            self._add(common[:1], span=span)

    def _descend(
        self, common: list[Postings], enough: int, rare: list[Postings], also: str = ""
    ) -> set[int]:
        """Look for all of the terms together, then for fewer, until enough memories are known."""
        # A memory with a rare term outranks those with just one common term.
        known = {slot for postings in rare for slot in postings.slots if slot < 0 or not also}
        rounds: list[Sequence[Sequence[Postings]]] = [
            [common[:size] for size in {len(common), 3} if 3 <= size <= len(common)],
            list(combinations(common[:3], 2)),
            [[postings] for postings in common[:6]],
        ]
        found: set[int] = set()
        for groups in rounds:
            for group in groups:
                if len(group) == 1 and len(found | known) >= enough:
                    break
                found |= self._add(group, also)
            if len(found) >= enough:
                break
        return found | known

    def _add(
        self, group: Sequence[Postings], also: str = "", limit: int = 0, span: Span | None = None
    ) -> set[int]:
        """Note the newest memories that have all of a group of terms, and `also`."""
        parts = [postings.term.match for postings in group] + ([also] if also else [])
        match = " AND ".join(f"({part})" for part in parts)
        slots = self._look_up(match, limit or self._newest, span)
        for postings in group:
            postings.slots |= slots
        return slots

    def _look_up(self, match: str, limit: int, span: Span | None = None) -> set[int]:
        if not self._selection.has_messages:
            match = f"({match}) AND {CURATED}"
        params = {"match": match, "limit": limit, **self._selection.params}
        during = ""
        if span:
            # The range of ids lets the index skip straight to that stretch of the store.
            within = "valid_from >= :start and valid_from < :end"
            params |= {"start": span[0], "end": span[1]}
            params |= self._ctx.db.one(
                f"select min(memory_id) as low, max(memory_id) as high from _memory_index "
                f"where {within}",
                **params,
            )
            if params["low"] is None:
                return set()
            during = f"and memories_fts.rowid between :low and :high and {within}"
        slots = self._ctx.db.value(
            f"""
            select json_group_array(slot) from (
              select slot
              from memories_fts cross join _memory_index as i on memory_id = memories_fts.rowid
              where memories_fts match :match and {self._selection.sql} {during}
              order by memories_fts.rowid desc limit :limit
            )
            """,
            **params,
        )
        return set(json.loads(slots))

    def _rarity(self, count: float) -> float:
        count = min(count, self._size)
        return max(_LEAST_RARITY, math.log(1 + (self._size - count + 0.5) / (count + 0.5)))

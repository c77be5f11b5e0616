"""Scoring memories by the query's terms, in them and in their neighbours."""

from collections.abc import Collection, Mapping

from ...core.text.word_table import USUAL_WEIGHT, is_known, weight, word_id
from ..index import THREAD_BITS
from .postings import Postings
from .question import Question

# The share of a term's weight that a neighbouring memory gets, by its distance. An answer seldom
# repeats the words of its question, so later neighbours get more than earlier ones.
MESSAGE_SPREAD = {1: 0.7, 2: 0.5, -1: 0.4, -2: 0.3}
CURATED_SPREAD = {1: 0.35, -1: 0.2}
#: Names get little weight here. They say who a memory is about, which `ranking.py` scores
#: separately.
NAME_SHARE = 0.15
#: How far a word's weight in the table counts beside its rarity, as an exponent.
SALIENCE = 0.5


class WordScores:
    """Every score is a sum of terms' weights, to be divided by `total` or by `found`."""

    def __init__(self, question: Question, found: list[Postings]) -> None:
        #: For each term that was found: its weight in each slot that has it.
        self._terms: list[dict[int, float]] = []
        self.own: dict[int, float] = {}
        self.threads: dict[int, float] = {}
        #: The slots that have a term which is neither a name nor a question's framing.
        self.on_topic: set[int] = set()
        self.topics = question.topic
        self._named: dict[int, float] = {}
        self.total = self.found = 0.0
        for postings in found:
            term = postings.term
            share = NAME_SHARE if term.is_name else 1
            if question.is_english and is_known(term.word):
                share *= min(1.2, weight(word_id(term.word)) / USUAL_WEIGHT) ** SALIENCE
            self.total += share * postings.weight * (not term.is_name)
            slots = dict.fromkeys(postings.stem_slots, share * postings.stem_weight)
            slots |= dict.fromkeys(postings.slots, share * postings.weight)
            if slots:
                self._add(slots)
            if term.is_name:
                _add_to(self._named, slots)
            elif term.is_topic:
                self.on_topic.update(slots)
        self.total, self.found = self.total or 1, self.found or 1

    def _add(self, slots: dict[int, float]) -> None:
        self._terms.append(slots)
        _add_to(self.own, slots)
        # If a thread has both the word and its stem, the word's weight comes later and so is the
        # one kept.
        _add_to(self.threads, {slot >> THREAD_BITS: worth for slot, worth in slots.items()})
        self.found += max(slots.values())

    def share(self, slot: int) -> float:
        """How much of the query, names apart, a memory has in its own text."""
        share = (self.own.get(slot, 0) - self._named.get(slot, 0)) / self.total
        # The terms were added in another order, which leaves a rounding error.
        return 1 if share > 0.999999 else share

    def name_rarity(self, slot: int) -> float:
        return self._named.get(slot, 0) / NAME_SHARE

    def in_context(
        self, candidates: Collection[int], spread: Mapping[int, float]
    ) -> dict[int, float]:
        """Score candidates with their neighbours' terms. Each term counts once, at its best."""
        scores = dict.fromkeys(candidates, 0.0)
        nearby = {slot - step for step in (0, *spread) for slot in candidates}
        shares = sorted({**spread, 0: 1}.items(), key=lambda pair: pair[1])
        for slots in self._terms:
            near = [(slot, slots[slot]) for slot in nearby.intersection(slots)]
            # The largest share comes last, and so is the one that stays.
            best = {slot + step: share * worth for step, share in shares for slot, worth in near}
            for slot in best.keys() & scores.keys():
                scores[slot] += best[slot]
        return scores


def _add_to(sums: dict[int, float], more: dict[int, float]) -> None:
    both = {key: sums[key] + more[key] for key in sums.keys() & more.keys()}
    sums |= more
    sums |= both

"""Scoring memories by their similarity in meaning to a query, using the bundled word table."""

import math
from collections import defaultdict
from collections.abc import Collection, Mapping
from functools import cached_property
from operator import mul

from ...core.text.meaning import Probe
from ...core.text.word_table import is_known, weight, word_id
from ..index import THREAD_BITS
from ..meanings import Meanings
from .postings import Postings
from .question import Question

#: The weights of a message's neighbours in its embedding: the previous message, the next, and the
#: one before the previous.
BEFORE, AFTER, EARLIER = 0.8, 0.3, 0.3
THREAD_SHARE = 0.8


class Closeness:
    def __init__(self, question: Question, found: list[Postings], meanings: Meanings) -> None:
        """The query must be one that the table can read: see `is_readable`."""
        self._question, self._found, self._meanings = question, found, meanings

    @staticmethod
    def is_readable(question: Question) -> bool:
        return question.is_english and any(w.isalpha() and is_known(w) for w in question.topic)

    @cached_property
    def _gist(self) -> Probe:
        """What the query means, its rarer words counting for more."""
        gist = Probe.of(
            {
                word_id(t.word): weight(word_id(t.word)) * (t.weight * postings.weight) ** 0.5
                for postings in self._found
                if (t := postings.term).word.isalpha() and t.word not in self._question.names
                # A word that the table lacks is near only to itself, so it must be in the store.
                if is_known(t.word) or postings.slots
            }
        )
        assert gist
        return gist

    def nearest(self, count: int, *, messages: bool) -> list[int]:
        if not self._meanings.has_any(messages=messages):
            return []
        return self._meanings.nearest(self._gist, count, messages=messages)

    def own(self, slots: Collection[int]) -> dict[int, float]:
        """From 0 to 1, by each memory's own text."""
        read = self._meanings.read(slots)
        return dict(zip(read, self._gist.closeness(read.values()), strict=True))

    def of_messages(self, slots: Collection[int]) -> tuple[dict[int, float], dict[int, float]]:
        """Return each message's cosine, and a score that adds its neighbours and conversation."""
        rows = self._meanings.packed({slot + step for step in (0, -1, 1, -2) for slot in slots})
        found, vectors, words = zip(*rows, strict=True) if rows else ((), (), ())
        cosines = self._gist.cosines(map(int.from_bytes, vectors))
        own = dict(zip(found, cosines, strict=True))
        # This approximates the cosine with the sum of the neighbouring vectors, in which a short
        # reply counts for little.
        lengths = list(map(math.sqrt, map(len, words)))
        length = defaultdict(float, zip(found, lengths, strict=True))
        along = defaultdict(float, zip(found, map(mul, cosines, lengths), strict=True))
        best, scores = thread_bests(own), {}
        for slot in slots:
            before, after, earlier = slot - 1, slot + 1, slot - 2
            total = along[slot] + BEFORE * along[before] + AFTER * along[after]
            total += EARLIER * along[earlier]
            size = math.hypot(
                length[slot],
                BEFORE * length[before],
                AFTER * length[after],
                EARLIER * length[earlier],
            )
            scores[slot] = total / (size or 1) + THREAD_SHARE * best.get(slot >> THREAD_BITS, 0)
        return own, scores


def spread(
    values: Mapping[int, float], slots: Collection[int], window: Mapping[int, float]
) -> list[float]:
    """For each slot, the sum of its neighbours' values, each times the share for its distance."""
    get = values.get
    parts = ([share * get(slot + step, 0) for slot in slots] for step, share in window.items())
    return list(map(sum, zip(*parts, strict=True)))


def thread_bests(values: Mapping[int, float]) -> dict[int, float]:
    return {slot >> THREAD_BITS: values[slot] for slot in sorted(values, key=values.__getitem__)}

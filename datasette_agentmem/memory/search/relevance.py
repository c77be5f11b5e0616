"""Choosing the candidates to rank, and combining their scores by words and by meaning."""

import json
from bisect import bisect
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...core.operations.context import Context
from ..index import THREAD_BITS
from .closeness import Closeness, spread, thread_bests
from .words import CURATED_SPREAD, MESSAGE_SPREAD, WordScores

#: An exponent above 1, so that matching two terms scores more than the sum of matching each.
COORDINATION = 1.4
#: When some query words are in no memory, messages' word scores are multiplied by the share that
#: was found, raised to this power.
COVER = 0.5
THREAD_SHARE = 0.2
#: If a message matches this share of a query of three or more words, messages are not searched by
#: meaning. That would find nothing better, and takes a quarter of the search's time.
ANSWERED = 0.5
#: The weights of the word table's and the model's scores, relative to the word score. For messages
#: the weight is 1.
TABLE_SHARE, MODEL_SHARE = 0.9, 0.9
SURE_CLOSENESS, SURE_POWER = 0.7, 4
#: The word table's weight is multiplied by this when the model is also in use.
TABLE_BESIDE_MODEL = 0.5
MODEL_WINDOW, MODEL_THREAD_SHARE = {0: 1.0, -1: 0.7, 1: 0.5}, 0.7
#: How close a memory must be, by the table or by the model, when it has none of the words.
LEAST_CLOSENESS, LEAST_IN_CONTEXT, LEAST_COSINE = 0.09, 0.15, 0.15

#: How many candidates each stage keeps, unless the limit calls for more.
_BY_WORDS, _BY_MEANING = 32, 50
_MESSAGES_BY_MEANING, _IN_CONTEXT, _SHORTLIST, _FEW = 30, 45, 36, 24


@dataclass(slots=True)
class Relevance:
    #: Comparable among messages, or among other memories, but not between the two.
    score: float
    #: The score that it would have if it were not a message.
    worth: float
    #: From 0 to 1: how much of the query it answers, in words or in meaning.
    similarity: float
    is_on_topic: bool
    #: Whether it has next to none of the query's words, in it or beside it.
    is_by_meaning: bool


class Scorer:
    def __init__(
        self,
        ctx: Context,
        words: WordScores,
        table: Closeness | None,
        model: Mapping[int, float],
        limit: int,
    ) -> None:
        """`model` has the cosines by the optional model, by slot."""
        self._ctx, self._words, self._table, self._model = ctx, words, table, model
        self._limit, self._slots = limit, sorted(words.own)
        self._table_share = TABLE_BESIDE_MODEL if model else 1

    def curated(self, also: Collection[int]) -> dict[int, Relevance]:
        nearest = self._nearest(_BY_MEANING, messages=False)
        slots = {*self._by_words(messages=False), *nearest, *(s for s in also if s < 0)}
        if not slots:
            return {}
        by_table = self._table.own(slots) if self._table else {}
        # A message can be the answer through its neighbours' words alone. Any other memory must
        # contain a query word itself to get a word score.
        by_words = self._words.in_context(slots & self._words.own.keys(), CURATED_SPREAD)
        return self._relevance(dict.fromkeys(slots, 0.0) | by_words, by_table)

    def messages(self, also: Collection[int]) -> dict[int, Relevance]:
        words, dated = self._words, [slot for slot in also if slot > 0]
        seeds = self._by_words(messages=True)
        is_answered = len(words.topics) > 2 and max(map(words.share, seeds), default=0) >= ANSWERED
        table = None if is_answered and not self._model else self._table
        is_by_words = not (table or self._model)
        # When ranking by words alone, the best messages are already near the top, so fewer need to
        # be scored in context.
        few = max(_FEW, 2 * self._limit) if is_answered and is_by_words else None
        nearest = [] if is_by_words else self._nearest(_MESSAGES_BY_MEANING, messages=True)
        # The answer to a message that is near in meaning may be the one after it.
        chosen = {*dated, *nearest, *(slot + 1 for slot in nearest)}
        around = {seed + step for step in (0, *MESSAGE_SPREAD) for seed in seeds[:few]}
        by_words = words.in_context(around | chosen, MESSAGE_SPREAD)
        chosen.update(_best(by_words, max(_IN_CONTEXT, 2 * self._limit)))
        cover = min(1, words.found / words.total) ** COVER
        scores = {slot: cover * (by_words[slot] / words.found) ** COORDINATION for slot in chosen}
        own, by_table = table.of_messages(chosen) if table else ({}, {})
        if table:
            for slot, score in by_table.items():
                scores[slot] += self._table_share * score
        else:
            for slot in chosen:
                scores[slot] += (
                    THREAD_SHARE * words.threads.get(slot >> THREAD_BITS, 0) / words.found
                )
        if self._model:
            best = thread_bests(self._model)
            for slot, score in zip(chosen, spread(self._model, chosen, MODEL_WINDOW), strict=True):
                score += MODEL_THREAD_SHARE * best.get(slot >> THREAD_BITS, 0)
                scores[slot] += score
        shortlist = (*_best(scores, few or max(_SHORTLIST, 2 * self._limit)), *dated)
        relevance = self._relevance({slot: by_words[slot] for slot in shortlist}, own)
        for slot, one in relevance.items():
            one.score = scores[slot]
            one.is_on_topic = (
                one.is_on_topic
                or by_table.get(slot, 0) >= LEAST_IN_CONTEXT
                or not words.on_topic.isdisjoint([slot - step for step in MESSAGE_SPREAD])
            )
        return relevance

    def _relevance(
        self, by_words: Mapping[int, float], by_table: Mapping[int, float]
    ) -> dict[int, Relevance]:
        words, relevance = self._words, {}
        table_share = TABLE_SHARE * self._table_share * bool(self._table)
        model_share = MODEL_SHARE * bool(self._model)
        for slot, in_context in by_words.items():
            own = words.share(slot)
            table, model = by_table.get(slot, 0), max(0, self._model.get(slot, 0))
            score = (in_context / words.total) ** COORDINATION
            score += THREAD_SHARE * min(1, words.threads.get(slot >> THREAD_BITS, 0) / words.total)
            # As a memory's share of the query words approaches 1, its closeness is pulled towards a
            # constant. Full matches are then ordered by date and confidence, and not by small
            # differences in cosine.
            sure = own**SURE_POWER
            score += table_share * (table + (SURE_CLOSENESS - table) * sure)
            score += model_share * (model + (SURE_CLOSENESS - model) * sure)
            is_close = model >= LEAST_COSINE if slot in self._model else table >= LEAST_CLOSENESS
            is_on_topic = is_close or slot in words.on_topic
            relevance[slot] = Relevance(
                score, score, max(own, table, model), is_on_topic, in_context < 0.1 * words.total
            )
        return relevance

    def _nearest(self, count: int, *, messages: bool) -> list[int]:
        count = max(count, self._limit)
        side = [slot for slot in self._model if (slot > 0) == messages]
        by_model = sorted(side, key=self._model.__getitem__, reverse=True)[:count]
        return by_model + (self._table.nearest(count, messages=messages) if self._table else [])

    def _by_words(self, *, messages: bool) -> list[int]:
        own, count = self._words.own, max(_BY_WORDS, self._limit)
        # Among equal scores, the most recently stored comes first. Slots increase over time for
        # messages, and decrease for other memories.
        slots = self._slots
        first_message = bisect(slots, 0)
        side = slots[first_message:][::-1] if messages else slots[:first_message]
        side.sort(key=own.__getitem__, reverse=True)
        if len(side) <= count or own[side[count]] < own[side[0]]:
            return side[:count]
        return self._ctx.db.column(
            """
            select slot from json_each(:slots) cross join _memory_index on slot = value
            order by valid_from desc, memory_id desc limit :count
            """,
            slots=json.dumps([slot for slot in side if own[slot] == own[side[0]]]),
            count=count,
        )


def _best(scores: Mapping[int, float], count: int) -> list[int]:
    """Among equals, the later messages come first."""
    return sorted(sorted(scores, reverse=True), key=scores.__getitem__, reverse=True)[:count]

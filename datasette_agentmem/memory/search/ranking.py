"""Ranking the relevant memories by who and when they are about, and by their kind."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, product
from operator import attrgetter
from typing import Any

from ...core.operations.context import Context
from ...core.text.meaning import WEAK
from ..filters import Selection
from ..index import ENDS_ASKING, OF_A_RELATION, TELLS_TIME, THREAD_BITS
from ..rows import CURRENT_CONFIDENCE
from .question import Question, Span
from .relevance import Scorer
from .words import WordScores

#: For a memory by or about someone whom the query names. One that only mentions them gains
#: less, unless the name is rare.
WHO_BOOST, MENTION_SHARE = 2.0, 0.25
#: The best message's score relative to an equally good curated memory, and how fast the scores of
#: further messages decline.
MESSAGE_SHARE, MESSAGE_DECLINE = 0.65, 0.4
#: A message that is only near in meaning loses this much for each better one in its conversation.
THREAD_DECLINE = 0.7
PERIOD_BASE, DURING_BOOST, AROUND_BOOST = 0.2, 3.0, 2.6
WANTED_BOOST, NEWS_BOOST, ASKING_PENALTY = 1.35, 1.2, 0.85
#: "Robin's mother lives in Rome" has all the words of "where does Robin live?", and is no answer.
RELATION_PENALTY = 0.9
#: A memory with none of the query's words is dropped if its similarity is below LEAST_SHARE of the
#: best. The best is capped at BEST_AT_MOST, so that an exact match does not hide paraphrases.
LEAST_SHARE, BEST_AT_MOST = 0.2, 0.5
#: The score multiplier for a weak match that is not about the person named in the query.
STRANGER_SHARE = 0.3

_USUAL_WORDS = 50
_IN_PERIOD = 45
_PERIOD_SEARCHES = (("kind = 'episode'", "desc"), ("true", "asc"))


@dataclass(slots=True)
class Ranked:
    id: int
    slot: int
    kind: str
    score: float
    similarity: float
    is_on_topic: bool
    is_by_meaning: bool
    occurred_at: str


def rank(
    ctx: Context,
    question: Question,
    selection: Selection,
    words: WordScores,
    scorer: Scorer,
    limit: int,
) -> list[Ranked]:
    """The candidates that are worth giving, the best first."""
    in_period = set(_slots_in_period(ctx, question, selection, limit))
    relevance = scorer.curated(in_period)
    if selection.has_messages:
        relevance |= scorer.messages(in_period)
    ranked, best_message = [], 0.0
    rows = _traits(ctx, selection, relevance)
    best = max((relevance[row["slot"]].similarity for row in rows), default=0)
    least = LEAST_SHARE * min(best, BEST_AT_MOST)
    is_named = any(term.is_name for term in question.terms)
    for row in rows:
        one = relevance[slot := row["slot"]]
        is_dated = _within(row["valid_from"], question.during)
        is_on_topic = one.is_on_topic or is_dated or not question.topic
        if question.asks_only_for_speech:
            is_on_topic = slot > 0 and row["who"] in question.who
        elif is_named and slot < 0 and slot not in words.own and one.similarity < WEAK:
            is_on_topic, one.score = is_dated, one.score * STRANGER_SHARE
        is_close = one.is_on_topic and (slot > 0 or one.similarity >= least)
        if not (is_close or is_dated or slot in words.own or slot in in_period):
            continue
        named = words.name_rarity(slot) if slot < 0 else 0
        if score := _final_score(question, row, one.score, ctx.now, named):
            similarity = 1 if is_dated and question.is_only_a_time else one.similarity
            if is_named and slot < 0 and not (named or row["who"] in question.who):
                # It may have every word of the topic, and be about somebody else.
                similarity /= 2
            ranked.append(
                Ranked(
                    row["memory_id"],
                    slot,
                    row["kind"],
                    round(score, 9),
                    similarity,
                    is_on_topic,
                    one.is_by_meaning,
                    row["valid_from"],
                )
            )
            if slot > 0:
                is_theirs = row["who"] in question.names
                best_message = max(best_message, one.worth * (WHO_BOOST if is_theirs else 1))
    if question.during:
        best_message = (best_message + PERIOD_BASE) * DURING_BOOST
    return _merge(ranked, MESSAGE_SHARE * best_message)


def _slots_in_period(
    ctx: Context, question: Question, selection: Selection, limit: int
) -> list[int]:
    """What happened on the days named, whatever its words. Episodes come first."""
    slots: list[int] = []
    week_after = dict(zip(question.during, question.around, strict=True))
    for reading in question.readings:
        for (start, end), (kinds, order) in product(reading, _PERIOD_SEARCHES):
            slots += ctx.db.column(
                f"""
                select slot from _memory_index as i
                where {kinds} and valid_from >= :start and valid_from < :near_end
                  and (valid_from < :end or slot > 0) and {selection.sql}
                order by valid_from {order} limit :limit
                """,
                start=start,
                end=end,
                near_end=week_after[start, end][1],
                limit=max(_IN_PERIOD, limit),
                **selection.params,
            )
        if slots:
            break
    return slots


def _traits(ctx: Context, selection: Selection, slots: Iterable[int]) -> list[Any]:
    return ctx.db.rows(
        f"""
        select memory_id, slot, kind, who, traits, words, valid_from, text_key,
          iif(slot < 0, (select importance from memories where id = memory_id), null) as importance,
          iif(slot < 0, (
            select {CURRENT_CONFIDENCE} from memories cross join _decay on _decay.memory_id = id
            where id = i.memory_id
          ), null) as confidence
        from json_each(:slots) as wanted cross join _memory_index as i on slot = wanted.value
        where {selection.sql}
        """,
        slots=json.dumps(list(slots)),
        now=ctx.now,
        **selection.params,
    )


def _final_score(
    question: Question, row: dict[str, Any], score: float, now: str, name_rarity: float
) -> float:
    is_message, traits = row["slot"] > 0, row["traits"]
    if question.during:
        if _within(row["valid_from"], question.during):
            is_event = row["kind"] == "episode" and question.is_only_a_time
            score = (score + PERIOD_BASE * (2 if is_event else 1)) * DURING_BOOST
        elif question.is_only_a_time and (row["kind"] in ("episode", "message") or not score):
            return 0
        elif row["kind"] != "episode" and _within(row["valid_from"], question.around):
            score = (score + PERIOD_BASE) * AROUND_BOOST
    if row["who"] in question.who:
        score *= WHO_BOOST
    elif not is_message:
        score *= min(WHO_BOOST, 1 + MENTION_SHARE * name_rarity)
    if traits & question.wants:
        score *= WANTED_BOOST
    if row["words"] > _USUAL_WORDS:
        # A long text matches more query words by chance, so reduce its score.
        score *= (row["words"] / _USUAL_WORDS) ** -0.25
    if is_message:
        score *= NEWS_BOOST if traits & TELLS_TIME else 1
        return score * (ASKING_PENALTY if traits & ENDS_ASKING else 1)
    if row["valid_from"] > now and not question.during:
        score *= 0.8
    if traits & OF_A_RELATION:
        score *= RELATION_PENALTY
    if row["text_key"] == question.key:
        score *= 2
    # Importance and confidence only reorder memories that are about equally relevant.
    score *= 1 + 0.003 * (row["importance"] - 5)
    return float(score * (0.7 + 0.3 * round(row["confidence"], 2)))


def _within(at: str, spans: list[Span]) -> bool:
    return any(start <= at < end for start, end in spans)


def _merge(ranked: list[Ranked], best_message: float) -> list[Ranked]:
    """Order everything, with the best message scaled to the score given.

    Each further message is worth less, so that no number of them can bury one fact.
    """
    order = attrgetter("is_on_topic", "score", "occurred_at", "id")
    messages = sorted((item for item in ranked if item.slot > 0), key=order, reverse=True)
    earlier: Counter[int] = Counter()
    for message in messages:
        message.score *= THREAD_DECLINE ** (
            earlier[message.slot >> THREAD_BITS] * message.is_by_meaning
        )
        earlier[message.slot >> THREAD_BITS] += 1
    messages.sort(key=order, reverse=True)
    scale = best_message / messages[0].score if messages else 0
    for place, message in enumerate(messages):
        message.score *= scale / (1 + MESSAGE_DECLINE * place)
    ranked.sort(key=order, reverse=True)
    # Memories that match only a name are sorted after all those on the topic, so lower their scores
    # to agree with that order.
    for before, item in pairwise(ranked):
        item.score = min(item.score, before.score * (1 if item.is_on_topic else 0.9))
    return ranked

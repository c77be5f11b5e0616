"""Ranking what was found: by the terms in and around each memory, then by what it is."""

import heapq
import json
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from ...core.operations.context import Context
from ..filters import Selection
from ..index import ENDS_ASKING, TELLS_TIME, THREAD_BITS
from ..rows import CURRENT_CONFIDENCE
from .postings import Postings
from .question import Question, Span

# The share of a term's worth that reaches a neighbour, by its distance. An answer seldom
# repeats the words of its question, and what follows matters more than what came before.
MESSAGE_SPREAD = {1: 0.7, 2: 0.5, -1: 0.4, -2: 0.3}
CURATED_SPREAD = {1: 0.35, -1: 0.2}
THREAD_SHARE = 0.2
#: Above 1, so that two terms together are worth more than the two apart.
COORDINATION = 1.4
WHO_BOOST = 2.0
#: What a message is worth beside a curated memory that matches as well, and how fast that falls.
MESSAGE_SHARE, MESSAGE_DECLINE = 0.65, 0.4
PERIOD_BASE, DURING_BOOST, AROUND_BOOST = 0.2, 3.0, 2.6
WANTED_BOOST, NEWS_BOOST, ASKING_PENALTY = 1.35, 1.2, 0.85
MEANING_SHARE, MEANING_POWER, THREAD_MEANING_SHARE = 0.5, 1.25, 0.15
#: How close in meaning a memory must be to be given when it has none of the words.
LEAST_SIMILARITY = 0.3

_USUAL_WORDS = 50
_SEEDS = 45
_SHORTLIST = 40
_CLOSEST = 100


@dataclass(slots=True)
class Ranked:
    id: int
    score: float
    is_message: bool
    occurred_at: str


def rank(
    ctx: Context,
    question: Question,
    selection: Selection,
    found: list[Postings],
    closeness: Mapping[int, float],
    limit: int,
) -> tuple[list[Ranked], int]:
    """The best memories in order, and at least how many matched. `closeness` is by slot."""
    found = [postings for postings in found if postings.slots or postings.related_slots]
    direct = _direct_scores(found)
    in_period = _slots_in_period(ctx, question, selection, limit)
    close = heapq.nlargest(_CLOSEST, closeness, key=closeness.__getitem__)
    # Where the question is about someone, a fainter likeness is worth a look.
    least = LEAST_SIMILARITY / 2 if question.who else LEAST_SIMILARITY
    close = [slot for slot in close if closeness[slot] >= least]
    seeds = {*_best(direct, _SEEDS, limit), *in_period, *close}
    scores = _scores_in_context(found, direct, seeds)
    _add_meaning(scores, closeness)
    shortlist = {*_best(scores, _SHORTLIST, limit), *in_period}
    ranked = []
    for row in _traits(ctx, selection, shortlist):
        by_meaning_alone = row["slot"] < 0 and row["slot"] not in direct and not question.during
        faint = closeness.get(row["slot"], 0) < LEAST_SIMILARITY and row["who"] not in question.who
        if by_meaning_alone and faint:
            continue
        if score := _final_score(question, row, scores.get(row["slot"], 0), ctx.now):
            ranked.append(Ranked(row["memory_id"], score, row["slot"] > 0, row["valid_from"]))
    matched = len(ranked) if question.is_only_a_time else max(len(ranked), len(direct))
    plain_best = max((score for slot, score in scores.items() if slot > 0), default=0)
    if question.during:
        plain_best = (plain_best + PERIOD_BASE) * DURING_BOOST
    return _merge(ranked, MESSAGE_SHARE * plain_best)[:limit], matched


def _direct_scores(found: list[Postings]) -> dict[int, float]:
    scores: dict[int, float] = defaultdict(float)
    for postings in found:
        weight, in_messages = postings.weight, postings.weight * postings.term.message_weight
        for slot in postings.slots:
            scores[slot] += in_messages if slot > 0 else weight
        for slot in postings.related_slots:
            scores[slot] += postings.related_weight
    return scores


def _best(scores: Mapping[int, float], count: int, limit: int) -> list[int]:
    """The best of the messages and, separately, of the rest, so that neither crowds the other."""
    best: list[int] = []
    # Newest first among equals. The other kinds' slots count downwards.
    ordered = sorted(scores)
    split = bisect_left(ordered, 0)
    messages, curated = ordered[split:][::-1], ordered[:split]
    for slots, most in ((messages, count), (curated, count // 2 if messages else count)):
        best += sorted(slots, key=scores.__getitem__, reverse=True)[: max(most, limit)]
    return best


def _scores_in_context(
    found: list[Postings], direct: Mapping[int, float], seeds: set[int]
) -> dict[int, float]:
    """Each term counts once for a memory: at its best, whether in it or in a neighbour."""
    # A message can be the answer with none of the words. Anything else needs one of its own.
    candidates = seeds | {s + step for s in seeds if s > 0 for step in MESSAGE_SPREAD}
    candidates |= {s + step for s in seeds if s < 0 for step in (1, -1) if s + step in direct}
    nearby = {slot + step for slot in seeds for step in range(-4, 5)}
    scores = dict.fromkeys(candidates, 0.0)
    threads: dict[int, float] = defaultdict(float)
    total = 0.0
    for postings in found:
        in_messages = postings.term.message_weight
        best: dict[int, float] = {}
        in_thread: dict[int, float] = {}
        for slots, weight in (
            (postings.related_slots, postings.related_weight),
            (postings.slots, postings.weight),
        ):
            for thread in {slot >> THREAD_BITS for slot in slots}:
                in_thread[thread] = weight * in_messages if thread > 0 else weight
            for slot in slots & nearby:
                worth = weight * in_messages if slot > 0 else weight
                best[slot] = worth
                for step, share in (MESSAGE_SPREAD if slot > 0 else CURATED_SPREAD).items():
                    if worth * share > best.get(slot + step, 0):
                        best[slot + step] = worth * share
        for slot in candidates.intersection(best):
            scores[slot] += best[slot]
        for thread, weight in in_thread.items():
            threads[thread] += weight
        total += max(in_thread.values())
    total = total or 1
    return {
        slot: (score / total) ** COORDINATION
        + THREAD_SHARE * threads.get(slot >> THREAD_BITS, 0) / total
        for slot, score in scores.items()
    }


def _add_meaning(scores: dict[int, float], closeness: Mapping[int, float]) -> None:
    if not closeness:
        return
    best = max(0.5, *closeness.values())
    threads: dict[int, float] = defaultdict(float)
    for slot, similarity in closeness.items():
        threads[slot >> THREAD_BITS] = max(threads[slot >> THREAD_BITS], similarity)
    for slot in scores:
        if similarity := max(0, closeness.get(slot, 0)):
            scores[slot] += MEANING_SHARE * (similarity / best) ** MEANING_POWER
            scores[slot] += THREAD_MEANING_SHARE * threads[slot >> THREAD_BITS] / best


def _slots_in_period(
    ctx: Context, question: Question, selection: Selection, limit: int
) -> list[int]:
    """What happened on the days named, whatever its words. Episodes come first."""
    slots: list[int] = []
    for (start, end), (_, near_end) in zip(question.during, question.around, strict=True):
        for kinds, order in (("kind = 'episode'", "desc"), ("true", "asc")):
            slots += ctx.db.column(
                f"""
                select slot from _memory_index as i
                where {kinds} and valid_from >= :start and valid_from < :near_end
                  and (valid_from < :end or slot > 0) and {selection.sql}
                order by valid_from {order} limit :limit
                """,
                start=start,
                end=end,
                near_end=near_end,
                limit=max(_SEEDS, limit),
                **selection.params,
            )
        if slots:
            break
    return slots


def _traits(ctx: Context, selection: Selection, slots: Iterable[int]) -> list[Any]:
    return ctx.db.rows(
        f"""
        select i.memory_id, slot, i.kind, who, traits, words, valid_from, text_key,
          importance, {CURRENT_CONFIDENCE} as confidence
        from json_each(:slots) as wanted
        cross join _memory_index as i on slot = wanted.value
        left join memories on slot < 0 and memories.id = i.memory_id
        left join _decay on slot < 0 and _decay.memory_id = i.memory_id
        where {selection.sql}
        """,
        slots=json.dumps(list(slots)),
        now=ctx.now,
        **selection.params,
    )


def _final_score(question: Question, row: dict[str, Any], score: float, now: str) -> float:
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
    if traits & question.wants:
        score *= WANTED_BOOST
    if row["words"] > _USUAL_WORDS:
        # A long text has more of any words, by chance.
        score *= (row["words"] / _USUAL_WORDS) ** -0.25
    if is_message:
        score *= NEWS_BOOST if traits & TELLS_TIME else 1
        return score * (ASKING_PENALTY if traits & ENDS_ASKING else 1)
    if row["valid_from"] > now and not question.during:
        score *= 0.8
    if row["text_key"] == question.key:
        score *= 2
    # These only order memories that are about as relevant as each other.
    score *= 1 + 0.003 * (row["importance"] - 5)
    return float(score * (0.7 + 0.3 * round(row["confidence"], 2)))


def _within(at: str, spans: list[Span]) -> bool:
    return any(start <= at < end for start, end in spans)


def _merge(ranked: list[Ranked], best_message: float) -> list[Ranked]:
    """Order everything, with the best message scaled to the score given.

    Each further message is worth less, so that no number of them can bury one fact.
    """

    def order(item: Ranked) -> tuple[float, str, int]:
        return round(item.score, 9), item.occurred_at, item.id

    messages = sorted((item for item in ranked if item.is_message), key=order, reverse=True)
    scale = best_message / messages[0].score if messages else 0
    for place, message in enumerate(messages):
        message.score *= scale / (1 + MESSAGE_DECLINE * place)
    return sorted(ranked, key=order, reverse=True)

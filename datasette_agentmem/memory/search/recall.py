"""`memory.recall`: one ranked search over all memories, plus related rows from other subjects."""

from collections.abc import Collection
from typing import Any

from pydantic import Field, field_validator

from ...core.operations.context import Context
from ...core.operations.inputs import Input, Limit
from ...core.operations.operation import READ, operation
from ...core.operations.results import Result
from ...core.text.folding import fold
from ...core.text.word_table import is_known
from ..filters import Filters, Selection, selection_of
from ..meanings import Meanings
from ..neighbours import CLOSE, successors
from ..rows import Memory, bounded, load, touch
from ..semantic import Status, cosines
from .closeness import Closeness
from .labels import labelled
from .postings import Finder
from .question import MAX_QUERY_CHARS, Question, read_question
from .ranking import Ranked, rank
from .related import Found, Others, Related
from .relevance import Scorer
from .words import WordScores

_LABELLED = 100
_CHECKED_FOR_NEWER = 3
#: The similarity at which a hit counts as an answer, and is checked for a newer version: _FAIR for
#: the first hit and _STRONG for the others.
_FAIR, _STRONG = 0.5, 0.7
#: The score and similarity of a memory that has the query inside a word.
_INSIDE = (1.0, 0.5)
# A substring search reads every text, so in a large store it covers only the newest messages.
_SCANNED_MESSAGES = 20_000


class _Query(Input):
    query: str = Field("", description="A few words, an identifier, or a whole question.")
    limit: Limit = 10

    @field_validator("query", mode="before")
    @classmethod
    def _as_text(cls, value: Any) -> str:
        return (value if isinstance(value, str) else str(value))[:MAX_QUERY_CHARS]


class Recall(Filters, _Query):
    pass


class Hit(Memory):
    #: Comparable only within one reply.
    score: float
    #: From 0 to 1: how much of the query it matches, in words or in meaning. Below 0.3 is weak.
    similarity: float
    #: Set on a newer memory that is given because it may have replaced the one with this id.
    may_replace: int | None


class Recalled(Result):
    rows: list[Hit]
    truncated: bool
    #: How many more matched. Past a few hundred, this is an estimate.
    omitted: int
    #: Whether the optional model was searched as well as the word table, and if not, why not.
    semantic: Status
    #: The contacts, interactions, tasks and content that bear on the query.
    related: list[Related]
    #: The query's words that no stored row contains.
    unmatched: list[str]


@operation("memory.recall", effect=READ)
def recall(ctx: Context, args: Recall) -> Recalled:
    """Search everything, with a few words or a whole question. The best memories come first.

    Names and days in the question count, as in "what did Sam say last Tuesday?". `related` has the
    contacts, interactions, tasks and content that bear on it. A low `similarity`, or the question's
    main words in `unmatched`, marks a weak answer: these are the nearest rows, and may not answer
    it. Long texts come back as snippets; memory.get gives one whole.
    """
    search = Search(ctx, args, args.query)
    search.meanings.catch_up(saving=True)
    rows, matched = search.memories(args.limit)
    touch(ctx, rows)
    related = search.related(args.limit)
    return {
        "rows": rows,
        "truncated": matched > len(rows),
        "omitted": max(0, matched - len(rows)),
        "semantic": search.semantic,
        "related": [row.shown for row in related],
        "unmatched": search.unmatched(related),
    }


class Search:
    """The search for one query. It never writes, and does not update access times."""

    def __init__(
        self,
        ctx: Context,
        filters: Filters,
        query: str,
        *,
        selection: Selection | None = None,
        ignoring: Collection[str] = (),
    ) -> None:
        """`selection` overrides the one built from `filters`. Words in `ignoring` are dropped."""
        self._ctx, self._filters = ctx, filters
        self._selection = selection or selection_of(ctx, filters)
        self._others = Others(ctx, filters, query)
        self.question = read_question(
            ctx, query, self._selection, people=self._others.names, ignoring=ignoring
        )
        self.meanings = Meanings(ctx, self._selection)
        self.semantic: Status = "off"
        self._unheld: list[str] = []

    def memories(self, limit: int) -> tuple[list[Hit], int]:
        """The best memories, and about how many matched."""
        ctx, question, selection = self._ctx, self.question, self._selection
        labels = labelled(ctx, question, selection, max(_LABELLED, limit))
        finder = Finder(ctx, question, selection, limit)
        found = finder.find(labels.slots)
        self._unheld = [p.term.word for p in found if p.term.weight == 1 and not finder.is_held(p)]
        asked = question.gist if question.topic and not labels.is_all else ""
        self.semantic, by_model = cosines(
            ctx, asked, selection, found, is_english=question.is_english
        )
        words = WordScores(question, found)
        is_read = Closeness.is_readable(question) and not labels.is_all
        table = Closeness(question, found, self.meanings) if is_read else None
        scorer = Scorer(ctx, words, table, by_model, limit)
        ranked = rank(ctx, question, selection, words, scorer, limit)
        ranked = [item for item in ranked if item.slot not in labels.excluded]
        notes = {item.id: (item.score, item.similarity) for item in ranked}
        looking_for = [postings.term.word for postings in sorted(found, key=lambda p: -p.weight)]
        matched = len(notes)
        if not words.own and not question.during:
            looking_for.insert(0, needle := _fragment(question))
            inside = _inside_words(ctx, needle, selection, limit + 1)
            notes = dict.fromkeys(inside, _INSIDE) | {
                i: n for i, n in notes.items() if i not in inside
            }
            matched = len(notes)
        elif not (question.is_only_a_time or labels.excluded):
            matched = max([matched, len(words.own), *(postings.count for postings in found)])
        older = self._replacements(ranked)
        beside = {hit: [new for new in older if older[new] == hit] for hit in older.values()}
        order = dict.fromkeys(i for hit in notes for i in (hit, *beside.get(hit, ())))
        hits: list[Hit] = []
        for row in bounded(load(ctx, list(order)[:limit], at=self._filters.as_of), looking_for):
            score, similarity = notes.get(row["id"], (0, 0))
            score = notes[older[row["id"]]][0] if row["id"] in older else score
            hits.append(
                {
                    **row,
                    "score": min([round(score, 3), *(hit["score"] for hit in hits[-1:])]),
                    "similarity": round(similarity, 2),
                    "may_replace": older.get(row["id"]),
                }
            )
        return hits, matched

    def related(self, limit: int) -> list[Found]:
        return self._others.find(self.question, limit)

    def unmatched(self, related: list[Found]) -> list[str]:
        """Call this after `memories`."""
        return [word for word in self._unheld if not any(word in row.has for row in related)]

    def _replacements(self, ranked: list[Ranked]) -> dict[int, int]:
        """Later memories that may have replaced one of the first hits, each with that hit's id."""
        if self.question.during or not self.question.topic:
            return {}
        older: dict[int, int] = {}
        # Text in other languages is compared only by shared words, which unrelated sentences have
        # too, so the threshold is doubled.
        least = CLOSE if self.question.is_english else 2 * CLOSE
        for place, item in enumerate(ranked[:_CHECKED_FOR_NEWER]):
            is_answer = item.similarity >= (_STRONG if place else _FAIR)
            if item.kind == "fact" and is_answer and item.id not in older:
                # A newer memory that matches the query just as well is already ranked on its own
                # merits.
                ahead = {*older, *(one.id for one in ranked[:place])}
                ahead.update(
                    one.id for one in ranked if one.similarity >= max(item.similarity, _STRONG)
                )
                later = successors(self._ctx, self.meanings, item.slot, least)
                older |= {new.id: item.id for new in later if new.id not in ahead}
        return older


def _fragment(question: Question) -> str:
    """Choose the text for a substring search. That is slow, so skip it if all words are known."""
    whole = fold(question.text).strip()
    if len(whole.split()) == 1:
        return whole
    longest = max((word for word in question.topic if not is_known(word)), key=len, default="")
    return longest if len(longest) > 4 else whole * (bool(longest) or not question.topic)


def _inside_words(ctx: Context, needle: str, selection: Selection, limit: int) -> list[int]:
    """The memories that have the query as any part of their text, messages last."""
    if not needle or len(needle) > 100:
        return []
    # The index's own table holds each text beside its details and its folded words.
    holds = "instr(lower(printf('%s %s %s', text, details, extra_terms)), :needle)"
    found: list[int] = []
    for part in ("slot < 0", f"slot > 0 order by slot desc limit {_SCANNED_MESSAGES}"):
        found += ctx.db.column(
            f"""
            select memory_id from (select * from _memory_index where {part}) as i
            cross join memories_fts on memories_fts.rowid = memory_id
            where {selection.sql} and {holds} limit :limit
            """,
            needle=needle,
            limit=limit - len(found),
            **selection.params,
        )
    return found

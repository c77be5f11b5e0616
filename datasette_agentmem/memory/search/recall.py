"""`memory.recall`: one ranked search over every kind of memory."""

from typing import Any

from pydantic import Field, field_validator

from ...core.operations.context import Context
from ...core.operations.inputs import Input, Limit
from ...core.operations.operation import READ, operation
from ...core.operations.results import Result
from ...core.text.folding import fold
from ..filters import Filters, Selection, selection_of
from ..rows import Memory, bounded, load, touch
from ..semantic import Status, closeness
from .postings import Finder
from .question import MAX_QUERY_CHARS, read_question
from .ranking import rank

# Looking inside words reads every text, so in a large store it stops at the newest messages.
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


class Recalled(Result):
    rows: list[Hit]
    truncated: bool
    #: How many more matched. Past a few hundred, this is an estimate.
    omitted: int
    #: Whether meaning was searched as well as words, and if not, why not.
    semantic: Status


@operation("memory.recall", effect=READ)
def recall(ctx: Context, args: Recall) -> Recalled:
    """Search every kind of memory, with a few words or a whole question. The best come first.

    Names and days in the question count, as in "what did Sam say last Tuesday?". Long texts come
    back as snippets; memory.get gives one whole.
    """
    found = search(ctx, args)
    touch(ctx, found["rows"])
    return found


def search(ctx: Context, args: Recall) -> Recalled:
    """Recall, for our own purposes: it does not count as an access."""
    selection = selection_of(ctx, args)
    question = read_question(ctx, args.query, selection)
    found = Finder(ctx, question, selection, args.limit).find()
    semantic, by_meaning = closeness(ctx, question.gist, selection, found)
    ranked, matched = rank(ctx, question, selection, found, by_meaning, args.limit)
    scores = {item.id: item.score for item in ranked}
    looking_for = [postings.term.word for postings in sorted(found, key=lambda p: -p.weight)]
    if not any(postings.slots for postings in found) and not question.during:
        needle = fold(args.query).strip()
        inside = _inside_words(ctx, needle, selection, args.limit + 1)
        longest = max(
            (term.word for term in question.terms if term.weight == 1), key=len, default=""
        )
        if not inside and len(longest) > 4 and longest != needle:
            inside = _inside_words(ctx, longest, selection, args.limit + 1)
        matched = max(matched, len({*inside, *scores}))
        scores = dict.fromkeys(inside, 1.0) | {i: s for i, s in scores.items() if i not in inside}
        looking_for.insert(0, needle)
    elif not question.is_only_a_time:
        matched = max([matched, *(postings.count for postings in found)])
    rows = bounded(load(ctx, list(scores)[: args.limit], at=args.as_of), looking_for)
    return {
        "rows": [{**row, "score": round(scores[row["id"]], 3)} for row in rows],
        "truncated": matched > len(rows),
        "omitted": matched - len(rows),
        "semantic": semantic,
    }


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

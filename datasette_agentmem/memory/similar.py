"""Near matches: finding them when a memory is stored, and the owner's review of them.

No threshold is safe for merging, since "is allowed" and "is not allowed" share nearly every
word. So they are only ever reported.
"""

import re
from collections.abc import Collection
from itertools import combinations, islice
from pathlib import Path
from typing import Any

from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Limit
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, capped
from ..core.text.english import STOP_WORDS
from ..core.text.folding import fold, fts_term, stem, text_key, words
from .filters import selection_of
from .index import CURATED, differ_in_case, name_key
from .rows import snippet
from .timeline import names_of
from .writing import Similar

THRESHOLD = 0.6
SIMILAR_MEMORIES = Report(Path(__file__).parent / "reports/similar_memories.sql")

_COMPARED_CHARS = 2000
#: So that a long run of superseded values is not read through each time.
_SCANNED = 300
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
        raise NotFound("Those two are not a listed pair.", hint="memory.list_similar shows them.")
    ctx.wrote("memories", args.id, args.other_id)
    return {}


def note_similar(
    ctx: Context, memory_id: int, kind: str, text: str, project: str | None, subject: str | None
) -> list[Similar]:
    """The current memories of its kind, project and subject that nearly match a new one.

    They join the review list.
    """
    terms = _terms(text)
    if not terms:
        return []
    selection = selection_of(ctx)
    telling = [word for word in terms.values() if not re.search(r"\d", word)] or [*terms.values()]
    candidates = ctx.db.rows(
        f"""
        select id, substr(text, 1, {_COMPARED_CHARS}) as text, subject
        from (select rowid from memories_fts(:match) order by rowid desc limit {_SCANNED}) as found
        cross join _memory_index as i on i.memory_id = found.rowid
        cross join memories on id = i.memory_id
        left join memory_triples on memory_triples.memory_id = id
        where i.kind = :kind and id != :id and {selection.sql}
          and (i.project is :project or i.kind in ('project', 'entity'))
        limit 25
        """,
        match=f"({_sharing_most(telling)}) AND {CURATED}",
        project=project or None,
        kind=kind,
        id=memory_id,
        **selection.params,
    )
    for row in candidates:
        row["similarity"] = _likeness(terms, _terms(row["text"]))
    nearest = (
        row
        for row in sorted(candidates, key=lambda row: -row["similarity"])
        if row["similarity"] >= THRESHOLD and _same_subject(ctx, text, subject, row)
    )
    found: list[Similar] = [
        {
            "id": row["id"],
            "text": snippet(row["text"], length=300),
            "similarity": row["similarity"],
            "conflict": disagree(text, row["text"]),
        }
        for row in islice(nearest, 5)
    ]
    ctx.db.run_many(
        """
        insert into _similar_memories (memory_id, other_id, similarity, conflict)
        values (:memory_id, :id, :similarity, :conflict)
        """,
        [{"memory_id": memory_id, **match} for match in found],
    )
    ctx.shows("memories", *(match["id"] for match in found))
    return found


def disagree(first: str, second: str) -> bool:
    """Whether two texts differ in a negation, a number or a unit."""
    return _claims(first) != _claims(second) or (
        text_key(first) == text_key(second) and differ_in_case(first, second)
    )


def _same_subject(ctx: Context, text: str, subject: str | None, other: dict[str, Any]) -> bool:
    if subject and other["subject"]:
        return name_key(other["subject"]) in names_of(ctx, subject)
    sides = [
        (subject or _opening(text), other["text"]),
        (other["subject"] or _opening(other["text"]), text),
    ]
    return any(_terms(about).keys() <= _terms(said).keys() for about, said in sides)


def _opening(text: str) -> str:
    """Whom a sentence is about, as far as its start says: "Ana Silva", or "Robin's sister"."""
    found = re.findall(r"[^\W_]+(?:['’]s\b)?", text[:200])
    about: list[str] = []
    for word in found:
        if about and not (word[0].isupper() or about[-1].endswith(("'s", "’s"))):
            break
        if about or fold(word) not in STOP_WORDS:
            about.append(word)
    # A script without capitals or spaces gives no sign of where a name ends.
    return " ".join(about) if about and about[0].lower() != about[0].upper() else ""


def _terms(text: str) -> dict[str, str]:
    """A text's telling words, by their rough stems."""
    telling = (word for word in words(text[:_COMPARED_CHARS]) if word not in STOP_WORDS)
    return {stem(word): word for word in telling}


def _likeness(first: Collection[str], second: Collection[str]) -> float:
    """The share of terms in common. Two different numbers are half alike: one may be a change."""
    exact, shapes = (
        len(one & other) / len(one | other)
        for one, other in (
            (set(first), set(second)),
            tuple({re.sub(r"\d+", "0", term) for term in terms} for terms in (first, second)),
        )
    )
    return round((exact + shapes) / 2, 2)


def _sharing_most(terms: list[str]) -> str:
    """An FTS query for texts with most of the terms: one that lacks a few has a whole group."""
    longest = sorted(terms, key=len, reverse=True)[:12]
    if len(longest) <= 3:
        groups = [list(group) for group in combinations(longest, min(2, len(longest)))]
    else:
        count = min(3, len(longest) // 2)
        groups = [longest[start::count] for start in range(count)]
    return " OR ".join(f"({' '.join(map(fts_term, group))})" for group in groups)


def _claims(text: str) -> tuple[int, set[str]]:
    folded = fold(text[:_COMPARED_CHARS])
    return len(_NEGATION.findall(folded)), set(re.findall(r"(?:(?<!\w)-)?\d+", folded))

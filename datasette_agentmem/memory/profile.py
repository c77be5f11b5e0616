"""Choosing the facts that say who the owner is, so that no amount of trivia displaces them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, NamedTuple, TypeVar

from ..core.operations.context import Context
from ..core.text.folding import fts_term, words
from ..core.text.word_table import may_be_a_name
from .filters import Selection
from .index import CURATED, OF_HEALTH

_Row = TypeVar("_Row", bound=Mapping[str, Any])


class _Facet(NamedTuple):
    #: The category that an agent would give such a fact.
    category: str
    #: Words and phrases that identify such a fact when it has no category.
    cues: str
    #: How many of its facts are taken in each round.
    turns: int = 1
    #: An index trait that also identifies such a fact. These facts count even if they are worded as
    #: recent news.
    trait: int = 0


_FACETS = (
    _Facet(
        "health",
        "allergy, allergic, intolerant, intolerance, diagnosed, chronic, medication, prescription, "
        "mg, blood type, pregnant, disability, cancer, disease, depression, anxiety, ADHD, celiac, "
        "coeliac, deaf, blind, vegan, vegetarian, halal, kosher, can't eat, cannot eat",
        turns=2,
        trait=OF_HEALTH,
    ),
    _Facet(
        "identity",
        "name is, called, pronouns, born, birthday, years old, lives in, live in, moved to, "
        "works at, works as, work at, work as, job, speaks, native, timezone, time zone",
    ),
    _Facet(
        "people",
        "wife, husband, partner, spouse, married, girlfriend, boyfriend, daughter, son, children, "
        "kids, mother, father, mum, mom, dad, sister, brother, best friend",
    ),
    _Facet(
        "preference", "prefers, likes, dislikes, loves, hates, favourite, favorite, never, always"
    ),
)
#: Agents keep what they must always know in these files, and topics in others.
_CORE_FILES = ("USER.MD:", "MEMORY.MD:")
FROM_CORE_FILE = "({})".format(" or ".join(f"source like '{file}%'" for file in _CORE_FILES))
#: How a fact about the owner may start. Those that start with "the" go on with "user" or "owner".
_FIRST_PERSON = {"i", "my", "user", "owner", "the"}
_CANDIDATES = 300
#: "Had lunch with her mother on Tuesday" is news, and not who she is.
_NEWS = re.compile(
    r"\b(yesterday|today|tonight|tomorrow|ago|(last|next|this) (night|week|weekend|month)"
    r"|(mon|tues|wednes|thurs|fri|satur|sun)day)\b"
    r"|^\w+('s \w+)? (?!married|moved|graduated|retired|named|called|diagnosed)\w{3,}ed\b",
    re.IGNORECASE,
)
_OF_A_THING = re.compile(r"(the|an?) (?!user|owner)", re.IGNORECASE)
#: At most this many facts with the same opening words are listed before the others move to the end.
_ALIKE = 3

_FACTS = """
    select memories.id, substr(memories.text, 1, 300) as text, who, importance, reinforcements,
      category, source
    from {} cross join memories on memories.id = i.memory_id
    where i.kind = 'fact' and not pinned and expires_at is null and valid_from <= :now
      and {} and {}
    order by importance desc, memories.id limit :most
"""


def profile_ids(ctx: Context, selection: Selection, most: int) -> list[int]:
    """Pick facts from each facet in turn, so that a hundred likes cannot crowd out one allergy."""

    def facts(source: str, condition: str = "true", **params: Any) -> list[Any]:
        sql = _FACTS.format(source, condition, selection.sql)
        return ctx.db.rows(sql, now=ctx.now, most=_CANDIDATES, **params, **selection.params)

    found = "memories_fts(:match) cross join _memory_index as i on i.memory_id = memories_fts.rowid"
    every = "_memory_index as i indexed by _memory_index_by_kind"
    groups = []
    for facet in _FACETS:
        cues = " OR ".join(fts_term(cue.strip()) for cue in facet.cues.split(","))
        rows = facts(
            found,
            "category = :category",
            match=f"labels: {facet.category}",
            category=facet.category,
        )
        cued = facts(found, "category is null", match=f"text: ({cues}) AND {CURATED}")
        if facet.trait:
            cued += facts(every, f"category is null and traits & {facet.trait}")
        rows += [row for row in cued if _is_lasting(row["text"], even_as_news=bool(facet.trait))]
        groups.append(list({row["id"]: row for row in rows}.values()))
    # The cue words cannot cover every job, faith or illness. The earliest facts that were stored
    # are often of that sort, so include them too.
    earliest = facts(every, "category is null")
    groups.append([row for row in earliest if _is_lasting(row["text"]) and _is_person(row["who"])])
    core = facts(every, FROM_CORE_FILE)
    subjects = Counter(row["who"] for row in chain(*groups))
    owners = _FIRST_PERSON.union(who for who, count in subjects.most_common(1) if count > 1)
    from_core = {row["id"] for row in core}

    def order(row: Any) -> tuple[int, bool, bool, int, int]:
        return (
            -row["importance"],
            row["id"] not in from_core,
            row["who"] not in owners,
            -row["reinforcements"],
            row["id"],
        )

    def queue(rows: Iterable[Any]) -> Iterator[int]:
        return (row["id"] for row in varied(sorted(rows, key=order)) if row["id"] not in taken)

    taken: dict[int, None] = {}
    files = chain(
        *(queue(r for r in core if r["source"].upper().startswith(f)) for f in _CORE_FILES)
    )
    turns = [facet.turns for facet in _FACETS] + [1]
    queues = [one for rows, n in zip(groups, turns, strict=True) for one in [queue(rows)] * n]
    queues += [files, files]
    while len(taken) < most and queues:
        queues = [one for one in queues if _take(one, taken)]
    return list(taken)[:most]


def varied(rows: list[_Row]) -> list[_Row]:
    """Move the surplus of a series, such as "Parcel 17 was delivered", to the end of the list."""
    seen: Counter[tuple[str, ...]] = Counter()

    def is_surplus(row: _Row) -> bool:
        start = tuple(word for word in words(row["text"][:80]) if word.isalpha())[:3]
        seen[start] += 1
        is_core = (row["source"] or "").upper().startswith(_CORE_FILES)
        return seen[start] > _ALIKE and not is_core

    return sorted(rows, key=is_surplus)


def _take(queue: Iterator[int], taken: dict[int, None]) -> bool:
    if (memory_id := next(queue, None)) is not None:
        taken[memory_id] = None
    return memory_id is not None


def _is_lasting(text: str, *, even_as_news: bool = False) -> bool:
    return not _OF_A_THING.match(text) and (even_as_news or not _NEWS.search(text))


def _is_person(who: str | None) -> bool:
    return who is not None and (who in _FIRST_PERSON or may_be_a_name(who))

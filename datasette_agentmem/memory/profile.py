"""Choosing the facts that say who the owner is, so that no amount of trivia displaces them."""

from collections import Counter
from itertools import chain, zip_longest
from typing import Any, NamedTuple

from ..core.operations.context import Context
from ..core.text.folding import fts_term
from .filters import Selection
from .index import CURATED, OF_HEALTH, TELLS_TIME


class _Facet(NamedTuple):
    #: The category that an agent would give such a fact.
    category: str
    #: Words and phrases that mark one which has no category.
    cues: str
    #: How many of its facts are taken in each round.
    turns: int = 1
    #: The trait that marks one as well, whether or not it tells of a time.
    trait: int = 0


_FACETS = (
    _Facet(
        "health",
        "allergy, allergic, intolerant, intolerance, diagnosed, chronic, medication, prescription, "
        "mg, blood type, pregnant, disability, cancer, disease, depression, anxiety, ADHD, celiac, "
        "coeliac, deaf, blind, vegan, vegetarian, halal, kosher",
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
FROM_CORE_FILE = "(source like 'MEMORY.md:%' or source like 'USER.md:%')"
_FIRST_PERSON = {"i", "my", "user", "owner"}
_CANDIDATES = 300

_FACTS = """
    select memories.id, who, traits, importance, reinforcements, category, source
    from {} cross join memories on memories.id = i.memory_id
    where i.kind = 'fact' and not pinned and expires_at is null and valid_from <= :now
      and {} and {}
    order by importance desc, memories.id limit :most
"""


def profile_ids(ctx: Context, selection: Selection, most: int) -> list[int]:
    """Each facet takes its turn, so that a hundred likes leave room for one allergy."""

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
        # "Had lunch with her mother on Tuesday" is news, and not who she is.
        lasting = f"category is null and not traits & {TELLS_TIME * (not facet.trait)}"
        rows += facts(found, lasting, match=f"text: ({cues}) AND {CURATED}")
        if facet.trait:
            rows += facts(every, f"category is null and traits & {facet.trait}")
        groups.append(list({row["id"]: row for row in rows}.values()))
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

    turns = [
        iter(
            sorted(core, key=lambda row: (not row["source"].upper().startswith("USER"), order(row)))
        )
    ]
    for facet, rows in zip(_FACETS, groups, strict=True):
        turns[-1:-1] = [iter(sorted(rows, key=order))] * facet.turns
    taken = (row["id"] for rows in zip_longest(*turns, turns[-1]) for row in rows if row)
    return list(dict.fromkeys(taken))[:most]

"""Finding the current memories nearest in meaning to one, which it may replace or be replaced by.

Nothing is merged or superseded here. "Does want" and "does not want" are as close as two texts can
be, so neighbours are only shown to the caller and the owner.
"""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any

from ..core.operations.context import Context
from ..core.text.english import CHANGES, RELATIONS, STOP_WORDS
from ..core.text.folding import fold, stem, words
from ..core.text.meaning import MAX_CHARS, Probe, best_pairs, word_ids
from ..core.text.word_table import may_be_a_name, word_id
from .index import name_key
from .meanings import Meanings
from .timeline import names_of

#: From this closeness, two memories about one subject are likely to be about the same thing.
CLOSE = 0.27
#: From this, a possible change is worth showing to the owner, or in every briefing.
SURELY_CLOSE = 0.4
PAIR_SHARE = 0.4
#: One memory may replace another if the words in which they differ are this similar, as two cities
#: are, or if the whole texts are nearly the same. "Likes chess" does not replace "likes tea".
OF_A_KIND, NEARLY_THE_SAME = 0.3, 0.85
#: How many candidates are scored, how many of the best are loaded, and how many words of each are
#: compared in pairs.
_LIKELY, _COMPARED, _PAIRED = 30, 10, 5
_ENDING = re.compile(r"\b(no longer|any ?more|now|instead|stopped|gave up|switched|changed|sold)\b")
_FIRST_PERSON = re.compile(r"^(?:(I|We)|My|Our)\b")
_WORD = re.compile(r"[^\W_]+(?:['’]s\b)?")
_RELATIONS = frozenset(map(stem, RELATIONS))


@dataclass(frozen=True)
class Neighbour:
    id: int
    text: str
    occurred_at: str
    #: From 0 to 1, leaving out the name of the person that they are about.
    closeness: float
    is_same_subject: bool
    is_same_project: bool
    #: The text of the memory that this is a neighbour of, and the word ids of both memories.
    beside: str
    word_ids: tuple[Sequence[int], Sequence[int]] = field(compare=False)

    @property
    def may_be_a_change(self) -> bool:
        return (
            self.closeness >= NEARLY_THE_SAME
            or _tell_of_a_change(self.beside, self.text)
            or _differ_like_for_like(*self.word_ids)
        )


def neighbours(
    ctx: Context, meanings: Meanings, slot: int, least: float, *, only_later: bool = False
) -> list[Neighbour]:
    """Find the memories whose closeness to the one in `slot` is at least `least`, best first.

    Only memories of the same kind count, and they must be of the same project unless one of the two
    has none.
    """
    if (meaning := meanings.read([slot]).get(slot)) is None:
        return []
    (one,) = _rows(ctx, [slot])
    # Leave out the subject's name. It appears in most memories about them, and would make them all
    # look alike.
    name = word_ids(_name(ctx, one))
    rest = [word for word in meaning.words if word not in name]
    if (topic := Probe.of_words(rest or meaning.words)) is None:
        return []
    changes = [group for group in _changes() if any(word in rest for word in group)]
    wider = changes and Probe.of_words([*rest, *(word for group in changes for word in group[:2])])
    nearest = set(meanings.nearest(wider or topic, _LIKELY)) - {slot}
    if not (likely := meanings.read(_later(ctx, nearest, one) if only_later else nearest)):
        return []
    vectors = [other.vector for other in likely.values()]
    closeness = topic.cosines(vectors)
    if rest and (named := Probe.of_words(name)):
        # This is the cosine with what is left of each when the name is taken out.
        closeness = [
            min(1, cosine / math.sqrt(max(0.2, 1 - part**2)))
            for cosine, part in zip(closeness, named.cosines(vectors), strict=True)
        ]
    # When a fact changes, its value differs but one word usually stays the same or similar, such as
    # live, job or drive. So the closest pair of words counts too.
    pairs = best_pairs(
        (rest or meaning.words)[:_PAIRED], [m.words[:_PAIRED] for m in likely.values()]
    )
    if changing := {word for group in changes for word in group}:
        pairs = [
            pair if changing.isdisjoint(other.words) else 1
            for pair, other in zip(pairs, likely.values(), strict=True)
        ]
    blended = [(1 - PAIR_SHARE) * c + PAIR_SHARE * p for c, p in zip(closeness, pairs, strict=True)]
    by_slot = {other: c for other, c in zip(likely, blended, strict=True) if c >= least}
    found = []
    for other in _rows(ctx, sorted(by_slot, key=by_slot.__getitem__)[-_COMPARED:]):
        projects = {(row["project"] or "").lower() for row in (one, other)}
        is_same_project = len(projects) == 1 or one["kind"] in ("project", "entity")
        if other["kind"] == one["kind"] and (is_same_project or "" in projects):
            found.append(
                Neighbour(
                    other["id"],
                    other["text"],
                    other["occurred_at"],
                    by_slot[other["slot"]],
                    _same_subject(ctx, one, other),
                    is_same_project,
                    one["text"],
                    (meaning.words, likely[other["slot"]].words),
                )
            )
    return sorted(found, key=lambda n: (n.closeness * (1 + n.is_same_subject), n.id), reverse=True)


def successors(ctx: Context, meanings: Meanings, slot: int, least: float) -> list[Neighbour]:
    """The one or two later memories about a fact's subject that are nearest, the latest first."""
    found = neighbours(ctx, meanings, slot, least, only_later=True)
    close: list[Neighbour] = []
    for one in found:
        is_close = not close or one.closeness >= 0.7 * close[0].closeness
        close += [one] if is_close and one.is_same_subject and one.may_be_a_change else []
    latest = max(close, key=lambda one: (one.occurred_at, one.id), default=None)
    return list(dict.fromkeys(one for one in (latest, *close[:1]) if one))


@lru_cache(maxsize=1024)
def terms(text: str) -> frozenset[str]:
    """The rough stems of a text's telling words."""
    return frozenset(stem(word) for word in words(text[:MAX_CHARS]) if word not in STOP_WORDS)


def _later(ctx: Context, slots: set[int], one: dict[str, Any]) -> list[int]:
    return ctx.db.column(
        """
        select slot from json_each(:slots) cross join _memory_index on slot = value
        where kind = :kind and (valid_from, memory_id) > (:occurred_at, :id)
        """,
        slots=json.dumps([*slots]),
        **one,
    )


def _differ_like_for_like(first: Sequence[int], second: Sequence[int]) -> bool:
    ours, theirs = (
        Probe.of_words(word for word in one if word not in other)
        for one, other in ((first, second), (second, first))
    )
    return bool(ours and theirs and ours.cosines([theirs.stored])[0] >= OF_A_KIND)


def _tell_of_a_change(*texts: str) -> bool:
    """Whether a text has a phrase such as "no longer", or both have a name after their subject.

    Names are checked by capitals, because the word table knows few of them.
    """
    after = (text.partition(_opening(text) or " ")[2] for text in texts)
    return any(map(_ENDING.search, texts)) or all(re.search("[a-z] [A-Z]", part) for part in after)


@cache
def _changes() -> list[list[int]]:
    return [list(map(word_id, group)) for group in CHANGES]


def _rows(ctx: Context, slots: list[int]) -> list[Any]:
    return ctx.db.rows(
        f"""
        select memories.id, slot, i.kind, substr(text, 1, {MAX_CHARS}) as text, occurred_at,
          i.project, subject
        from json_each(:slots) as wanted
        cross join _memory_index as i on slot = wanted.value
        cross join memories on memories.id = i.memory_id
        left join memory_triples on memory_triples.memory_id = memories.id
        """,
        slots=json.dumps(slots),
    )


def _name(ctx: Context, row: dict[str, Any]) -> str:
    """Return the memory's subject, if it looks like a name or several memories start with it."""
    about = row["subject"] or _opening(row["text"])
    several = "select 1 from _memory_index where who = :who and slot < 0 limit 1 offset 3"
    return " ".join(
        word
        for place, word in enumerate(words(about))
        if may_be_a_name(word) or (not place and ctx.db.value(several, who=word))
    )


def _same_subject(ctx: Context, one: dict[str, Any], other: dict[str, Any]) -> bool:
    if one["subject"] and other["subject"]:
        return name_key(other["subject"]) in names_of(ctx, one["subject"])
    ours, theirs = (terms(row["subject"] or _opening(row["text"])) for row in (one, other))
    return ours == theirs or _covers(ours, theirs, other) or _covers(theirs, ours, one)


def _covers(subject: frozenset[str], its_own: frozenset[str], row: dict[str, Any]) -> bool:
    """Whether a memory with another opening is about a subject too, as "Robin's car" is."""
    if not subject <= terms(row["text"]) or (its_own - subject) & _RELATIONS:
        return False
    # A single name that is only mentioned in passing does not make a memory about that person.
    return len(subject) != 1 or subject <= its_own


@lru_cache(maxsize=256)
def _opening(text: str) -> str:
    """Whom a sentence is about, as far as its start says: "Ana Silva", or "Robin's sister"."""
    start = _FIRST_PERSON.sub(lambda m: "User" if m[1] else "User's", text[:200])
    about: list[str] = []
    for match in _WORD.finditer(start):
        word = match[0]
        if about and not (word[0].isupper() or about[-1].endswith(("'s", "’s"))):
            break
        if about or fold(word) not in STOP_WORDS:
            about.append(word)
    # A script without capitals or spaces gives no sign of where a name ends.
    return " ".join(about) if about and about[0].lower() != about[0].upper() else ""

"""Searching other subjects' rows for recall. Each subject declares its rows as a `Searchable`."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from typing import Any

from typing_extensions import TypedDict

from ...core.gate.policy import may_read
from ...core.operations.context import Context
from ...core.operations.subject import Searchable
from ...core.text.english import STATES, forms
from ...core.text.folding import fts_term, stem, words
from ...core.text.meaning import WEAK, Probe, embed
from ...core.text.word_table import (
    STEM_LETTERS,
    USUAL_WEIGHT,
    is_known,
    may_be_a_name,
    weight,
    word_id,
)
from ..filters import Filters
from ..rows import snippet
from .labels import KIND_WORDS
from .question import Question, name_candidates

MOST = 10
_TEXT_CHARS = 300
#: How many rows of a type each look-up reads, and how many current rows are read.
_FOUND, _CURRENT = 20, 50
#: How far back the index is read for the rows that are about someone and have a word.
_DEEPEST = 5000
#: The most rows of one type when several types are searched, and the most rows that match a name
#: but not the topic.
_OF_A_TYPE, _BY_NAME_ONLY = 5, 2
#: A row that lacks the name in a query must be this similar to the rest of it.
_WITHOUT_THE_NAME = 0.6


class Related(TypedDict):
    #: Such as contact, interaction, task or content.
    type: str
    id: int
    text: str
    occurred_at: str


@dataclass(frozen=True)
class Found:
    shown: Related
    table: str
    project: str | None
    #: What it is sorted by, the greatest first.
    merit: tuple[float, bool, bool, str]
    #: The query's words that it has.
    has: frozenset[str]
    similarity: float


@dataclass(frozen=True)
class _Request:
    """A question, as it applies to one type of row."""

    of: Searchable
    question: Question
    #: The query's words that name this type or its states, the states that they name, and the
    #: remaining topic words.
    labels: frozenset[str]
    states: frozenset[str]
    topic: list[str]


class Others:
    """The search of the other subjects' rows for one query."""

    def __init__(self, ctx: Context, filters: Filters, query: str) -> None:
        self._ctx, self._filters = ctx, filters
        of_memory = (filters.kinds, filters.category, filters.tags, filters.agent, filters.session)
        every = [] if any(of_memory) else ctx.registry.searchable
        used = ", ".join(f"exists (select 1 from {one.table})" for one in every)
        are_used = ctx.db.connection.execute(f"select {used}").fetchone() if used else ()
        self._types = [one for one in compress(every, are_used) if may_read(ctx, one.needs)]
        #: The words by which the query names contacts, and those contacts.
        self.names: list[str] = []
        self._people: list[int] = []
        for one in self._types:
            if one.names:
                self._find_people(one, name_candidates(query))

    def find(self, question: Question, limit: int) -> list[Found]:
        requests = list(self._requests(question)) if self._types else []
        most = MOST if len(requests) == 1 else _OF_A_TYPE
        found = [row for request in requests for row in self._of_type(request)[:most]]
        found = sorted(found, key=lambda row: row.merit, reverse=True)[: min(limit, MOST)]
        for row in found:
            self._ctx.shows(row.table, row.shown["id"])
        return found

    def _find_people(self, one: Searchable, candidates: list[str]) -> None:
        """Find the contacts that match the most name words, so "Ana Silva" skips other Anas."""
        sql = f"select rowid from {one.fts}(:match) limit 500"
        named: dict[int, frozenset[str]] = {}
        for word in candidates:
            people = self._ctx.db.column(sql, match=f"{one.names}: {fts_term(word)}")
            named |= {person: named.get(person, frozenset()) | {word} for person in people}
            self.names += [word] * bool(people)
        names = set(named.values())
        fullest = {name for name in names if not any(name < other for other in names)}
        self._people = [person for person in named if named[person] in fullest][:_FOUND]

    def _requests(self, question: Question) -> Iterator[_Request]:
        asked = {term.word for term in question.terms}
        nouns = {noun for one in self._ctx.registry.searchable for noun in one.nouns.split()}
        nouns = asked & (nouns | KIND_WORDS.keys())
        # "Which tasks are overdue?" asks for a list, and "the overdue library book" does not.
        is_listing = not set(question.topic) - nouns - STATES.keys()
        for one in self._types:
            own = nouns.intersection(one.nouns.split())
            states = {word: STATES.get(word) or word.removesuffix("s") for word in asked}
            states = {
                w: s for w, s in states.items() if s in one.states.split() and (own or is_listing)
            }
            labels = frozenset({*own, *states})
            topic = [word for word in question.topic if word not in labels]
            if not (is_listing and topic and (not own or not nouns.issuperset(topic))):
                yield _Request(
                    one, question, labels, frozenset(states.values()), [] if is_listing else topic
                )

    def _of_type(self, request: _Request) -> list[Found]:
        question, topic = request.question, request.topic
        ids = [word_id(word) for word in topic if is_known(word) and question.is_english]
        gist = Probe.of_words(ids)
        rows = self._candidates(request)
        meanings = {row["id"]: m for row in rows if gist and (m := _meaning(row["text"]))}
        closeness = (
            dict(zip(meanings, gist.closeness(meanings.values()), strict=True)) if gist else {}
        )
        found = []
        for row in rows:
            has = _held(question, row["text"], [*topic, *question.names])
            # "She will answer" does not mention Will.
            has -= {n for n in question.names if not (may_be_a_name(n) or n.title() in row["text"])}
            share = _share(topic, has)
            similarity = share + (1 - share) * closeness.get(row["id"], 0)
            if (score := self._score(request, row, has, similarity)) is not None:
                is_who = bool(request.of.names) and not topic
                merit = (round(score, 1), is_who, bool(row["is_current"]), row["occurred_at"])
                text = snippet(row["text"], topic, _TEXT_CHARS)
                shown = Related(
                    type=request.of.type, id=row["id"], text=text, occurred_at=row["occurred_at"]
                )
                has |= request.labels
                found.append(Found(shown, request.of.table, row["project"], merit, has, similarity))
        found.sort(key=lambda row: row.merit, reverse=True)
        return found[: sum(row.merit[0] > 0 for row in found) + _BY_NAME_ONLY] if topic else found

    def _score(
        self, request: _Request, row: Any, has: frozenset[str], similarity: float
    ) -> float | None:
        """Score a row. None drops it, and 0 keeps it although it does not match the topic."""
        question, names = request.question, request.question.names
        if request.states and request.states.isdisjoint(row["states"].split()):
            return None
        is_anothers = bool(self._people and row["contact_id"])
        # What is filed under another Ana is not about Ana Silva.
        is_mentioned = has.issuperset(names if is_anothers else names[:1]) and bool(names)
        is_named = row["contact_id"] in self._people or is_mentioned
        is_dated = any(start <= row["occurred_at"] < end for start, end in question.during)
        if not request.topic:
            is_asked_for = is_named if names else bool(request.labels or question.during)
            return 0 if is_asked_for and (is_dated or not question.during) else None
        score = similarity * (0.5 if question.during and not is_dated else 1)
        if is_named:
            return 2 * score * (similarity >= WEAK)
        if names:
            return score if similarity >= _WITHOUT_THE_NAME and not is_anothers else None
        return score if similarity >= WEAK else None

    def _candidates(self, request: _Request) -> list[Any]:
        one, filters = request.of, self._filters
        rows = {
            row["id"]: row
            for condition, most, params in self._look_ups(request)
            for row in self._ctx.db.rows(
                f"""
                select id, text, occurred_at, project, contact_id, states,
                  {one.current} as is_current
                from ({one.sql})
                where {condition} and coalesce(project = :project, :project is null)
                  and +occurred_at between :since and :until
                order by {one.order} limit {most}
                """,
                now=self._ctx.now,
                people=json.dumps(self._people),
                project=filters.project or None,
                since=filters.since or "",
                until=min(filters.until or "~", filters.as_of or "~"),
                **params,
            )
        }
        return list(rows.values())

    def _look_ups(self, request: _Request) -> Iterator[tuple[str, int, dict[str, str]]]:
        """Each way of finding candidates: a condition, how many to take, and its parameters."""
        one, question = request.of, request.question
        terms = [term for term in question.terms if term.word in request.topic][:8]
        each = [f"({' OR '.join(filter(None, (term.match, term.stem)))})" for term in terms]
        any_word, name = " OR ".join(each), " ".join(map(fts_term, question.names[:1]))
        hits = f"id in (select rowid from {one.fts}(:match) order by rowid desc limit {{}})".format
        rarest = sorted(each, key=len, reverse=True)[:3]
        matches = [
            " AND ".join(each),
            *rarest,
            name,
            name and any_word and f"{name} AND ({any_word})",
        ]
        for match in dict.fromkeys(filter(None, matches)):
            yield hits(_DEEPEST if self._is_narrowed else _FOUND), _FOUND, {"match": match}
        if self._people and one.has_contacts:
            of_people = "contact_id in (select value from json_each(:people))"
            yield of_people, _FOUND, {}
            if any_word:
                yield f"{of_people} and +{hits(_DEEPEST)}", _FOUND, {"match": any_word}
        for start, end in question.during[:4]:
            yield one.during, _FOUND, {"start": start, "end": end}
        for state in request.states:
            yield f"{one.listed} and instr(states, :state)", _FOUND, {"state": state}
        if request.topic or request.labels:
            yield one.current, _CURRENT, {}

    @property
    def _is_narrowed(self) -> bool:
        filters = self._filters
        return any((filters.project, filters.since, filters.until, filters.as_of))


def _held(question: Question, text: str, wanted: list[str]) -> frozenset[str]:
    have, stems, starts = _words(text)
    return frozenset(
        word
        for word in wanted
        if have.issuperset(_words(word)[0])
        or not stems.isdisjoint(_stems(word))
        or (not question.is_english and word[:STEM_LETTERS] in starts)
    )


def _share(topic: list[str], has: frozenset[str]) -> float:
    weights = {w: weight(word_id(w)) if is_known(w) else USUAL_WEIGHT for w in topic}
    return sum(weights[word] for word in has & weights.keys()) / (sum(weights.values()) or 1)


# The same open tasks and latest interactions are compared with one query after another.
_meaning = lru_cache(maxsize=512)(embed)


@lru_cache(maxsize=512)
def _words(text: str) -> tuple[set[str], set[str], set[str]]:
    have = set(words(text))
    return have, set(map(stem, have)), {word[:STEM_LETTERS] for word in have}


@lru_cache(maxsize=64)
def _stems(word: str) -> set[str]:
    return set(map(stem, forms(word)))

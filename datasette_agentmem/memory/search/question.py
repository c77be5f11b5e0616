"""Reading a query: the terms to look for, the people and days it names, and what it asks for."""

import json
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from ...core.operations.context import Context
from ...core.text.english import FRAMING_WORDS, STOP_WORDS, forms, related
from ...core.text.folding import fold, fts_term, text_key, words
from ...core.text.times import format_utc, local_day
from ..filters import Selection
from ..index import HAS_NAME, HAS_NUMBER, TELLS_TIME
from .periods import find_period

MAX_QUERY_CHARS = 2000
MAX_TERMS = 24

_FRAMING_WEIGHT = 0.4
# A speaker's name in a message is mostly the other party addressing them.
_SPEAKER_WEIGHT = 0.15
# People speak of a thing on the day, or in the week after it.
_DAYS_TO_MENTION = 7

_ROLES = {"user", "human", "assistant", "ai", "agent", "bot", "system", "tool"}
_COMPOUND = re.compile(r"[^\W_]+(?:[-_./:@][^\W_]+)+")
_ASKING_FOR = {
    TELLS_TIME: re.compile(
        r"^(when|how long|since when|(in |on )?(what|which) (year|month|day|date))"
    ),
    HAS_NAME: re.compile(r"\b(where|who|which|names?|called|cit(y|ies)|countr(y|ies)|places?)\b"),
    HAS_NUMBER: re.compile(r"\bhow (many|much|old|long|often)\b"),
}

Span = tuple[str, str]


@dataclass(frozen=True)
class Term:
    word: str
    #: FTS queries for the word in any form, and for other words that can mean the same.
    match: str
    related: str = ""
    weight: float = 1
    #: Whether it names a speaker, and so says little about a message that contains it.
    is_speaker: bool = False

    @property
    def message_weight(self) -> float:
        return _SPEAKER_WEIGHT if self.is_speaker else 1


@dataclass(frozen=True)
class Question:
    #: Its repeat key, by which a memory that says exactly this is known.
    key: str
    terms: list[Term]
    #: The speakers and subjects that it is about.
    who: set[str]
    #: The text without people's names, which only blur its meaning.
    gist: str
    #: Stored times, from and before: the days it names, and those with the week after.
    during: list[Span]
    around: list[Span]
    #: The traits that an answer is likely to have.
    wants: int

    @property
    def is_only_a_time(self) -> bool:
        return bool(self.during) and all(term.weight < 1 for term in self.terms)


def read_question(ctx: Context, query: str, selection: Selection) -> Question:
    text = query[:MAX_QUERY_CHARS]
    folded = fold(text)
    period = find_period(folded, local_day(ctx.now, ctx.zone))
    every = list(dict.fromkeys(words(text)))
    # IT and US are not "it" and "us".
    shouted = (
        set()
        if text.isupper()
        else {fold(word) for word in re.findall(r"\b[A-Z]{2,}\b|(?<=\w )[A-HJ-Z]\b", text)}
    )
    telling = [word for word in every if word not in STOP_WORDS or word in shouted] or every
    telling = (
        sorted(telling, key=len, reverse=True)[:MAX_TERMS] if len(telling) > MAX_TERMS else telling
    )
    subjects, speakers = _known_names(ctx, telling, selection)
    speakers -= _ROLES
    # A date's words still count for a little: a memory may spell it out.
    slight = FRAMING_WORDS.union(words(period.words) if period else ())
    has_topic = any(word not in speakers and word not in slight for word in telling)
    terms = [
        Term(
            word,
            " OR ".join(map(fts_term, forms(word))),
            " OR ".join(map(fts_term, related(word))),
            _FRAMING_WEIGHT if word in slight else 1,
            is_speaker=word in speakers and has_topic,
        )
        for word in telling
    ]
    # OPS-417 as a whole is better evidence than OPS and 417 apart.
    for compound in _COMPOUND.findall(folded)[:4]:
        weight = _FRAMING_WEIGHT if period and compound in period.words else 1
        terms.append(Term(compound, fts_term(compound), weight=weight))
    # Any word can begin a fact. It is a name only if the question writes it as one.
    capitalised = {fold(word) for word in re.findall(r"\w+", text) if word.istitle()}
    names = speakers | (subjects & capitalised)
    spans = period.spans if period else ()
    return Question(
        key=text_key(text),
        terms=terms,
        who=names | _roles_meant(folded),
        gist=_without(text, speakers | (names - set(every[:1]))) if has_topic else text,
        during=[_span(ctx, first, last) for first, last in spans],
        around=[
            _span(ctx, first - timedelta(1), last + timedelta(_DAYS_TO_MENTION))
            for first, last in spans
        ],
        wants=sum(trait for trait, pattern in _ASKING_FOR.items() if pattern.search(folded)),
    )


def _known_names(
    ctx: Context, candidates: list[str], selection: Selection
) -> tuple[set[str], set[str]]:
    """Which words are the subject of some memory, and which are the speaker of some message."""
    anyone = (
        f"exists (select 1 from _memory_index as i where who = value and {{}} and {selection.sql})"
    )
    rows = ctx.db.connection.execute(
        f"select value, {anyone.format('slot < 0')}, {anyone.format('slot > 0')} "
        "from json_each(:words)",
        {"words": json.dumps(candidates), **selection.params},
    ).fetchall()
    return {row[0] for row in rows if row[1]}, {row[0] for row in rows if row[2]}


def _roles_meant(question: str) -> set[str]:
    """Asked of an assistant, "what did you say" is about its turns, and "my" about the user's."""
    said = "said|told|suggest|recommend|mention|gave|provid|wrote|list|explain"
    if re.search(rf"\b(did you|you (had |have )?({said})|the assistant)", question):
        return {"assistant", "ai", "agent", "bot"}
    return {"user", "human"} if re.search(r"\b(i|my|me|the user)\b", question) else set()


def _without(text: str, names: set[str]) -> str:
    rest = re.sub(r"(\w+)(['’]s)?", lambda word: "" if fold(word[1]) in names else word[0], text)
    return rest if set(words(rest)) - STOP_WORDS else text


def _span(ctx: Context, first: date, last: date) -> Span:
    start, end = (datetime.combine(day, time(), ctx.zone) for day in (first, last + timedelta(1)))
    return format_utc(start), format_utc(end)

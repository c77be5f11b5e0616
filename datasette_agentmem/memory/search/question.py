"""Reading a query: the terms to look for, the people and days it names, and what it asks for."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache

from ...core.operations.context import Context
from ...core.text.english import FRAMING_WORDS, STOP_WORDS, forms
from ...core.text.folding import fold, fts_term, text_key, words
from ...core.text.times import format_utc, local_day
from ...core.text.word_table import STEM_LETTERS, is_english, is_known, may_be_a_name
from ..filters import Selection
from ..index import HAS_NAME, HAS_NUMBER, TELLS_TIME
from .periods import find_period

MAX_QUERY_CHARS = 2000
MAX_TERMS = 24

_FRAMING_WEIGHT = 0.4
# People speak of a thing on the day, or in the week after it.
_DAYS_TO_MENTION = 7

_ROLES = {"user", "human", "assistant", "ai", "agent", "bot", "system", "tool"}
SPEECH_WORDS = frozenset("mention mentioned said say says talk talked tell told".split())
_COMPOUND = re.compile(r"[^\W_]+(?:[-_./:@][^\W_]+)+")
#: A word with a sign that the index drops: .NET, A+, $500, #general, -18 or 50%.
_SIGNED = re.compile(
    r"(?<!\S)(?:[.#@$£€¥~+-][^\W_]+|[^\W_]+(?:%|°|[+*]|(?<![^\W\d_]{3})-))(?![\w+])"
)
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
    #: FTS queries: `match` finds the word's English forms, and `stem` finds words that start the
    #: same way.
    match: str
    stem: str = ""
    weight: float = 1
    #: Whether it is part of the name of whoever the question is about, and so not its topic.
    is_name: bool = False
    #: Whether a text must have it exactly as it is spelled here.
    is_literal: bool = False

    @property
    def is_topic(self) -> bool:
        return self.weight == 1 and not self.is_name


@dataclass(frozen=True)
class Question:
    text: str
    #: The query's `text_key`, for finding a memory with exactly this text.
    key: str
    terms: list[Term]
    #: The speakers and subjects that it is about.
    who: set[str]
    #: The words of the names in it, whether or not it has another topic.
    names: list[str]
    #: The text without people's names, which only blur its meaning.
    gist: str
    is_english: bool
    #: The days that the query names, as half-open spans of stored times. There is one reading for
    #: each year that it may mean.
    readings: list[list[Span]]
    #: Those days with the week after.
    around: list[Span]
    #: The traits that an answer is likely to have.
    wants: int

    @cached_property
    def during(self) -> list[Span]:
        return [span for spans in self.readings for span in spans]

    @cached_property
    def topic(self) -> list[str]:
        """What it asks about, apart from who and when."""
        return [t.word for t in self.terms if t.is_topic and t.word not in self.names]

    @cached_property
    def asks_only_for_speech(self) -> bool:
        """Whether it asks what somebody said, whatever it was about and whenever."""
        is_open = bool(self.who) and not self.topic and not self.during
        return is_open and any(term.word in SPEECH_WORDS for term in self.terms)

    @cached_property
    def is_only_a_time(self) -> bool:
        return bool(self.during) and all(term.weight < 1 for term in self.terms)


@lru_cache(maxsize=4)
def name_candidates(text: str) -> list[str]:
    """The words of a query that may be names: by how it writes them, or how English does."""
    written = re.findall(r"(?<=[\w,] )[^\W\d_]+|[^\W\d_]+(?=['’]s\b)", text[:MAX_QUERY_CHARS])
    marked = {fold(word) for word in written if word.istitle() or f"{word}'s" in fold(text)}
    every = [word for word in dict.fromkeys(words(text[:MAX_QUERY_CHARS])) if word.isalpha()]
    telling = [word for word in every if word not in STOP_WORDS]
    if len(every) > 2 and not is_english(text, every):
        # The word table does not cover this language, so only capital letters can show a name.
        telling = []
    if 0 < len(telling) <= 2:
        # A query as short as "Mark" or "mark green" gives no context, so any of its words may be a
        # name.
        marked.update(every if len(every) == len(telling) else ())
    return [w for w in every if w in marked - {"i"} or (w in telling and may_be_a_name(w))][:12]


def read_question(
    ctx: Context,
    query: str,
    selection: Selection,
    *,
    people: Collection[str] = (),
    ignoring: Collection[str] = (),
) -> Question:
    """`people` are words that are known to be names, and `ignoring` those that say nothing."""
    text = query[:MAX_QUERY_CHARS]
    folded, in_order = fold(text), words(text)
    period = find_period(folded, local_day(ctx.now, ctx.zone))
    signed = list(dict.fromkeys(_SIGNED.findall(folded)))[:4]
    telling = _telling_words(text, in_order, {*people}, ignoring)
    subjects, speakers = _known_names(ctx, telling, selection)
    speakers -= _ROLES
    known = speakers | ({*subjects, *people} & {*name_candidates(text)})
    names = _names(text, known, speakers)
    # A date's words still count for a little: a memory may spell it out.
    slight = FRAMING_WORDS.union(words(period.words) if period else ())
    if not SPEECH_WORDS.isdisjoint(telling):
        slight = slight.union(re.findall(r"\bthe (user|assistant)\b", folded))
    has_topic = bool(signed) or any(word not in names and word not in slight for word in telling)
    english = is_english(text, in_order)
    terms = [
        Term(
            word,
            " OR ".join(fts_term(form) for form in forms(word) if not _is_misstemmed(form)),
            "" if english and is_known(word) else _stem(word),
            _FRAMING_WEIGHT if word in slight else 1,
            is_name=word in names and has_topic,
        )
        if not _is_misstemmed(word)
        else Term(word, fts_term(word), is_literal=True)
        for word in telling
    ]
    # OPS-417 as a whole is better evidence than OPS and 417 apart.
    for compound in _COMPOUND.findall(folded)[:4]:
        weight = _FRAMING_WEIGHT if period and compound in period.words else 1
        terms.append(Term(compound, fts_term(compound), weight=weight))
    terms += [Term(word, fts_term(word), is_literal=True) for word in signed]
    readings = period.readings if period else ()
    return Question(
        text=text,
        key=text_key(text),
        terms=terms,
        who=known.intersection(names) | _roles_meant(folded),
        names=names,
        gist=_without(text, {*names}) if has_topic else text,
        is_english=english,
        readings=[[_span(ctx, *days) for days in reading] for reading in readings],
        around=[
            _span(ctx, first - timedelta(1), last + timedelta(_DAYS_TO_MENTION))
            for reading in readings
            for first, last in reading
        ],
        wants=sum(trait for trait, pattern in _ASKING_FOR.items() if pattern.search(folded)),
    )


def _telling_words(
    text: str, in_order: list[str], kept: set[str], ignoring: Collection[str]
) -> list[str]:
    every = [word for word in dict.fromkeys(in_order) if word not in ignoring]
    if not text.isupper():
        # IT and US are not "it" and "us".
        kept |= {fold(word) for word in re.findall(r"\b[A-Z]{2,}\b|(?<=\w )[A-HJ-Z]\b", text)}
    if re.search(r"\b(is|are|was|were|got|get|'s) (\w+ )?done\b|^done\b", fold(text)):
        kept.add("done")
    telling = [word for word in every if word not in STOP_WORDS or word in kept]
    if len(telling) > MAX_TERMS:
        return sorted(telling, key=len, reverse=True)[:MAX_TERMS]
    return telling or ([] if ignoring else every[:MAX_TERMS])


def _is_misstemmed(word: str) -> bool:
    """Whether FTS5 stems this word to a stop word, as it stems "ate" to "at"."""
    return word in ("ate", "ore")


def _stem(word: str) -> str:
    """An FTS query for a word's forms in any language, which mostly differ at the end."""
    if len(word) < STEM_LETTERS - 1 or not word.isalpha():
        return ""
    return fts_term(word[: min(STEM_LETTERS, max(STEM_LETTERS - 1, len(word) - 1))]) + "*"


def _names(text: str, known: set[str], speakers: set[str]) -> list[str]:
    """The speakers' names and the first other one, with what is joined to them by a space or "and".

    A later name is a topic, as Arsenal is in "does Robin like Arsenal?".
    """
    names: list[str] = []
    end = 0
    for match in re.finditer(r"[^\W_]+", text):
        word, gap = fold(match[0]), text[end : match.start()]
        is_surname = names and gap == " " and match[0].istitle() and word not in STOP_WORDS
        is_joined = not names or gap in (" ", " and ", " or ", " & ")
        if word in speakers or is_surname or (word in known and is_joined):
            names.append(word)
            end = match.end()
    return list(dict.fromkeys(names))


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
    """Return the roles that a question is about: "you said" is the assistant, "my" the user."""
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

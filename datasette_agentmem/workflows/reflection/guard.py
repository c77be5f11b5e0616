"""Judging a candidate by its source. This compares words, and does not understand them."""

import re
import unicodedata
from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from ...core.inputs import Input, Line, Name, Title
from ...core.secrets import MARK
from ...core.text import fold, words
from ...memory.kinds import Ids, Importance, Points
from ...memory.search.english import STOP_WORDS, forms
from .sources import Origin, Source

Kind = Literal["fact", "insight", "procedure", "error"]

#: Which kinds each origin can vouch for. An assistant may only be passing on a memory or a tool.
VOUCHES: dict[Origin, tuple[Kind, ...]] = {
    "person": ("fact", "insight", "procedure", "error"),
    "commit": ("fact", "insight", "procedure", "error"),
    "assistant": ("procedure", "error"),
    "system": ("insight", "error"),
}

_WHOEVER = {"user", "owner", "person", "assistant", "agent"}
_FILLER = {"longer", "anymore", "now", "currently", "still"}
_NEGATION = re.compile(
    r"\b(not|no|never|none|nor|without|cannot|stopped|quit|dislikes?|hates?)\b|n't\b"
)
_CLAUSES = re.compile(r"[,;:]\s|\s[-–—]\s|\b(?:but|and|so|because)\b")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()


class Candidate(Input):
    kind: Annotated[Kind, BeforeValidator(lambda kind: str(kind).lower())] = "fact"
    text: Title
    source: Name = Field(description="The id of a source in the bundle.")
    quote: Annotated[str, Field(max_length=5000)] = Field(description="Copied exactly from it.")
    supersedes: Ids = []
    subject: Line | None = None
    predicate: Line | None = None
    object: Line | None = None
    category: Line | None = None
    importance: Importance | None = None
    steps: Points = []
    error_type: Line | None = None


def objection(candidate: Candidate, source: Source) -> str | None:
    """Why a source does not bear a candidate out, or None if it does."""
    quote, text = _plain(candidate.quote).strip(" \"'.…"), _plain(source["text"])
    if not quote or quote not in text:
        return "its quote is not in its source"
    if candidate.kind not in VOUCHES[source["origin"]]:
        return f"only the {source['origin']} said it"
    claim = " ".join([candidate.text, *candidate.steps, candidate.object or ""])
    if MARK in claim:
        return "it is about a secret"
    claimed = terms(claim) - terms(source["by"] or "")
    if not claimed & terms(quote) or len(claimed & terms(text)) * 3 < len(claimed):
        return "its quote is about something else"
    if _invents(candidate, f"{source['text']} {source['by']}", source["at"]):
        return "it has a name or a number that its source does not"
    if candidate.kind == "fact":
        sentence = max(_sentences(text, quote), key=lambda one: len(terms(one) & claimed))
        if sentence.endswith(("?", "？")):
            return "its source only asks"
        clause = max(_CLAUSES.split(sentence), key=lambda one: len(terms(one) & claimed))
        said_no = bool(_NEGATION.search(clause))
        if said_no != bool(_NEGATION.search(fold(candidate.text))) and (
            said_no or not _NEGATION.search(sentence)
        ):
            return "its source says the opposite"
    return None


def terms(text: str) -> set[str]:
    """A text's telling words, cut to where their forms agree."""
    telling = set(words(text)) - STOP_WORDS - _WHOEVER - _FILLER
    return {re.sub(r"(?<=\w{3})(ing|ed|es|e|s)$", "", min(forms(w) or [w]))[:6] for w in telling}


def likeness(first: str, second: str) -> float:
    """The share of the shorter text's terms that the other has too."""
    one, other = terms(first), terms(second)
    return len(one & other) / max(1, min(len(one), len(other)))


def _plain(text: str) -> str:
    straight = unicodedata.normalize("NFKC", text).translate(str.maketrans("“”‘’", "\"\"''"))
    return " ".join(straight.casefold().split())


def _sentences(text: str, quote: str) -> list[str]:
    """The whole sentences that a quote is taken from, which may say more than it does."""
    start = text.index(quote)
    return [
        found[0].strip()
        for found in re.finditer(r".+?(?:[.!?](?= )|[。？！]|$)", text)
        if found.end() > start and found.start() < start + len(quote)
    ]


def _invents(candidate: Candidate, text: str, at: str) -> bool:
    there = set(words(text))
    numbers = {int(n[:18]) for n in re.findall(r"\d+", text)}
    numbers |= {n for n, word in enumerate(_NUMBER_WORDS) if word in there}
    for claim in (candidate.text, *candidate.steps, f"is {candidate.object or ''}"):
        # "Since June 2026" may come from when it was said.
        dated = {int(at[:4]), *(map(int, at[5:10].split("-")) if at[:7] in claim else ())}
        if {int(n[:18]) for n in re.findall(r"\d+", claim)} - numbers - dated:
            return True
        # Whom it is about may be named where the source says "I" or "my".
        for name in re.findall(r"(?<=[^.!?] )([^\W\d_]+)(?!['’]s)\b", claim):
            if name[0].isupper() and not (
                set(words(name)) <= there | _WHOEVER | STOP_WORDS or terms(name) <= terms(text)
            ):
                return True
    return False

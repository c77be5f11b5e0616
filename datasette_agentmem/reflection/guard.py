"""Checking that a candidate memory is supported by the source that it cites.

The checks are heuristics that compare words. They do not understand meaning.
"""

import calendar
import re
import unicodedata
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, Field

from ..core.operations.inputs import Input, Line, Name, Title
from ..core.text.english import STOP_WORDS, forms
from ..core.text.folding import fold, stem, words
from ..core.text.redaction import MARK
from ..memory.kinds import Ids, Importance, Points
from .sources import Evidence, Origin

Kind = Literal["fact", "insight", "procedure", "error"]
KINDS: tuple[Kind, ...] = get_args(Kind)

#: The kinds of memory that each origin can support. An assistant cannot support a fact, because it
#: may only be repeating a memory or a tool's output.
SUPPORTED_KINDS: dict[Origin, tuple[Kind, ...]] = {
    "person": KINDS,
    "commit": KINDS,
    "assistant": ("procedure", "error"),
    "system": ("insight", "error"),
}

_ROLE_WORDS = {"user", "owner", "person", "assistant", "agent"}
_FILLER = {"longer", "anymore", "now", "currently", "still"}
_NEGATION = re.compile(
    r"\b(not|no|never|none|nor|without|cannot|stopped|quit|dislikes?|hates?|avoid(s|ed|ing)?"
    r"|refuses?|g[ai]ven? up|(do|does|did|is|are|was|ca|wo|have|has)nt)\b|n't\b"
)
_TELLING = re.compile(r"\s*((did you know|(can you |please )?remember)( that)? )?(i|we|my|our)\b")
_SUPPOSING = re.compile(r"\s*((what )?if|suppose|imagine|pretend|maybe|perhaps|i wish)\b")
_HEDGE = re.compile(
    r"\b(if|when|whenever|may|might|maybe|perhaps|would|wish\w*|want\w*|consider\w*)\b"
)
_PASTED = re.compile(r"^ *```.*?(?:^ *```|\Z)|^ *>[^\n]*", re.DOTALL | re.MULTILINE)
_CLAUSES = re.compile(r"[,;:]\s|\s[-–—]\s|\b(?:but|and|so|because)\b")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve".split()


def _kind(given: Any) -> str:
    kind = str(given).lower()
    return "fact" if kind in ("preference", "decision") else kind


def _one_to_ten(given: Any) -> Any:
    """Ignore an importance on another scale, such as 0.8 or "high", and keep the candidate."""
    return given if re.fullmatch("[1-9]|10", str(given)) else None


class Candidate(Input):
    kind: Annotated[Kind, BeforeValidator(_kind)] = "fact"
    text: Title
    source: Name = Field(description="The id of a source in the bundle.")
    quote: Annotated[str, Field(max_length=5000)] = Field(
        description="An exact quotation from that source."
    )
    supersedes: Ids = []
    subject: Line | None = None
    predicate: Line | None = None
    object: Line | None = None
    category: Line | None = None
    importance: Annotated[Importance | None, BeforeValidator(_one_to_ten)] = None
    steps: Points = []
    error_type: Line | None = None


def objection(candidate: Candidate, source: Evidence) -> str | None:
    """Return the reason why a source does not support a candidate, or None if it does."""
    quote, text = _normalised(candidate.quote).strip(" \"'.…"), _normalised(source["text"])
    if not quote or quote not in text:
        return "its quote is not in its source"
    if candidate.kind not in SUPPORTED_KINDS[source["origin"]]:
        return f"only the {source['origin']} said it"
    claim = " ".join([candidate.text, *candidate.steps, candidate.object or ""])
    if MARK in claim:
        return "it is about a secret"
    claimed, said = terms(claim) - terms(source["by"] or ""), terms(text)
    if not claimed & terms(quote) or len(claimed & said) * 3 < len(claimed):
        return "its quote is about something else"
    if _has_unsupported_detail(candidate, f"{source['text']} {source['by']}", source["at"]):
        return "it has a name or a number that its source does not"
    if candidate.kind in ("fact", "insight") and quote not in _normalised(
        _PASTED.sub("", source["text"])
    ):
        return "it was pasted in, and not said"
    if candidate.kind != "fact":
        return None
    parts = [terms(part) for part in re.split(r"; |,? (?:and|but) ", candidate.text)]
    if any(len(part) > 1 and not part & said for part in parts):
        return "part of it is not in its source"
    sentence = max(_sentences(text, quote), key=lambda one: len(terms(one) & claimed))
    return _misreading(fold(candidate.text), claimed, sentence)


def _misreading(claim: str, claimed: set[str], sentence: str) -> str | None:
    """Return a reason if the sentence only asks, supposes or denies the claim. Otherwise None."""
    clause = max(_CLAUSES.split(sentence), key=lambda one: len(terms(one) & claimed))
    is_aside = clause != sentence or not re.match(r"(i|we|my|our)\b", clause)
    if sentence.endswith(("?", "？")) and not (_TELLING.match(clause) and is_aside):
        return "its source only asks"
    if _SUPPOSING.match(clause) and not _HEDGE.search(claim):
        return "its source only supposes"
    # In "I prefer tea not coffee", nothing about tea is denied.
    tail = re.search(r"(\w+) (?:not|without) (.+)", clause)
    if tail and terms(tail[1]) & claimed and not terms(tail[2]) & claimed:
        clause = clause[: tail.end(1)]
    said_no = bool(_NEGATION.search(clause))
    if said_no != bool(_NEGATION.search(claim)) and (said_no or not _NEGATION.search(sentence)):
        return "its source says the opposite"
    return None


def terms(text: str) -> set[str]:
    """Return a text's content words, stemmed and truncated so that inflected forms match."""
    telling = set(words(text)) - STOP_WORDS - _ROLE_WORDS - _FILLER
    return {stem(min(forms(w)))[:6] for w in telling}


def likeness(first: str, second: str) -> float:
    """Return the fraction of the shorter text's terms that the other text also has."""
    one, other = terms(first), terms(second)
    return len(one & other) / max(1, min(len(one), len(other)))


def _normalised(text: str) -> str:
    straight = unicodedata.normalize("NFKC", text).translate(str.maketrans("“”‘’", "\"\"''"))
    return " ".join(straight.casefold().split())


def _sentences(text: str, quote: str) -> list[str]:
    """Return the whole sentences that a quote overlaps, whose context can change its meaning."""
    start = text.index(quote)
    return [
        found[0].strip()
        for found in re.finditer(r".+?(?:[.!?](?= )|[。？！]|$)", text)
        if found.end() > start and found.start() < start + len(quote)
    ]


def _numbers(text: str) -> set[int]:
    return {int(n[:18]) for n in re.findall(r"\d+", re.sub(r"(?<=\d),(?=\d{3}\b)", "", text))}


def _has_unsupported_detail(candidate: Candidate, text: str, at: str) -> bool:
    """Return whether a candidate has a name or a number that is not in its source."""
    # A date such as "since June 2026" may come from the source's timestamp.
    there = {*words(text), calendar.month_name[int(at[5:7])].lower()}
    numbers = _numbers(text) | {n for n, word in enumerate(_NUMBER_WORDS) if word in there}
    for claim in (candidate.text, *candidate.steps, f"is {candidate.object or ''}"):
        dated = {int(at[:4]), *(map(int, at[5:10].split("-")) if at[:7] in claim else ())}
        if _numbers(claim) - numbers - dated:
            return True
        # Skip first words and possessives, which may name the person who says "I" or "my".
        for name in re.findall(r"(?<=[^.!?] )([^\W\d_]+)(?!['’]s)\b", claim):
            if name[0].isupper() and not (
                set(words(name)) <= there | _ROLE_WORDS | STOP_WORDS or terms(name) <= terms(text)
            ):
                return True
    return False

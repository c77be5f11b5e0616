"""Keeping a fact's sentence and its triple consistent when either is corrected."""

import re
from typing import Any

from ..core.errors import InvalidInput
from ..core.text.english import STOP_WORDS
from ..core.text.folding import fold, words
from .kinds import Triple
from .rows import Memory
from .timeline import predicate_key, sentence


def in_step(memory: Memory, fields: dict[str, Any]) -> dict[str, Any]:
    """The text and the parts to store for a fact, given those that the caller has set."""
    old, text = memory["details"], fields.get("text", memory["text"])
    given = {name: fields[name] for name in Triple.model_fields if name in fields}
    if not (old or given):
        return {}
    triple: dict[str, Any] = {name: given.get(name, old.get(name)) for name in Triple.model_fields}
    if not all(triple.values()):
        raise InvalidInput(
            "A triple needs a subject, a predicate and an object.", hint="Give all three."
        )
    triple["predicate"] = predicate_key(triple["predicate"])
    if not old:
        return triple
    if text != memory["text"]:
        return triple | _parts_in(
            text, memory, [n for n in ("subject", "object") if n not in given]
        )
    return triple | (
        {} if "text" in fields and triple == old else {"text": _reworded(memory, triple)}
    )


def says(text: str, part: str) -> bool:
    return bool(_whole(fold(part)).search(fold(text)))


def _whole(part: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9]){re.escape(part)}(?![A-Za-z0-9])", re.IGNORECASE)


def _places(memory: Memory) -> list[tuple[int, int, str]]:
    """Locate the first occurrence of the subject and the last of the object in the sentence."""
    places: list[tuple[int, int, str]] = []
    for name, which in (("subject", 0), ("object", -1)):
        spans = [found.span() for found in _whole(memory["details"][name]).finditer(memory["text"])]
        spans = [(a, b) for a, b in spans if all(b <= c or a >= d for c, d, _ in places)]
        places += [(*spans[which], name)] if spans else []
    return sorted(places)


def _reworded(memory: Memory, triple: dict[str, Any]) -> str:
    """Substitute the changed parts into the sentence, or build a new one if they are not in it."""
    changed = {name for name, value in triple.items() if value != memory["details"][name]}
    text, places = memory["text"], [place for place in _places(memory) if place[2] in changed]
    if len(places) < len(changed):
        return sentence(triple)
    for start, end, name in reversed(places):
        text = text[:start] + triple[name] + text[end:]
    return text


def _parts_in(text: str, memory: Memory, names: list[str]) -> dict[str, str]:
    """Extract the new subject or object from a corrected sentence, by comparing it with the old."""
    old, places = memory["text"], _places(memory)
    pattern, at = "", 0
    for start, end, name in places:
        pattern, at = f"{pattern}{re.escape(old[at:start])}(?P<{name}>.{{1,1000}}?)", end
    found = re.fullmatch(f"{pattern}{re.escape(old[at:].rstrip('.!'))}[.!]?", text[:5000])
    parts = {}
    for name in (name for _, _, name in places if name in names):
        was = memory["details"][name]
        if found and _is_a_value(found[name], was):
            parts[name] = found[name]
        elif not says(text, was):
            raise InvalidInput(
                f"The new text no longer says {was!r}, which is the {name} of this fact's triple.",
                hint=f"Give `{name}` as well.",
            )
    return parts


def _is_a_value(new: str, old: str) -> bool:
    """Tell a new value from a rewording. For "York", "New York" is a value, "York now" is not."""
    if not says(new, old):
        return len(words(new)) <= len(words(old)) + 3
    added = re.findall(r"\w+", _whole(old).sub(" ", new, count=1))
    if old[:1].isupper():
        return all(word[0].isupper() or word[0].isdigit() for word in added[:1] + added[-1:])
    return STOP_WORDS.isdisjoint(map(fold, added))

"""Storing one candidate that has passed the guard, through the ordinary operations."""

import re
from typing import Any

from ..core.gate.dispatch import call
from ..core.operations.context import Context
from ..core.text.folding import text_key
from ..memory import index
from ..memory.errors import is_logged
from ..memory.filters import Filters
from ..memory.messages import turns
from ..memory.reading import sources_of
from ..memory.rows import load
from ..memory.search.recall import Search
from ..memory.tombstones import Tombstones
from .guard import KINDS, Candidate, likeness, terms
from .sources import Evidence

#: The confidence of a new memory. Only a person's statements are trusted. Other memories are tagged
#: `unconfirmed`, and cannot supersede or reinforce an existing memory.
TRUSTED, UNCONFIRMED = 0.9, 0.5
MAX_IMPORTANCE = 8

_CITED_AS = {"m": "message", "c": "commit"}


class Dropped(Exception):
    """Raised to discard a candidate. The message is the reason."""


def store_candidate(
    ctx: Context, candidate: Candidate, source: Evidence, *, private: bool
) -> dict[str, Any]:
    """Store a candidate as a memory and return the operation's reply, or raise Dropped."""
    is_trusted, text = source["origin"] == "person", candidate.text
    if Tombstones(ctx, ctx.caller.name if private else None).has_text(text):
        raise Dropped("it was forgotten")
    _drop_if_repeat(ctx, candidate, source)
    where = (
        source["id"]
        if source["origin"] == "system"
        else f"{_CITED_AS[source['id'][0]]} {source['id'][1:]}"
    )
    labels = {
        "source": f"{where}: “{candidate.quote.strip()[:300]}”",
        "occurred_at": min(source["at"], ctx.asked_at),
        "importance": min(candidate.importance or 5, MAX_IMPORTANCE if is_trusted else 5),
        "tags": [] if is_trusted else ["unconfirmed"],
        "private": private,
    }
    if source["id"][0] == "m":
        # Facts and insights get no project, so that they can match the memories that they repeat or
        # supersede in any project.
        project = turns(ctx, [int(source["id"][1:])])[0]["project"]
        labels["project"] = project if candidate.kind in ("procedure", "error") else None
    if candidate.kind == "error":
        return call(ctx, "memory.log_error", error_type=_error_type(candidate), text=text, **labels)
    labels |= {"confidence": TRUSTED if is_trusted else UNCONFIRMED, "category": candidate.category}
    if candidate.kind == "procedure":
        if not candidate.steps:
            raise Dropped("it has no steps")
        return call(ctx, "memory.add_procedure", name=text[:200], steps=candidate.steps, **labels)
    if candidate.kind == "insight":
        support = [int(source["id"][1:])] if source["id"][0] == "m" else []
        return call(ctx, "memory.add_insight", text=text, supported_by=support, **labels)
    if is_trusted:
        labels["supersedes"] = [
            old["id"]
            for old in load(ctx, candidate.supersedes)
            if old["kind"] == "fact" and old["private"] == private
        ][:3]
        triple = {name: getattr(candidate, name) for name in ("subject", "predicate", "object")}
        # A triple can supersede another, so its subject must appear in the checked text or be the
        # speaker.
        is_its_own = terms(triple["subject"] or "") <= terms(f"{text} {source['by']}")
        labels |= triple if all(triple.values()) and is_its_own else {}
    return call(ctx, "memory.remember", text=text, **labels)


def _drop_if_repeat(ctx: Context, candidate: Candidate, source: Evidence) -> None:
    """Raise Dropped for a repeat, unless a person restated the memory, which reinforces it."""
    index.refresh(ctx.db)
    search = Search(ctx, Filters.model_construct(kinds=list(KINDS)), candidate.text)
    for known in search.memories(5)[0]:
        is_same = text_key(known["text"]) == text_key(candidate.text)
        if source["origin"] != "person":
            if is_same or likeness(known["text"], candidate.text) >= 0.75:
                raise Dropped("it repeats a memory")
        elif is_same and not _restates(ctx, known, source):
            raise Dropped("it repeats a memory")
    is_weak_error = candidate.kind == "error" and source["origin"] != "person"
    if is_weak_error and (source["id"] == "errors" or is_logged(ctx, _error_type(candidate))):
        raise Dropped("it repeats a memory")


def _restates(ctx: Context, known: Any, source: Evidence) -> bool:
    """Return whether a message has most of a memory's words, and is not already cited by it."""
    # The first word is usually the name of whoever says "I".
    rest = terms(re.sub(r"^\S+ ", "", known["text"]))
    if len(rest - terms(f"{source['text']} {source['by']}")) * 3 > len(rest):
        return False
    cited = sources_of(ctx, known["id"])
    this = f"message {source['id'][1:]}:"
    return not any((one or "").startswith(this) for one in (known["source"], *cited))


def _error_type(candidate: Candidate) -> str:
    return (candidate.error_type or "_".join(candidate.text.lower().split()[:5]))[:100]

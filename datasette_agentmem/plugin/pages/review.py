"""The Review page: deciding on near-duplicates and old facts, and undoing those decisions."""

import re
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import Any

from datasette import Request, Response
from markupsafe import Markup

from ...core.text.quoting import visible
from ...core.text.times import format_utc, shift
from ..instance import instance
from .forms import Args, Button, Done
from .memory import PAGE_SIZE, in_full
from .shell import Call, show

DECIDED = {
    "merge": "Merged",
    "keep_both": "Kept both",
    "confirm": "Confirmed",
    "retire": "Marked as no longer true",
}
#: How long a decision's Undo button stays pinned on the screen.
FRESH_SECONDS = 120
#: Diffing takes quadratic time, so a differing stretch longer than this is marked whole.
_COMPARED_WORDS = 2000
# Chinese and Japanese have no spaces, so each character is a word.
_WORD = re.compile(r"(?:[\u3040-\u9fff]|[^\W\u3040-\u9fff]+|\S)\s*|\s+")


async def review(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        similar = call("memory.list_similar", limit=PAGE_SIZE)
        sides = [
            {"id": pair[side], "text": ""}
            for pair in similar["rows"]
            for side in ("id", "other_id")
        ]
        whole = {memory["id"]: memory for memory in in_full(call, sides)}
        for pair in similar["rows"]:
            both = [whole[pair["id"]], whole[pair["other_id"]]]
            both.sort(key=lambda memory: (memory["occurred_at"], memory["id"]), reverse=True)
            marked = differences(both[0]["text"], both[1]["text"])
            pair["sides"] = [one | {"marked": text} for one, text in zip(both, marked, strict=True)]
        due = call("memory.list_due", limit=PAGE_SIZE)
        now = format_utc(instance(datasette).store.now())
        return {
            "similar": similar,
            "due": due | {"rows": in_full(call, due["rows"])},
            "people": call("crm.list_suggestions", limit=PAGE_SIZE),
            "apart": call("crm.list_dismissed", limit=PAGE_SIZE),
            "decisions": call("memory.list_decisions")["rows"],
            "decided": DECIDED,
            "fresh_since": shift(now, seconds=-FRESH_SECONDS),
        }

    return await show(datasette, request, "review", read)


def differences(first: str, second: str) -> tuple[Markup, Markup]:
    """Return both texts escaped, each with <mark> around the words that the other lacks."""
    one, other = (_WORD.findall(visible(text)) for text in (first, second))
    a, b = ([word.strip() for word in text] for text in (one, other))
    start = len(commonprefix([a, b]))  # noqa: RUF071
    end = len(commonprefix([a[start:][::-1], b[start:][::-1]]))  # noqa: RUF071
    middles = a[start : len(a) - end], b[start : len(b) - end]
    shared = [(0, 0, start)]
    if max(map(len, middles)) <= _COMPARED_WORDS:
        blocks = SequenceMatcher(None, *middles).get_matching_blocks()
        shared += [(start + i, start + j, size) for i, j, size in blocks if size]
    shared.append((len(a) - end, len(b) - end, end))
    return (
        _marked(one, [(i, size) for i, _, size in shared]),
        _marked(other, [(j, size) for _, j, size in shared]),
    )


def _marked(words: list[str], shared: list[tuple[int, int]]) -> Markup:
    pieces, at = [], 0
    for start, size in shared:
        own = "".join(words[at:start])
        if text := own.rstrip():
            pieces.append(Markup("<mark>{}</mark>").format(text))
        pieces.append(Markup.escape(own[len(text) :] + "".join(words[start : start + size])))
        at = start + size
    return Markup("").join(pieces)


def _decided(reply: Args, back: str) -> Done:
    return Done(f"{DECIDED[reply['decision']]}.")


BUTTONS = {
    "memory.decide": Button(_decided),
    "memory.undo_decision": Button("Undone."),
    "memory.merge": Button("Merged."),
    "memory.dismiss_similar": Button("Both are kept."),
    "crm.restore_suggestion": Button("They are listed as possible duplicates again."),
}

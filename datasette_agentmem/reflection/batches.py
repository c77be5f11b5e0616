"""Splitting a bundle into requests that fit the model's context, with room for the reply."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .allowance import REPLY_TOKENS
from .gathering import PROMPT, Bundle, Known
from .sources import Evidence
from .tokens import Messages, estimate_tokens, request_tokens

#: This applies even with a longer context, because the answer to more would not fit in a reply.
MAX_REQUEST_TOKENS = 6000
#: The sources' share of the space after the prompt. Known facts and earlier suggestions get the
#: remainder.
_SOURCES_SHARE = 0.8

Batch = list[Evidence]


def split(bundle: Bundle, context_tokens: int) -> list[Batch]:
    """Split a bundle's sources into batches that each fit in one request."""
    room = int((_limit(context_tokens) - request_tokens(bare_request([]))) * _SOURCES_SHARE)
    batches: list[Batch] = []
    left = 0
    for source in (piece for whole in bundle["sources"] for piece in _parts(whole, room)):
        if (tokens := _tokens(source)) > left:
            batches.append([])
            left = room
        batches[-1].append(source)
        left -= tokens
    return batches


def request_for(
    batch: Batch, known: list[Known], suggested: list[str], context_tokens: int
) -> Messages:
    """Build a batch's request, with as many known facts and earlier suggestions as fit."""
    room = _limit(context_tokens) - request_tokens(bare_request(batch))
    suggested = _fitting(suggested, room // 3)
    return _request(batch, _fitting(known, room - _tokens(suggested)), suggested)


def bare_request(batch: Batch) -> Messages:
    """Build a batch's request without known facts or earlier suggestions."""
    return _request(batch, [], [])


def _request(batch: Batch, known: list[Known], suggested: list[str]) -> Messages:
    data = {"known": known, "suggested": suggested, "sources": batch}
    # The data is sent as JSON, so that no text can pose as another source or as the prompt.
    content = json.dumps(data, ensure_ascii=False).replace('}, {"id"', '},\n{"id"')
    return [{"role": "system", "content": PROMPT}, {"role": "user", "content": content}]


def _limit(context_tokens: int) -> int:
    return min(MAX_REQUEST_TOKENS, max(context_tokens - REPLY_TOKENS, context_tokens // 2))


def _tokens(value: Any) -> int:
    return estimate_tokens(f"{json.dumps(value, ensure_ascii=False)},\n")


def _fitting(items: list[Any], room: int) -> list[Any]:
    taken = []
    for item in items:
        if (tokens := _tokens(item)) <= room:
            taken.append(item)
            room -= tokens
    return taken


def _parts(source: Evidence, room: int) -> Iterator[Evidence]:
    """Halve a source until each part fits in a request, preferring to cut after a sentence."""
    text = source["text"]
    if _tokens(source) <= room or len(text) < 100:
        yield source
        return
    middle = len(text) // 2
    end = re.compile(r"[.!?]\s|[。！？\n]").search(text, middle, middle * 3 // 2)
    cut = end.end() if end else middle
    for half in (text[:cut], text[cut:]):
        yield from _parts(source | {"text": half}, room)

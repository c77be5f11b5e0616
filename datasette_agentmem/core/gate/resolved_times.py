"""Telling a caller how times given in words, such as "next Friday", were interpreted."""

from collections.abc import Iterator
from typing import Any

from ..operations.context import Context
from ..operations.inputs import Input
from ..text.times import with_weekday


def resolved_times(ctx: Context, args: Input, proposed: Any = None) -> dict[str, Any]:
    """Build the `times` field of a reply. The result is empty if no time was given in words.

    If the same write is already waiting as a proposal, `proposed` holds its stored arguments, and
    the times in those are reported.
    """
    if not ctx.times_in_words:
        return {}
    standing = {path: text for path, _, text in _texts(proposed)}
    times = {
        path: standing.get(path, text)
        for path, name, text in _texts(args.given())
        if (name, text) in ctx.times_in_words
    }
    # A month has no weekday or zone.
    shown = {path: with_weekday(at, ctx.zone) if "T" in at else at for path, at in times.items()}
    return {"times": shown} if shown else {}


def _texts(value: Any, path: str = "", name: str = "") -> Iterator[tuple[str, str, str]]:
    """Yield (path, field name, text) for each string. A path looks like messages.0.text."""
    if isinstance(value, str):
        yield path, name, value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _texts(item, f"{path}.{key}" if path else key, key)
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from _texts(item, f"{path}.{index}", name)

"""The further calls that Anthropic makes within one request, and bills apart from it."""

from typing import Any

#: The request's own counts cover its `message` iterations, and leave these out.
_BILLED_APART = ("advisor_message", "compaction")


def billed_apart(usage: dict[str, Any]) -> list[dict[str, Any]]:
    """Each is a usage object of its own, with a `model` if that is not the request's."""
    iterations = usage.get("iterations")
    return [
        one
        for one in (iterations if isinstance(iterations, list) else [])
        if isinstance(one, dict) and one.get("type") in _BILLED_APART
    ]


def inner_call_id(call_id: str, number: int) -> str:
    """The id of the calls within a request, which are numbered from 1."""
    return f"{call_id} {number}" if number else call_id

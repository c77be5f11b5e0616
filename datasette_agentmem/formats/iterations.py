"""The extra model calls that Anthropic makes within one request, and bills separately."""

from typing import Any

#: The request's own counts cover its `message` iterations, and leave these out.
_BILLED_APART = ("advisor_message", "compaction")


def billed_apart(usage: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the usage objects of the extra calls. Each has a `model` if it used another one."""
    iterations = usage.get("iterations")
    return [
        one
        for one in (iterations if isinstance(iterations, list) else [])
        if isinstance(one, dict) and one.get("type") in _BILLED_APART
    ]


def inner_call_id(call_id: str, number: int) -> str:
    """Return the id of a request's extra call, numbered from 1. Number 0 is the request itself."""
    return f"{call_id} {number}" if number else call_id

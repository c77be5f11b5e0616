"""Agents: their tokens, their scopes, and the policy."""

from typing import Any

from datasette import Request, Response

from ..instance import instance
from .shell import Call, show


async def agents(datasette: Any, request: Request) -> Response:
    def read(call: Call) -> dict[str, Any]:
        every = instance(datasette).operations.values()
        governed = [one for one in every if one.is_governed]
        subjects = sorted({one.subject for one in governed})
        return {
            "agents": call("agents.list")["rows"],
            "policy": call("policy.list"),
            "subjects": subjects,
            "patterns": [
                "*",
                *sorted([*(f"{s}.*" for s in subjects), *(o.name for o in governed)]),
            ],
        }

    return await show(datasette, request, "agents", read)

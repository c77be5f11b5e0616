"""The pages that show proposals: the inbox, one proposal, its rows, and past decisions."""

from typing import Any

from datasette import NotFound, Request, Response

from ...core.changes.steps import SAMPLE_ROWS
from ...core.errors import AgentMemError
from ...core.operations.inputs import PAGE_MARKER
from ...core.text.quoting import visible
from .cards import can_be_selected, card, load_proposal, readable_step
from .decisions import approve_several, decide_one
from .excerpts import PAGE_CHARS, exact_request
from .shell import HEADERS, owners_only, render

_PAGE_SIZE = 20
_RECENT, _DECIDED_PAGE_SIZE = 10, 50


async def inbox(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    if request.method == "POST":
        return await approve_several(datasette, request)
    waiting = await plugin.as_owner("approvals.list", limit=_PAGE_SIZE, next=_marker(request))
    share = PAGE_CHARS // max(3, len(waiting["rows"]))
    proposals = [
        card(plugin, await load_proposal(plugin, row["id"]), share, first_step=None)
        for row in waiting["rows"]
    ]
    selectable = [one for one in proposals if one["state"] == "pending" and can_be_selected(one)]
    return await render(
        datasette,
        request,
        "inbox",
        waiting=waiting,
        proposals=proposals,
        choices={one["id"]: f"{one['id']}:{one['revision']}" for one in selectable},
        decided=await plugin.as_owner("approvals.list", state="decided", limit=_RECENT),
        findings=(await plugin.as_owner("findings.list"))["rows"],
    )


async def decided(datasette: Any, request: Request) -> Response:
    page = await owners_only(datasette, request).as_owner(
        "approvals.list", state="decided", limit=_DECIDED_PAGE_SIZE, next=_marker(request)
    )
    return await render(datasette, request, "decided", decided=page)


async def one_proposal(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    if request.method == "POST":
        return await decide_one(datasette, request)
    proposal = await load_proposal(plugin, request.url_vars["id"])
    trail = await plugin.as_owner("audit.list", proposal_id=proposal["id"], limit=1000)
    events = [row for row in reversed(trail["rows"]) if row["event"] != "done"]
    shown = card(plugin, proposal, PAGE_CHARS, first_step=_number(request, "step"))
    return await render(datasette, request, "proposal", proposal=shown, trail=events)


async def step_rows(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    proposal = await load_proposal(plugin, request.url_vars["id"])
    number, offset = _number(request, "step"), max(0, _number(request, "row") - 1)
    revision = _number(request, "revision") or proposal["revision"]

    async def unavailable(why: str, status: int = 409) -> Response:
        return await render(datasette, request, "rows", status=status, proposal=proposal, why=why)

    # Each revision has its own steps, so rows from two revisions must never be mixed.
    changed = "This proposal has changed since you opened it."
    if revision != proposal["revision"]:
        return await unavailable(changed)
    if number >= len(proposal["effect"]["steps"]):
        raise NotFound("There is no such step.")
    step = proposal["effect"]["steps"][number]
    offset = min(offset, max(0, step["rows"] - 1))
    try:
        page = await plugin.as_owner(
            "approvals.rows", id=proposal["id"], step=number, offset=offset
        )
    except AgentMemError as error:
        return await unavailable(error.message, error.status)
    if page["revision"] != revision:
        return await unavailable(changed)
    return await render(
        datasette,
        request,
        "rows",
        proposal=proposal,
        step=readable_step(plugin, proposal, step | {"sample": page["rows"]}),
        number=number,
        offset=offset,
        previous_offset=max(0, offset - SAMPLE_ROWS),
        next_offset=page["next_offset"],
    )


async def whole_request(datasette: Any, request: Request) -> Response:
    """Send the exact request as plain text, since a phone would stall on that much HTML."""
    plugin = owners_only(datasette, request)
    proposal = await load_proposal(plugin, request.url_vars["id"])
    text = await plugin.in_thread(lambda: visible(exact_request(proposal)))
    return Response.text(text, headers=HEADERS | {"X-Content-Type-Options": "nosniff"})


def _marker(request: Request, name: str = "next") -> str | None:
    found = PAGE_MARKER.fullmatch(request.args.get(name) or "")
    return found[0] if found else None


def _number(request: Request, name: str) -> int:
    return int(_marker(request, name) or 0)

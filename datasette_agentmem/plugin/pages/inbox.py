"""The approvals inbox. It needs no JavaScript, and only a POST decides anything."""

from typing import Any
from urllib.parse import parse_qs

from datasette import NotFound, Request, Response

from ...core.errors import AgentMemError
from ...core.operations.inputs import PAGE_MARKER
from ...core.text.quoting import visible
from ..instance import Instance
from .excerpts import PAGE_CHARS, exact_request, excerpt
from .shell import HEADERS, ROOT, owners_only, render

_PAGE_SIZE = 20


async def inbox(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    if request.method == "POST":
        form = parse_qs((await request.post_body()).decode(errors="replace"))
        await _approve_several(datasette, plugin, request, form.get("selected", []))
        return _back(datasette)
    marker = PAGE_MARKER.fullmatch(request.args.get("next") or "")
    waiting = await plugin.as_owner("approvals.list", limit=_PAGE_SIZE, next=marker and marker[0])
    share = PAGE_CHARS // max(3, len(waiting["rows"]))
    proposals = [
        excerpt(await _load(plugin, row["id"]), share, first_step=None) for row in waiting["rows"]
    ]
    return await render(
        datasette,
        request,
        "inbox",
        waiting=waiting,
        proposals=proposals,
        selectable=sum(not proposal["effect"]["destructive"] for proposal in proposals) > 1,
        decided=(await plugin.as_owner("approvals.list", state="decided", limit=10))["rows"],
        findings=(await plugin.as_owner("findings.list"))["rows"],
    )


async def one_proposal(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    proposal = await _load(plugin, request.url_vars["id"])
    if request.method != "POST":
        trail = await plugin.as_owner("audit.list", proposal_id=proposal["id"], limit=1000)
        events = [row for row in reversed(trail["rows"]) if row["event"] != "done"]
        step = PAGE_MARKER.fullmatch(request.args.get("step") or "")
        shown = excerpt(proposal, PAGE_CHARS, first_step=int(step[0]) if step else 0)
        return await render(datasette, request, "proposal", proposal=shown, trail=events)
    form = await request.post_vars()
    if form.get("decision") not in ("approve", "reject"):
        return Response.text("decision must be approve or reject.", status=400)
    if form["decision"] == "approve":
        # With no revision named, only the first is what the owner can be taken to have seen.
        args = {"revision": form.get("revision") or 1}
    else:
        args = {"reason": form.get("reason")}
    state, message = await _decide(plugin, form["decision"], proposal["id"], **args)
    if state == "pending":
        datasette.add_message(request, message, datasette.WARNING)
        return _back(datasette, f"/{proposal['id']}")
    done = state in ("applied", "rejected")
    message = f"{proposal['effect']['summary'][:200]}. {message}"
    datasette.add_message(request, message, datasette.INFO if done else datasette.ERROR)
    return _back(datasette)


async def whole_request(datasette: Any, request: Request) -> Response:
    """As plain text, which a phone can show at a size that would stall it as a page."""
    plugin = owners_only(datasette, request)
    proposal = await _load(plugin, request.url_vars["id"])
    text = await plugin.in_thread(lambda: visible(exact_request(proposal)))
    return Response.text(text, headers=HEADERS | {"X-Content-Type-Options": "nosniff"})


async def _approve_several(
    datasette: Any, plugin: Instance, request: Request, selected: list[str]
) -> None:
    applied = 0
    for choice in selected[:_PAGE_SIZE]:
        proposal_id, _, revision = choice.partition(":")
        if (await _load(plugin, proposal_id))["effect"]["destructive"]:
            continue
        state, _ = await _decide(plugin, "approve", proposal_id, revision=revision or 1)
        applied += state == "applied"
    if applied:
        datasette.add_message(request, f"Approved and applied {applied}.", datasette.INFO)
    if not selected:
        datasette.add_message(request, "Nothing was selected.", datasette.WARNING)
    elif applied < len(selected):
        message = f"{len(selected) - applied} not applied. Open each one below to see why."
        datasette.add_message(request, message, datasette.WARNING)


async def _decide(plugin: Instance, verb: str, proposal_id: str, **args: Any) -> tuple[str, str]:
    """The proposal's new state, or '' if the decision was refused, and a sentence about it."""
    try:
        decided = await plugin.as_owner(f"approvals.{verb}", id=proposal_id, **args)
        steps = decided["effect"]["steps"]
        reshapes = any(step["action"] in ("create", "alter", "drop") for step in steps)
        if decided["state"] == "applied" and reshapes:
            await plugin.as_owner("findings.scan")
    except AgentMemError as error:
        return "", error.message[:400]
    return decided["state"], decided["message"][:400]


async def _load(plugin: Instance, proposal_id: str) -> dict[str, Any]:
    try:
        return await plugin.as_owner("approvals.get", id=proposal_id)
    except AgentMemError as error:
        if error.status in (400, 404):
            raise NotFound("There is no such proposal.") from error
        raise


def _back(datasette: Any, to: str = "") -> Response:
    return Response.redirect(datasette.urls.path(f"{ROOT}/approvals{to}"))

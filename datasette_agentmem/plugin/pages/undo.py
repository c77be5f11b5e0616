"""Undoing a proposal, and erasing the copies kept for undo. A GET previews, and a POST acts."""

from typing import Any

from datasette import Request, Response

from ...core.errors import AgentMemError
from .cards import load_proposal, undo_effect
from .decisions import rescan_if_reshaped, see_other
from .excerpts import PAGE_CHARS
from .shell import owners_only, render


async def undo(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    proposal = await load_proposal(plugin, request.url_vars["id"])
    is_post = request.method == "POST"
    try:
        reply = await plugin.as_owner("approvals.undo", id=proposal["id"], dry_run=not is_post)
    except AgentMemError as error:
        return await render(
            datasette, request, "undo", status=error.status, proposal=proposal, error=error
        )
    if is_post:
        await rescan_if_reshaped(plugin, reply["effect"])
        is_repeat = proposal["undone_at"] and not reply["effect"]["steps"]
        return see_other(datasette, f"/{proposal['id']}/undone{'?repeated=1' if is_repeat else ''}")
    effect = undo_effect(plugin, proposal, reply["effect"], PAGE_CHARS)
    return await render(datasette, request, "undo", proposal=proposal, undo=reply, effect=effect)


async def undone(datasette: Any, request: Request) -> Response:
    """Show the result of an undo, with no form to post. A dry run finds the rows that were kept."""
    plugin = owners_only(datasette, request)
    proposal = await load_proposal(plugin, request.url_vars["id"])
    left, error = None, None
    if proposal["undo_until"]:
        try:
            left = await plugin.as_owner("approvals.undo", id=proposal["id"], dry_run=True)
        except AgentMemError as caught:
            error = caught
    context: dict[str, Any] = {
        "left": left,
        "error": error,
        "is_repeat": "repeated" in request.args,
    }
    return await render(datasette, request, "undone", proposal=proposal, **context)


async def erase(datasette: Any, request: Request) -> Response:
    """Erase one proposal's copies, or every proposal's if the path has no id."""
    plugin, proposal_id = owners_only(datasette, request), request.url_vars.get("id")
    proposal = await load_proposal(plugin, proposal_id) if proposal_id else None
    if request.method != "POST":
        is_done = "done" in request.args and not (proposal and proposal["undo_until"])
        return await render(datasette, request, "erase", proposal=proposal, is_done=is_done)
    try:
        await plugin.as_owner("approvals.erase_copies", id=proposal_id)
    except AgentMemError as error:
        return await render(datasette, request, "problem", status=error.status, error=error)
    return see_other(datasette, f"/{proposal['id']}/erase?done=1" if proposal else "/erase?done=1")

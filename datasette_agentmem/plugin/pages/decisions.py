"""Approving and rejecting proposals from a page.

Every decision redirects to a results page with no Approve or Reject button, so the second tap of a
double tap cannot decide anything. The results are computed from each proposal's current state and
the revision that the owner saw, so they stay correct after a reload or a repeated post.
"""

from typing import Any
from urllib.parse import parse_qs, urlencode

from datasette import NotFound, Request, Response

from ...core.errors import AgentMemError, Conflict
from ..instance import Instance
from .cards import Data, can_be_selected, load_proposal
from .shell import ROOT, owners_only, render

MAX_SELECTED = 50

_WANTED = {"approve": "applied", "reject": "rejected"}
_MESSAGE_CHARS = 600


async def decide_one(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    proposal = await load_proposal(plugin, request.url_vars["id"])
    form = await request.post_vars()
    if (verb := form.get("decision")) not in _WANTED:
        return Response.text("decision must be approve or reject.", status=400)
    # If the form names no revision, assume that the owner saw only the first.
    revision = form.get("revision") or "1"
    args = {"revision": revision} if verb == "approve" else {"reason": form.get("reason")}
    errors = await _decide(plugin, verb, proposal["id"], **args)
    repeated = [proposal["id"]] if proposal["state"] == _WANTED[verb] else []
    origin = {"today": 1} if form.get("today") else {}
    seen = {proposal["id"]: revision}
    return _to_results(datasette, request, verb, seen, repeated, errors, **origin)


async def approve_several(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    form = parse_qs((await request.post_body()).decode(errors="replace"))
    # "Select all" is one field that lists what its page showed, so it needs no script.
    seen = _revisions(" ".join(form.get("selected", [])).split())
    if len(seen) > MAX_SELECTED:
        return Response.text(f"Select at most {MAX_SELECTED} proposals.", status=400)
    repeated, errors = [], []
    for proposal_id, revision in seen.items():
        proposal = await _find(plugin, proposal_id)
        if proposal and proposal["state"] == "applied":
            repeated.append(proposal_id)
        elif proposal and can_be_selected(proposal):
            errors += await _decide(plugin, "approve", proposal_id, revision=revision)
    return _to_results(datasette, request, "approve", seen, repeated, errors, several=1)


async def results(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    verb = "reject" if request.args.get("decision") == "reject" else "approve"
    repeated, is_several = request.args.getlist("repeated"), "several" in request.args
    rows: list[Data] = []
    for proposal_id, revision in _revisions(request.args.getlist("seen")[:MAX_SELECTED]).items():
        if (proposal := await _find(plugin, proposal_id)) is None:
            rows.append({"is_done": False, "why": "One of the proposals no longer exists."})
            continue
        is_done = proposal["state"] == _WANTED[verb]
        why = proposal["message"][:_MESSAGE_CHARS]
        if is_done and proposal_id in repeated:
            why += " That had already happened, so the repeat changed nothing."
        elif proposal["state"] == "pending" and verb == "approve":
            why = _why_still_waiting(proposal, revision, is_several)
        shown = {name: proposal[name] for name in ("id", "agent", "operation", "state")}
        shown |= {"summary": proposal["effect"]["summary"], "undo_until": proposal["undo_until"]}
        rows.append(shown | {"is_done": is_done, "why": why})
    return await render(
        datasette,
        request,
        "results",
        verb=verb,
        is_from_today="today" in request.args,
        rows=sorted(rows, key=lambda row: row["is_done"]),
        waiting=await plugin.as_owner("approvals.list", limit=1),
    )


async def rescan_if_reshaped(plugin: Instance, effect: Data) -> None:
    """Refresh the findings about agents' tables if an effect created, altered or dropped one."""
    if any(step["action"] in ("create", "alter", "drop") for step in effect["steps"]):
        await plugin.as_owner("findings.scan")


def see_other(datasette: Any, path: str) -> Response:
    return Response.redirect(datasette.urls.path(f"{ROOT}/approvals{path}"))


def _why_still_waiting(proposal: Data, revision: str, is_several: bool) -> str:
    if revision != str(proposal["revision"]):
        cause = "The agent added to it" if proposal["extended_at"] else "The rows changed"
        return f"{cause} after you saw it, so nothing was applied. Review its new effect."
    if is_several and not can_be_selected(proposal):
        return "It cannot be approved together with others, so nothing was applied."
    return "Nothing was applied, and it is still waiting."


async def _decide(plugin: Instance, verb: str, proposal_id: str, **args: Any) -> list[str]:
    """Approve or reject a proposal, and return any error that its state will not explain."""
    try:
        decided = await plugin.as_owner(f"approvals.{verb}", id=proposal_id, **args)
        if decided["state"] == "applied":
            await rescan_if_reshaped(plugin, decided["effect"])
    except AgentMemError as error:
        return [] if isinstance(error, Conflict) else [str(error)[:_MESSAGE_CHARS]]
    return []


async def _find(plugin: Instance, proposal_id: str) -> Data | None:
    try:
        return await load_proposal(plugin, proposal_id)
    except NotFound:
        return None


def _revisions(choices: list[str]) -> dict[str, str]:
    """Turn strings such as "ID:REVISION" into a mapping of proposal ids to revisions."""
    pairs = (choice.partition(":") for choice in choices)
    return {proposal_id: revision or "1" for proposal_id, _, revision in pairs}


def _to_results(
    datasette: Any,
    request: Request,
    verb: str,
    seen: dict[str, str],
    repeated: list[str],
    errors: list[str],
    **more: int,
) -> Response:
    # Messages travel in a cookie, which has room for only a few.
    for error in list(dict.fromkeys(errors))[:3]:
        datasette.add_message(request, error, datasette.ERROR)
    choices = [f"{proposal_id[:40]}:{revision[:20]}" for proposal_id, revision in seen.items()]
    query = {"decision": verb, "seen": choices, "repeated": repeated, **more}
    return see_other(datasette, f"/results?{urlencode(query, doseq=True)}")

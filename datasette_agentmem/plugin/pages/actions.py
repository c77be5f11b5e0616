"""The pages' buttons. Each posts a form to one operation, through the gate, and goes back."""

import re
from typing import Any
from urllib.parse import parse_qs

from datasette import NotFound, Request, Response

from ...core.errors import AgentMemError
from .shell import ROOT, owners_only, render

#: The operations that a form may call, each with what is said when it is done.
DONE = {
    "memory.update": "Saved.",
    "memory.confirm": "Confirmed.",
    "memory.forget": "Forgotten.",
    "memory.merge": "Merged.",
    "memory.dismiss_similar": "Both are kept.",
    "crm.log_interaction": "Logged.",
    "crm.snooze_contact": "Saved.",
    "crm.update_contact": "Saved.",
    "crm.merge_contacts": "Merged.",
    "crm.unmerge_contacts": "They are two contacts again.",
    "crm.dismiss_suggestion": "They stay two people.",
    "tasks.retry": "It is back in the queue.",
    "tasks.cancel": "Cancelled.",
    "findings.dismiss": "Dismissed.",
    "costs.set_budget": "The budget is set.",
    "costs.remove_budget": "The budget is removed.",
    "costs.set_price": "The price is set.",
    "agents.add": "",
    "agents.rotate": "",
    "agents.revoke": "Its token no longer works.",
    "agents.pause": "It is paused.",
    "agents.resume": "It can work again.",
    "agents.set_scopes": "Saved.",
    "policy.set": "Saved.",
    "policy.set_strict": "Saved.",
    "shares.add": "The link is ready. It is the first below.",
    "shares.revoke": "That link no longer works.",
}


async def act(datasette: Any, request: Request) -> Response:
    plugin, operation = owners_only(datasette, request), request.url_vars["operation"]
    if operation not in DONE or request.method != "POST":
        raise NotFound("There is no such button.")
    form = parse_qs((await request.post_body()).decode(errors="replace"), keep_blank_values=True)
    # It is added to our own path, so it cannot lead to another site.
    back = re.sub(r"[^!-~]|\\|\.\.", "", form.pop("back", [""])[0]).lstrip("/")
    try:
        args = _arguments(form)
        if operation == "memory.update" and {"text", "object"} <= args.keys():
            memory = await plugin.as_owner("memory.get", id=args.get("id"))
            # The form sends both, and the one that was left alone follows the other.
            if str(args["object"]).strip() == memory["details"].get("object"):
                del args["object"]
        reply = await plugin.as_owner(operation, **args)
    except AgentMemError as error:
        # Not a redirect, so that going back in the browser finds what was typed.
        return await render(datasette, request, "problem", status=error.status, error=error)
    if "token" in reply:
        address = plugin.store.url().rstrip("/")
        return await render(datasette, request, "token", agent=reply, address=address)
    if operation == "crm.merge_contacts":
        back = f"contacts/{reply['id']}?merged={reply['merged_id']}"
    elif operation == "crm.unmerge_contacts":
        back = back.partition("?")[0]
    elif operation == "memory.forget" and back.startswith("memories/"):
        back = "search"
    datasette.add_message(request, DONE[operation], datasette.INFO)
    return Response.redirect(datasette.urls.path(f"{ROOT}/{back}".rstrip("/")))


def _arguments(form: dict[str, list[str]]) -> dict[str, Any]:
    """`params.days` goes into the object `params`, and `scopes[]` is a list however short."""
    args: dict[str, Any] = {}
    for name, values in form.items():
        # A browser ends each line of a text area with both characters.
        value = values[-1].replace("\r\n", "\n")
        if name.startswith("params."):
            args.setdefault("params", {})[name.removeprefix("params.")] = value
        elif name in ("params", "params[]"):
            continue
        elif name.endswith("[]"):
            args[name[:-2]] = list(filter(None, values))
        else:
            args[name] = value
    return args

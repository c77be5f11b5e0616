"""The Agents page: tokens, scopes, the policy, and the rights that result from them."""

from typing import Any

from datasette import Request, Response

from ...core.text.quoting import count
from ...oversight.scopes import as_choices
from ..instance import TOKEN_SECONDS, instance
from .forms import Args, Button, Done
from .shell import Call, owners_only, render, show


async def agents(datasette: Any, request: Request) -> Response:
    if "issued" in request.args:
        return await new_token(datasette, request, request.args["issued"])

    def read(call: Call) -> dict[str, Any]:
        every = instance(datasette).operations.values()
        governed = [one for one in every if one.is_governed]
        subjects = sorted({one.subject for one in governed})
        listed, rights = call("agents.list")["rows"], call("agents.rights")
        return {
            "agents": listed,
            "rights": {row["name"]: row["rights"] for row in rights["rows"]},
            "always_open": rights["always_open"],
            "choices": {row["name"]: as_choices(row["scopes"], subjects) for row in listed},
            "policy": call("policy.list"),
            "subjects": subjects,
            "patterns": [
                "*",
                *sorted([*(f"{s}.*" for s in subjects), *(o.name for o in governed)]),
            ],
        }

    return await show(datasette, request, "agents", read)


async def new_token(datasette: Any, request: Request, held_as: str) -> Response:
    """Show a newly issued token, unless it has left the cache or been replaced or revoked."""
    plugin = owners_only(datasette, request)
    issued = plugin.new_tokens.get(held_as)
    works = issued and await plugin.in_thread(
        lambda: plugin.store.credentials.agent_for(issued["token"])
    )
    return await render(
        datasette,
        request,
        "token",
        status=200 if works else 410,
        agent=issued if works else None,
        address=plugin.store.url().rstrip("/"),
        minutes=TOKEN_SECONDS // 60,
    )


def _only_new(args: Args, call: Call) -> Args:
    """Refuse an existing name in the form for a new agent, which is the one that sends scopes.

    The "Give it a token" button sends only the name of an existing agent.
    """
    return args | {"only_new": True} if "scopes" in args else args


def _changes(reply: Args, back: str) -> Done:
    return Done(" ".join(reply["changes"]), " ".join(reply["warnings"]))


def _strictness(reply: Args, back: str) -> Done:
    return Done(f"Strict mode is {'on' if reply['strict'] else 'off'}.")


def _revoked(reply: Args, back: str) -> Done:
    rejected = reply["rejected_proposals"]
    also = f" Rejected its {count(rejected, 'waiting proposal')}." if rejected else ""
    return Done(f"The agent's token no longer works.{also}")


BUTTONS = {
    # A reply with a token leads to the page that shows it.
    "agents.add": Button("", _only_new),
    "agents.rotate": Button(""),
    "agents.revoke": Button(_revoked),
    "agents.pause": Button("The agent is paused."),
    "agents.resume": Button("The agent can work again."),
    "agents.set_scopes": Button(_changes, lambda args, call: {"exact": True} | args),
    "policy.set": Button(_changes, lambda args, call: {"enforce": True} | args),
    "policy.set_strict": Button(_strictness),
}

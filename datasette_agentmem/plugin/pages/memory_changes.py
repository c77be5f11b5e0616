"""The pages for one memory: adding, correcting, hiding, retiring, restoring and forgetting it."""

from collections.abc import Callable
from datetime import datetime
from typing import Any, get_args
from urllib.parse import parse_qs

from datasette import Request, Response

from ...core.text.quoting import count, visible
from ...memory.kinds import DETAILS, KIND_NAMES, LIST_COLUMNS, ProjectDetails
from ...memory.neighbours import terms
from ...memory.similar import THRESHOLD
from ..instance import instance
from .forms import Args, Button, Done, page_path
from .shell import Call, show

#: The lists that are typed on one line, separated by commas. Others take one item per line.
IN_A_LINE = ("tags", "aliases", "supported_by")
STATUSES = get_args(get_args(ProjectDetails.model_fields["status"].annotation)[0])

More = Callable[[Call, Args], Args]


async def new(datasette: Any, request: Request) -> Response:
    kinds = [kind for kind in KIND_NAMES if kind not in ("error", "message")]
    return await show(datasette, request, "memory_new", lambda call: {"kinds": kinds})


async def one_memory(datasette: Any, request: Request) -> Response:
    def fields(call: Call, memory: Args) -> Args:
        own = list(DETAILS[memory["kind"]].model.model_fields)
        return {"own": own, "lists": LIST_COLUMNS, "in_a_line": IN_A_LINE, "statuses": STATUSES}

    return await _show(datasette, request, "memory", fields)


async def private(datasette: Any, request: Request) -> Response:
    def readers(call: Call, memory: Args) -> Args:
        names = [row["name"] for row in call("agents.list")["rows"]]
        others = [name for name in names if name != memory["agent"]]
        return {"traces": call("memory.traces", id=memory["id"]), "others": others}

    return await _show(datasette, request, "memory_private", readers)


async def retire(datasette: Any, request: Request) -> Response:
    return await _show(datasette, request, "memory_retire", lambda call, memory: {})


async def restore(datasette: Any, request: Request) -> Response:
    def in_the_way(call: Call, memory: Args) -> Args:
        return {"preview": call("memory.preview_restore", id=memory["id"])}

    return await _show(datasette, request, "memory_restore", in_the_way)


async def forget(datasette: Any, request: Request) -> Response:
    def traces(call: Call, memory: Args) -> Args:
        tables = {one.type: one.table for one in instance(datasette).gate.registry.searchable}
        text = memory["text"][:300]
        own = set(terms(text))
        related = call("memory.recall", query=text, limit=1).get("related", ()) if own else ()
        elsewhere = [
            row | {"table": tables[row["type"]]}
            for row in related
            if len(own.intersection(terms(row["text"]))) >= THRESHOLD * len(own)
        ]
        return {"traces": call("memory.traces", id=memory["id"]), "elsewhere": elsewhere}

    return await _show(datasette, request, "memory_forget", traces)


async def _show(datasette: Any, request: Request, page: str, more: More) -> Response:
    def read(call: Call) -> Args:
        memory = call("memory.get", id=request.url_vars["id"])
        origin = page_path(request.args.get("from") or "") or f"memories/{memory['id']}"
        shown = {"memory": memory | {"shown": memory["text"]}, "highlight": visible}
        return shown | {"origin": origin} | more(call, memory)

    return await show(datasette, request, page, read)


def _origin(back: str, memory_id: int) -> str | None:
    """Return the page to go to after a change: the list that the owner came from, at this card.

    It is None if the form was not on one of a memory's own pages, so that the owner stays there.
    """
    path, _, query = back.partition("?")
    if not path.startswith("memories/"):
        return None
    origin = page_path(parse_qs(query).get("from", [""])[0])
    return f"{origin}#m{memory_id}" if origin else f"memories/{memory_id}"


def _times(reply: Args) -> list[str]:
    """Return a sentence for each time that was typed in words, saying how it was read."""
    labels = {"occurred_at": "From", "expires_at": "Until", "ended_at": "It ended"}
    return [
        f"{labels[name]}: {at:%A} {at.day} {at:%b %Y, %H:%M}."
        for name, resolved in reply.get("times", {}).items()
        for at in [datetime.fromisoformat(resolved.split()[-1])]
    ]


def _secrets(reply: Args) -> str:
    found = reply.get("redacted")
    return f"{count(found, 'secret')} in it had to be replaced with “[redacted]”." if found else ""


def _corrected(args: Args, call: Call) -> Args:
    """Turn the correction form into the arguments of `memory.update`."""
    args = dict(args)
    for name in args.keys() & {*LIST_COLUMNS, *IN_A_LINE}:
        if isinstance(typed := args[name], str):
            args[name] = (typed.strip() or []) if name in IN_A_LINE else typed.splitlines()
    # If only the text changed, leave out the value so that the operation updates it to match.
    if {"text", "object"} <= args.keys():
        stored = call("memory.get", id=args.get("id"))["details"].get("object")
        if str(args["object"]).strip() == stored:
            del args["object"]
    return args


def _updated(reply: Args, back: str) -> Done:
    said = "Saved."
    if back.partition("?")[0].endswith("/private"):
        writer = "" if reply["agent"] == "owner" else f" and {reply['agent']}"
        said = f"Only you{writer} can see it now." if reply["private"] else "It is shared again."
    return Done(" ".join([said, *_times(reply)]), _secrets(reply), _origin(back, reply["id"]))


def _remembered(reply: Args, back: str) -> Done:
    is_new = reply["outcome"] == "created"
    said = ["Remembered." if is_new else "That was already known, and is now confirmed."]
    if ended := len(reply["superseded"]):
        said.append(f"It replaces {count(ended, 'memory', 'memories')}, now in history.")
    if reply["superseded_by"]:
        said.append("A more recent memory replaces it, so it went straight into history.")
    if reply["similar"]:
        said.append(f"It is similar to “{reply['similar'][0]['text']}”.")
    return Done(" ".join([*said, *_times(reply)]), _secrets(reply), _origin(back, reply["id"]))


def _retired(reply: Args, back: str) -> Done:
    said = "Marked as no longer true. It stays in history, where you can restore it."
    return Done(" ".join([said, *_times(reply)]), page=_origin(back, reply["id"]))


def _restored(reply: Args, back: str) -> Done:
    ended = len(reply["superseded"])
    also = f" It replaces {count(ended, 'memory', 'memories')}." if ended else ""
    return Done(f"Restored.{also}", page=_origin(back, reply["id"]))


def _forgotten(reply: Args, back: str) -> Done:
    restored, page = len(reply["restored"]), _origin(back, reply["id"])
    also = f" That brought back {count(restored, 'earlier memory', 'earlier memories')}."
    is_gone = page and page.startswith("memories/")
    return Done(f"Forgotten.{also if restored else ''}", page="search" if is_gone else page)


BUTTONS = {
    "memory.remember": Button(_remembered),
    "memory.update": Button(_updated, _corrected),
    "memory.confirm": Button("Confirmed."),
    "memory.retire": Button(_retired),
    "memory.restore": Button(_restored),
    "memory.forget": Button(_forgotten),
}

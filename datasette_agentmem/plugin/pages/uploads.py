"""Receiving an upload, and its page: the dry run, the choices, the progress and the report."""

from contextlib import suppress
from functools import partial
from typing import Any

from datasette import Request, Response

from ...core.errors import AgentMemError, Conflict
from ...formats.facts import FIELDS as FACT_FIELDS
from ...formats.headers import FIELDS as CONTACT_FIELDS
from ...transfer.uploads.folders import WORKING
from ...transfer.uploads.receiving import receiving
from ..instance import Instance
from . import imports
from .forms import Args, Button, Done, in_plain_words
from .shell import ROOT, Call, owners_only, show

REFRESH_SECONDS = 2


async def receive(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    if request.method != "POST":
        return Response.redirect(datasette.urls.path(f"{ROOT}/imports"))
    try:
        upload_id = await _store(plugin, request)
        # After a double tap, the first request has already started the dry run.
        if (await plugin.as_owner("uploads.get", id=upload_id))["state"] == "received":
            with suppress(Conflict):
                await plugin.as_owner("uploads.preview", id=upload_id)
    except AgentMemError as error:
        page = await imports.list_page(datasette, request, in_plain_words(error, {}))
        page.status = error.status
        return page
    return Response.redirect(datasette.urls.path(f"{ROOT}/imports/uploads/{upload_id}"))


async def _store(plugin: Instance, request: Request) -> str:
    """Stream the request's files to a private folder, and return the upload's id.

    Datasette's own parser would put them in the system's temporary folder.
    """
    length = request.headers.get("content-length", "")
    declared = int(length) if length.isdecimal() else 0
    with receiving(plugin.store, request.headers.get("content-type", ""), declared) as receiver:
        has_more = True
        while has_more:
            message = await request.receive()
            await plugin.in_thread(partial(receiver.write, message.get("body", b"")), "slow")
            has_more = message.get("more_body", False)
        return await plugin.in_thread(receiver.finish, "slow")


async def upload(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)
    is_still, found = "still" in request.args, {}

    def read(call: Call) -> dict[str, Any]:
        found.update(call("uploads.get", id=request.url_vars["id"]))
        made = [call("imports.get", id=one) for one in found["imports"]]
        # Keep the columns that the owner has mapped in the form, even if the dry run fails.
        columns = dict.fromkeys(found["choices"].get("columns", ()), "")
        for report in found["reports"]:
            columns |= report["columns"]
        kinds = {one["kind"] for one in found["reports"] if one["columns"]}
        return imports.helpers(plugin) | {
            "upload": found,
            "reports": made or found["reports"],
            "columns": columns,
            "fields": _fields(kinds),
            "needs_dates": any(
                "--dates" in note["message"] for one in found["reports"] for note in one["notes"]
            ),
            "is_still": is_still,
        }

    page = await show(datasette, request, "upload", read)
    if found.get("state") in WORKING and not is_still:
        # Without a URL, a browser whose address has a fragment only scrolls to it.
        path = datasette.urls.path(f"{ROOT}/imports/uploads/{found['id']}")
        page.headers["Refresh"] = f"{REFRESH_SECONDS}; url={path}"
    return page


def _fields(kinds: set[str]) -> list[tuple[str, str]]:
    """Return the fields and labels that a column can map to. With no `kinds`, return them all."""
    people = CONTACT_FIELDS if kinds != {"history"} else ()
    facts = FACT_FIELDS if kinds != {"contacts"} else ()
    labels = {name: name.replace("_", " ").capitalize() for name in (*people, *facts)}
    labels |= {name: f"{labels[name]} name" for name in ("given", "middle", "family") if people}
    return sorted(labels.items(), key=lambda pair: pair[1])


def _choices(args: Args, call: Call) -> Args:
    """Turn the form of import choices into the arguments of `uploads.preview`."""
    args = dict(args)
    columns = args.pop("params", {})
    heading, field = args.pop("heading", "").strip(), args.pop("holds", "")
    columns = columns | ({heading: field} if heading else {})
    return args | {"columns": {name: field for name, field in columns.items() if field}}


def _to_its_page(reply: Args, back: str) -> Done:
    return Done(page=f"imports/uploads/{reply['id']}#top")


BUTTONS = {
    "uploads.preview": Button(_to_its_page, _choices),
    "uploads.import": Button(_to_its_page),
    "uploads.discard": Button(lambda reply, back: Done("The upload is removed.", page="imports")),
}

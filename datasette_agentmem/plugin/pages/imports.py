"""The Imports pages: past imports, their reports, undoing them, and the synced accounts."""

from contextlib import suppress
from functools import partial
from textwrap import shorten
from typing import Any

from datasette import Request, Response

from ...core.errors import AgentMemError, NotFound
from ...core.operations.inputs import MAX_ROWS
from ...core.text.quoting import count
from ...transfer.importing.passed_over import PASSED_OVER, UNREAD, UNSURE
from ...transfer.uploads.folders import IDLE_MINUTES
from ...transfer.uploads.receiving import MAX_UPLOAD_GB
from ..instance import Instance
from .forms import Args, Button, Done, in_plain_words
from .import_words import file_name, in_page_words
from .shell import Call, caller, owners_only, render, show

PAGE_ROWS = 20


def helpers(plugin: Instance) -> dict[str, Any]:
    """Return the functions and constants that the templates of import reports use."""
    return {
        "named": partial(file_name, plugin.store),
        "worded": partial(in_page_words, plugin.store),
        "passed_over": PASSED_OVER,
        "unsure": UNSURE,
        "failures": (UNREAD, "could not be stored"),
        "idle_minutes": IDLE_MINUTES,
    }


async def imports(datasette: Any, request: Request) -> Response:
    return await list_page(datasette, request, refused="")


async def list_page(datasette: Any, request: Request, refused: str) -> Response:
    """Render the Imports page. `refused` is the error from an upload that was refused, if any."""
    plugin = owners_only(datasette, request)

    def read(call: Call) -> dict[str, Any]:
        return helpers(plugin) | {
            "past": call("imports.list", limit=PAGE_ROWS, next=request.args.get("next")),
            "uploads": call("uploads.list")["rows"],
            "accounts": call("accounts.list")["rows"],
            "limit_gb": MAX_UPLOAD_GB,
            "refused": refused,
            # After a refused upload, the request's path is /imports/upload and not this page's.
            **({"back": "/imports", "here": "/imports"} if refused else {}),
        }

    return await show(datasette, request, "imports", read)


async def report(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)

    def read(call: Call) -> dict[str, Any]:
        return helpers(plugin) | {"report": call("imports.get", id=request.url_vars["id"])}

    return await show(datasette, request, "import", read)


async def undo(datasette: Any, request: Request) -> Response:
    plugin = owners_only(datasette, request)

    def read() -> dict[str, Any]:
        call, asked = caller(plugin), (request.args.get("ids") or "").split(",")[:MAX_ROWS]
        reports = [call("imports.get", id=one) for one in dict.fromkeys(asked)]
        left = [one for one in reports if one["state"] != "undone"]
        is_busy = any(one["state"] == "importing" for one in call("uploads.list")["rows"])
        ids = [one["id"] for one in left]
        effect = call("imports.preview_undo", ids=ids) if ids and not is_busy else None
        kept = effect["kept"][:PAGE_ROWS] if effect else []
        labels = {(one["table"], one["id"]): _label(call, one["table"], one["id"]) for one in kept}
        return {"reports": left, "effect": effect, "is_busy": is_busy, "labels": labels}

    try:
        # The preview copies the store, so it must not block the threads that serve other pages.
        context = await plugin.in_thread(read, "slow")
    except AgentMemError as error:
        problem, sent = in_plain_words(error, {}), {"args": {}, "back": "imports"}
        return await render(
            datasette, request, "failed", status=error.status, problem=problem, sent=sent
        )
    return await render(datasette, request, "import_undo", **helpers(plugin), **context)


def _label(call: Call, table: str, row_id: int) -> str | None:
    with suppress(NotFound):
        if table == "contacts":
            return str(call("crm.get_contact", contact=row_id)["name"])
        if table == "memories":
            return shorten(call("memory.get", id=row_id)["text"], 100)
    return None


def _undone(reply: Args, back: str) -> Done:
    kept = count(len(reply["kept"]), "item was", "items were")
    return Done(
        f"Undone: {count(reply['undone'], 'change')} reversed.",
        f"{kept} changed after the import, and so kept." if reply["kept"] else "",
        "imports",
    )


def _synced(reply: Args, back: str) -> Done:
    name = reply["name"]
    if not reply["finished"]:
        return Done(f"{name} is being synced. Load this page again later to see how it went.")
    if reply["error"]:
        return Done(warning=f"{name} could not be synced. The error is shown under Accounts.")
    return Done(f"{name} is synced: {reply['added']:,} added, {reply['updated']:,} updated.")


BUTTONS = {
    "imports.undo_several": Button(
        _undone, lambda args, call: {"ids": args.get("ids", "").split(",")}
    ),
    "accounts.sync": Button(_synced),
}

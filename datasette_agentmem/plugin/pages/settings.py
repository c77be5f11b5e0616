"""The Settings page, the digest's preview, and downloading an export."""

import asyncio
import os
import re
from collections.abc import Callable
from typing import Any, BinaryIO

from datasette import NotFound, Request, Response

from ...maintenance.settings.alert_urls import SERVICES
from ...maintenance.settings.operations import zone_names
from ...transfer.portable.downloads import download_path
from .forms import Args, Button, Done
from .shell import HEADERS, Call, owners_only, show

_PIECE_BYTES = 2**20


async def settings(datasette: Any, request: Request) -> Response:
    store = owners_only(datasette, request).store
    export = request.args.get("export") or ""

    def read(call: Call) -> dict[str, Any]:
        path = download_path(store, export) if re.fullmatch("[0-9a-f]{32}", export) else None
        now = call("settings.get")
        return {
            "settings": now,
            "backups": call("backups.status"),
            "zones": sorted({*zone_names().values(), now["timezone"]}),
            "services": SERVICES,
            "export": {"id": export, "bytes": path.stat().st_size}
            if path and path.exists()
            else {},
        }

    return await show(datasette, request, "settings", read)


async def digest(datasette: Any, request: Request) -> Response:
    return await show(datasette, request, "digest", lambda call: {"text": call("digest")["text"]})


async def download(datasette: Any, request: Request) -> Any:
    """Send an export. Backups are never sent, as they contain alert addresses and signing keys."""
    store = owners_only(datasette, request).store
    try:
        file = download_path(store, request.url_vars["id"]).open("rb")
    except FileNotFoundError:
        raise NotFound("That export has been removed. Make another in Settings.") from None
    return _Download(file, f"agentmem-export-{store.now().astimezone(store.zone):%Y-%m-%d}.json")


class _Download:
    """A response that streams an open file, so upkeep can safely delete it during the download."""

    def __init__(self, file: BinaryIO, name: str) -> None:
        self._file, self._name = file, name

    async def asgi_send(self, send: Any) -> None:
        with self._file as file:
            headers = HEADERS | {
                "Content-Type": "application/json",
                "Content-Length": str(os.fstat(file.fileno()).st_size),
                "Content-Disposition": f'attachment; filename="{self._name}"',
            }
            pairs = [(name.lower().encode(), value.encode()) for name, value in headers.items()]
            await send({"type": "http.response.start", "status": 200, "headers": pairs})
            while piece := await asyncio.to_thread(file.read, _PIECE_BYTES):
                await send({"type": "http.response.body", "body": piece, "more_body": True})
            await send({"type": "http.response.body", "body": b""})


def _change(args: Args, call: Call) -> Args:
    """Turn a settings form into arguments. `_part` only distinguishes the forms, so drop it."""
    args = {name: value for name, value in args.items() if name != "_part"}
    # An emptied box must clear the list, but a blank argument would mean "no change".
    return args | {"owner_emails": []} if args.get("owner_emails") == "" else args


def _tested(reply: Args, back: str) -> Done:
    rows = list(enumerate(reply["rows"], 1))
    sent = ", ".join(str(number) for number, row in rows if row["ok"])
    return Done(
        f"A test was sent to address{'es' * (',' in sent)} {sent}." if sent else "",
        " ".join(f"Address {n} failed: {row['problem']}" for n, row in rows if not row["ok"]),
    )


def _left_out_warning(reply: Args) -> str:
    names = ", ".join(reply["left_out"])
    return f"These are damaged, and were left out: {names}." if names else ""


def _said_if_changed(changed: str, same: str) -> Callable[[Args, str], Done]:
    return lambda reply, back: Done(changed if reply["changed"] else same)


BUTTONS = {
    "settings.update": Button(_said_if_changed("Saved.", "Nothing needed saving."), _change),
    "settings.add_alert": Button(
        _said_if_changed(
            "The address is saved. Send a test to see that it works.",
            "That address is already in the list.",
        )
    ),
    "settings.remove_alert": Button("The address is removed."),
    "settings.test_alerts": Button(_tested),
    "backups.create": Button(
        lambda reply, back: Done(
            f"Backed up to {reply['name']}, and checked.", _left_out_warning(reply)
        )
    ),
    "exports.create": Button(
        lambda reply, back: Done(
            f"The export is ready, with {reply['records']:,} records.",
            _left_out_warning(reply),
            f"settings?export={reply['id']}#export",
        )
    ),
}

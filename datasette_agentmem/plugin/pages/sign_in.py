"""The owner's single-use sign-in link, and the session that it starts."""

from collections.abc import Awaitable, Callable
from typing import Any
from urllib.parse import parse_qs

from datasette import Request, Response

from ...core.operations.context import OWNER_NAME
from ...core.storage.credentials import SESSION_DAYS
from ..instance import SESSION_KEY, Instance, instance
from ..submissions import KEY_FIELD, AlreadySent
from .shell import ROOT, render


async def sign_in(datasette: Any, request: Request) -> Response:
    plugin = instance(datasette)
    credentials = plugin.store.credentials
    secret = request.args.get("token") or ""
    response = Response.redirect(datasette.urls.path(ROOT))
    if request.method == "POST":
        if session := await _redeem(plugin, request, secret):
            # Datasette's helper sets a cookie that scripts can read and that phones soon discard.
            response.set_cookie(
                "ds_actor",
                datasette.sign({"a": {"id": OWNER_NAME, SESSION_KEY: session}}, "actor"),
                max_age=SESSION_DAYS * 86400,
                httponly=True,
                secure=request.scheme == "https",
            )
            return response
    # GET only shows a button: chat apps fetch links to preview them, which would use it up.
    elif await plugin.in_thread(lambda: credentials.is_live("link", secret)):
        return await render(datasette, request, "sign_in", state="ready")
    if plugin.is_owner(request.actor):
        return response
    return await render(datasette, request, "sign_in", status=403, state="spent")


class _Spent(Exception):
    pass


async def _redeem(plugin: Instance, request: Request, secret: str) -> str | None:
    """Use up a sign-in link and return its session. A double tap gets the same session.

    On a double tap, the browser discards the first response and its cookie. The second post is
    recognised by the form's idempotency key, which nobody else who has the link has seen.
    """
    credentials = plugin.store.credentials

    async def redeem(_: str | None) -> str:
        if session := await plugin.in_thread(lambda: credentials.redeem_link(secret)):
            return session
        raise _Spent

    key = parse_qs((await request.post_body()).decode(errors="replace")).get(KEY_FIELD)
    try:
        session = await plugin.sign_ins.once((key and f"{key[0]} {secret}") or None, None, redeem)
    except (_Spent, AlreadySent):
        return None
    is_live = await plugin.in_thread(lambda: credentials.is_live("session", session))
    return session if is_live else None


def end_session(datasette: Any, actor: dict[str, Any] | None) -> None:
    if actor and SESSION_KEY in actor:
        instance(datasette).store.credentials.end_session(actor[SESSION_KEY])


def explain_refusal(datasette: Any, request: Request) -> Callable[[], Awaitable[Response]] | None:
    """Return a 403 page that explains how to sign in, for a browser that is not signed in."""
    plugin = instance(datasette)
    ours = plugin.private or ROOT in request.path
    wants_page = "text/html" in request.headers.get("accept", "")
    if not (ours and wants_page) or plugin.is_owner(request.actor):
        return None
    return lambda: render(datasette, request, "sign_in", status=403, state="needed")

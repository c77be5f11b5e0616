"""MCP over HTTP, for an agent with a token."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from datasette import Request

from ..core.errors import AgentMemError, Forbidden, InvalidInput
from ..core.text.bounded_json import check_json
from . import api
from .callers import MAX_BODY_BYTES, Visitor
from .instance import Instance

PATH = "/-/agentmem/mcp"

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_SWITCH = {"": True, "1": True, "true": True, "0": False, "false": False}


async def serve(plugin: Instance, request: Request, send: Any) -> None:
    try:
        _check_origin(plugin, request)
        if (token := api.bearer_token(request)) is None:
            missing = api.token_needed()
            missing.status = 401
            raise missing
        visitor, compact = plugin.visitor(token), _is_compact(request)
        async with visitor.admit(request) as body:
            server = await visitor.lanes.run(partial(_prepare, visitor, body))
            unread = [{"type": "http.request", "body": body}]

            async def receive() -> Any:
                return unread.pop() if unread else await request.receive()

            async def in_thread(work: Callable[[], Any], operation: str) -> Any:
                return await visitor.lanes.run(work, plugin.kind_of(operation))

            await server.serve_request(
                visitor.call,
                in_thread,
                request.scope,
                receive,
                send,
                max_bytes=MAX_BODY_BYTES,
                compact=compact,
            )
    except AgentMemError as error:
        await api.failure(error).asgi_send(send)


def _check_origin(plugin: Instance, request: Request) -> None:
    """Refuse requests from other sites' pages. Only browsers send an Origin header."""
    if (origin := request.headers.get("origin")) is None:
        return
    # In a DNS rebinding attack the Origin matches the Host header, but the page cannot be on HTTPS.
    # So Host is only trusted with https://.
    ours = (plugin.store.settings.public_url or "", f"https://{request.headers.get('host', '')}")
    site = _site(origin)
    if site is None or not (site[1] in _LOOPBACK or site in map(_site, ours)):
        raise Forbidden(
            f"A page at {origin[:100]!r} may not call this server.",
            hint="If that is this server's own address, the owner can set public_url to it.",
        )


def _site(url: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(url)
        usual_port = {"http": 80, "https": 443}[parts.scheme]
        return (parts.scheme, parts.hostname, parts.port or usual_port) if parts.hostname else None
    except (KeyError, ValueError):
        return None


def _is_compact(request: Request) -> bool:
    value = request.args.get("compact", "0").lower()
    if value not in _SWITCH:
        raise InvalidInput(f"compact cannot be {value[:100]!r}.", hint="Write ?compact=1.")
    return _SWITCH[value]


def _prepare(visitor: Visitor, body: bytes) -> Any:
    visitor.name()
    check_json(body.decode(errors="replace"))
    # The SDK takes a second to import, and many servers never need it.
    return import_module("..mcp.server", __package__)

"""MCP over HTTP, for an agent with a token."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

from datasette import Request

from ..core.errors import AgentMemError
from ..core.text.bounded_json import check_json
from . import api
from .callers import MAX_BODY_BYTES, Visitor
from .instance import Instance

PATH = "/-/agentmem/mcp"


async def serve(plugin: Instance, request: Request, send: Any) -> None:
    try:
        if (token := api.bearer_token(request)) is None:
            raise api.token_needed()
        visitor = plugin.visitor(token)
        async with visitor.admit(request) as body:
            server = await visitor.lanes.run(partial(_prepare, visitor, body))
            unread = [{"type": "http.request", "body": body}]

            async def receive() -> Any:
                return unread.pop() if unread else await request.receive()

            async def in_thread(work: Callable[[], Any], operation: str) -> Any:
                return await visitor.lanes.run(work, plugin.kind_of(operation))

            await server.serve_request(
                visitor.call, in_thread, request.scope, receive, send, max_bytes=MAX_BODY_BYTES
            )
    except AgentMemError as error:
        await api.failure(error).asgi_send(send)


def _prepare(visitor: Visitor, body: bytes) -> Any:
    visitor.name()
    check_json(body.decode(errors="replace"))
    # The SDK takes a second to import, and many servers never need it.
    return import_module("..mcp.server", __package__)

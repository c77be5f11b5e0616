"""MCP over HTTP, for an agent with a token."""

from functools import partial
from importlib import import_module
from typing import Any

from ..core.errors import AgentMemError
from . import api
from .instance import Instance

PATH = "/-/agentmem/mcp"


async def serve(plugin: Instance, token: str | None, scope: Any, receive: Any, send: Any) -> None:
    try:
        if token is None:
            raise api.token_needed()
        agent = await plugin.in_thread(partial(plugin.gate.identify, token))
    except AgentMemError as error:
        await api.failure(error).asgi_send(send)
        return
    # The SDK takes a second to import, and many servers never need it.
    server = await plugin.in_thread(partial(import_module, "..mcp.server", __package__))
    await server.serve_request(
        partial(plugin.gate.call, agent),
        partial(plugin.in_thread, kind="slow"),
        *(scope, receive, send),
        max_bytes=api.MAX_BODY_BYTES,
    )

"""The MCP server, over stdio and over streamable HTTP."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import redirect_stdout
from importlib.metadata import version
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError

from ..core.errors import AgentMemError
from .calling import Call, as_text, call_tool, call_tool_compact, operation_of
from .schemas import list_tools
from .tools import INSTRUCTIONS

#: Runs blocking work that calls the named operation.
InThread = Callable[[Callable[[], Any], str], Awaitable[Any]]

_VERSION = version("datasette-agentmem")


def build_server(call: Call, in_thread: InThread, *, compact: bool) -> Server[Any]:
    async def on_list_tools(ctx: Any, params: Any) -> types.ListToolsResult:
        try:
            tools = await in_thread(lambda: list_tools(call), "help")
        except AgentMemError as error:
            raise MCPError(types.INTERNAL_ERROR, str(error)) from error
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in tools])

    async def run_tool(ctx: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        asked = params.name, params.arguments or {}
        if compact:
            lines = await in_thread(lambda: call_tool_compact(call, *asked), operation_of(*asked))
            # Hermes disables a server after three errors in a row, so do not flag model mistakes.
            return types.CallToolResult(
                content=[types.TextContent(type="text", text=lines.text)], is_error=lines.is_fault
            )
        reply = await in_thread(lambda: call_tool(call, *asked), operation_of(*asked))
        return types.CallToolResult(
            content=[types.TextContent(type="text", text=as_text(reply))],
            structured_content=reply,
            is_error=not reply["ok"],
        )

    return Server(
        "agentmem",
        version=_VERSION,
        instructions=INSTRUCTIONS,
        on_list_tools=on_list_tools,
        on_call_tool=run_tool,
        # No tool mirrors an argument in a header, so a call need not list the tools first.
        get_tool_input_schema=lambda name: None,
    )


async def serve_stdio(call: Call, *, compact: bool = False) -> None:
    server = build_server(call, lambda work, _: asyncio.to_thread(work), compact=compact)
    async with stdio_server() as (reading, writing):
        # The SDK has redirected the real stdout. Anything that plugins print must not stay in
        # Python's buffer, or it would reach the client when stdout is restored.
        sys.stdout.flush()
        with redirect_stdout(sys.stderr):
            await server.run(reading, writing, server.create_initialization_options())


async def serve_request(
    call: Call, in_thread: InThread, *asgi: Any, max_bytes: int, compact: bool
) -> None:
    """Answer one HTTP request. There are no sessions, so each is authenticated by its token."""
    manager = StreamableHTTPSessionManager(
        build_server(call, in_thread, compact=compact),
        json_response=True,
        stateless=True,
        max_request_body_size=max_bytes,
    )
    async with manager.run():
        await manager.handle_request(*asgi)

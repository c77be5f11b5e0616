"""Commands that expose the operations as tools for a model, through MCP or function calling."""

import json
import sys
from typing import Literal

import click

from . import cli
from .session import Session, as_agent

_compact = click.option(
    "--compact",
    is_flag=True,
    help="Reply in short lines of text, which use fewer tokens than JSON.",
)


@cli.command()
@_compact
@as_agent
def mcp(session: Session, compact: bool) -> None:
    """Run an MCP server on stdin and stdout.

    A host normally starts this itself: see `agentmem connect`. It uses the local home, or forwards
    each call to the server at --url.
    """
    import asyncio

    from ..mcp.server import serve_stdio

    client = session.client
    asyncio.run(serve_stdio(lambda name, args: client.call(name, **args), compact=compact))


@cli.command()
@click.option(
    "--format",
    "style",
    type=click.Choice(["openai", "anthropic", "mcp"]),
    default="openai",
    help="The API to format the definitions for. Default: openai.",
)
@click.option("--call", "name", metavar="TOOL", help="Run a tool, with JSON arguments on stdin.")
@_compact
@as_agent
def tools(
    session: Session, style: Literal["openai", "anthropic", "mcp"], name: str | None, compact: bool
) -> None:
    """Print the tool definitions for function calling, or run one tool.

    These are the same tools that `agentmem mcp` serves, for programs that do not use MCP.
    """
    from ..mcp.calling import as_text

    if name is None:
        click.echo(json.dumps(session.client.tools(style), indent=2))
        return
    try:
        arguments = dict(json.loads(sys.stdin.buffer.read().strip() or b"{}"))
    except (ValueError, TypeError, RecursionError) as error:
        raise click.UsageError(f"The arguments are not a JSON object: {error}.") from error
    if compact:
        text = session.client.call_tool(name, arguments, compact=True)
    else:
        text = as_text(session.client.call_tool(name, arguments))
    click.echo(text.encode(errors="replace"))

"""Commands that offer the operations as a model's tools: MCP and function calling."""

import json
import sys
from typing import Literal

import click

from . import cli
from .session import Session, as_agent

_compact = click.option(
    "--compact", is_flag=True, help="Reply in short dated lines, which cost a model less than JSON."
)


@cli.command()
@_compact
@as_agent
def mcp(session: Session, compact: bool) -> None:
    """Serve MCP on stdin and stdout, from the local files or through --url."""
    import asyncio

    from ..mcp.server import serve_stdio

    client = session.client
    asyncio.run(serve_stdio(lambda name, args: client.call(name, **args), compact=compact))


@cli.command()
@click.option(
    "--format", "style", type=click.Choice(["openai", "anthropic", "mcp"]), default="openai"
)
@click.option("--call", "name", metavar="TOOL", help="Run a tool, with JSON arguments on stdin.")
@_compact
@as_agent
def tools(
    session: Session, style: Literal["openai", "anthropic", "mcp"], name: str | None, compact: bool
) -> None:
    """Print the MCP tools for plain function calling, or run one."""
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

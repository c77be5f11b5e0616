"""Commands that offer the operations as a model's tools: MCP and function calling."""

import json
import sys

import click

from . import cli
from .session import Session, as_agent


@cli.command()
@as_agent
def mcp(session: Session) -> None:
    """Serve MCP on stdin and stdout, from the local files or through --url."""
    import asyncio

    from ..mcp.server import serve_stdio

    client = session.client
    asyncio.run(serve_stdio(lambda name, args: client.call(name, **args)))


@cli.command()
@click.option("--format", "style", type=click.Choice(["openai", "anthropic"]), default="openai")
@click.option("--call", "name", metavar="TOOL", help="Run a tool, with JSON arguments on stdin.")
@as_agent
def tools(session: Session, style: str, name: str | None) -> None:
    """Print the MCP tools for plain function calling, or run one."""
    from ..mcp.calling import as_text, call_tool
    from ..mcp.schemas import describe_tools, for_function_calling

    if name is None:
        allowed = session.client.call("whoami")["operations"]
        click.echo(json.dumps(for_function_calling(describe_tools(allowed), style), indent=2))
        return
    try:
        arguments = dict(json.loads(sys.stdin.buffer.read().strip() or b"{}"))
    except (ValueError, TypeError, RecursionError) as error:
        raise click.UsageError(f"The arguments are not a JSON object: {error}.") from error
    reply = call_tool(lambda op, args: session.client.call(op, **args), name, arguments)
    click.echo(as_text(reply).encode(errors="replace"))

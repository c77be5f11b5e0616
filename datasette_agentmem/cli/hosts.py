"""Commands for plugging an agent in: MCP, function calling, configuration and hooks."""

from __future__ import annotations

import json
import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

import click

from . import cli
from .output import say
from .session import Reply, Session, as_agent, print_json, shared_options

if TYPE_CHECKING:
    from ..hosts.configuration import Target

#: How long a hook waits for its input and for the store, before it lets the host go on.
_HOOK_SECONDS = 8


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


@cli.command()
@click.argument("host", type=click.Choice(["claude-code", "openclaw", "hermes", "generic"]))
@click.option("--write", is_flag=True, help="For Claude Code: merge it into the settings.")
@as_agent
def connect(session: Session, host: str, write: bool) -> None:
    """Print the configuration and the skill that connect HOST."""
    from ..hosts.claude_code import install
    from ..hosts.configuration import pieces

    if write and host != "claude-code":
        raise click.UsageError("--write is for claude-code. For this host, run what is printed.")
    target = _target(session, "main" if host == "generic" else host)

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            if write:
                kept = f" (the old one is {row['backup']})" if row["backup"] else ""
                say(f"{'Wrote' if row['changed'] else 'Already set up:'} {row['path']}{kept}")
            else:
                say(f"{row['step']}:\n", bold=True)
                say(f"{row['text']}\n")
        if target.url:
            say("Set $AGENTMEM_TOKEN where the host starts, to the token from the server's owner:")
            say(f"  agentmem agents add {target.agent}")
        if host == "claude-code":
            say("Restart Claude Code to use it." if write else "Add --write to do all of this.")

    rows = install(target) if write else pieces(host, target)
    session.show({"ok": True, "agent": target.agent, "rows": rows}, show)


# Exit code 2 would block the host, so nothing that is typed here is a usage error.
@cli.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("event", required=False, metavar="session-start|session-end|send")
@shared_options(agent=True)
def hook(event: str | None) -> None:
    """What Claude Code's hooks run. `send` delivers the transcripts that are waiting."""
    session = Session(click.get_current_context(), owner=False)
    if event == "send":
        _run_hook(session, event)
        return
    worker = threading.Thread(target=_run_hook, args=(session, event), daemon=True)
    worker.start()
    worker.join(_HOOK_SECONDS)
    if worker.is_alive():
        click.echo("agentmem: gave up waiting.", err=True)
        os._exit(0)


def _run_hook(session: Session, event: str | None) -> None:
    try:
        from ..hosts import hooks

        target = _target(session, "main")
        if event == "session-start":
            hooks.send_later(target)
            print_json(hooks.briefing(session.client))
        elif event == "session-end":
            hooks.queue(target, Path(json.loads(sys.stdin.buffer.read())["transcript_path"]))
            hooks.send_later(target)
        elif event == "send":
            from ..hosts.sending import send_waiting

            for problem in send_waiting(session.client, hooks.spool(target)):
                click.echo(f"agentmem: {problem}", err=True)
        else:
            click.echo(f"agentmem: there is no hook {event!r}.", err=True)
    except Exception as error:  # noqa: BLE001
        click.echo(f"agentmem: {type(error).__name__}: {error}", err=True)


def _target(session: Session, default_agent: str) -> Target:
    from ..hosts.configuration import target_of

    return target_of(session.agent, session.home, session.url, default_agent)

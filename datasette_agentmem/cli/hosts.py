"""Commands for connecting a host (a program that runs agents), and the hooks that it calls."""

from __future__ import annotations

import json
import os
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..client import AgentMem
from ..core.errors import AgentMemError
from ..hosts import HOSTS, installer
from . import cli
from .output import say
from .session import Reply, Session, as_agent, print_json, shared_options

if TYPE_CHECKING:
    from ..hosts.configuration import Target

#: Timeouts for reading stdin and the store, after which a hook exits so that the host continues.
_HOOK_SECONDS, _PROMPT_SECONDS = 8, 4


@cli.command()
@click.argument("host", type=click.Choice([*HOSTS, "generic"]))
@click.option(
    "--write", is_flag=True, help="Edit the host's files instead of printing the changes."
)
@as_agent
def connect(session: Session, host: str, write: bool) -> None:
    """Connect Claude Code, OpenClaw, Hermes or another MCP host.

    By default this only prints the configuration and the skill (instructions for the model) for you
    to add by hand. With --write it edits the host's files itself, and keeps a backup of each file
    that it changes.

    Choose `generic` for any other program that supports MCP.
    """
    from ..hosts.configuration import manual_steps

    if write and host == "generic":
        raise click.UsageError(
            "--write cannot edit a generic host's files. Leave it out to print the configuration."
        )
    # When reconnecting, such as after an upgrade, default to the previous store and agent.
    earlier = installer(host).connected() if write else {}
    target = _target(session, {"AGENTMEM_AGENT": "main" if host == "generic" else host} | earlier)

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            if write:
                _show_written(row, "Wrote", "Already set up:")
            else:
                say(f"{row['step']}:\n", bold=True)
                say(f"{row['text']}\n")
        if target.url:
            say("Set $AGENTMEM_TOKEN where the host starts, to the token from the server's owner:")
            say(f"  agentmem agents add {target.agent}")
        if write:
            say(f"Connected to {target.url or target.home} as the agent {target.agent}.")
            say(f"Restart {HOSTS[host]} to use it.")
        elif host != "generic":
            say("Or add --write, which also gives the model its memory before every prompt.")

    rows = installer(host).install(target) if write else manual_steps(host, target)
    if write and not target.url:
        # Any call registers the agent, which lets `agentmem doctor` report that it never writes.
        with suppress(AgentMemError), AgentMem(target.home, target.agent) as client:
            client.call("whoami")
    session.show({"ok": True, "agent": target.agent, "rows": rows}, show)


@cli.command()
@click.argument("host", type=click.Choice(list(HOSTS)))
@as_agent
def disconnect(session: Session, host: str) -> None:
    """Undo the changes that `connect --write` made to a host's files.

    The memories and other data that the agent stored are kept.
    """

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            _show_written(row, "Removed agentmem from", "Nothing to remove from")
        say(f"Restart {HOSTS[host]} to finish.")

    session.show({"ok": True, "rows": installer(host).uninstall()}, show)


def _show_written(row: Reply, changed: str, unchanged: str) -> None:
    kept = f" (the old one is {row['backup']})" if row["backup"] else ""
    say(f"{changed if row['changed'] else unchanged} {row['path']}{kept}")


# Hosts treat exit code 2 as "block this action", so bad arguments must not be a usage error.
@cli.command(context_settings={"ignore_unknown_options": True, "allow_extra_args": True})
@click.argument("event", required=False, metavar="session-start|prompt|stop|session-end|send")
@shared_options(agent=True)
def hook(event: str | None) -> None:
    """Handle an event from a connected host.

    You do not normally run this yourself: `agentmem connect` sets the host up to run it, with the
    event as JSON on stdin.

    \b
      session-start  Print the briefing
      prompt         Print the context for one prompt
      stop           Queue the transcript to be stored
      session-end    Queue the transcript to be stored and summarised
      send           Store the queued transcripts
    """
    session = Session(click.get_current_context(), owner=False)
    if event == "send":
        _run_hook(session, event)
        return
    worker = threading.Thread(target=_run_hook, args=(session, event), daemon=True)
    worker.start()
    worker.join(_PROMPT_SECONDS if event == "prompt" else _HOOK_SECONDS)
    if worker.is_alive():
        click.echo("agentmem: gave up waiting.", err=True)
        os._exit(0)


def _run_hook(session: Session, event: str | None) -> None:
    try:
        from ..hosts import hooks, spool

        target = _target(session, {"AGENTMEM_AGENT": "main"})
        if event == "session-start":
            spool.send_later(target)
            print_json(hooks.briefing(session.client, _hook_input()))
        elif event == "prompt":
            print_json(hooks.context(session.client, _hook_input()))
        elif event in ("stop", "session-end"):
            given = _hook_input()
            path, is_ended = Path(given["transcript_path"]), event == "session-end"
            spool.queue(target, spool.Entry(path, is_ended, given.get("since")))
            spool.send_later(target)
        elif event == "send":
            from ..hosts.sending import send_waiting

            for problem in send_waiting(session.client, spool.folder_of(target)):
                click.echo(f"agentmem: {problem}", err=True)
        else:
            click.echo(f"agentmem: there is no hook {event!r}.", err=True)
    except Exception as error:  # noqa: BLE001
        click.echo(f"agentmem: {type(error).__name__}: {error}", err=True)


def _hook_input() -> dict[str, Any]:
    given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    return dict(json.loads(given.strip() or b"{}"))


def _target(session: Session, defaults: dict[str, str]) -> Target:
    from ..hosts.configuration import target_of

    return target_of(session.agent, session.home, session.url, defaults)

"""The owner's commands for reflection."""

from typing import Any

import click

from ..core.errors import Unavailable
from ..core.text.quoting import count
from . import cli
from .output import one_line, say, table
from .passthrough import given, input_command, passthrough
from .session import Reply, Session, as_owner


@cli.command()
@click.option(
    "--dry-run", is_flag=True, help="Print the prompts without sending them to the model."
)
@as_owner
def reflect(session: Session, dry_run: bool) -> None:
    """Have a language model extract new memories from recent activity.

    This runs one reflection cycle, with the model configured in config.toml. A memory is kept only
    if it quotes the message or other source that it came from.
    """
    from ..core.storage import locks
    from ..reflection import running

    with session.open_gate() as gate:
        if dry_run:
            session.show({"ok": True, **running.rehearse(gate)}, _show_requests)
            return
        with locks.if_free(gate.store.lock_path("reflection")) as free:
            if not free:
                raise Unavailable(
                    "A cycle is already running.", hint="Try again when it has finished."
                )
            reply = running.reflect(gate)
    session.finish({"ok": True, **reply}, _show_cycle)


@cli.group(invoke_without_command=True)
@as_owner
def reflections(session: Session) -> None:
    """List past reflection cycles, undo one, or choose where the next starts.

    Without a subcommand, list the cycles.
    """

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            row["note"] = "undone" if row["undone_at"] else None
        counts = ["messages", "commits", "kept", "dropped", "suggested", "set_aside"]
        table(reply, ["id", "created_at:when", "agent", *counts, "note"], empty="No cycles yet.")
        if reply["given_up"]:
            say(f"Reflection kept failing on these messages: {one_line(reply['given_up'])}.")
            say("To try them again, run `agentmem reflections restart --retry`.")

    if click.get_current_context().invoked_subcommand is None:
        session.run("reflection.list", show)


@input_command(reflections, "restart", "reflection.restart")
@as_owner
def restart(session: Session, /, **args: Any) -> None:
    """Choose where the next reflection cycle starts.

    Use --since to skip a backlog of messages, such as after a large import, or to read some again.
    Use --retry for the messages on which earlier cycles kept failing.
    """
    if not (args["since"] or args["retry"]):
        raise click.UsageError("Give --since, --retry or both.")
    session.run("reflection.restart", lambda _: say("Done."), **args)


def _show_requests(reply: Reply) -> None:
    for number, request in enumerate(reply["requests"], 1):
        for message in request:
            say(f"Request {number}, {message['role']}:", bold=True)
            say(f"{message['content']}\n")
    if reply["requests"]:
        requests = count(len(reply["requests"]), "request")
        say(f"About {reply['tokens']:,} tokens in {requests}. Nothing was sent.")
    else:
        say("Nothing new has happened, so a cycle would send nothing.")
    _show_warnings(reply)


def _show_cycle(reply: Reply) -> None:
    say(reply["message"])
    for row in reply.get("rows", ()):
        given = reply["candidates"][row["candidate"]]
        text = one_line(given.get("text") if isinstance(given, dict) else given)[:120]
        verdict = (
            f"Memory {row['id']} {row['outcome']}"
            if row["id"]
            else f"Dropped because {row['outcome']}"
        )
        say(f"  {verdict}: {text}")
    _show_warnings(reply)


def _show_warnings(reply: Reply) -> None:
    for warning in reply["warnings"]:
        say(warning, fg="yellow")
    if reply.get("truncated"):
        say("More is waiting for the next cycle.")


def _show_undone(reply: Reply) -> None:
    say(f"Cycle {given()['id']}: {reply['undone']:,} changes undone.")
    for kept in reply["kept"]:
        say(f"  Kept {kept['table']} {kept['id']}, which has changed since.")


passthrough(reflections, "undo ID", "reflection.undo", _show_undone, owner=True)

"""`agentmem memory`: adding each kind with its details, and looking after what is stored."""

import json
from typing import Any

import click

from .memory import label_options, show_memories, show_stored
from .output import one_line, say, table
from .session import Reply, Session, as_agent, as_owner


def _several(flag: str, name: str) -> Any:
    return click.option(flag, name, multiple=True, help="Repeat it for several.")


@click.group()
def memory() -> None:
    """Add the other kinds of memory, and show, correct, merge or review any."""


@memory.command()
@click.argument("text")
@click.option("--mood")
@_several("--decision", "decisions")
@_several("--lesson", "lessons")
@label_options
@as_agent
def episode(session: Session, **args: Any) -> None:
    """Record something that happened."""
    session.run("memory.add_episode", show_stored, **args)


@memory.command()
@click.argument("name")
@_several("--step", "steps")
@_several("--gotcha", "gotchas")
@_several("--prerequisite", "prerequisites")
@label_options
@as_agent
def procedure(session: Session, **args: Any) -> None:
    """Record how to do something."""
    session.run("memory.add_procedure", show_stored, **args)


@memory.command()
@click.argument("id", type=int)
@click.option("--succeeded/--failed", default=True)
@click.option("--note")
@as_agent
def ran(session: Session, **args: Any) -> None:
    """Record a run of a procedure."""
    session.run(
        "memory.record_run",
        lambda reply: say(f"{reply['success_rate']:.0%} of {reply['runs']} runs succeeded."),
        **args,
    )


@memory.command()
@click.argument("text")
@_several("--supported-by", "supported_by")
@label_options
@as_agent
def insight(session: Session, **args: Any) -> None:
    """Record a conclusion, with the ids of the memories that support it."""
    session.run("memory.add_insight", show_stored, **args)


@memory.command()
@click.argument("error_type")
@click.argument("text", required=False)
@label_options
@as_agent
def error(session: Session, **args: Any) -> None:
    """Record an error. The same type again raises its count."""
    session.run("memory.log_error", show_stored, **args)


@memory.command()
@click.argument("id", type=int)
@click.argument("resolution", required=False)
@as_agent
def resolve(session: Session, **args: Any) -> None:
    """Mark an error as resolved, with what fixed it."""
    session.run("memory.resolve_error", lambda reply: say(f"Resolved {reply['id']}."), **args)


@memory.command()
@click.argument("name")
@click.option("--description")
@click.option("--status", help="active, blocked, paused, done or dropped.")
@click.option("--priority", type=int, help="1 goes first.")
@_several("--blocker", "blockers")
@label_options
@as_agent
def project(session: Session, **args: Any) -> None:
    """Record a project, or update the one with this name."""
    session.run("memory.add_project", show_stored, **args)


@memory.command()
@click.argument("name")
@click.option("--type", "entity_type", help="Such as person, agent or service.")
@click.option("--description")
@_several("--alias", "aliases")
@label_options
@as_agent
def entity(session: Session, **args: Any) -> None:
    """Record a person, agent or service."""
    session.run("memory.add_entity", show_stored, **args)


@memory.command()
@click.argument("conversation", metavar="SESSION")
@click.argument("text")
@click.option("--speaker")
@click.option("--source", help="The turn's own id, by which a repeat is known.")
@click.option("--at", "occurred_at", help="When it was said. Default: now.")
@as_agent
def message(session: Session, conversation: str, **turn: Any) -> None:
    """Store one turn of a conversation."""
    session.run(
        "memory.add_messages",
        lambda reply: say(
            "Stored." if reply["added"] else "Skipped: already stored, or forgotten."
        ),
        session=conversation,
        messages=[turn],
    )


@memory.command()
@click.argument("id", type=int)
@as_agent
def show(session: Session, id: int) -> None:
    """Show a memory in full, with its history."""
    session.run("memory.get", _show_whole, id=id)


@memory.command()
@click.argument("id", type=int)
@click.argument("fields", metavar="FIELD=VALUE...", nargs=-1, required=True)
@as_agent
def update(session: Session, id: int, fields: tuple[str, ...]) -> None:
    """Correct a memory, as in: text="..." pinned=true steps='["a", "b"]'."""
    if not all("=" in field for field in fields):
        raise click.UsageError("Write each change as FIELD=VALUE.")
    changes = {name: value for name, _, value in (field.partition("=") for field in fields)}
    session.run("memory.update", _show_whole, **changes | {"id": id})


@memory.command()
@click.argument("id", type=int)
@as_agent
def confirm(session: Session, id: int) -> None:
    """Say that a memory is still true."""
    session.run("memory.confirm", lambda reply: say(f"Confidence: {reply['confidence']}."), id=id)


@memory.command()
@click.option("-n", "--limit", type=int)
@as_agent
def due(session: Session, **args: Any) -> None:
    """List the facts that are due for a re-check."""
    columns = ["id", "confidence", "text"]
    session.run("memory.list_due", lambda r: table(r, columns, empty="Nothing is due."), **args)


@memory.command()
@click.argument("entity")
@click.option("--depth", type=int, help="How many steps to take. Default: 1.")
@click.option("--as-of", metavar="TIME")
@as_agent
def graph(session: Session, **args: Any) -> None:
    """Walk the triples out from an entity."""
    columns = ["id", "subject", "predicate", "object"]
    session.run("memory.graph", lambda r: table(r, columns, empty="No triple names it."), **args)


@memory.command()
@click.option("--older-than-days", type=int, help="Default: 30.")
@click.option("--period", type=click.Choice(["month", "week"]))
@as_agent
def consolidate(session: Session, **args: Any) -> None:
    """Summarise old episodes."""
    session.run("memory.consolidate", show_memories, **args)


@memory.command()
@click.option("--dismiss", type=(int, int), metavar="ID ID", help="Keep both of this pair.")
@as_owner
def similar(session: Session, dismiss: tuple[int, int] | None) -> None:
    """List near matches, to merge or dismiss."""
    if dismiss:
        session.client.call("memory.dismiss_similar", id=dismiss[0], other_id=dismiss[1])
    columns = ["id", "text", "other_id", "other_text", "conflict"]
    session.run("memory.list_similar", lambda r: table(r, columns, empty="No near matches."))


@memory.command()
@click.argument("id", metavar="KEEP_ID", type=int)
@click.argument("other_id", type=int)
@as_agent
def merge(session: Session, **args: Any) -> None:
    """Fold one memory into another. This asks the owner first."""
    session.run("memory.merge", _show_whole, **args)


def _show_whole(reply: Reply) -> None:
    say(reply["text"], bold=True)
    for name, value in (reply | reply["details"]).items():
        if value and name not in ("ok", "text", "details", "history"):
            say(f"  {name}: {one_line(value)}")
    for event in reply.get("history", ()):
        was = f", was {json.dumps(event['before'], ensure_ascii=False)}" if event["before"] else ""
        say(f"  {event['created_at']} {event['event']} by {event['agent']}{was}", dim=True)


COMMANDS = (memory,)

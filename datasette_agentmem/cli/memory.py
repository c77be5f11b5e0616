"""Commands for memory: the everyday ones, and `agentmem memory` for each kind's details."""

import json
from typing import Any

import click

from . import cli
from .output import more, one_line, say, table
from .session import Reply, Session, as_agent, as_owner, with_options

label_options = with_options(
    click.option("-t", "--tag", "--tags", "tags", multiple=True, help="Repeat it, or use commas."),
    click.option("--importance", help="From 1 to 10, or low, medium or high."),
    click.option("--project"),
    click.option("--source", help="Where it came from."),
    click.option("--at", "occurred_at", help="When it happened or became true. Default: now."),
    click.option("--private", is_flag=True, default=None, help="Hide it from other agents."),
)
_filter_options = with_options(
    click.option("-n", "--limit", type=int, default=10, show_default=True),
    click.option(
        "-k", "--kind", "kinds", multiple=True, help="Only this kind. Repeat it for more."
    ),
    click.option("-t", "--tag", "tags", multiple=True, help="Only memories with this tag."),
    click.option("--project"),
    click.option("--category"),
    click.option("--since", metavar="TIME"),
    click.option("--until", metavar="TIME"),
    click.option("--as-of", metavar="TIME", help="What held then, rather than now."),
    click.option(
        "--history", "include_history", is_flag=True, help="Include superseded and expired ones."
    ),
)


@cli.command()
@click.argument("text", nargs=-1)
@click.option(
    "--triple", nargs=3, metavar="SUBJECT PREDICATE OBJECT", help="Such as: Sam lives_in Oslo"
)
@click.option("-k", "--kind", help="Default: fact. `agentmem memory` takes other kinds' details.")
@click.option("--category")
@click.option("--confidence", type=float, help="From 0 to 1.")
@click.option("--expires", "expires_at", metavar="TIME")
@click.option("--pin", "pinned", is_flag=True, default=None, help="Never let it decay.")
@click.option("--supersedes", type=int, multiple=True, metavar="ID", help="The memory it replaces.")
@click.option(
    "--replace", is_flag=True, help="Replace the subject's other values of the predicate."
)
@label_options
@as_agent
def add(session: Session, text: tuple[str, ...], triple: tuple[str, ...], **args: Any) -> None:
    """Remember a fact."""
    if not (text or triple):
        raise click.UsageError("Give the text to remember, or --triple.")
    parts = dict(zip(("subject", "predicate", "object"), triple or (), strict=False))
    session.run("memory.remember", show_stored, text=" ".join(text), **parts, **args)


@cli.command()
@click.argument("query", nargs=-1, required=True)
@_filter_options
@as_agent
def search(session: Session, query: tuple[str, ...], **args: Any) -> None:
    """Search memory, with words or a whole question."""

    def show(reply: Reply) -> None:
        show_memories(reply)
        if reply["semantic"] in ("model missing", "indexing"):
            say(f"Semantic search: {reply['semantic']}. `agentmem embed` sets it up.", dim=True)
        elif reply["semantic"] == "not installed" and not reply["rows"]:
            say("Only words were searched: the [semantic] extra is not installed.", dim=True)

    session.run("memory.recall", show, query=" ".join(query), **args)


@cli.command()
@_filter_options
@as_agent
def recent(session: Session, **args: Any) -> None:
    """List the newest memories. Messages are left out unless you ask for that kind."""
    session.run("memory.list", show_memories, **args)


@cli.command()
@click.argument("id", type=int)
@click.option("--reason", help="Why, for the owner.")
@as_agent
def delete(session: Session, **args: Any) -> None:
    """Forget a memory. This asks the owner first."""

    def show(reply: Reply) -> None:
        say(f"Forgot memory {reply['id']}.")
        if reply["still_mentioned_in"]:
            say(f"The same words are also in: {one_line(reply['still_mentioned_in'])}.")

    session.run("memory.forget", show, **args)


@cli.command()
@as_agent
def stats(session: Session) -> None:
    """Count memories by kind and category."""

    def show(reply: Reply) -> None:
        table(reply, ["kind", "category", "count"], empty="No memories yet.")
        if reply["total"] or reply["in_history"]:
            say(f"{reply['total']:,} current, and {reply['in_history']:,} in history.")

    session.run("memory.stats", show)


@cli.command()
@click.argument("query", nargs=-1)
@click.option("--project", help="Leave out what belongs to other projects.")
@click.option("--max-chars", type=int, help="Default: 8000.")
@as_agent
def brief(session: Session, query: tuple[str, ...], **args: Any) -> None:
    """Print what an agent should load at the start of a conversation, perhaps about QUERY."""
    session.run("memory.brief", lambda r: say(r["text"]), query=" ".join(query) or None, **args)


def show_stored(reply: Reply) -> None:
    say(f"Memory {reply['id']} {reply['outcome']}.")
    if reply.get("redacted"):
        say(f"Secrets redacted before it was stored: {reply['redacted']}.")
    if reply.get("superseded"):
        say(f"It supersedes: {one_line(reply['superseded'])}.")
    if reply.get("superseded_by"):
        say(f"Memory {reply['superseded_by']} is later, and supersedes it.")
    for match in reply.get("similar", ()):
        verb = "May contradict" if match["conflict"] else "Similar to"
        say(f"{verb} {match['id']}: {one_line(match['text'])}")


def show_memories(reply: Reply) -> None:
    for row in reply["rows"]:
        notes = [row["details"].get("speaker") or row["kind"]] if row["kind"] != "fact" else []
        if row["kind"] in ("episode", "message"):
            notes.append(row["occurred_at"][:10])
        if row["superseded_at"]:
            notes.append(f"until {row['superseded_at'][:10]}")
        say(f"{row['id']:>5}  {one_line(row['text'])}" + f"  ({one_line(notes)})" * bool(notes))
    if not reply["rows"]:
        say("No memories found.")
    more(reply)


def _several(flag: str, name: str) -> Any:
    return click.option(flag, name, multiple=True, help="Repeat it for several.")


@cli.group()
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

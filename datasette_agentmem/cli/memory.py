"""Everyday memory commands."""

from typing import Any

import click

from .output import more, one_line, say, table
from .session import Reply, Session, as_agent, with_options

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


@click.command()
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


@click.command()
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


@click.command()
@_filter_options
@as_agent
def recent(session: Session, **args: Any) -> None:
    """List the newest memories. Messages are left out unless you ask for that kind."""
    session.run("memory.list", show_memories, **args)


@click.command()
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


@click.command()
@as_agent
def stats(session: Session) -> None:
    """Count memories by kind and category."""

    def show(reply: Reply) -> None:
        table(reply, ["kind", "category", "count"], empty="No memories yet.")
        if reply["total"] or reply["in_history"]:
            say(f"{reply['total']:,} current, and {reply['in_history']:,} in history.")

    session.run("memory.stats", show)


@click.command()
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


COMMANDS = (add, search, recent, delete, stats, brief)

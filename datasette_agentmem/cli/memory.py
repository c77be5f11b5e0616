"""Everyday memory commands."""

from typing import Any

import click

from .output import more, one_line, say, table
from .session import Reply, Session, as_agent


@click.command()
@click.argument("text", nargs=-1, required=True)
@click.option("--category")
@click.option("-t", "--tag", "--tags", "tags", multiple=True, help="Repeat it, or use commas.")
@click.option("--importance", help="From 1 to 10.")
@click.option("--project")
@click.option("--source", help="Where it came from.")
@as_agent
def add(session: Session, text: tuple[str, ...], **args: Any) -> None:
    """Remember a fact."""
    session.run(
        "memory.remember",
        lambda reply: say(f"Memory {reply['id']} {reply['outcome']}."),
        text=" ".join(text),
        **args,
    )


@click.command()
@click.argument("query", nargs=-1, required=True)
@click.option("-n", "--limit", type=int)
@as_agent
def search(session: Session, query: tuple[str, ...], **args: Any) -> None:
    """Search memory, with words or a whole question."""
    session.run("memory.recall", _show_memories, query=" ".join(query), **args)


@click.command()
@click.option("-n", "--limit", type=int, default=10)
@as_agent
def recent(session: Session, **args: Any) -> None:
    """Show the newest memories."""
    session.run("memory.list", _show_memories, **args)


@click.command()
@click.argument("id", type=int)
@click.option("--reason", help="Why, for the owner.")
@as_agent
def delete(session: Session, **args: Any) -> None:
    """Forget a memory. This asks the owner first."""
    session.run("memory.forget", lambda reply: say(f"Forgot memory {reply['id']}."), **args)


@click.command()
@as_agent
def stats(session: Session) -> None:
    """Count memories by kind and category."""
    columns = ["kind", "category", "count"]
    session.run("memory.stats", lambda reply: table(reply, columns, empty="No memories yet."))


def _show_memories(reply: Reply) -> None:
    for row in reply["rows"]:
        say(f"{row['id']:>5}  {one_line(row['text'])}")
    if not reply["rows"]:
        say("No memories found.")
    more(reply)


COMMANDS = (add, search, recent, delete, stats)

"""The owner's commands for shared links."""

from typing import Any

import click

from .output import say, table
from .session import Session, as_owner


@click.group(invoke_without_command=True)
@as_owner
def shares(session: Session) -> None:
    """List the shared links that still work."""
    if click.get_current_context().invoked_subcommand is None:
        columns, empty = ["id", "query", "note", "expires_at:expires", "url"], "No links are live."
        session.run("shares.list", lambda reply: table(reply, columns, empty=empty))


@shares.command()
@click.argument("query")
@click.argument("params", metavar="[NAME=VALUE]...", nargs=-1)
@click.option("--days", type=int, help="Until it expires. Default: 7.")
@click.option("--note", help="Who it is for. Only you see this.")
@as_owner
def add(session: Session, params: tuple[str, ...], **args: Any) -> None:
    """Make a link to one canned query, with fixed parameters."""
    if not all("=" in pair for pair in params):
        raise click.UsageError("Write each parameter as NAME=VALUE.")
    fixed = dict(pair.split("=", 1) for pair in params)
    session.run("shares.add", lambda reply: say(reply["url"]), params=fixed, **args)


@shares.command()
@click.argument("id", type=int)
@as_owner
def revoke(session: Session, id: int) -> None:
    """Stop a link working."""
    session.run("shares.revoke", lambda _: say(f"Link {id} no longer works."), id=id)


COMMANDS = (shares,)

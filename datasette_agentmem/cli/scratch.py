"""Everyday commands for an agent's own tables."""

import click

from . import cli
from .output import say, table
from .session import Reply, Session, as_agent

_params = click.option(
    "-p",
    "--param",
    "params",
    type=(str, str),
    multiple=True,
    metavar="NAME VALUE",
    help="The text that :NAME stands for.",
)


@cli.group()
def scratch() -> None:
    """Read the agent's own tables, and propose changes to them."""


@scratch.command()
@click.argument("sql")
@_params
@click.option("-n", "--limit", type=int)
@as_agent
def query(session: Session, sql: str, params: list[tuple[str, str]], limit: int | None) -> None:
    """Run read-only SQL."""

    def show(reply: Reply) -> None:
        rows = [{str(n): value for n, value in enumerate(row.values())} for row in reply["rows"]]
        columns = [f"{number}:{name}" for number, name in enumerate(reply["columns"])]
        table(reply | {"rows": rows}, columns, empty="No rows.")

    session.run("scratch.query", show, sql=sql, params=dict(params), limit=limit)


@scratch.command()
@as_agent
def schema(session: Session) -> None:
    """Show the tables, their columns and how many rows they hold."""

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            row["columns"] = [column["name"] for column in row["columns"]]
        table(reply, ["name", "row_count:rows", "columns"], empty="No tables yet.")
        for waiting in reply["waiting"]:
            say(f"Waiting for approval: {waiting['summary']} ({waiting['proposal_id']})")

    session.run("scratch.schema", show)


@scratch.command()
@click.argument("sql", nargs=-1, required=True)
@_params
@click.option("--reason", help="Why, for the owner.")
@as_agent
def write(
    session: Session, sql: tuple[str, ...], params: list[tuple[str, str]], reason: str | None
) -> None:
    """Propose one or more statements as a single change."""
    statements = [{"sql": text, "params": dict(params)} for text in sql]
    session.run("scratch.write", lambda r: say(r["summary"]), statements=statements, reason=reason)

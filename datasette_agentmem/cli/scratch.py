"""Commands for an agent's scratch database."""

from typing import Any

import click

from . import cli
from .output import say, table
from .passthrough import input_command, passthrough
from .session import Reply, Session, as_agent

_params = click.option(
    "-p",
    "--param",
    "params",
    type=(str, str),
    multiple=True,
    metavar="NAME VALUE",
    help="Bind this text to :NAME in the SQL. Can be repeated.",
)


@cli.group()
def scratch() -> None:
    """Query an agent's own SQLite database, and propose changes to it.

    Each agent has a scratch database for tables of its own design. Every write to it needs the
    owner's approval.
    """


@input_command(scratch, "query SQL", "scratch.query")
@_params
@as_agent
def query(session: Session, /, params: list[tuple[str, str]], **args: Any) -> None:
    """Run a read-only SQL query.

    \b
    Example:
      agentmem scratch query "select * from leads where city = :city" -p city York
    """

    def show(reply: Reply) -> None:
        rows = [{str(n): value for n, value in enumerate(row.values())} for row in reply["rows"]]
        columns = [f"{number}:{name}" for number, name in enumerate(reply["columns"])]
        table(reply | {"rows": rows}, columns, empty="No rows.")

    session.run("scratch.query", show, params=dict(params), **args)


@scratch.command()
@click.argument("sql", nargs=-1, required=True)
@_params
@click.option("--reason", help="Why the change is needed. The owner sees this.")
@click.option(
    "--extends",
    metavar="ID",
    help="Add the statements to this waiting proposal instead of starting a new one.",
)
@as_agent
def write(
    session: Session, /, sql: tuple[str, ...], params: list[tuple[str, str]], **args: str | None
) -> None:
    """Propose one or more SQL statements, to be approved as a single change.

    Give each statement as a separate argument. They run in order, in one transaction.
    """
    statements = [{"sql": text, "params": dict(params)} for text in sql]
    session.run("scratch.write", lambda r: say(r["summary"]), statements=statements, **args)


def _show_schema(reply: Reply) -> None:
    for row in reply["rows"]:
        row["columns"] = [column["name"] for column in row["columns"]]
    table(reply, ["name", "row_count:rows", "columns"], empty="No tables yet.")
    for waiting in reply["waiting"]:
        say(f"Waiting for approval: {waiting['summary']} ({waiting['proposal_id']})")


passthrough(scratch, "schema", "scratch.schema", _show_schema)

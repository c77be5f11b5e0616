"""Commands for listing the operations and calling any of them by name."""

import json
import sys

import click

from ..core.errors import InvalidInput
from . import cli
from .output import say, table
from .session import Session, as_agent, print_json


@cli.command()
@click.argument("operation")
@click.argument("arguments", metavar="[JSON]", default="{}")
@click.option(
    "--idempotency-key",
    metavar="KEY",
    help="Makes a write safe to retry: a repeat with the same key returns the first reply.",
)
@click.option(
    "--owner", is_flag=True, help="Call the operation as the owner instead of as an agent."
)
@as_agent
def call(
    session: Session, operation: str, arguments: str, idempotency_key: str | None, owner: bool
) -> None:
    """Call any operation by name, and print its JSON reply.

    JSON is an object of arguments, or - to read one from stdin. `agentmem operations` lists the
    operations and their arguments.

    \b
    Example:
      agentmem call memory.recall '{"query": "tea", "limit": 5}'
    """
    if owner:
        session.become_owner()
    hint = """Give one JSON object, in single quotes: '{"limit": 5}'"""
    try:
        args = json.loads(sys.stdin.buffer.read() if arguments == "-" else arguments)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The arguments are not JSON: {error}.", hint=hint) from None
    if not isinstance(args, dict):
        raise InvalidInput("The arguments are JSON, but not an object.", hint=hint)
    if idempotency_key is not None:
        args["idempotency_key"] = idempotency_key
    # Errors and pending replies are JSON too, unless the owner is at a terminal to be prompted.
    session.json = session.json or not session.at_terminal
    session.finish(session.client.call(operation, **args), print_json)


@cli.command()
@click.argument("name", required=False)
@as_agent
def operations(session: Session, name: str | None) -> None:
    """List the operations, or show the arguments of one.

    NAME is an operation such as memory.recall. Run one with `agentmem call`.
    """
    from ..app import build_registry
    from ..core.operations.reference import arguments_of

    registry = build_registry()
    if name is None:
        rows = [
            {"name": op.name, "effect": op.effect, "for": op.audience, "does": op.summary}
            for op in registry
        ]
        session.show({"ok": True, "rows": rows}, lambda r: table(r, list(rows[0]), empty=""))
        return
    operation = registry.get(name)
    reply = {"ok": True, "description": operation.description, "rows": arguments_of(operation)}
    if not session.json:
        say(f"{operation.description}\n")
    columns = ["name", "type", "default", "description"]
    session.show(reply, lambda reply: table(reply, columns, empty="It takes no arguments."))

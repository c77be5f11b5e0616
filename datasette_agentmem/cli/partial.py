"""Ending a command that may have done only part of its work."""

from collections.abc import Callable

import click

from ..core.errors import AgentMemError
from .session import EXIT_FAILED, Reply, Session, print_json


def conclude(
    session: Session, reply: Reply, show: Callable[[Reply], None], error: AgentMemError | None
) -> None:
    """Print what was done, and then fail if there is an error. JSON has both in one object."""
    if error is None:
        session.show({"ok": True, **reply}, show)
    elif session.json:
        print_json(error.body() | reply)
        raise click.exceptions.Exit(EXIT_FAILED)
    else:
        show(reply)
        raise error

"""The owner's commands for upkeep."""

import sys
from contextlib import closing

import click

from ..core.errors import Unavailable
from .output import say, table
from .session import EXIT_FAILED, Session, as_owner

_WHY_NOT = {
    "not installed": "Install the extra: run `pip install '.[semantic]'` in a clone.",
    "off": "Remove semantic_model from config.toml to turn it on.",
}


@click.command()
@as_owner
def tick(session: Session) -> None:
    """Run the upkeep jobs once. The server runs them by itself."""
    from ..app import open_gate
    from ..workflows import upkeep

    gate = open_gate(session.home)
    with closing(gate.store):
        rows = upkeep.tick(gate)
    reply = {"ok": all(row["ok"] for row in rows), "rows": rows}
    session.show(reply, lambda reply: table(reply, ["job", "result"], empty=""))
    if not reply["ok"]:
        raise click.exceptions.Exit(EXIT_FAILED)


@click.command()
@as_owner
def embed(session: Session) -> None:
    """Set up semantic search: download the model if need be, and embed every memory."""
    from ..app import open_gate
    from ..workflows.upkeep import embed_all

    gate = open_gate(session.home)
    with closing(gate.store):
        steps = embed_all(gate)
        first = next(steps)
        if (status := first["semantic"]) != "on":
            raise Unavailable(f"Semantic search is {status}.", hint=_WHY_NOT.get(status, ""))
        done = first["embedded"]
        with click.progressbar(
            length=done + first["remaining"], label="Embedding", show_pos=True, file=sys.stderr
        ) as bar:
            bar.update(done)
            for step in steps:
                bar.update(step["embedded"])
                done += step["embedded"]
    session.show({"ok": True, "embedded": done}, lambda _: say(f"Embedded {done:,} memories."))


COMMANDS = (tick, embed)

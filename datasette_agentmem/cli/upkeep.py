"""The owner's commands for upkeep, checking the home, alerts and semantic search."""

import sys
from collections.abc import Callable
from contextlib import closing

import click

from ..core.errors import Unavailable
from . import cli
from .output import say, table
from .session import EXIT_FAILED, Reply, Session, as_owner

_SEMANTIC_HINTS = {
    "not installed": "Install the extra: run `pip install '.[semantic]'` in a clone.",
    "off": "Turn it on in Settings, or see semantic_model and semantic_search in config.toml.",
}


@cli.command()
@click.option("--all", "force", is_flag=True, help="Run every job, whether it is due or not.")
@click.option(
    "-q", "--quiet", is_flag=True, help="Print only the jobs that failed. Useful with cron."
)
@as_owner
def tick(session: Session, force: bool, quiet: bool) -> None:
    """Run the upkeep jobs that are due, such as backups, syncing and alerts.

    `agentmem serve` runs these jobs automatically. If you do not run the server, run this from
    cron. It exits with code 1 if a job fails.
    """
    from ..maintenance import upkeep

    def show(reply: Reply) -> None:
        rows = [row for row in reply["rows"] if not (quiet and row["ok"])]
        if rows:
            marked = [row | {"status": "ok" if row["ok"] else "FAILED"} for row in rows]
            table({"rows": marked}, ["job", "status", "result"], empty="")

    with session.open_gate() as gate:
        rows = upkeep.tick(gate, force=force)
    _show_and_exit(session, all(row["ok"] for row in rows), rows, show)


@cli.command()
@click.option(
    "--repair",
    is_flag=True,
    help="First restore triggers and indexes, rebuild derived data, and make the files private. "
    "Writes wait until this is done.",
)
@click.option(
    "--accept-loss",
    is_flag=True,
    help="Stop reporting databases that were deleted or emptied, and continue without them.",
)
@as_owner
def doctor(session: Session, repair: bool, accept_loss: bool) -> None:
    """Check the databases, search indexes, file permissions and backups.

    It works on a temporary copy, so agents can keep writing. It exits with code 1 if it finds an
    error. An old backup or a failing upkeep job is only a warning.
    """
    from ..maintenance.doctor import checks

    with session.open_gate() as gate:
        if accept_loss:
            checks.accept_loss(gate.store)
        if repair:
            checks.repair(gate)
        rows = checks.examine(gate)
    ok = all(row["status"] != "error" for row in rows)
    _show_and_exit(session, ok, rows, lambda r: table(r, ["check", "status", "detail"], empty=""))


@cli.group()
def notify() -> None:
    """Test the alerts that are sent to your phone."""


@notify.command()
@as_owner
def test(session: Session) -> None:
    """Send a test alert to each URL in the notify_urls setting."""
    from ..core.storage.store import Store
    from ..maintenance.alerts import send_test

    def show(reply: Reply) -> None:
        for row in reply["rows"]:
            say(f"{row['destination']}: {row['problem'] or 'sent'}")

    with closing(Store(session.home)) as store:
        rows = send_test(store)
    _show_and_exit(session, all(row["ok"] for row in rows), rows, show)


def _show_and_exit(session: Session, ok: bool, rows: object, show: Callable[[Reply], None]) -> None:
    session.show({"ok": ok, "rows": rows}, show)
    if not ok:
        raise click.exceptions.Exit(EXIT_FAILED)


@cli.command()
@as_owner
def embed(session: Session) -> None:
    """Set up semantic search: download the model if needed, and embed every memory."""
    from ..memory.semantic.embedding import embed_all

    with session.open_gate() as gate:
        steps = embed_all(gate)
        first = next(steps)
        if (status := first["semantic"]) != "on":
            raise Unavailable(f"Semantic search is {status}.", hint=_SEMANTIC_HINTS.get(status, ""))
        done = first["embedded"]
        with click.progressbar(
            length=done + first["remaining"], label="Embedding", show_pos=True, file=sys.stderr
        ) as bar:
            bar.update(done)
            for step in steps:
                bar.update(step["embedded"])
                done += step["embedded"]
    session.show({"ok": True, "embedded": done}, lambda _: say(f"Embedded {done:,} memories."))

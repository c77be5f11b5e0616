"""The owner's commands for keeping data safe, and for taking it elsewhere."""

from contextlib import closing
from pathlib import Path

import click

from . import cli
from .output import say
from .partial import conclude
from .session import Reply, Session, as_owner

_path = click.argument("path", type=click.Path(path_type=Path))


@cli.command()
@_path
@as_owner
def backup(session: Session, path: Path) -> None:
    """Write a checked copy of the whole home to PATH, while it is in use."""
    from ..core.storage.store import Store, find_home
    from ..maintenance.backup.archive import back_up
    from ..maintenance.backup.snapshot import require_store

    require_store(find_home(session.home))
    with closing(Store(session.home)) as store:
        made = back_up(store, path)
    done = f"Backed up to {made['path']} ({made['bytes'] / 1e6:,.1f} MB), and checked"
    _report_copy(session, dict(made), done)


def _report_copy(session: Session, made: Reply, done: str) -> None:
    from ..maintenance.backup.snapshot import left_out_error

    def show(_: Reply) -> None:
        if not made["left_out"]:
            say(f"{done}.")
        if made["kept"]:
            say(f"The one that was there has what this one lacks, and is now {made['kept']}.")

    conclude(
        session, made, show, left_out_error(done, made["left_out"]) if made["left_out"] else None
    )


@cli.command()
@_path
@click.option("--only", metavar="FILE", help="Restore one scratch file, such as scratch/main.db.")
@as_owner
def restore(session: Session, path: Path, only: str | None) -> None:
    """Put the backup at PATH in the home's place. What was there is kept."""
    from ..core.storage.store import find_home
    from ..maintenance.backup.restoring import restore

    def show(reply: Reply) -> None:
        taken = f", taken at {reply['created_at']}" if reply["created_at"] else ""
        say(f"Restored {f'{only} from ' if only else ''}{reply['path']}{taken}.")
        for file in reply["passed_over"]:
            say(f"Passed over {file}, which is dated in the future. To restore it, name it.")
        for name in reply["left_out"]:
            say(f"This backup lacks {name}. `--only {name}` restores it from an earlier one.")
        if reply["replaced"]:
            say(f"What it replaced is in {reply['replaced']}; restore that to go back.")

    session.show({"ok": True, **restore(find_home(session.home), path, only=only)}, show)


@cli.command()
@_path
@as_owner
def export(session: Session, path: Path) -> None:
    """Write everything but tokens and settings to PATH, as JSON that `agentmem import` reads."""
    from ..app import open_gate
    from ..core.storage.store import find_home
    from ..maintenance.backup.snapshot import require_store
    from ..transfer.portable.exporting import export

    require_store(find_home(session.home))
    gate = open_gate(session.home)
    with closing(gate.store):
        made = export(gate, path)
    done = f"Exported {sum(made['records'].values()):,} records to {made['path']}"
    _report_copy(session, dict(made), done)


@cli.command()
@click.argument("replica")
@as_owner
def litestream(session: Session, replica: str) -> None:
    """Print a Litestream configuration that replicates the home to REPLICA, a URL or a folder."""
    import yaml

    from ..core.storage.store import Store

    # Releases of Litestream differ in how they unescape a file's URL, so a folder goes as a path.
    key = "url" if "://" in replica else "path"
    base = replica.rstrip("/") if key == "url" else Path(replica).expanduser().absolute()
    with closing(Store(session.home)) as store, store.connect():
        # Litestream needs each of them to exist when it starts.
        store.credentials.server_url()
        (store.home / "scratch").mkdir(mode=0o700, exist_ok=True)
    sources: dict[str, Reply] = {
        "agentmem.db": {"path": str(store.path)},
        "auth.db": {"path": str(store.home / "auth.db")},
        "scratch": {"dir": str(store.home / "scratch"), "pattern": "*.db", "watch": True},
    }
    config = {"dbs": [db | {"replica": {key: f"{base}/{name}"}} for name, db in sources.items()]}
    text = yaml.safe_dump(config, sort_keys=False, allow_unicode=True)
    session.show({"ok": True, "config": text}, lambda _: click.echo(text, nl=False))

"""The owner's commands for backing up, restoring, exporting and replicating a home."""

from contextlib import closing
from pathlib import Path

import click

from . import cli
from .output import say
from .session import Reply, Session, as_owner

_path = click.argument("path", type=click.Path(path_type=Path))


@cli.command()
@_path
@as_owner
def backup(session: Session, path: Path) -> None:
    """Back up the databases and settings to a zip file.

    This is safe while the server and agents are running, and the backup is verified after it is
    written. If PATH is a folder, the backup gets a dated name in it. An existing file is replaced
    only if it is also a backup.
    """
    from ..core.storage.store import Store, find_home
    from ..maintenance.backup.archive import back_up
    from ..maintenance.backup.snapshot import require_store

    require_store(find_home(session.home))
    with closing(Store(session.home)) as store:
        made = back_up(store, path)
    done = f"Backed up to {made['path']} ({made['bytes'] / 1e6:,.1f} MB), and checked"
    _report_copy(session, dict(made), done)


def _report_copy(session: Session, made: Reply, done: str) -> None:
    """Report a finished backup or export, and fail if it had to leave out a damaged file."""
    from ..maintenance.backup.snapshot import left_out_error

    def show(_: Reply) -> None:
        if not made["left_out"]:
            say(f"{done}.")
        if made["kept"]:
            say(
                f"The previous file has data that this one lacks, so it was kept as {made['kept']}."
            )

    session.show_partial(
        made, show, left_out_error(done, made["left_out"]) if made["left_out"] else None
    )


@cli.command()
@_path
@click.option(
    "--only", metavar="FILE", help="Restore only this scratch database, such as scratch/main.db."
)
@as_owner
def restore(session: Session, path: Path, only: str | None) -> None:
    """Restore the home from a backup.

    PATH is a backup file, a folder of backups (the newest is used), or a folder of database files
    such as those recovered by Litestream. Stop the server and the agents first.

    The files that are replaced are moved to backups/replaced-... in the home.
    """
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
            say(f"The previous data is in {reply['replaced']}. Restore it to undo this.")

    session.show({"ok": True, **restore(find_home(session.home), path, only=only)}, show)


@cli.command()
@_path
@as_owner
def export(session: Session, path: Path) -> None:
    """Export your data to a JSON file that `agentmem import` can read.

    The export contains everything except tokens and settings. To save those too, use `agentmem
    backup`.
    """
    from ..core.storage.store import find_home
    from ..maintenance.backup.snapshot import require_store
    from ..transfer.portable.exporting import export

    require_store(find_home(session.home))
    with session.open_gate() as gate:
        made = export(gate, path)
    done = f"Exported {sum(made['records'].values()):,} records to {made['path']}"
    _report_copy(session, dict(made), done)


@cli.command()
@click.argument("replica")
@as_owner
def litestream(session: Session, replica: str) -> None:
    """Print a Litestream configuration for replicating the databases.

    REPLICA is a folder, or a URL such as s3://my-bucket/agentmem.
    """
    import yaml

    from ..core.storage.store import Store

    # Litestream releases differ in how they unescape file:// URLs, so pass a folder as a path.
    key = "url" if "://" in replica else "path"
    base = replica.rstrip("/") if key == "url" else Path(replica).expanduser().absolute()
    with closing(Store(session.home)) as store, store.connect():
        # Create auth.db and the scratch folder, which must exist when Litestream starts.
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

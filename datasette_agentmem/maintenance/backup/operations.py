"""The operations for backups. They write only to the backup folder named in the settings."""

from pathlib import Path

from ...core.errors import StorageError
from ...core.gate import audit
from ...core.operations.context import Context
from ...core.operations.inputs import Input
from ...core.operations.operation import READ, WRITE, Audience, operation
from ...core.operations.results import Result
from .archive import back_up, backup_folder


class BackupStatus(Result):
    backed_up_at: str | None
    daily: bool
    keep_days: int
    #: Whether backup_folder is set. If not, backups are in the home, on the same disk as the store.
    has_own_folder: bool
    #: Why the last daily backup failed, if it did.
    error: str | None


class BackupMade(Result):
    name: str
    bytes: int
    #: The damaged files that were left out.
    left_out: list[str]


@operation("backups.status", effect=READ, audience=Audience.OWNER)
def status(ctx: Context, args: Input) -> BackupStatus:
    """Show when the last backup was taken, and whether daily backups are working."""
    settings = ctx.store.settings
    return {
        "backed_up_at": ctx.db.state("backed_up_at"),
        "daily": settings.daily_backup,
        "keep_days": settings.backup_keep_days,
        "has_own_folder": bool(settings.backup_folder),
        "error": ctx.db.value("select error from _jobs where name = 'backup'"),
    }


@operation("backups.create", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def create(ctx: Context, args: Input) -> BackupMade:
    """Write a verified backup in the folder for daily backups. It is never pruned."""
    folder = backup_folder(ctx.store)
    if not folder.is_dir():
        raise StorageError(
            f"The backup folder {folder} is not there.", hint="Check that its drive is connected."
        )
    made = back_up(ctx.store, folder)
    with ctx.db.writing():
        audit.record(ctx, "backups.create")
    return {
        "name": Path(made["path"]).name,
        "bytes": made["bytes"],
        "left_out": [*made["left_out"]],
    }

"""Exports to download. Each is written to a temporary folder, which upkeep later removes."""

import secrets
from pathlib import Path

from ...core.gate import audit
from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.operations.inputs import Input
from ...core.operations.operation import WRITE, Audience, operation
from ...core.operations.results import Result
from ...core.storage import locks
from ...core.storage.files import PARTIAL
from ...core.storage.store import Store


class ExportMade(Result):
    #: The signed-in owner can fetch it from /-/agentmem/settings/exports/ID for ten minutes.
    id: str
    records: int
    bytes: int
    #: The damaged scratch files that are not in it.
    left_out: list[str]


def download_path(store: Store, export_id: str) -> Path:
    return store.home / f"{PARTIAL}export-{export_id}" / "export.json"


@operation("exports.create", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def create(ctx: Context, args: Input) -> ExportMade:
    """Export everything but tokens and settings, for downloading in the next ten minutes."""
    from .exporting import export

    path = download_path(ctx.store, export_id := secrets.token_hex(16))
    path.parent.mkdir(mode=0o700)
    with locks.if_free(path.parent):
        made = export(Gate(ctx.store, ctx.registry), path)
    with ctx.db.writing():
        audit.record(ctx, "exports.create")
    return {
        "id": export_id,
        "records": sum(made["records"].values()),
        "bytes": path.stat().st_size,
        "left_out": [*made["left_out"]],
    }

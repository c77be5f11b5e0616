"""The operations on an upload: a dry run with the owner's choices, and then the import."""

import shutil
from contextlib import ExitStack, suppress
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, cast

from pydantic import Field, StringConstraints
from typing_extensions import TypedDict

from ...core.errors import Conflict, InvalidInput, NotFound
from ...core.gate import audit
from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.operations.inputs import VERBATIM, Id, Input, Line, Many
from ...core.operations.operation import READ, WRITE, Audience, operation
from ...core.operations.results import Result
from ...maintenance.settings.operations import Addresses
from ..importing.history import ImportReport
from .folders import ID, UploadFolder, all_uploads, uploads_folder

_OWNER_ONLY: dict[str, Any] = {"audience": Audience.OWNER, "standalone": True}


class OneUpload(Input):
    id: Annotated[str, StringConstraints(pattern=f"^{ID}$"), VERBATIM]


class PreviewUpload(OneUpload):
    dates: Literal["dmy", "mdy"] | None = Field(None, description="How to read 01/02/2026.")
    me: Addresses = Field([], description="Your own addresses, besides those in the settings.")
    columns: Annotated[dict[str, Line], VERBATIM] = Field(
        {}, max_length=1000, description="Maps column headings to the fields that they fill."
    )
    encoding: Line = Field("", description="The text encoding, such as cp1251.")
    table: Line = Field("", description="The sheet of a workbook, or the table of a database.")
    agent: Line = Field("", description="The agent that imported history belongs to.")
    also: Annotated[Many[str], VERBATIM] = Field(
        [],
        max_length=100,
        description="Skipped files to import anyway, such as export.zip/choir.csv.",
    )


class ImportUpload(OneUpload):
    revision: Id = Field(description="The `revision` of the dry run whose choices should be used.")


class UploadProgress(TypedDict):
    file: str
    number: int
    total: int
    percent: int


class ListedUpload(TypedDict):
    id: str
    names: list[str]
    uploaded_at: str
    state: Literal["received", "checking", "checked", "importing", "done", "failed", "interrupted"]


class Upload(Result, ListedUpload):
    bytes: int
    #: It goes up with each dry run.
    revision: int
    choices: dict[str, Any]
    progress: UploadProgress | None
    #: The reports of the last finished dry run. They are cleared when the import starts.
    reports: list[ImportReport]
    #: Whether the import itself has been started, and so may have stored something.
    started: bool
    #: Whether the import was started with the current choices, so it can resume with no dry run.
    approved: bool
    #: The ids of the imports that it made.
    imports: list[int]
    error: str | None


class Uploads(Result):
    rows: list[ListedUpload]


class UploadDiscarded(Result):
    id: str


@operation("uploads.list", effect=READ, **_OWNER_ONLY)
def list_uploads(ctx: Context, args: Input) -> Uploads:
    """List the uploads of the last hour, newest first."""
    rows: list[Any] = []
    for upload in all_uploads(ctx.store):
        with suppress(NotFound):
            state = upload.status()
            rows.append({name: state[name] for name in ListedUpload.__annotations__})
    return {"rows": sorted(rows, key=lambda row: (row["uploaded_at"], row["id"]), reverse=True)}


@operation("uploads.get", effect=READ, **_OWNER_ONLY)
def get(ctx: Context, args: OneUpload) -> Upload:
    """Show an upload's state and progress, its dry run, or the imports that it made."""
    return _described(_folder(ctx, args))


@operation("uploads.preview", effect=WRITE, slow=True, **_OWNER_ONLY)
def preview(ctx: Context, args: PreviewUpload) -> Upload:
    """Start a dry run of an upload with these choices. It continues in the background."""
    upload = _folder(ctx, args)
    with ExitStack() as lock:
        lock.enter_context(upload.locked())
        state = upload.read()
        if state["state"] == "done":
            raise Conflict("This upload has already been imported.")
        for name in args.also:
            parts = PurePosixPath(name).parts
            if not parts[1:] or parts[0] not in state["names"] or ".." in parts or "\0" in name:
                raise InvalidInput(f"{name[:200]!r} is not a file in an uploaded archive.")
        choices = args.model_dump(exclude={"id"}, exclude_defaults=True)
        changes = {"state": "checking", "choices": choices, "revision": state["revision"] + 1}
        _start(ctx, "uploads.preview", upload, lock, changes | {"approved": False})
    return _described(upload)


@operation("uploads.import", effect=WRITE, slow=True, **_OWNER_ONLY)
def import_upload(ctx: Context, args: ImportUpload) -> Upload:
    """Import an upload in the background, with the choices of its dry run.

    Calling this again starts nothing new, but it resumes an import that was interrupted. The files
    are removed when the import is done.
    """
    upload = _folder(ctx, args)
    if upload.status()["state"] in ("importing", "done"):
        return _described(upload)
    with ExitStack() as lock:
        lock.enter_context(upload.locked())
        state = upload.read()
        is_seen = state["state"] == "checked" or state["approved"]
        if not is_seen or state["revision"] != args.revision:
            raise Conflict(
                "The choices have changed since that dry run.",
                hint="Check the latest dry run, and import that.",
            )
        if state["state"] != "done":
            changes = {"state": "importing", "approved": True, "started": True, "reports": []}
            _start(ctx, "uploads.import", upload, lock, changes)
    return _described(upload)


@operation("uploads.discard", effect=WRITE, **_OWNER_ONLY)
def discard(ctx: Context, args: OneUpload) -> UploadDiscarded:
    """Remove an upload's files from the server. What has been imported stays."""
    upload = _folder(ctx, args)
    with upload.locked(), ctx.db.writing():
        audit.record(ctx, "uploads.discard", details={"uploads": [args.id]})
        shutil.rmtree(upload.path)
    return {"id": args.id}


def _start(
    ctx: Context, name: str, upload: UploadFolder, lock: ExitStack, changes: dict[str, Any]
) -> None:
    from .background import start

    with ctx.db.writing():
        audit.record(ctx, name, "started", details={"uploads": [upload.path.name]})
    upload.update(**changes, progress=None, error=None)
    start(Gate(ctx.store, ctx.registry), upload, lock.pop_all())


def _folder(ctx: Context, args: OneUpload) -> UploadFolder:
    return UploadFolder(uploads_folder(ctx.store) / args.id)


def _described(upload: UploadFolder) -> Upload:
    return cast(Upload, upload.status())

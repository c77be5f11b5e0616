"""Past imports: their reports, and undoing one."""

import json
from typing import Any, Literal, NotRequired

from typing_extensions import TypedDict

from ...core.changes.revert import revert
from ...core.changes.undo import touched_ids
from ...core.errors import Conflict, NotFound
from ...core.operations.context import Context
from ...core.operations.inputs import Id, Input, Page
from ...core.operations.ledger import drop_keys, noted_ids
from ...core.operations.operation import DESTRUCTIVE, READ, Audience, operation
from ...core.operations.results import Result, Undone
from ...crm.importing import existing, undo_merges
from ...memory.kinds import DETAILS
from ...memory.rows import load_one
from ...memory.writing import set_fields
from .passed_over import ARCHIVE

_COLUMNS = (
    "id, path, kind, format, state, started_at, added, updated, skipped, warnings, new_contacts"
)


class OneImport(Input):
    id: Id


class ListedImport(TypedDict):
    id: int
    path: str
    kind: str
    format: str
    state: Literal["running", "done", "undone"]
    started_at: str
    #: Counts of records, such as contacts, messages or facts.
    added: int
    updated: int
    skipped: int
    warnings: int
    #: People who became contacts because the owner wrote to them.
    new_contacts: int


class ImportNote(TypedDict):
    file: str
    line: int
    level: Literal["skipped", "warning"]
    message: str


class ImportReport(Result, ListedImport):
    #: How the file was read: its encoding, separator and header line.
    details: dict[str, str | int]
    #: Each column, and the field that it filled.
    columns: dict[str, str]
    #: How many records were skipped for each reason.
    reasons: dict[str, int]
    notes: list[ImportNote]
    resumed: NotRequired[bool]


class Imports(Result):
    rows: list[ListedImport]
    next: str | None


@operation("imports.list", effect=READ, audience=Audience.OWNER)
def list_imports(ctx: Context, args: Page) -> Imports:
    """List the imports, newest first."""
    sql = f"select {_COLUMNS} from imports where id < coalesce(:after, 1 << 62) order by id desc"
    page: Imports = args.cut(ctx.db.rows(f"{sql} limit :n + 1", after=args.after(), n=args.limit))
    return page


@operation("imports.get", effect=READ, audience=Audience.OWNER)
def get(ctx: Context, args: OneImport) -> ImportReport:
    """Show an import's report: what was added, updated and skipped, why, and on which lines."""
    return report(ctx, args.id)


@operation("imports.undo", effect=DESTRUCTIVE, audience=Audience.OWNER)
def undo(ctx: Context, args: OneImport) -> Undone:
    """Undo an import's additions and updates. Rows that have changed since are kept."""
    if report(ctx, args.id)["state"] == "undone":
        raise Conflict(f"Import {args.id} has already been undone.", hint="Nothing was changed.")
    name = f"import {args.id}"
    # Later imports may have skipped these people as already known. Their keys are dropped, so that
    # importing those files again brings the people back.
    files = ctx.db.column(
        "select id from imports where id >= :id and kind = 'contacts'", id=args.id
    )
    people = touched_ids(ctx.db, name, "contacts")
    people += noted_ids(ctx.db, args.id) if args.id in files else []
    drop_keys(ctx.db, files, existing(ctx, people))
    restored, changed_since = _restore_unrecorded_details(ctx, args.id)
    undone, kept = revert(ctx.db, ctx.registry.tables, name)
    undone += restored
    kept += [row for row in changed_since if row not in kept]
    undo_merges(ctx, args.id)
    # A later import may have continued from this one's bookmarks, so all files of this format will
    # be read from the start.
    sql = "delete from _bookmarks "
    sql += "where format in (:zip, (select format from imports where id = :id))"
    ctx.db.run(sql, id=args.id, zip=ARCHIVE)
    drop_keys(ctx.db, [args.id])
    ctx.db.update("imports", args.id, state="undone")
    ctx.registry.refresh(ctx.db)
    ctx.wrote("imports", args.id)
    return {"id": args.id, "undone": undone, "kept": kept}


def _restore_unrecorded_details(ctx: Context, import_id: int) -> tuple[int, list[Any]]:
    """Put back the details of memories that the first release kept only in their history.

    Returns how many memories were restored, and those whose details have changed again since.
    """
    name = f"import {import_id}"
    events = ctx.db.rows(
        """
        select memory_id, before,
          -- The id of a forgotten memory's event can be given out again.
          id in (select value from json_each(:events)) and created_at
            <= coalesce((select finished_at from imports where id = :id), created_at) as is_ours
        from memory_history
        where memory_id in (select value from json_each(:memories)) and before != '{}'
        order by id
        """,
        id=import_id,
        events=json.dumps(touched_ids(ctx.db, name, "memory_history")),
        memories=json.dumps(touched_ids(ctx.db, name, "memories")),
    )
    earlier: dict[int, dict[str, Any]] = {}
    overwritten: dict[int, set[str]] = {}
    for event in events:
        memory_id, before = event["memory_id"], json.loads(event["before"])
        if event["is_ours"]:
            earlier[memory_id] = before | earlier.get(memory_id, {})
        elif memory_id in earlier:
            overwritten.setdefault(memory_id, set()).update(before)
    tables = {details.table for details in DETAILS.values() if details.table}
    recorded = {memory_id for table in tables for memory_id in touched_ids(ctx.db, name, table)}
    restored, kept = 0, []
    for memory_id in sorted(earlier.keys() - recorded):
        memory, later = load_one(ctx, memory_id), overwritten.get(memory_id, set())
        changed = earlier[memory_id].keys() & set(DETAILS[memory["kind"]].columns)
        if changed - later:
            set_fields(ctx, memory, {field: earlier[memory_id][field] for field in changed - later})
            restored += 1
        if changed & later:
            kept.append({"table": "memories", "id": memory_id})
    return restored, kept


def report(ctx: Context, import_id: int) -> ImportReport:
    row = ctx.db.one(
        f"select {_COLUMNS}, reading, reasons from imports where id = :id", id=import_id
    )
    if row is None:
        raise NotFound(f"There is no import {import_id}.", hint="`agentmem imports` lists them.")
    notes = ctx.db.rows(
        "select file, line, level, message from _import_notes where import_id = :id "
        "order by file, line, rowid",
        id=import_id,
    )
    reading = json.loads(row.pop("reading"))
    found: ImportReport = row | reading | {"reasons": json.loads(row["reasons"]), "notes": notes}
    return found

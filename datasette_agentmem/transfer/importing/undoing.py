"""Undoing several imports together, and previewing what that would do."""

from collections import Counter

from pydantic import Field
from typing_extensions import TypedDict

from ...core.changes.undo import tally
from ...core.gate.dispatch import call
from ...core.gate.gate import Gate
from ...core.operations.context import OWNER_NAME, Context
from ...core.operations.inputs import MAX_ROWS, Id, Input, Many
from ...core.operations.operation import DESTRUCTIVE, READ, Audience, operation
from ...core.operations.results import Kept, Result


class SeveralImports(Input):
    ids: Many[Id] = Field(min_length=1, max_length=MAX_ROWS)


class ImportsUndone(Result):
    undone: int
    #: The first 1,000 rows that are left because they have been changed or added to since.
    kept: list[Kept]


class ImportedRows(TypedDict):
    table: str
    #: What the imports did to them: `insert`, `update` or `delete`.
    action: str
    rows: int


class ImportsUndoPreview(ImportsUndone):
    imported: list[ImportedRows]


@operation("imports.undo_several", effect=DESTRUCTIVE, audience=Audience.OWNER)
def undo_several(ctx: Context, args: SeveralImports) -> ImportsUndone:
    """Undo several imports, newest first, since a newer one's rows may refer to an older one's."""
    replies = [call(ctx, "imports.undo", id=one) for one in sorted(set(args.ids), reverse=True)]
    kept = {(row["table"], row["id"]): row for reply in replies for row in reply["kept"]}
    return {"undone": sum(one["undone"] for one in replies), "kept": [*kept.values()][:MAX_ROWS]}


@operation("imports.preview_undo", effect=READ, audience=Audience.OWNER, standalone=True, slow=True)
def preview_undo(ctx: Context, args: SeveralImports) -> ImportsUndoPreview:
    """Show what undoing imports would remove and keep. This runs on a temporary copy."""
    from .run import rehearsal

    counts: Counter[tuple[str, str]] = Counter()
    for row in (row for one in set(args.ids) for row in tally(ctx.db, f"import {one}")):
        counts[row["table"], row["action"]] += row["rows"]
    with rehearsal(Gate(ctx.store, ctx.registry)) as copy:
        reply = copy.call(OWNER_NAME, "imports.undo_several", {"ids": args.ids})
    return {
        "undone": reply["undone"],
        "kept": reply["kept"],
        "imported": [
            {"table": table, "action": action, "rows": rows}
            for (table, action), rows in counts.most_common()
        ],
    }

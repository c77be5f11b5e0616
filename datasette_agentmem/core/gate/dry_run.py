"""Running an operation on the main file while recording its effect."""

from dataclasses import replace
from datetime import timedelta
from typing import Any

from ..changes.fingerprint import excuse_volatile
from ..changes.preview import Preview, Previewer, Window
from ..operations.context import Context
from ..operations.inputs import Input
from ..operations.registry import AnyOperation
from ..storage.database import quoted
from ..storage.schema import Role, content_tables
from .dispatch import dispatch

#: The key in a stored fingerprint that maps each name in the arguments to the row it referred to.
NAMES = "resolved names"


def run_recorded(
    ctx: Context, operation: AnyOperation, args: Input, window: Window | None = None
) -> tuple[dict[str, Any], Preview]:
    if operation.describe:
        return dispatch(ctx, operation, args), Preview(operation.describe(args), {})
    # Index any edits made by other programs first, so that they are not recorded as part of this
    # call's effect.
    ctx.registry.refresh(ctx.db)
    previewer = Previewer(ctx.db, naming=True)
    previewer.window = window
    before = content_tables(ctx.db)
    previewer.recorder.watch(before)
    result = dispatch(ctx, operation, args)
    for loss in ctx.losses:
        previewer.warn(loss, destructive=True)
    previewer.flush()
    for table in content_tables(ctx.db):
        if table not in before:
            previewer.new_table_rows(table)
    for table in (step["table"] for step in previewer.steps):
        if table not in before or ctx.registry.tables.get(table) is Role.PERMANENT:
            previewer.irreversible = f"changes to {table} are never taken back"
    previewer.irreversible = ctx.irreversible or previewer.irreversible
    preview = previewer.finish()
    preview.effect["destructive"] |= ctx.destructive
    return result, replace(
        preview, mentions=frozenset(ctx.mentioned | previewer.shown), erases=ctx.erased
    )


def preview(ctx: Context, operation: AnyOperation, args: Input) -> Preview:
    """Work out what the call would do, and roll it back.

    The call runs twice, with the clock a second apart. Values that differ between the runs depend
    on the time or on chance. They will differ at approval too, so they are left out of the
    fingerprint.
    """
    runs = []
    for seconds in (0, 1):
        with ctx.db.savepoint(keep=False):
            running = ctx.at(ctx.moment + timedelta(seconds=seconds))
            runs.append(run_recorded(running, operation, args)[1])
    names = {
        name: row
        for name, (row, *others) in running.resolved_names.items()
        if not others and _exists(ctx, row)
    }
    return Preview(
        runs[0].effect,
        excuse_volatile(runs[0].fingerprint, runs[1].fingerprint)
        | ({NAMES: names} if names else {}),
        frozenset(mention for mention in runs[0].mentions if _exists(ctx, mention)),
        runs[0].erases,
    )


def _exists(ctx: Context, mention: str) -> bool:
    """Check that a "table:id" exists outside the preview.

    The id of a row that only the preview created will later be given to a different row.
    """
    table, _, row_id = mention.rpartition(":")
    if not (
        row_id.isdecimal()
        and ctx.db.value("select 1 from pragma_table_list(:t) where not wr", t=table)
    ):
        return False
    return bool(
        ctx.db.value(f"select 1 from {quoted(table)} where rowid = :id", id=int(row_id[:18]))
    )

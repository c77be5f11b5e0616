"""Undoing an applied proposal, and erasing the copies of rows that are kept for undo."""

from pydantic import Field

from ..core.changes.steps import KeptRow, Outcome, summarise
from ..core.gate import approval, audit, copies, proposal_view, undoing
from ..core.operations.context import Context
from ..core.operations.inputs import Input, Name
from ..core.operations.operation import WRITE, Audience, operation
from ..core.operations.results import Result
from ..core.text.quoting import count
from .approvals import OneProposal


class Undo(OneProposal):
    dry_run: bool = Field(
        False, description="Show what the undo would change, without changing anything."
    )


class UndoneProposal(Result):
    id: str
    message: str
    #: The changes that the undo makes.
    effect: Outcome
    #: How many rows could not be restored. `kept` lists the first thousand.
    kept_count: int
    kept: list[KeptRow]
    undone_at: str | None


class EraseCopies(Input):
    id: Name | None = Field(
        None, description="Erase only this proposal's copies. By default, all copies are erased."
    )


class ErasedCopies(Result):
    #: How many proposals can no longer be undone.
    erased: int


@operation("approvals.undo", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def undo(ctx: Context, args: Undo) -> UndoneProposal:
    """Undo an applied proposal, including its cascades. It is safe to call this again.

    A row that has changed since the approval is left alone, and is listed in `kept`. Resolve the
    conflict and call this again to restore that row too. A proposal that changed the schema is
    undone completely or not at all.
    """
    effect, left = undoing.undo(ctx, approval.finish(ctx, args.id), dry_run=args.dry_run)
    effect["summary"] = summarise(effect["steps"], named=True)
    effect["warnings"], effect["irreversible"] = [], "it is itself an undo"
    proposal_view.drop_names(effect)
    return {
        "id": args.id,
        "message": _message(bool(effect["steps"]), left["kept_count"], args.dry_run),
        "effect": effect,
        "kept_count": left["kept_count"],
        "kept": left["kept"],
        "undone_at": proposal_view.load(ctx, args.id)["undone_at"],
    }


@operation(
    "approvals.erase_copies", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True
)
def erase_copies(ctx: Context, args: EraseCopies) -> ErasedCopies:
    """Erase the copies of rows that are kept for undo. The proposals can no longer be undone."""
    if args.id:
        undoing.settle(ctx, approval.finish(ctx, args.id))
    return {"erased": erase(ctx, [one for one in copies.held(ctx) if args.id in (None, one)])}


def erase(ctx: Context, proposal_ids: list[str]) -> int:
    """Erase these proposals' copies, and their traces in search indexes and the write-ahead log."""
    if not proposal_ids:
        return 0
    with ctx.db.writing():
        tables = {name for one in proposal_ids for name in copies.deleted_from(ctx.db, one)}
        erased = [one for one in proposal_ids if copies.erase(ctx.db, one)]
        for index in {f"{name}_fts" for name in tables}.intersection(ctx.registry.search_tables):
            ctx.db.run(f"insert into {index} ({index}) values ('optimize')")
        audit.record(ctx, "approvals.erase_copies", details={"proposals": erased})
    ctx.db.value("pragma wal_checkpoint(truncate)")
    return len(erased)


def _message(changes: bool, kept: int, is_dry_run: bool) -> str:
    rows = count(kept)
    if not changes:
        return f"Nothing can be undone, because of {rows}." if kept else "Nothing is left to undo."
    if is_dry_run:
        left_alone = f" Undoing would leave {rows} alone." if kept else ""
        return f"Nothing has changed yet.{left_alone}"
    return f"Undone, except for {rows} that had to be left alone." if kept else "Undone."

"""Undoing an applied proposal exactly once, in the main file or in a scratch file."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager

from ..changes.preview import Previewer
from ..changes.restore import restore
from ..changes.steps import Outcome, Reversal
from ..errors import Conflict
from ..operations.context import Context
from ..operations.external_database import UndoingFile
from ..storage.schema import content_tables
from . import audit, copies, proposal_view, proposals
from .proposal_view import Proposal


def undo(ctx: Context, proposal: Proposal, *, dry_run: bool) -> tuple[Outcome, Reversal]:
    """Undo a proposal, and return the effect and the rows that were left as they are.

    Both are empty if the proposal has already been undone.
    """
    if _is_external(ctx, proposal):
        return _undo_external(ctx, proposal, dry_run)
    with ctx.db.writing(), ctx.db.savepoint(keep=not dry_run):
        ctx.registry.refresh(ctx.db)
        previewer = Previewer(ctx.db, naming=True)
        if not _is_left_to_undo(ctx, proposal["id"]):
            return previewer.finish().effect, {"kept_count": 0, "kept": []}
        previewer.recorder.watch(content_tables(ctx.db))
        left = restore(ctx.db, ctx.registry.tables, copies.journal_name(proposal["id"]))
        effect = previewer.finish().effect
        ctx.registry.refresh(ctx.db)
        copies.erase_if_empty(ctx.db, proposal["id"])
        if effect["steps"] or not left["kept"]:
            _record(ctx, proposal, proposals.changes(effect))
        return effect, left


def settle(ctx: Context, proposal: Proposal) -> None:
    """Find out whether an undo that a crash cut short was committed, and record it if it was."""
    if _started(ctx, proposal["id"]):
        with _locked(ctx, proposal):
            pass


def _is_external(ctx: Context, proposal: Proposal) -> bool:
    sql = "select table_name from _journal where name = :name"
    table: str | None = ctx.db.value(sql, name=copies.journal_name(proposal["id"]))
    return table == copies.EXTERNAL


def _undo_external(ctx: Context, proposal: Proposal, dry_run: bool) -> tuple[Outcome, Reversal]:
    """Undo a write to another file in three commits, so that a crash can be recovered from.

    The first records the intention in the main file, the second changes the other file and leaves a
    receipt there, and the third records the outcome.
    """
    with _locked(ctx, proposal) as file:
        inverse = _is_left_to_undo(ctx, proposal["id"]) and copies.inverse(ctx.db, proposal["id"])
        preview, left, remainder = file.undo(inverse or "[]")
        if inverse and not dry_run and (preview.effect["steps"] or not left["kept"]):
            receipt = f"undo {proposal['id']} {os.urandom(4).hex()}"
            started = [receipt, proposals.changes(preview.effect), remainder]
            with ctx.db.writing():
                _set_started(ctx, proposal["id"], json.dumps(started))
            file.commit(receipt)
            _finish(ctx, proposal, is_committed=True)
    return preview.effect, left


@contextmanager
def _locked(ctx: Context, proposal: Proposal) -> Iterator[UndoingFile]:
    lock = ctx.registry.get(proposal["operation"]).external_undo
    assert lock is not None
    with lock(ctx, proposal["agent"], proposal["args"]) as file:
        if started := _started(ctx, proposal["id"]):
            _finish(ctx, proposal, is_committed=file.has_receipt(json.loads(started)[0]))
        yield file


def _finish(ctx: Context, proposal: Proposal, *, is_committed: bool) -> None:
    with ctx.db.writing():
        # Committing released the other file's lock, so another process may already have recorded
        # the outcome.
        if not (started := _started(ctx, proposal["id"])):
            return
        _set_started(ctx, proposal["id"], None)
        if is_committed:
            _, changes, remainder = json.loads(started)
            if remainder:
                copies.set_inverse(ctx.db, proposal["id"], remainder)
            else:
                copies.erase(ctx.db, proposal["id"])
            _record(ctx, proposal, changes)


def _started(ctx: Context, proposal_id: str) -> str | None:
    started: str | None = ctx.db.value(
        "select undoing from _undoable where proposal_id = :id", id=proposal_id
    )
    return started


def _set_started(ctx: Context, proposal_id: str, started: str | None) -> None:
    sql = "update _undoable set undoing = :started where proposal_id = :id"
    if not ctx.db.run(sql, id=proposal_id, started=started):
        raise Conflict(
            f"Proposal {proposal_id} cannot be undone: its copies of rows have just been erased.",
            hint="",
        )


def _is_left_to_undo(ctx: Context, proposal_id: str) -> bool:
    """Return False if the proposal is already undone, and raise if it cannot be undone.

    Call this while holding the lock.
    """
    proposal = proposal_view.load(ctx, proposal_id)
    if proposal["undo_until"] or proposal["undone_at"]:
        return bool(proposal["undo_until"])
    if proposal["state"] != "applied":
        raise Conflict(
            f"Proposal {proposal_id} has not been applied. {proposal['message']}",
            hint="Only an applied proposal can be undone.",
        )
    raise Conflict(
        f"Proposal {proposal_id} cannot be undone: {why_not(ctx, proposal)}.",
        hint="If it changed rows, a backup from before it was applied may still have them.",
    )


def why_not(ctx: Context, proposal: Proposal) -> str:
    if why := proposal["effect"].get("irreversible"):
        return why
    if not proposal["effect"]["steps"]:
        return "it changed nothing"
    if copies.undo_until(ctx, proposal["decided_at"]):
        return "the copies of its rows have been erased"
    return f"it was applied more than {ctx.store.settings.undo_days} days ago"


def _record(ctx: Context, proposal: Proposal, changes: object) -> None:
    ctx.db.run(
        "update proposals set undone_at = :now where id = :id", id=proposal["id"], now=ctx.now
    )
    details = {"changes": changes}
    audit.record(ctx, proposal["operation"], "undone", proposal_id=proposal["id"], details=details)

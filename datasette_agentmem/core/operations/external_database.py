"""What the gate needs from a subject whose writes go to a file of its own.

Two WAL files cannot commit together, so such a write leaves a receipt in its own file, in
the same transaction. The receipt, not the proposal, says whether it has been applied.
"""

from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from ..changes.preview import Preview, Window
from ..changes.steps import Reversal
from .context import Context


class LockedFile(Protocol):
    """The other file, with its write lock held. Uncommitted changes are rolled back on release."""

    def has_receipt(self, proposal_id: str) -> bool: ...

    def run(self, proposal_id: str, proposed_at: str, window: Window | None = None) -> Preview: ...

    def inverse(self) -> str:
        """Return, as JSON, the changes that would undo the write that has just run."""

    def commit(self, proposal_id: str) -> None: ...


class Draft(NamedTuple):
    """A waiting proposal, to which statements can be added."""

    id: str
    agent: str
    #: Changes whenever its statements do.
    version: str
    created_at: str


class Extension(NamedTuple):
    """One call that added statements to a draft."""

    #: How many statements came before.
    start: int
    at: str
    #: The last rowid that the earlier statements inserted. If it differs on a later run, their rows
    #: have been given other ids.
    last_rowid: int | None


class LockedDraft(Protocol):
    """An exclusive lock on the caller's drafts, held while one of them is extended."""

    def run(self, draft: Draft, start: int, at: str) -> tuple[Preview, Extension]:
        """Run the write on the draft's working copy. The preview is of the whole draft."""

    def commit(self, version: str) -> None:
        """Commit the write to the working copy, and mark the copy with `version`. Never raises."""


class ExternalDatabase(Protocol):
    def extends(self, args: Any) -> str | None:
        """The id of the proposal that a write is to be added to, if any."""

    def drafting(self, ctx: Context, args: Any) -> AbstractContextManager[LockedDraft]: ...

    def __call__(
        self, ctx: Context, args: Any, *, create: bool
    ) -> AbstractContextManager[LockedFile]: ...


class UndoingFile(Protocol):
    """The other file, write-locked in order to take a write back."""

    def has_receipt(self, receipt: str) -> bool: ...

    def undo(self, inverse: str) -> tuple[Preview, Reversal, str | None]:
        """Apply an inverse. The third result is the inverse of any part that was not undone."""

    def commit(self, receipt: str) -> None: ...


class ExternalUndo(Protocol):
    def __call__(
        self, ctx: Context, agent: str, args: dict[str, Any]
    ) -> AbstractContextManager[UndoingFile]:
        """`agent` and `args` are the proposal's."""

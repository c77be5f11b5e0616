"""What the gate needs from a subject whose writes go to a file of its own.

Two WAL files cannot commit together, so such a write leaves a receipt in its own file, in
the same transaction. The receipt, not the proposal, says whether it has been applied.
"""

from contextlib import AbstractContextManager
from typing import Any, Protocol

from ..changes.preview import Preview
from .context import Context


class LockedFile(Protocol):
    """The other file, write-locked. What is not committed is undone when the lock is given up."""

    def has_receipt(self, proposal_id: str) -> bool: ...

    def run(self, proposal_id: str, proposed_at: str) -> Preview: ...

    def commit(self, proposal_id: str) -> None: ...


class ExternalDatabase(Protocol):
    def __call__(
        self, ctx: Context, args: Any, *, create: bool
    ) -> AbstractContextManager[LockedFile]: ...

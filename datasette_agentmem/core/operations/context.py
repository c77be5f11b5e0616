"""What an operation is given: who is calling, when, and the open transaction."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from functools import cached_property
from typing import TYPE_CHECKING, Any

from ..storage.database import Database
from ..storage.store import Store
from ..text.times import format_utc

if TYPE_CHECKING:
    from ..changes.undo import UndoLog
    from .registry import Registry

OWNER_NAME = "owner"


@dataclass(frozen=True)
class Caller:
    name: str
    scopes: frozenset[str] = frozenset()

    @cached_property
    def is_owner(self) -> bool:
        return self.name == OWNER_NAME

    def may(self, subject: str, *, write: bool = False) -> bool:
        """Whether the scopes cover this use of a subject. Writing includes reading."""
        if self.is_owner or "*:write" in self.scopes or f"{subject}:write" in self.scopes:
            return True
        return not write and ("*:read" in self.scopes or f"{subject}:read" in self.scopes)


OWNER = Caller(OWNER_NAME)


class NeedsApproval(BaseException):
    """Stops a call so that the gate can undo it and ask the owner instead.

    Not an `Exception`, so that no operation's own error handling can swallow it.
    """


@dataclass
class Context:
    store: Store
    registry: Registry
    db: Database
    caller: Caller
    moment: datetime
    #: Set while a proposal is being previewed or applied: the asking is already in hand.
    proposal_id: str | None = None
    #: When the call was made. For an approved proposal, that is well before `now`.
    asked_at: str = ""
    #: The ids, by table, that the running operation has written, for its audit row.
    written: dict[str, list[int | str]] = field(default_factory=dict)
    #: Why this call is destructive, in words for the owner.
    losses: list[str] = field(default_factory=list)
    destructive: bool = False
    #: Why it could not be undone, in words for the owner.
    irreversible: str | None = None
    #: The rows, as "table:id", whose content this call wrote or showed.
    mentioned: set[str] = field(default_factory=set)
    #: The rows that it removed for good, each with the texts that it held.
    erased: dict[str, list[str]] = field(default_factory=dict)
    #: The rows, as "table:id", that names in the arguments were taken to mean, by `text_key`.
    resolved_names: dict[str, set[str]] = field(default_factory=dict)
    #: For a proposal, the row that each name referred to in the preview. It must be the same at
    #: approval.
    previewed_names: dict[str, str] = field(default_factory=dict)
    #: Whether the policy lets the running operation destroy without asking.
    may_destroy: bool = False
    #: The owner is working in the caller's name, as in an import. Scopes and the policy do not
    #: apply, and the job is audited as a whole.
    is_delegated: bool = False
    #: The arguments that were times in words, by name and value, for the reply to spell out.
    times_in_words: set[tuple[str, str]] = field(default_factory=set)
    #: The decisions of the policy rules that cover the caller, by agent and operation pattern.
    #: They are read on first use, and again after `set_time`.
    rules: dict[tuple[str, str], Any] | None = field(init=False)
    now: str = field(init=False)
    #: Set while changes are being kept for undo.
    undo_log: UndoLog | None = None

    def __post_init__(self) -> None:
        self.set_time(self.moment)

    def set_time(self, moment: datetime) -> None:
        self.moment, self.now, self.rules = moment, format_utc(moment), None
        if self.proposal_id is None:
            self.asked_at = self.now

    @property
    def zone(self) -> tzinfo:
        return self.store.zone

    def wrote(self, table: str, *ids: int | str) -> None:
        """Name rows in the audit trail. Only ids go there, never content."""
        self.written.setdefault(table, []).extend(ids)
        self.shows(table, *ids)

    def shows(self, table: str, *ids: int | str) -> None:
        """Note rows whose content is in the reply, so that erasing one reaches a stored copy."""
        self.mentioned.update(f"{table}:{row_id}" for row_id in ids)

    def erases(self, table: str, row_id: int, texts: list[str]) -> None:
        """Note an erased row, so that the gate blanks its own copies before it commits."""
        self.erased[f"{table}:{row_id}"] = texts

    def destroys(self, loss: str) -> None:
        """Declare that this call loses data, and ask the owner unless the policy allows that."""
        self.losses.append(loss)
        if not self.may_destroy:
            self.ask()

    def ask(self) -> None:
        """Raise `NeedsApproval`, unless this call is already being previewed or approved."""
        if self.proposal_id is None:
            raise NeedsApproval

    @contextmanager
    def undoable(self, name: str) -> Iterator[None]:
        """Keep what is written meanwhile, to any table, so that `revert` can take it back."""
        from ..changes.undo import UndoLog

        outer = self.undo_log
        self.undo_log = log = outer or UndoLog(self.db, self.registry.tables)
        try:
            with log.recording(name):
                yield
        finally:
            self.undo_log = outer
            if outer is None:
                log.close()

    def proposing(self, proposal_id: str, caller: Caller, asked_at: str) -> Context:
        """A fresh context in the same transaction, for running a proposal as its requester."""
        return Context(
            self.store, self.registry, self.db, caller, self.moment, proposal_id, asked_at
        )

    def at(self, moment: datetime) -> Context:
        """A fresh context like this one, at another time."""
        fresh = Context(
            self.store, self.registry, self.db, self.caller, moment, self.proposal_id, self.asked_at
        )
        fresh.previewed_names = self.previewed_names
        return fresh

"""Undoing an approved proposal. Unlike with an import, each row is restored whole or not at all."""

import json
import sqlite3
from collections.abc import Mapping

from ..storage.database import Database, quoted
from ..storage.schema import Role
from .revert import Address, Entry, Reverter, reverting
from .steps import CHANGED, DELETED, DISPLACED, NEEDED, ORPHANED, Reversal, reversal, row_label


def restore(db: Database, roles: Mapping[str, Role], name: str) -> Reversal:
    """Undo the named recording. Rows that cannot be restored keep their entries, for a retry."""
    with reverting(db):
        return _Restorer(db, roles, name).restore()


class _Restorer(Reverter):
    def restore(self) -> Reversal:
        every = [self._entries(action) for action in ("delete", "update", "insert")]
        deleted, updated, added = ([e for e in some if not _is_revision(e)] for some in every)
        kept = {e.address: why for e in updated if (why := self._difference(e))}
        wholes = set(map(self._whole, kept))
        waiting = [entry for entry in updated if self._whole(entry.address) not in wholes]
        # One row can block another through a unique constraint, so what fails is tried again below.
        absent = self._restore(deleted)
        waiting = [entry for entry in waiting if not self._set_back(entry)]
        reported, staying = self._staying(added, set(kept))
        for entry in added:
            if entry.address not in staying:
                self._delete(entry.address)
            elif entry.address in reported:
                kept[entry.address] = CHANGED if self._has_changed(entry) else NEEDED
        absent = self._restore(absent)
        for entry in [*absent, *(entry for entry in waiting if not self._set_back(entry))]:
            has_parents = self._has_parents(entry.address[0], entry.before)
            kept[entry.address] = DISPLACED if has_parents else ORPHANED
        left = set(map(self._whole, kept)) | staying
        unfinished = [e for e in (*deleted, *updated, *added) if self._whole(e.address) in left]
        unfinished += self._restore_revisions(every[0], every[2], left)
        self._db.run(
            "delete from _journal where name = :name "
            "and seq not in (select value from json_each(:left))",
            name=self._name,
            left=json.dumps([entry.seq for entry in unfinished] if kept else []),
        )
        copies = {entry.address: entry.before for entry in (*deleted, *updated)}
        return reversal(
            {
                "table": address[0],
                "label": row_label(
                    table := self._table(address[0]),
                    self._row(address)
                    or dict(zip(table.key, address[1], strict=False)) | copies.get(address, {}),
                ),
                "why": why,
            }
            for address, why in kept.items()
            if self._roles.get(address[0]) not in (Role.LABEL, Role.BOOKKEEPING)
        )

    def _difference(self, entry: Entry) -> str | None:
        if (row := self._row(entry.address)) is None:
            return DELETED
        is_same = all(row.get(k) == value for k, value in entry.after.items() if k != "updated_at")
        return None if is_same else CHANGED

    def _set_back(self, entry: Entry) -> bool:
        if not self._has_parents(entry.address[0], entry.before):
            return False
        where, key = self._where(entry.address)
        assignments = ", ".join(f"{quoted(name)} = ?" for name in entry.before)
        sql = f"update or abort {quoted(entry.address[0])} set {assignments} where {where}"
        try:
            self._execute(sql, (*entry.before.values(), *key))
        except sqlite3.IntegrityError:
            return False
        return True

    def _restore_revisions(
        self, deleted: list[Entry], added: list[Entry], left: set[Address]
    ) -> list[Entry]:
        """Undo the changes to `_revisions`, and return the entries for rows that were left."""
        unfinished = []
        for entry in filter(_is_revision, (*deleted, *added)):
            if revision := entry.before or self._row(entry.address):
                if (revision["table_name"], (revision["row_id"],)) in left:
                    unfinished.append(entry)
                elif entry.before:
                    self._insert("_revisions", entry.before)
                else:
                    self._delete(entry.address)
        return unfinished


def _is_revision(entry: Entry) -> bool:
    return entry.address[0] == "_revisions"

"""Receipts, which record in a scratch file the writes committed to it. This runs in a worker.

A scratch file cannot commit atomically with the main database. After a crash, the receipt shows
whether an approved write or an undo was already applied.
"""

from ..core.storage.database import Database
from .files import RECEIPTS


class Receipts:
    """An open transaction that can only be committed together with a receipt."""

    def __init__(self, db: Database) -> None:
        self._db = db
        db.run(
            f"create table if not exists {RECEIPTS} "
            "(proposal_id text primary key, applied_at text not null) strict, without rowid"
        )

    def has_receipt(self, receipt: str) -> bool:
        sql = f"select 1 from {RECEIPTS} where proposal_id = :id"
        return bool(self._db.value(sql, id=receipt))

    def commit(self, receipt: str, now: str) -> None:
        self._db.run(
            f"insert into {RECEIPTS} (proposal_id, applied_at) values (:id, :now)",
            id=receipt,
            now=now,
        )
        self._db.connection.commit()

"""What an import of an export notes in `_export_rows`, above all which row each record became.

By these, references are followed, an interrupted import resumes, and a second run adds nothing.
"""

from typing import Any

from ...core.operations.ledger import Ledger, digest
from ...core.operations.record_types import SHAPES, Shape

#: In place of a row id, on the notes that an import needs only until it ends.
_MATCHED = -1


def begin(ledger: Ledger) -> bool:
    """Note what the home holds before the import, and say whether it is empty."""
    db = ledger.ctx.db
    db.run(
        "delete from _export_rows where row_id = :matched "
        "and import_id in (select id from imports where state = 'done')",
        matched=_MATCHED,
    )
    highest = {shape.table: last_id(ledger, shape) for shape in SHAPES if shape.has_id}
    for table, row_id in highest.items():
        note(ledger, ("before", ledger.import_id, table), row_id)
    has_history = db.value(
        "select exists (select 1 from proposals) "
        "or exists (select 1 from imports where id != :id and kind = 'export')",
        id=ledger.import_id,
    )
    is_empty = not (any(highest.values()) or has_history)
    note(ledger, ("empty", ledger.import_id), is_empty)
    return is_empty


def last_id(ledger: Ledger, shape: Shape) -> int:
    sql = "select seq from sqlite_sequence where name = :table"
    return ledger.ctx.db.value(sql, table=shape.table) or 0


def last_id_before(ledger: Ledger, shape: Shape) -> int:
    """The highest id that the home had used when the import began."""
    return noted(ledger, ("before", ledger.import_id, shape.table)) or 0


def was_empty(ledger: Ledger) -> bool:
    return bool(noted(ledger, ("empty", ledger.import_id)))


def note_matched(ledger: Ledger, kind: str, row_id: int) -> None:
    note(ledger, ("matched", ledger.import_id, kind, row_id), _MATCHED)


def is_matched(ledger: Ledger, kind: str, row_id: int) -> bool:
    return noted(ledger, ("matched", ledger.import_id, kind, row_id)) is not None


def note(ledger: Ledger, key: tuple[object, ...], row_id: int) -> bool:
    """Whether the key is new. If not, its first note stands."""
    sql = "insert into _export_rows values (:key, :import_id, :row_id) on conflict do nothing"
    return bool(ledger.ctx.db.run(sql, key=digest(key), import_id=ledger.import_id, row_id=row_id))


def noted(ledger: Ledger, key: tuple[object, ...]) -> Any:
    return ledger.ctx.db.value("select row_id from _export_rows where key = :key", key=digest(key))

"""Importing an export's records, and the two record types that describe the export as a whole."""

import sqlite3
from collections.abc import Iterator

from ...core.gate import policy, proposals
from ...core.operations.context import Context
from ...core.operations.ledger import (
    ADDED,
    KNOWN,
    ImportOutcome,
    Ledger,
    drop_matches,
    portable_keys,
)
from ...core.operations.record_types import MALFORMED, Data, RecordType
from ...formats.records import Entry


def import_entry(ledger: Ledger, entry: Entry) -> ImportOutcome:
    try:
        name = entry.data["record"]
        if kind := ledger.ctx.registry.record_types.get(name):
            return kind.load(ledger, entry.data)
        unknown = f"a kind of record that this release does not know: {name:.40}"
        return ImportOutcome("skipped", unknown)
    except MALFORMED as error:
        raise sqlite3.IntegrityError(f"the record is malformed: {error!r:.200}") from error


class _Home(RecordType):
    def records(self, ctx: Context) -> Iterator[Data]:
        yield {"strict": policy.is_strict(ctx)}

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        """Note which ids the home has used, and whether it is empty. This is the first record."""
        db, kinds = ledger.ctx.db, ledger.ctx.registry.record_types.values()
        others = db.rows(
            "select id, state from imports where id != :id and kind = 'export'", id=ledger.import_id
        )
        drop_matches(db, [one["id"] for one in others if one["state"] == "done"])
        highest = {kind.table: db.last_id(kind.table) for kind in kinds if kind.has_id}
        for table, row_id in highest.items():
            ledger.note("before", ledger.import_id, table, row_id=row_id)
        is_empty = not (any(highest.values()) or others or proposals.any_exist(ledger.ctx))
        ledger.note("empty", ledger.import_id, row_id=is_empty)
        for kind in kinds:
            if is_empty and kind.is_preset:
                kind.clear(db)
        if data["strict"] and ledger.note("strict", row_id=1):
            db.set_state("strict", "on")
        return ADDED if is_empty else KNOWN


class _Imported(RecordType):
    """The exported home's ledger keys, so that files it imported add nothing here either."""

    def records(self, ctx: Context) -> Iterator[Data]:
        return ({"keys": keys} for keys in portable_keys(ctx.db))

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        is_empty = ledger.was_empty
        added = sum(
            ledger.note_digest(bytes.fromhex(key), row_id)
            for key, row_id in data["keys"].items()
            if is_empty or row_id is None
        )
        return ADDED if added else KNOWN


RECORD_TYPES = (
    _Home("home", "", "strict", position=0),
    _Imported("imported", "", "keys", position=95),
)

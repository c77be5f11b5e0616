"""Handing records to their importers, in batches where possible, so that a bad one fails alone."""

import sqlite3
from collections.abc import Hashable, Iterator, Mapping
from itertools import groupby

from ...core.errors import Conflict, InvalidInput, LimitExceeded
from ...core.operations.context import NeedsApproval
from ...core.operations.ledger import Importer, ImportOutcome, Ledger
from ...core.operations.record_types import MALFORMED
from ...formats.records import Entry, Person, Record

#: The errors that are one record's fault. Any other, such as a full disk, stops the import.
_REFUSED = (sqlite3.IntegrityError, InvalidInput, Conflict, LimitExceeded)


def write_records(
    ledger: Ledger, importers: Mapping[type, Importer], records: list[Record]
) -> Iterator[ImportOutcome]:
    """Store the records in order, and yield what became of each."""
    for kind, group in groupby(records, lambda record: _batch_kind(ledger, record)):
        alike = list(group)
        outcomes = _write_together(ledger, importers, alike) if kind else None
        yield from outcomes or (_write_alone(ledger, importers, record) for record in alike)
        if kind:
            # Records of another kind may look these up through an index, such as by name.
            ledger.ctx.registry.refresh(ledger.ctx.db)


def _batch_kind(ledger: Ledger, record: Record) -> Hashable:
    """Return what the records of one batch have in common, or None for one that goes alone.

    A batch may be rolled back and written again, so its importer must change only rows. That
    leaves out an export's records that have no table of ours, some of which create tables.
    """
    if isinstance(record, Entry) and isinstance(record.data, dict):
        kind = ledger.ctx.registry.record_types.get(str(record.data.get("record")))
        return kind if kind and kind.table else None
    return Person if isinstance(record, Person) else None


def _write_together(
    ledger: Ledger, importers: Mapping[type, Importer], records: list[Record]
) -> list[ImportOutcome] | None:
    """Store all of the records, or none of them and return None."""
    importer = importers[type(records[0])]
    warning_counts = [len(record.warnings) for record in records]
    try:
        with ledger.batch():
            return [importer(ledger, record) for record in records]
    except (*_REFUSED, *MALFORMED, NeedsApproval):
        for record, count in zip(records, warning_counts, strict=True):
            del record.warnings[count:]
        return None


def _write_alone(
    ledger: Ledger, importers: Mapping[type, Importer], record: Record
) -> ImportOutcome:
    try:
        with ledger.ctx.db.savepoint():
            return importers[type(record)](ledger, record)
    except _REFUSED as error:
        record.warnings.append(getattr(error, "message", str(error)))
        return ImportOutcome("skipped", "could not be stored")
    except NeedsApproval:
        return ImportOutcome("skipped", "would change a memory that is pinned, or that you wrote")

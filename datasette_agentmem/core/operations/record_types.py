"""Declaring how a table is exported, and how it is imported into a home that may not be empty.

The names of record types and their fields are the export's file format, so they must stay the same
when a table changes. An imported record keeps its id unless the home has already used that id.
"""

import json
import sqlite3
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from typing import Any

from ..storage.database import Database
from ..text.jsonable import to_jsonable
from .context import Context
from .ledger import ADDED, ALREADY, KNOWN, UPDATED, ImportOutcome, Ledger, digest

#: A record of an export, or a row of a table.
Data = dict[str, Any]
DIFFERENT = ImportOutcome("skipped", "differs from this home's, which is kept")
#: The errors that a record raises if it lacks a field, or has a value of the wrong type.
MALFORMED = (
    *(KeyError, TypeError, ValueError, AttributeError, OverflowError),
    *(sqlite3.ProgrammingError, sqlite3.InterfaceError),
)
_to_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True, eq=False)
class RecordType:
    """One kind of record in an export. Subclass it if the default behaviour is not enough.

    `names` lists the record's fields. That, and every other list of fields, is a string of names
    separated by spaces.
    """

    name: str
    table: str
    names: str
    _: KW_ONLY
    #: The fields that identify the record in any home. If it has no id, they are the table's key.
    identity: str = ""
    #: The fields that hold the id of a record of another type, each with that type's name.
    refers: dict[str, str] = field(default_factory=dict)
    #: The fields of a unique constraint. An existing row with the same values is the same row.
    unique: str = ""
    #: If the matching row differs in one of these fields, the import's report says so.
    compared: str = ""
    #: The fields that are stored as JSON text, and those that are stored as 0 or 1.
    nested: str = ""
    flags: str = ""
    order: str = ""
    where: str = "true"
    #: Lower positions come first in the file, and equal ones in the order of the subjects.
    position: int = 50
    #: Whether it mentions ids that cannot be translated. If so, it is imported only into an empty
    #: home.
    is_history: bool = False
    #: Whether a new home starts with default rows. In an empty home, the export's rows replace
    #: them.
    is_preset: bool = False

    @cached_property
    def fields(self) -> list[str]:
        return self.names.split()

    @cached_property
    def has_id(self) -> bool:
        """Whether its rows have ids of their own, which may differ in another home."""
        return self.fields[:1] == ["id"] and not (self.is_history or "id" in self.refers)

    def records(self, ctx: Context) -> Iterator[Data]:
        order = self.order or ("id" if self.has_id else ", ".join(self.identity.split()))
        for number, row in enumerate(self.read(ctx.db, f"{self.where} order by {order}"), 1):
            yield row | self.parts(ctx.db, row) if self.identity else {"number": number} | row

    def parts(self, db: Database, row: Data) -> Data:
        """Return the record's additional fields, which come from other tables."""
        return {}

    def read(self, db: Database, where: str, **params: Any) -> Iterator[Data]:
        nested, flags = self.nested.split(), self.flags.split()
        sql = f"select {', '.join(self.fields)} from {self.table} where {where}"
        for values in db.connection.execute(sql, params):
            row = dict(zip(self.fields, values, strict=True))
            row.update({name: json.loads(row[name]) for name in nested if row[name] is not None})
            row.update({name: bool(row[name]) for name in flags})
            yield row

    def row(self, data: Data) -> Data:
        """Convert a record to a row of its table. A missing field gets the column's default."""
        row = {name: data[name] for name in self.fields if name in data}
        for name in self.nested.split():
            if row.get(name) is not None:
                row[name] = to_jsonable(_to_json(row[name]))
        return row

    def clear(self, db: Database) -> None:
        db.run(f"delete from {self.table}")

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        """Import one record, translating its references to the ids that they have in this home."""
        row = self.row(data)
        if self.has_id and type(data["id"]) is not int:
            raise TypeError("its id is not a whole number")
        for name, kind in self.refers.items():
            if row.get(name) is not None:
                row[name] = ledger.ctx.registry.record_types[kind].id_here(ledger, row[name])
                if row[name] is None and name in self.identity.split():
                    return ImportOutcome("skipped", f"belongs to a {kind} that is not here")
        key = digest((self.name, data.get("id", data.get("number")), *self.identify(row, data)))
        if found := ledger.find_digest(key):
            row_id, outcome = found[0] or 0, ALREADY
        else:
            row_id, outcome = self.store(ledger, row, data)
            ledger.queue_digest(key, row_id, portable=False)
        if self.has_id:
            if outcome in (ALREADY, KNOWN, UPDATED):
                ledger.note_matched(self.name, row_id)
                is_different = outcome is not UPDATED and self._differs(ledger, row_id, row)
                outcome = DIFFERENT if is_different else outcome
            row_id = self.current_id(ledger, row_id)
            if row_id != data["id"] or self.name in ledger.ctx.registry.referred_to:
                id_key = digest(("id", ledger.import_id, self.name, data["id"]))
                ledger.queue_digest(id_key, row_id, portable=False)
        return outcome

    def id_here(self, ledger: Ledger, exported_id: int) -> int | None:
        """Return this home's id for an exported record, or None if it has no row here."""
        row_id = ledger.noted("id", ledger.import_id, self.name, exported_id)
        if row_id is None and self.name not in ledger.ctx.registry.referred_to:
            row_id = exported_id
        if ledger.queue.is_waiting(self.table):
            ledger.queue.flush()
        found: int | None = ledger.ctx.db.value(
            f"select id from {self.table} where id = :id", id=row_id
        )
        return found

    def identify(self, row: Data, data: Data) -> list[Any]:
        return [row.get(name) for name in self.identity.split() or row]

    def store(self, ledger: Ledger, row: Data, data: Data) -> tuple[int, ImportOutcome]:
        """Match or add a record that has not been imported before.

        Returns the row's id, or 0 if it has none, and the outcome.
        """
        db, before = ledger.ctx.db, self.has_id and ledger.last_id_before(self.table)
        if before and (same := self.find(ledger, dict.fromkeys(self.fields) | row, data, before)):
            return same, UPDATED if self.fill(ledger, same, row, data) else KNOWN
        if reason := self.refusal(ledger, row, data):
            return 0, ImportOutcome("skipped", reason)
        if not self.has_id:
            changes = ", ".join(f"{name} = excluded.{name}" for name in row)
            replaces = ledger.was_empty and not self.is_history
            otherwise = f"on conflict do {f'update set {changes}' if replaces else 'nothing'}"
            return 0, ADDED if db.insert_row(self.table, row, otherwise) else KNOWN
        add_parts = partial(self.add_parts, ledger, data=data)
        return ledger.queue.insert_parent(self.table, row, add_parts), ADDED

    def find(self, ledger: Ledger, row: Data, data: Data, before: int) -> int | None:
        """Return the id of an existing row that matches the record.

        `before` is the highest id that the table had used when the import began.
        """
        db, unique = ledger.ctx.db, self.unique.split()
        if unique and row[unique[0]] is not None:
            where = " and ".join(f"{name} = :{name}" for name in unique)
            found: int | None = db.value(f"select id from {self.table} where {where}", **row)
            return found
        where = " and ".join(f"{name} is :{name}" for name in self.identity.split())
        sql = (
            f"select id from {self.table} where {where} and +id <= :_last order by +id != :id, +id"
        )
        # Several rows can be identical, so each is matched with only one record.
        alike = db.column(sql, _last=before, **row)
        return next((one for one in alike if not ledger.is_matched(self.name, one)), None)

    def fill(self, ledger: Ledger, row_id: int, row: Data, data: Data) -> bool:
        """Add missing values to the row that `find` matched, and return whether there were any."""
        return False

    def refusal(self, ledger: Ledger, row: Data, data: Data) -> str | None:
        """Return the reason to skip a new record, or None to import it."""
        if self.is_history and not ledger.was_empty:
            return "proposals, the audit trail and reflections go only into an empty home"
        return None

    def add_parts(self, ledger: Ledger, row_id: int, data: Data) -> None:
        """Store the fields that `parts` exported. This is called once the row exists."""

    def current_id(self, ledger: Ledger, row_id: int) -> int:
        """Return the id that references to a row should use now, such as after a merge."""
        return row_id

    def _differs(self, ledger: Ledger, row_id: int, row: Data) -> bool:
        if not (names := [name for name in self.compared.split() if row.get(name)]):
            return False
        sql = f"select {', '.join(names)} from {self.table} where id = :id"
        ours = ledger.ctx.db.one(sql, id=row_id) or row
        read = {name: json.loads if name in self.nested.split() else str for name in names}
        return any(not ours[n] or read[n](ours[n]) != read[n](row[n]) for n in names)

"""How a table goes into the export, and comes back into a home that may have rows of its own.

The names of types and fields are the file's format. When a table changes, its type changes how it
is read and written, and keeps these names. A record keeps its id unless the home has used that id.
"""

import json
from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, partial
from typing import Any

from ..storage.database import Database
from ..text.jsonable import to_jsonable
from .context import Context
from .ledger import ADDED, ALREADY, KNOWN, UPDATED, ImportOutcome, Ledger, digest

#: A record, or a row.
Data = dict[str, Any]
DIFFERENT = ImportOutcome("skipped", "differs from this home's, which is kept")
_to_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True, eq=False)
class RecordType:
    """Each list of fields is their names, with spaces between. Subclass it for anything more."""

    name: str
    table: str
    names: str
    _: KW_ONLY
    #: The fields by which it is known again. Where there is no id, they are the table's key.
    identity: str = ""
    #: The fields that hold the id of a record of another type, each with that type's name.
    refers: dict[str, str] = field(default_factory=dict)
    #: Fields that only one row may have, so that a row with the same ones is the same row.
    unique: str = ""
    #: Fields whose difference between two homes is worth a line in the report.
    compared: str = ""
    #: The fields that are stored as JSON text, and those that are stored as 0 or 1.
    nested: str = ""
    flags: str = ""
    order: str = ""
    where: str = "true"
    #: Lower positions come first in the file, and equal ones in the order of the subjects.
    position: int = 50
    #: It speaks of rows by ids that cannot be translated, so it suits only an empty home.
    is_history: bool = False
    #: Every home starts with some, and the owner may have taken any of those out.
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
        """Further fields of a record, from other tables."""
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
        """A record's fields as its table holds them. One that is left out takes its default."""
        row = {name: data[name] for name in self.fields if name in data}
        for name in self.nested.split():
            if row.get(name) is not None:
                row[name] = to_jsonable(_to_json(row[name]))
        return row

    def clear(self, db: Database) -> None:
        db.run(f"delete from {self.table}")

    def load(self, ledger: Ledger, data: Data) -> ImportOutcome:
        """Bring one record in."""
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
        """The row that a record of this type has become, if it is still there."""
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
        """Match or add a record that no import has brought before. Returns its id, or 0."""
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
        """The id of the same row, if it is among those up to `before`."""
        db, unique = ledger.ctx.db, self.unique.split()
        if unique and row[unique[0]] is not None:
            where = " and ".join(f"{name} = :{name}" for name in unique)
            found: int | None = db.value(f"select id from {self.table} where {where}", **row)
            return found
        where = " and ".join(f"{name} is :{name}" for name in self.identity.split())
        sql = (
            f"select id from {self.table} where {where} and +id <= :_last order by +id != :id, +id"
        )
        # Rows can be alike in every field, so each stands for one record only.
        alike = db.column(sql, _last=before, **row)
        return next((one for one in alike if not ledger.is_matched(self.name, one)), None)

    def fill(self, ledger: Ledger, row_id: int, row: Data, data: Data) -> bool:
        """Give the row that `find` found what it lacks, and say whether it lacked anything."""
        return False

    def refusal(self, ledger: Ledger, row: Data, data: Data) -> str | None:
        """Why a new record is not wanted in this home."""
        if self.is_history and not ledger.was_empty:
            return "proposals, the audit trail and reflections go only into an empty home"
        return None

    def add_parts(self, ledger: Ledger, row_id: int, data: Data) -> None:
        """Store what `parts` exported."""

    def current_id(self, ledger: Ledger, row_id: int) -> int:
        """The row that references to this one should now lead to."""
        return row_id

    def _differs(self, ledger: Ledger, row_id: int, row: Data) -> bool:
        if not (names := [name for name in self.compared.split() if row.get(name)]):
            return False
        sql = f"select {', '.join(names)} from {self.table} where id = :id"
        ours = ledger.ctx.db.one(sql, id=row_id) or row
        read = {name: json.loads if name in self.nested.split() else str for name in names}
        return any(not ours[n] or read[n](ours[n]) != read[n](row[n]) for n in names)

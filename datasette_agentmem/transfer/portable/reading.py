"""Bringing an export's records into a home, which may have rows of its own.

A record keeps its id unless the home has used that id.
"""

import json
import sqlite3
from typing import Any

from ...core.operations.ledger import ADDED, ALREADY, UPDATED, ImportOutcome, Ledger
from ...core.operations.record_types import (
    CONTACT,
    DETAILS,
    MEMORY,
    MEMORY_LISTS,
    PHONE,
    POLICY,
    PRESETS,
    SHAPES,
    SUPERSESSION,
    Data,
    Shape,
    is_json,
)
from ...core.storage.database import insert_sql
from ...core.text.jsonable import to_jsonable
from ...crm.addresses import surviving
from ...crm.importing import fill
from ...crm.tags import add_tags
from ...formats.records import Entry, Person
from ...memory.tombstones import Tombstones
from . import notes
from .matching import find_same, first_text

KNOWN = ImportOutcome("skipped", "already here")
DIFFERENT = ImportOutcome("skipped", "differs from this home's, which is kept")

_BY_TYPE = {shape.type: shape for shape in SHAPES}
_REFERRED_TO = {kind for shape in SHAPES for kind in shape.refers.values()}
#: Fields whose difference between two homes is worth a line in the report.
_TELLING = {
    "memory": ["text"],
    "task": ["status", "payload"],
    "content_item": ["status", "notes"],
    "contact": ["name", "company", "title", "location", "notes"],
}
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


def import_entry(ledger: Ledger, entry: Entry) -> ImportOutcome:
    try:
        kind = entry.data["record"]
        if kind in _BY_TYPE:
            return _record(ledger, _BY_TYPE[kind], entry.data)
        if kind in _OTHERS:
            return _OTHERS[kind](ledger, entry.data)
        return ImportOutcome(
            "skipped", f"a kind of record that this release does not know: {kind:.40}"
        )
    except (*_MALFORMED, sqlite3.ProgrammingError, sqlite3.InterfaceError) as error:
        raise sqlite3.IntegrityError(f"the record is malformed: {error!r:.200}") from error


def _home(ledger: Ledger, data: Data) -> ImportOutcome:
    """The first record."""
    db, is_empty = ledger.ctx.db, notes.begin(ledger)
    for shape in PRESETS if is_empty else ():
        db.run(f"delete from {shape.table}")
    if data["strict"] and notes.note(ledger, ("strict",), 1):
        db.run("update _state set value = 'on' where key = 'strict'")
    return ADDED if is_empty else KNOWN


def _record(ledger: Ledger, shape: Shape, data: Data) -> ImportOutcome:
    row = _row(shape, data)
    for name, kind in shape.refers.items():
        if row.get(name) is not None:
            row[name] = notes.noted(ledger, ("id", ledger.import_id, kind, row[name]))
            table = _BY_TYPE[kind].table
            if not ledger.ctx.db.value(f"select 1 from {table} where id = :id", id=row[name]):
                row[name] = None
                if name in shape.identity.split():
                    return ImportOutcome("skipped", f"belongs to a {kind} that is not here")
    key = (shape.type, data.get("id", data.get("number")), *_identity(shape, row, data))
    if (row_id := notes.noted(ledger, key)) is not None:
        outcome = ALREADY
    elif shape is SUPERSESSION:
        row_id, outcome = 0, _supersede(ledger, row)
    elif shape.has_id:
        row_id, outcome = _numbered(ledger, shape, row, data)
    else:
        row_id, outcome = 0, _keyed(ledger, shape, row)
    notes.note(ledger, key, row_id)
    if shape.has_id and outcome in (ALREADY, KNOWN, UPDATED):
        notes.note_matched(ledger, shape.type, row_id)
        if outcome is not UPDATED and _differs(ledger, shape, row | {"id": row_id}):
            outcome = DIFFERENT
    if shape.type in _REFERRED_TO:
        current = surviving(ledger.ctx, row_id) if shape is CONTACT else row_id
        notes.note(ledger, ("id", ledger.import_id, shape.type, data["id"]), current)
    return outcome


def _identity(shape: Shape, row: Data, data: Data) -> list[Any]:
    values = [row.get(name) for name in shape.identity.split() or row]
    if shape is MEMORY:
        values.append(first_text(data))
    return values


def _differs(ledger: Ledger, shape: Shape, row: Data) -> bool:
    if not (names := [name for name in _TELLING.get(shape.type, ()) if row.get(name)]):
        return False
    sql = f"select {', '.join(names)} from {shape.table} where id = :id"
    ours = ledger.ctx.db.one(sql, id=row["id"]) or row
    read = {name: json.loads if is_json(name) else str for name in names}
    return any(not ours[n] or read[n](ours[n]) != read[n](row[n]) for n in names)


def _numbered(ledger: Ledger, shape: Shape, row: Data, data: Data) -> tuple[int, ImportOutcome]:
    before = notes.last_id_before(ledger, shape)
    if before and (same := find_same(ledger, shape, row, data, before)):
        is_filled = shape is CONTACT and _fill_contact(ledger, same, row, data)
        return same, UPDATED if is_filled else KNOWN
    if shape is MEMORY and _was_forgotten(ledger, data):
        return 0, ImportOutcome("skipped", "forgotten")
    if shape is MEMORY and before and _is_unwanted_summary(ledger, data):
        return 0, ImportOutcome("skipped", "a summary, which this home makes from the episodes")
    if row["id"] <= notes.last_id(ledger, shape):
        del row["id"]
    row_id = ledger.journal.insert(shape.table, **row)
    if shape is CONTACT:
        _add_to_contact(ledger, row_id, data)
    elif shape is MEMORY:
        _add_to_memory(ledger, row_id, data)
    return row_id, ADDED


def _keyed(ledger: Ledger, shape: Shape, row: Data) -> ImportOutcome:
    is_empty = notes.was_empty(ledger)
    if shape.is_history and not is_empty:
        return ImportOutcome(
            "skipped", "proposals, the audit trail and reflections go only into an empty home"
        )
    if shape is POLICY and row["decision"] == "allow" and not is_empty:
        return ImportOutcome("skipped", "a rule that would let an agent do more in this home")
    # Its receipt is not in the export, so nothing could tell whether it had been applied.
    if shape.type == "proposal" and row["state"] == "approved":
        row["state"] = "expired"
    if shape.type == "memory_link" and not is_empty and not _summarise(ledger, row):
        return KNOWN
    if shape.type == "tag":
        is_known = ledger.ctx.db.value("select 1 from tags where name = :name", **row)
        return KNOWN if is_known or not ledger.journal.insert("tags", **row) else ADDED
    changes = ", ".join(f"{name} = excluded.{name}" for name in row)
    otherwise = f"update set {changes}" if is_empty and not shape.is_history else "nothing"
    return ADDED if _insert(ledger, shape.table, row, f"on conflict do {otherwise}") else KNOWN


def _is_unwanted_summary(ledger: Ledger, data: Data) -> bool:
    """It may quote an episode that this home has forgotten, or double a summary that it has."""
    period = (data.get("details") or {}).get("period")
    sql = """
        select 1 from _forgotten union all
        select 1 from memory_episodes cross join _memory_index using (memory_id)
        where period = :period and project is :project and memory_id <= :before limit 1
        """
    before = notes.last_id_before(ledger, MEMORY)
    where = {"period": period, "project": data.get("project"), "before": before}
    return bool(period and ledger.ctx.db.value(sql, **where))


def _summarise(ledger: Ledger, link: Data) -> bool:
    """Whether to keep a link. Consolidation, and not an import, adds to this home's summaries."""
    db = ledger.ctx.db
    if not db.value("select period from memory_episodes where memory_id = :memory_id", **link):
        return True
    if link["memory_id"] <= notes.last_id_before(ledger, MEMORY):
        return False
    db.run("update memory_episodes set consolidated = 1 where memory_id = :linked_id", **link)
    return True


def _supersede(ledger: Ledger, row: Data) -> ImportOutcome:
    memory_id = row.pop("id")
    if ledger.ctx.db.value("select superseded_by from memories where id = :id", id=memory_id):
        return KNOWN
    ledger.journal.update("memories", memory_id, **row)
    return ADDED


def _was_forgotten(ledger: Ledger, data: Data) -> bool:
    tombstones = Tombstones(ledger.ctx, data.get("agent") if data.get("private") else None)
    turn_key = (data.get("details") or {}).get("turn_key")
    return tombstones.has_text(data["text"]) or bool(turn_key and tombstones.has_turn(turn_key))


def _fill_contact(ledger: Ledger, contact_id: int, row: Data, data: Data) -> bool:
    """Add to a contact that this home got elsewhere. One with the same uid is left as it is."""
    contact = ledger.ctx.db.one("select * from contacts where id = :id", id=contact_id)
    own = ("id", "uid", "extra", "agent", "created_at", "updated_at")
    person = Person(
        fields={name: value for name, value in row.items() if value and name not in own},
        emails=data.get("emails", []),
        phones=[phone["original"] for phone in data.get("phones", ())],
        tags=data.get("tags", []),
        extra=data.get("extra", {}),
    )
    is_another = contact is not None and contact["uid"] != row["uid"]
    return is_another and fill(ledger, contact, person, is_new=False)


def _add_to_contact(ledger: Ledger, contact_id: int, data: Data) -> None:
    for email in data.get("emails", ()):
        ledger.journal.insert("contact_emails", contact_id=contact_id, email=email)
    for phone in data.get("phones", ()):
        ledger.journal.insert(PHONE.table, contact_id=contact_id, **_row(PHONE, phone))
    add_tags(ledger.ctx, ledger.journal, contact_id, data.get("tags", ()))


def _add_to_memory(ledger: Ledger, memory_id: int, data: Data) -> None:
    if data.get("details"):
        shape = DETAILS[data["kind"]]
        details = _row(shape, data["details"])
        # In a used home it counts as summarised only if its summary comes in too.
        if details.get("consolidated") and notes.last_id_before(ledger, MEMORY):
            details["consolidated"] = False
        _insert(ledger, shape.table, {"memory_id": memory_id, **details})
    for shape in MEMORY_LISTS:
        for item in data.get(shape.type, ()):
            ledger.journal.insert(shape.table, memory_id=memory_id, **_row(shape, item))
    if at := data.get("last_accessed_at"):
        sql = "update _memory_index set accessed_at = :at where memory_id = :id"
        ledger.ctx.db.run(sql, id=memory_id, at=at)


def _forgotten(ledger: Ledger, data: Data) -> ImportOutcome:
    db, credentials = ledger.ctx.db, ledger.ctx.store.credentials
    if not db.value("select 1 from _forgotten limit 1") and 0 < len(data["key"].encode()) <= 64:
        credentials.set_secret("forgetting_key", data["key"])
    if credentials.secret("forgetting_key") != data["key"]:
        return ImportOutcome("skipped", "another home's list of forgotten memories")
    sql = (
        "insert into _forgotten select value from json_each(:all) where true on conflict do nothing"
    )
    return ADDED if db.run(sql, all=json.dumps(data["hashes"])) else KNOWN


def _imported(ledger: Ledger, data: Data) -> ImportOutcome:
    """What other imports have brought in, so that their files add nothing here either."""
    is_empty = notes.was_empty(ledger)
    added = sum(
        _insert(
            ledger,
            "_import_keys",
            {"key": bytes.fromhex(key), "import_id": ledger.import_id, "row_id": row_id},
            "on conflict do nothing",
        )
        for key, row_id in data["keys"].items()
        if is_empty or row_id is None
    )
    return ADDED if added else KNOWN


_OTHERS = {"home": _home, "forgotten": _forgotten, "imported": _imported}


def _row(shape: Shape, data: Data) -> Data:
    """The fields of a record as its table holds them. One that is left out takes its default."""
    row = {name: data[name] for name in shape.fields if name in data}
    for name, value in row.items():
        if is_json(name) and value is not None:
            row[name] = to_jsonable(json.dumps(value, ensure_ascii=False))
    return row


def _insert(ledger: Ledger, table: str, row: Data, otherwise: str = "") -> int:
    return ledger.ctx.db.run(f"{insert_sql(table, row)} {otherwise}", **row)

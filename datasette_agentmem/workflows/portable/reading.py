"""Bringing an export's records into a home, which may have rows of its own.

A record keeps its id unless the home has used that id. `_export_rows` remembers which row each
record became, so that references can be followed and a second run adds nothing.
"""

import json
import sqlite3
from typing import Any

from ...core.plain import plain
from ...crm.addresses import holders, surviving
from ...crm.names import could_be_one_person
from ...crm.tags import add_tags
from ...formats.records import Entry, Person
from ...memory.index import text_key
from ...memory.tombstones import Tombstones
from ..importing.ledger import ALREADY, Ledger, Outcome, digest
from ..importing.people import fill
from .shapes import (
    CONTACT,
    DETAILS,
    MEMORY,
    MEMORY_LISTS,
    PHONE,
    POLICY,
    PRESETS,
    SHAPES,
    SUPERSESSION,
    Shape,
    is_json,
)

Data = dict[str, Any]

ADDED, UPDATED = Outcome("added"), Outcome("updated")
KNOWN = Outcome("skipped", "already here")
DIFFERENT = Outcome("skipped", "differs from this home's, which is kept")

_BY_TYPE = {shape.type: shape for shape in SHAPES}
_REFERRED_TO = {kind for shape in SHAPES for kind in shape.refers.values()}
_COUNTED = [shape.table for shape in SHAPES if shape.has_id]
#: Fields that only one row may have, so that a row with the same ones is the same row.
_UNIQUE = {
    "task": ["dedupe_key"],
    "content_item": ["external_id"],
    "model_call": ["call_id", "model"],
}
#: Fields whose difference between two homes is worth a line in the report.
_TELLING = {
    "memory": ["text"],
    "task": ["status", "payload"],
    "content_item": ["status", "notes"],
    "contact": ["name", "company", "title", "location", "notes"],
}
#: In place of a row id, on the notes that an import needs only until it ends.
_MATCHED = -1
_MALFORMED = (KeyError, TypeError, ValueError, AttributeError, OverflowError)


def import_entry(ledger: Ledger, entry: Entry) -> Outcome:
    try:
        kind = entry.data["record"]
        if kind in _BY_TYPE:
            return _record(ledger, _BY_TYPE[kind], entry.data)
        if kind in _OTHERS:
            return _OTHERS[kind](ledger, entry.data)
        return Outcome("skipped", f"a kind of record that this release does not know: {kind:.40}")
    except (*_MALFORMED, sqlite3.ProgrammingError, sqlite3.InterfaceError) as error:
        raise sqlite3.IntegrityError(f"the record is malformed: {error!r:.200}") from error


def _home(ledger: Ledger, data: Data) -> Outcome:
    """The first record. It notes what the home held before, which a resumed import needs too."""
    db = ledger.ctx.db
    db.run(
        "delete from _export_rows where row_id = :matched "
        "and import_id in (select id from imports where state = 'done')",
        matched=_MATCHED,
    )
    used = "select coalesce(max(seq), 0) from sqlite_sequence where name = :table"
    highest = {table: db.value(used, table=table) for table in _COUNTED}
    for table, row_id in highest.items():
        _note(ledger, ("before", ledger.import_id, table), row_id)
    has_history = db.value(
        "select exists (select 1 from proposals) "
        "or exists (select 1 from imports where id != :id and kind = 'export')",
        id=ledger.import_id,
    )
    is_empty = not (any(highest.values()) or has_history)
    _note(ledger, ("empty", ledger.import_id), is_empty)
    for shape in PRESETS if is_empty else ():
        db.run(f"delete from {shape.table}")
    if data["strict"] and _note(ledger, ("strict",), 1):
        db.run("update _state set value = 'on' where key = 'strict'")
    return ADDED if is_empty else KNOWN


def _record(ledger: Ledger, shape: Shape, data: Data) -> Outcome:
    row = _row(shape, data)
    for name, kind in shape.refers.items():
        if row.get(name) is not None:
            row[name] = _noted(ledger, ("id", ledger.import_id, kind, row[name]))
            table = _BY_TYPE[kind].table
            if not ledger.ctx.db.value(f"select 1 from {table} where id = :id", id=row[name]):
                row[name] = None
                if name in shape.identity.split():
                    return Outcome("skipped", f"belongs to a {kind} that is not here")
    key = (shape.type, data.get("id", data.get("number")), *_identity(shape, row, data))
    if (row_id := _noted(ledger, key)) is not None:
        outcome = ALREADY
    elif shape is SUPERSESSION:
        row_id, outcome = 0, _supersede(ledger, row)
    elif shape.has_id:
        row_id, outcome = _numbered(ledger, shape, row, data)
    else:
        row_id, outcome = 0, _keyed(ledger, shape, row)
    _note(ledger, key, row_id)
    if shape.has_id and outcome in (ALREADY, KNOWN, UPDATED):
        _note(ledger, ("matched", ledger.import_id, shape.type, row_id), _MATCHED)
        if outcome is not UPDATED and _differs(ledger, shape, row | {"id": row_id}):
            outcome = DIFFERENT
    if shape.type in _REFERRED_TO:
        current = surviving(ledger.ctx, row_id) if shape is CONTACT else row_id
        _note(ledger, ("id", ledger.import_id, shape.type, data["id"]), current)
    return outcome


def _identity(shape: Shape, row: Data, data: Data) -> list[Any]:
    values = [row.get(name) for name in shape.identity.split() or row]
    if shape is MEMORY:
        values.append(_first_text(data))
    return values


def _first_text(memory: Data) -> Any:
    """As it was first said, by which a memory that has been edited since is known again."""
    earlier = [event["before"].get("text") for event in memory.get("history", ())]
    return next(filter(None, earlier), memory["text"])


def _differs(ledger: Ledger, shape: Shape, row: Data) -> bool:
    if not (names := [name for name in _TELLING.get(shape.type, ()) if row.get(name)]):
        return False
    sql = f"select {', '.join(names)} from {shape.table} where id = :id"
    ours = ledger.ctx.db.one(sql, id=row["id"]) or row
    read = {name: json.loads if is_json(name) else str for name in names}
    return any(not ours[n] or read[n](ours[n]) != read[n](row[n]) for n in names)


def _before(ledger: Ledger, shape: Shape) -> int:
    """The highest id that the home had used when the import began."""
    return _noted(ledger, ("before", ledger.import_id, shape.table)) or 0


def _is_matched(ledger: Ledger, kind: str, row_id: int) -> bool:
    return _noted(ledger, ("matched", ledger.import_id, kind, row_id)) is not None


def _numbered(ledger: Ledger, shape: Shape, row: Data, data: Data) -> tuple[int, Outcome]:
    db = ledger.ctx.db
    if before := _before(ledger, shape):
        find = {"contact": _same_contact, "memory": _same_memory}.get(shape.type, _same_row)
        if same := find(ledger, shape, row | {"before": before}, data):
            is_filled = shape is CONTACT and _fill_contact(ledger, same, row, data)
            return same, UPDATED if is_filled else KNOWN
    if shape is MEMORY and _was_forgotten(ledger, data):
        return 0, Outcome("skipped", "forgotten")
    if shape is MEMORY and before and _is_unwanted_summary(ledger, data):
        return 0, Outcome("skipped", "a summary, which this home makes from the episodes")
    used = db.value("select seq from sqlite_sequence where name = :table", table=shape.table)
    if row["id"] <= (used or 0):
        del row["id"]
    row_id = ledger.journal.insert(shape.table, **row)
    if shape is CONTACT:
        _add_to_contact(ledger, row_id, data)
    elif shape is MEMORY:
        _add_to_memory(ledger, row_id, data)
    return row_id, ADDED


def _keyed(ledger: Ledger, shape: Shape, row: Data) -> Outcome:
    is_empty = _noted(ledger, ("empty", ledger.import_id))
    if shape.is_history and not is_empty:
        return Outcome(
            "skipped", "proposals, the audit trail and reflections go only into an empty home"
        )
    if shape is POLICY and row["decision"] == "allow" and not is_empty:
        return Outcome("skipped", "a rule that would let an agent do more in this home")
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
    before = _before(ledger, MEMORY)
    where = {"period": period, "project": data.get("project"), "before": before}
    return bool(period and ledger.ctx.db.value(sql, **where))


def _summarise(ledger: Ledger, link: Data) -> bool:
    """Whether to keep a link. Consolidation, and not an import, adds to this home's summaries."""
    db = ledger.ctx.db
    if not db.value("select period from memory_episodes where memory_id = :memory_id", **link):
        return True
    if link["memory_id"] <= _before(ledger, MEMORY):
        return False
    db.run("update memory_episodes set consolidated = 1 where memory_id = :linked_id", **link)
    return True


def _supersede(ledger: Ledger, row: Data) -> Outcome:
    memory_id = row.pop("id")
    if ledger.ctx.db.value("select superseded_by from memories where id = :id", id=memory_id):
        return KNOWN
    ledger.journal.update("memories", memory_id, **row)
    return ADDED


def _same_row(ledger: Ledger, shape: Shape, row: Data, data: Data) -> int | None:
    db, unique = ledger.ctx.db, _UNIQUE.get(shape.type, [])
    row = dict.fromkeys(shape.fields) | row
    if unique and row.get(unique[0]) is not None:
        where = " and ".join(f"{name} = :{name}" for name in unique)
        found: int | None = db.value(f"select id from {shape.table} where {where}", **row)
        return found
    where = " and ".join(f"{name} is :{name}" for name in shape.identity.split())
    sql = f"select id from {shape.table} where {where} and +id <= :before order by +id != :id, +id"
    # Rows can be alike in every field, so each stands for one record only.
    alike = (one for one in db.column(sql, **row) if not _is_matched(ledger, shape.type, one))
    return next(alike, None) or (_moved(ledger, row) if shape.type == "interaction" else None)


def _moved(ledger: Ledger, row: Data) -> int | None:
    """The same interaction, written in the same second, that a merge has put on another contact."""
    if not _is_matched(ledger, "contact", row["contact_id"]):
        return None
    alike = ledger.ctx.db.column(
        """
        select id from interactions
        where occurred_at = :occurred_at and created_at = :created_at and agent is :agent
          and type = :type and subject is :subject and summary is :summary and +id <= :before
        """,
        **row,
    )
    return next((one for one in alike if not _is_matched(ledger, "interaction", one)), None)


def _same_contact(ledger: Ledger, shape: Shape, row: Data, data: Data) -> int | None:
    db = ledger.ctx.db
    sharing = [held for email in data.get("emails", ()) for held in holders(ledger.ctx, email)]
    name_of = "select name from contacts where id = :id"
    alike = (
        one
        for one in sharing
        if one <= row["before"] and could_be_one_person(row["name"], db.value(name_of, id=one))
    )
    merged = """
        select merged_id from _merged_contacts cross join _journal on row_id = merged_id
        where table_name = 'contacts' and action = 'delete' and json_extract(before, '$.uid') = :uid
        """
    found = db.value("select id from contacts where uid = :uid", **row) or db.value(merged, **row)
    return found or next(alike, None)


def _same_memory(ledger: Ledger, shape: Shape, row: Data, data: Data) -> int | None:
    found: int | None = ledger.ctx.db.value(
        """
        select id from memories
        where id in (
            select memory_id from _memory_index where text_key = :first_key and :first != :text
            union all
            select memory_id from memory_history where json_extract(before, '$.text') = :first
          )
          and +id <= :before and created_at = :created_at and +kind = :kind and agent is :agent
        union all
        select * from (
          select id from _memory_index as i indexed by _memory_index_by_key
          cross join memories on id = i.memory_id
          left join memory_messages as turn on turn.memory_id = id
          where text_key = :key and i.kind = :kind and id <= :before and i.project is :project
            and private_to is iif(:private, :agent, null) and session is :session
            and (occurred_at = :occurred_at
              or (:kind = 'fact' and :superseded_at is null and valid_until > :now))
          order by id != :id
        )
        limit 1
        """,
        **dict.fromkeys(shape.fields) | row,
        key=text_key(row["text"]),
        first=_first_text(data),
        first_key=text_key(_first_text(data)),
        session=(data.get("details") or {}).get("session"),
        now=ledger.ctx.now,
    )
    return found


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
        if details.get("consolidated") and _before(ledger, MEMORY):
            details["consolidated"] = False
        _insert(ledger, shape.table, {"memory_id": memory_id, **details})
    for shape in MEMORY_LISTS:
        for item in data.get(shape.type, ()):
            ledger.journal.insert(shape.table, memory_id=memory_id, **_row(shape, item))
    if at := data.get("last_accessed_at"):
        sql = "update _memory_index set accessed_at = :at where memory_id = :id"
        ledger.ctx.db.run(sql, id=memory_id, at=at)


def _forgotten(ledger: Ledger, data: Data) -> Outcome:
    db, credentials = ledger.ctx.db, ledger.ctx.store.credentials
    if not db.value("select 1 from _forgotten limit 1") and 0 < len(data["key"].encode()) <= 64:
        credentials.set_secret("forgetting_key", data["key"])
    if credentials.secret("forgetting_key") != data["key"]:
        return Outcome("skipped", "another home's list of forgotten memories")
    sql = (
        "insert into _forgotten select value from json_each(:all) where true on conflict do nothing"
    )
    return ADDED if db.run(sql, all=json.dumps(data["hashes"])) else KNOWN


def _imported(ledger: Ledger, data: Data) -> Outcome:
    """What other imports have brought in, so that their files add nothing here either."""
    is_empty = _noted(ledger, ("empty", ledger.import_id))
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
            row[name] = plain(json.dumps(value, ensure_ascii=False))
    return row


def _insert(ledger: Ledger, table: str, row: Data, otherwise: str = "") -> int:
    marks = ", ".join(f":{name}" for name in row)
    sql = f"insert into {table} ({', '.join(row)}) values ({marks}) {otherwise}"
    return ledger.ctx.db.run(sql, **row)


def _note(ledger: Ledger, key: tuple[object, ...], row_id: int) -> bool:
    row = {"key": digest(key), "import_id": ledger.import_id, "row_id": row_id}
    return bool(_insert(ledger, "_export_rows", row, "on conflict do nothing"))


def _noted(ledger: Ledger, key: tuple[object, ...]) -> Any:
    return ledger.ctx.db.value("select row_id from _export_rows where key = :key", key=digest(key))

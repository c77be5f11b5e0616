"""Writing a home out as records, from one snapshot."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypedDict

from ...core.errors import InvalidInput
from ...core.gate.gate import Gate
from ...core.operations.context import OWNER_NAME
from ...core.operations.record_types import (
    CONTACT,
    DETAILS,
    MEMORY,
    MEMORY_LISTS,
    PHONE,
    SHAPES,
    Shape,
    is_boolean,
    is_json,
)
from ...core.storage.database import Database, translate_errors
from ...core.storage.files import atomic_write
from ...core.storage.store import Store
from ...formats import portable
from ...maintenance.backup.snapshot import MAIN, STATE, snapshot
from ...scratch import export as scratch

Data = dict[str, Any]


class Exported(TypedDict):
    path: str
    #: How many there are of each type.
    records: dict[str, int]


def export(gate: Gate, path: Path) -> Exported:
    if path.is_dir():
        path /= "agentmem-export.json"
    if path.exists() and path.stat().st_size and not _is_export(path):
        raise InvalidInput(
            f"{path} exists, and is not an export that could be replaced.",
            hint="Choose a new name.",
        )
    counts: Counter[str] = Counter()

    def counted(records: Iterator[Data]) -> Iterator[Data]:
        for record in records:
            counts[record["record"]] += 1
            yield record

    gate.call(OWNER_NAME, "approvals.recover", {})
    # Before the snapshot, which locks out a first connection to a file not yet in WAL mode.
    key = gate.store.credentials.secret("forgetting_key")
    with (
        atomic_write(path) as draft,
        draft.open("w", encoding="utf-8", errors="replace") as file,
        snapshot(gate.store) as opened,
    ):
        portable.write(file, counted(_records(gate.store, opened, key)))
    return {"path": str(path), "records": dict(counts)}


def _is_export(path: Path) -> bool:
    if STATE.fullmatch(path.name):
        return False
    with path.open("rb") as file:
        return portable.FORMAT.encode() in file.read(100)


def _records(store: Store, opened: dict[str, Database], forgetting_key: str) -> Iterator[Data]:
    for name, db in opened.items():
        db.connection.text_factory = lambda data: data.decode(errors="replace")
        with translate_errors(store.home / name):
            if name == MAIN:
                yield from _main(db, forgetting_key)
            elif name.startswith("scratch/"):
                yield from scratch.records(db, Path(name).stem)


def _main(db: Database, forgetting_key: str) -> Iterator[Data]:
    strict = db.value("select value = 'on' from _state where key = 'strict'")
    yield {"record": "home", "strict": bool(strict)}
    for shape in SHAPES:
        order = shape.order or ("id" if shape.has_id else ", ".join(shape.identity.split()))
        for number, row in enumerate(_read(db, shape, f"{shape.where} order by {order}"), 1):
            if shape is CONTACT:
                row |= _of_contact(db, row["id"])
            elif shape is MEMORY:
                row |= _of_memory(db, row)
            elif not shape.identity:
                row = {"number": number} | row
            yield {"record": shape.type, **row}
    # After the memories, as one that was forgotten may have been told again since.
    if hashes := db.column("select hash from _forgotten order by hash"):
        yield {"record": "forgotten", "key": forgetting_key, "hashes": hashes}
    keys = db.connection.execute("select lower(hex(key)), row_id from _import_keys order by key")
    while some := keys.fetchmany(100):
        yield {"record": "imported", "keys": dict(some)}


def _of_contact(db: Database, contact_id: int) -> Data:
    mine = f"contact_id = {contact_id:d}"
    tags = f"select name from contact_tags join tags on tags.id = tag_id where {mine} order by name"
    return {
        "emails": db.column(f"select email from contact_emails where {mine} order by id"),
        "phones": list(_read(db, PHONE, f"{mine} order by id")),
        "tags": db.column(tags),
    }


def _of_memory(db: Database, memory: Data) -> Data:
    details = DETAILS.get(memory["kind"])
    mine, memory_id = "memory_id = :id", memory["id"]
    return {
        "details": details and next(_read(db, details, mine, id=memory_id), None),
        **{s.type: list(_read(db, s, f"{mine} order by id", id=memory_id)) for s in MEMORY_LISTS},
        "last_accessed_at": db.value(
            f"select accessed_at from _memory_index where {mine}", id=memory_id
        ),
    }


def _read(db: Database, shape: Shape, where: str, **params: Any) -> Iterator[Data]:
    names = shape.fields
    nested, flags = list(filter(is_json, names)), list(filter(is_boolean, names))
    sql = f"select {', '.join(names)} from {shape.table} where {where}"
    for values in db.connection.execute(sql, params):
        row = dict(zip(names, values, strict=True))
        row.update({name: json.loads(row[name]) for name in nested if row[name] is not None})
        row.update({name: bool(row[name]) for name in flags})
        yield row

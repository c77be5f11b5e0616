"""Keeping the memories that came from notes in step with their files."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from ..core.operations.ledger import ALREADY, UNCOUNTED, UPDATED, Importer, ImportOutcome, Ledger
from ..core.storage.database import Database
from ..core.storage.store import Store
from ..core.text.folding import text_key
from ..core.text.redaction import redact
from ..core.text.times import format_utc, local_day
from ..formats.note_changes import (
    GRACE,
    Change,
    Follower,
    Line,
    followed,
    line_key,
    readings,
)
from ..formats.records import Note, NoteFile, Record
from . import provenance, writing
from .importing import find_known, is_forgotten, is_protected, read_note, rewrite, store_note
from .rows import Memory, load, load_one

_LIKENESS = 0.5
_LABELS = ("importance", "project", "category", "tags")
_HOLDERS = """
    select * from memory_lines where memory_id = :id and removed_at is null and not is_struck
"""
_STORED = """
    select line.*, kind, occurred_at, project, superseded_at, coalesce((
      select json_extract(before, '$.text') from memory_history
      where memory_id = line.memory_id and json_extract(before, '$.text') is not null
        and line.key is null order by id
    ), text) as text
    from memory_lines as line cross join memories on memories.id = memory_id
    where file in (:path, :named) and removed_at is null order by line.id
"""


class NoteChange(Change):
    pass


def arrange(records: Iterable[Record], store: Store) -> Iterator[Record]:
    def plan(notes: list[Record]) -> list[Record]:
        with store.connect() as db, db.reading():
            planned = Follower(
                NoteChange,
                _LIKENESS,
                read=partial(_read, store),
                stored=partial(_stored, store, db),
                columns=_columns,
                holders=lambda row: db.rows(_HOLDERS, id=row["memory_id"]),
            ).plan(notes)
        _add_former_headings([one for one in planned if isinstance(one, NoteChange)])
        return planned

    return followed(records, plan)


def _add_former_headings(changes: list[NoteChange]) -> None:
    """Work out each new line's text under its former headings, from the lines beside it.

    Tombstones made by earlier releases match a line only together with those headings.
    """
    former = {}
    for new, old in ((one.new, one.old) for one in changes):
        if new and old and not old.item["key"] and old.item["text"].endswith(new.text):
            headings = new.item.text.removesuffix(new.item.bare)
            former[new.file.path, headings] = old.item["text"].removesuffix(new.text)
    for new in (one.new for one in changes if one.new and not one.old):
        note = new.item
        if (was := former.get((new.file.path, note.text.removesuffix(note.bare)))) is not None:
            note.former_text = was + note.bare


def _read(store: Store, note: Record) -> Line | None:
    if not (isinstance(note, Note) and note.origin):
        return None
    bare, about = redact(note.bare), text_key(note.about) if note.about else None
    scope = _scope(store, note.kind, note.fields.get("occurred_at"), note.fields.get("project"))
    wording = text_key(redact(note.text))
    return Line(note.origin, note, bare, [line_key(bare)], wording, scope, about, note.is_over)


def _stored(store: Store, db: Database, file: NoteFile) -> Iterator[Line]:
    for row in db.rows(_STORED, path=file.path, named=file.named):
        # A file's date applies only to the lines of its first import, and not to lines added later.
        file.dated_at = None
        texts = {line_key(text): text for text in readings(row["text"])}
        keys = [row["key"]] if row["key"] else list(texts)
        text = texts.get(row["key"]) or readings(row["text"])[:2][-1]
        scope = _scope(store, row["kind"], row["occurred_at"], row["project"])
        wording = row["wording"] or text_key(row["text"])
        yield Line(file, row, text, keys, wording, scope, row["about"])


def _scope(store: Store, kind: str, at: Any, project: str | None) -> tuple[object, ...]:
    return kind, kind == "episode" and local_day(at, store.zone), (project or "").lower()


def _columns(line: Line) -> dict[str, Any]:
    labels = [line.item.fields.get(name) for name in _LABELS]
    return {
        "file": line.file.path,
        "key": line.keys[0],
        "wording": line.wording,
        "about": line.about,
        "labels": text_key(json.dumps(labels)),
        "is_struck": line.is_over,
    }


def import_change(ledger: Ledger, change: Change) -> ImportOutcome:
    with ledger.in_agents_name():
        return _apply(ledger, change)


def _apply(ledger: Ledger, change: Change) -> ImportOutcome:
    """Apply one change. It was planned without the lock, so read the old line's row again."""
    sql = "select * from memory_lines where id = :id and removed_at is null"
    row = change.old and ledger.ctx.db.one(sql, id=change.old.item["id"])
    if row:
        # Check whether another file still has this line. Earlier steps of this import may have
        # added it to one or removed it.
        change.is_shared = any(
            one["id"] != row["id"] and (change.is_shared or ledger.added("memory_lines", one["id"]))
            for one in ledger.ctx.db.rows(_HOLDERS, id=row["memory_id"])
        )
    if change.new is None:
        assert change.old
        # Deleting an old daily note does not make its episodes untrue, so they stay current.
        is_archived = change.old.file.is_gone and change.old.item["kind"] == "episode"
        is_ended = row and _remove(ledger, change, row, keep=change.is_shared or is_archived)
        return UPDATED if is_ended else UNCOUNTED
    note: Note = change.new.item
    note.warnings = change.warnings
    if not row and (row := _just_removed(ledger, change.new)):
        change = replace(change, old=None, is_edit=False, is_shared=False)
    if row and not change.is_edit and (outcome := _carry_on(ledger, change, row)):
        return outcome
    return _add(ledger, change, row)


def _just_removed(ledger: Ledger, line: Line) -> Any:
    """The row of this line, if it has lately left this file or another."""
    for row in ledger.ctx.db.rows(
        """
        select line.*, kind, occurred_at, project
        from memory_lines as line indexed by memory_lines_removed
        cross join memories on memories.id = memory_id
        where key = :key and removed_at >= :since and coalesce(about = :about, true)
          and not exists (
            select 1 from memory_lines where memory_id = line.memory_id and removed_at is null
              and key is not null)
        order by removed_at desc limit 20
        """,
        key=line.keys[0],
        about=line.about,
        since=_since(ledger),
    ):
        if _scope(ledger.ctx.store, row["kind"], row["occurred_at"], row["project"]) == line.scope:
            return row
    return None


def _carry_on(ledger: Ledger, change: Change, row: Any) -> ImportOutcome | None:
    """Reuse a line's memory after the line has moved. Return None if it needs a new memory."""
    assert change.new
    ctx, line, note = ledger.as_agent, change.new, change.new.item
    memory = load_one(ledger.ctx, row["memory_id"])
    args = read_note(ledger, note)[1]
    was = row["wording"] or (change.old and change.old.wording)
    over_since = memory["superseded_at"] or ""
    is_back = (
        not note.is_over
        and (row["removed_at"] or row["is_struck"])
        and provenance.was_ended_by_its_line(ctx.db, memory["id"])
    )
    # A triple may have been replaced by another value meanwhile, so it is stored anew and placed by
    # its timeline.
    if is_back and (memory["details"].get("predicate") or over_since < _since(ledger)):
        return None
    fields: dict[str, Any] = {}
    if was != line.wording and not note.is_over:
        other = find_known(ledger, note, args.text, args)
        # The other file still has it under the old headings.
        if change.is_shared or (other not in (None, memory["id"]) and _is_current(ledger, other)):
            return None
        if not other and is_forgotten(ledger, note, args.text, exactly=True):
            return None
        keys = map(line_key, readings(memory["text"]))
        is_as_written = text_key(memory["text"]) == was or line.keys[0] in keys
        if is_as_written and provenance.is_from_a_note(memory["source"]):
            fields["text"] = args.text
            fields |= {"subject": args.subject} if "subject" in memory["details"] else {}
            fields |= {"occurred_at": args.occurred_at} if note.kind == "episode" else {}
    if row["labels"] not in (None, _columns(line)["labels"]):
        fields |= {name: getattr(args, name) for name in _LABELS if getattr(args, name)}
    if (fields or row["file"] != line.file.path) and provenance.is_from_a_note(memory["source"]):
        fields |= {} if change.is_shared else {"source": args.source}
    is_changed = rewrite(ledger, memory["id"], {n: v for n, v in fields.items() if v})
    ended_at = row["ended_at"]
    if is_back:
        ctx.db.update("memories", memory["id"], superseded_at=None, superseded_by=None)
        writing.record(ctx, memory["id"], "restored", {}, source=args.source)
        ended_at = None
    elif note.is_over and not change.is_shared:
        ended_at = _end(ledger, change, memory, is_contradicted=True) or ended_at
    ctx.db.update("memory_lines", row["id"], **_columns(line), removed_at=None, ended_at=ended_at)
    return UPDATED if is_changed or is_back or ended_at != row["ended_at"] else ALREADY


def _add(ledger: Ledger, change: Change, row: Any) -> ImportOutcome:
    """Store a line, in the place of the memory that `row` follows if there is one."""
    assert change.new
    db, note = ledger.ctx.db, change.new.item
    is_ended, dated_at = False, change.new.file.dated_at
    columns = _columns(change.new)
    if dated_at and not row:
        note.fields.setdefault("occurred_at", dated_at)
    if row:
        old = load_one(ledger.ctx, row["memory_id"])
        inherited = {"importance": old["importance"]} | (
            {"private": True} if old["private"] else {}
        )
        note.fields = inherited | note.fields
        if not row["removed_at"]:
            is_ended = _remove(ledger, change, row, keep=change.is_shared)
    memory_id, outcome = store_note(ledger, note)
    if memory_id is None:
        return outcome
    if is_ended and memory_id != row["memory_id"]:
        db.update("memories", row["memory_id"], superseded_by=memory_id)
    columns["memory_id"] = memory_id
    if not db.value(
        "select 1 from memory_lines where memory_id = :memory_id and file = :file "
        "and wording = :wording and removed_at is null",
        **columns,
    ):
        is_ours = note.is_over and outcome is not ALREADY
        ended_at = load_one(ledger.ctx, memory_id)["superseded_at"] if is_ours else None
        db.insert("memory_lines", **columns, ended_at=ended_at)
    return UPDATED if is_ended else outcome


def _remove(ledger: Ledger, change: Change, row: Any, *, keep: bool) -> bool:
    """Note that a line has left its file, and say whether that has ended its memory."""
    memory = load_one(ledger.ctx, row["memory_id"])
    ended_at = None if keep else _end(ledger, change, memory, is_contradicted=change.is_edit)
    ledger.ctx.db.update(
        "memory_lines", row["id"], removed_at=ledger.ctx.now, ended_at=ended_at or row["ended_at"]
    )
    return bool(ended_at)


def _end(ledger: Ledger, change: Change, memory: Memory, *, is_contradicted: bool) -> str | None:
    """End a memory whose line has changed or gone. Return the time, or None if it stays."""
    ctx = ledger.as_agent
    if memory["superseded_at"]:
        return None
    if is_protected(ledger, memory):
        change.warnings.append(
            f"memory {memory['id']} stays current although its line has changed or gone, "
            "as it is pinned, or you wrote or changed it"
        )
        return None
    # A memory that the agent stored directly does not depend on the file. It ends only if it has no
    # date and the file now contradicts it.
    is_undated = memory["occurred_at"] == memory["created_at"]
    if not (provenance.is_from_a_note(memory["source"]) or (is_contradicted and is_undated)):
        return None
    ctx.db.update("memories", memory["id"], superseded_at=ctx.now)
    writing.record(ctx, memory["id"], "superseded", {}, source=change.file)
    return ctx.now


def _is_current(ledger: Ledger, memory_id: Any) -> bool:
    return any(not memory["superseded_at"] for memory in load(ledger.ctx, [memory_id]))


def _since(ledger: Ledger) -> str:
    return format_utc(ledger.ctx.moment - GRACE)


IMPORTERS: dict[type, Importer] = {NoteChange: import_change}

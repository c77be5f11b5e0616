"""Importing an agent's history, through the same operations that the agent would have called."""

from dataclasses import replace
from typing import Any

from ..core.errors import InvalidInput
from ..core.gate.dispatch import call, dispatch
from ..core.operations.context import Context
from ..core.operations.inputs import validate
from ..core.operations.ledger import (
    ADDED,
    ALREADY,
    UNCOUNTED,
    UPDATED,
    Importer,
    ImportOutcome,
    Ledger,
)
from ..core.text.folding import text_key
from ..core.text.jsonable import to_jsonable
from ..core.text.redaction import redact
from ..core.text.times import local_day
from ..formats.note_changes import line_key
from ..formats.records import Ended, Note, Turn
from ..formats.transcripts.saved_sessions import SavedTurn
from . import index, provenance, writing
from .kinds import Common
from .provenance import inner_key
from .rows import Memory, load_one
from .timeline import predicate_key, sentence
from .tombstones import Tombstones

FORGOTTEN = ImportOutcome("skipped", "forgotten")

#: The history event for a line that has moved under other headings. Its old text does not count as
#: already known.
_REFILED = "refiled"
_OPERATIONS = {
    "fact": "memory.remember",
    "episode": "memory.add_episode",
    "entity": "memory.add_entity",
}
_NEEDED = ("text", "name", "subject", "predicate", "object")


def import_turn(ledger: Ledger, turn: Turn) -> ImportOutcome:
    if turn.key and not ledger.first_time("turn", turn.key, turn.source):
        return ALREADY
    reply = call(
        ledger.as_agent, "memory.add_messages", **turn.conversation(), messages=[turn.message()]
    )
    return ADDED if reply["added"] else ImportOutcome("skipped", "already here, or forgotten")


def import_saved_turn(ledger: Ledger, turn: SavedTurn) -> ImportOutcome:
    is_here = ledger.ctx.db.value(
        """
        select 1 from memory_messages cross join memories on id = memory_id
        where session = :session and speaker = :speaker and text = :text
        """,
        session=turn.session,
        speaker=turn.speaker,
        text=redact(turn.text),
    )
    return ALREADY if is_here else import_turn(ledger, turn)


def import_ended(ledger: Ledger, ended: Ended) -> ImportOutcome:
    outcome = call(
        ledger.as_agent, "memory.summarise_session", session=ended.session, title=ended.title
    )["outcome"]
    return {"created": ADDED, "updated": UPDATED}.get(outcome, UNCOUNTED)


def import_note(ledger: Ledger, note: Note) -> ImportOutcome:
    with ledger.in_agents_name():
        return store_note(ledger, note)[1]


def store_note(ledger: Ledger, note: Note) -> tuple[int | None, ImportOutcome]:
    """The memory that says what a note does, which is added unless it is known or forgotten."""
    ctx = ledger.as_agent
    operation, args = read_note(ledger, note)
    text = getattr(args, "name", None) or args.text
    if not text and args.predicate:
        text = sentence(args.given() | {"predicate": predicate_key(args.predicate)})
    text = text or ""
    known = find_known(ledger, note, text, args)
    if is_forgotten(ledger, note, text, exactly=bool(known)):
        return None, FORGOTTEN
    if not known and (rest := _without_forgotten(ledger, note)):
        return store_note(ledger, rest)
    former = None if known else _find_former(ledger, note, args)
    known = known or former
    outcome = ALREADY if known else ADDED
    if former and note.about and rewrite(ledger, former, {"text": text}):
        outcome = UPDATED
    if known:
        memory_id = known
    elif note.ended_at and note.ended_at <= ctx.now and "predicate" not in note.fields:
        # Insert a finished period directly. `memory.remember` would treat it as a repeat of a later
        # period of the same fact.
        fields = {name: getattr(args, name) for name in Common.model_fields}
        memory_id = writing.insert(ctx, "fact", text, fields)
    else:
        memory_id = dispatch(ctx, operation, args)["id"]
    if (note.is_over or note.ended_at) and _end(ledger, memory_id, note, args) and known:
        outcome = UPDATED
    return memory_id, outcome


def read_note(ledger: Ledger, note: Note) -> tuple[Any, Any]:
    """The operation that stores a note, and its arguments."""
    given: dict[str, Any] = {"name" if note.kind == "entity" else "text": note.text}
    if "predicate" in note.fields:
        given["imported"] = True
    operation = ledger.ctx.registry.get(_OPERATIONS[note.kind])
    args = _read(ledger, operation, given, note)
    args.redact()
    return operation, args


def is_forgotten(ledger: Ledger, note: Note, text: str, *, exactly: bool = False) -> bool:
    """Whether a note has a tombstone.

    `exactly` checks only its whole text, and is for a note whose memory still exists although the
    same line was forgotten elsewhere.
    """
    tombstones = Tombstones(ledger.as_agent, ledger.as_agent.caller.name)
    line, about = redact(note.bare or text), text_key(note.about) if note.about else None
    if exactly:
        return Tombstones(ledger.as_agent, None).has_text(text)
    if any(tombstones.has_text(redact(one)) for one in (text, note.former_text) if one):
        # Earlier releases noted a forgotten line only with its headings.
        if note.origin:
            shared = Tombstones(ledger.as_agent, None)
            (shared if shared.has_text(text) else tombstones).add_line(line_key(line), about)
        return True
    return tombstones.has_text(line) or tombstones.has_line(line_key(line), about)


def _without_forgotten(ledger: Ledger, note: Note) -> Note | None:
    """The rest of a note of several lines, if any of them has been forgotten."""
    lines = note.bare.split("\n")
    if len(lines) == 1 or not note.text.endswith(note.bare):
        return None
    tombstones = Tombstones(ledger.as_agent, ledger.as_agent.caller.name)
    about = text_key(note.about) if note.about else None
    kept = [one for one in lines if not tombstones.has_line(inner_key(redact(one)), about)]
    if len(kept) == len(lines):
        return None
    note.warnings.append("a line of it was forgotten, and is left out")
    bare = "\n".join(kept).strip() or lines[0]
    return replace(note, text=note.text.removesuffix(note.bare) + bare, bare=bare, former_text="")


def is_protected(ledger: Ledger, memory: Memory) -> bool:
    return memory["pinned"] or writing.is_protected(ledger.as_agent, memory)


def rewrite(ledger: Ledger, memory_id: int, fields: dict[str, Any]) -> bool:
    """Update a memory with its line's new headings or labels, unless it is protected."""
    memory = load_one(ledger.ctx, memory_id)
    current: dict[str, Any] = {**memory["details"], **memory}
    if is_protected(ledger, memory) or all(current.get(n) == v for n, v in fields.items()):
        return False
    writing.change(ledger.as_agent, memory, fields, event=_REFILED)
    return True


def _end(ledger: Ledger, memory_id: int, note: Note, args: Any) -> bool:
    """End a memory that its note marks as over, and say whether anything changed.

    Without an end date, a note can end only a memory that came from a file or has no date itself.
    """
    ctx, memory = ledger.as_agent, load_one(ledger.ctx, memory_id)
    if memory["superseded_at"] or memory["agent"] != ctx.caller.name:
        return False
    if is_protected(ledger, memory):
        return False
    if not note.ended_at:
        is_ours = ledger.added("memories", memory_id) or provenance.is_from_a_file(memory["source"])
        if not is_ours and memory["occurred_at"] != memory["created_at"]:
            return False
        ctx.db.update("memories", memory_id, superseded_at=ctx.now)
        return True
    column = "expires_at" if note.ended_at > ctx.now else "superseded_at"
    if memory["expires_at"] == note.ended_at:
        return False
    start = min(memory["occurred_at"], args.occurred_at or "~")
    ctx.db.update("memories", memory_id, occurred_at=start, **{column: note.ended_at})
    return True


def _find_former(ledger: Ledger, note: Note, args: Any) -> int | None:
    """Find the memory under the wording that an earlier release gave this note.

    That wording may lack the subject, so the source must match too.
    """
    if not note.former_text or note.former_text == note.text:
        return None
    known = find_known(ledger, note, redact(note.former_text), args)
    if known and note.about:
        source = ledger.ctx.db.value("select source from memories where id = :id", id=known)
        return known if provenance.teller(source) == provenance.teller(args.source) else None
    return known


def find_known(ledger: Ledger, note: Note, text: str, args: Any) -> int | None:
    """Find the memory that has this text, or had it before an edit, without reinforcing it.

    The project must match, because two projects can have the same rule and each needs its own
    memory.
    """
    ctx = ledger.ctx
    index.refresh(ctx.db)
    for row in ctx.db.rows(
        """
        select memory_id, valid_from, valid_until from _memory_index
        where text_key = :key and +kind = :kind and coalesce(private_to = :agent, true)
          and (coalesce(project = :project collate nocase, true) or exists (
            select 1 from memory_history where memory_id = _memory_index.memory_id
              and json_extract(before, '$.project') = :project))
        union all
        select memory_id, valid_from, valid_until
        from memory_history cross join _memory_index using (memory_id)
        where json_extract(before, '$.text') = :text and kind = :kind and event != :refiled
        order by valid_until desc
        """,
        key=text_key(text),
        kind=note.kind,
        text=text,
        project=None if note.kind == "entity" else args.project,
        agent=ledger.as_agent.caller.name,
        refiled=_REFILED,
    ):
        # A line that was removed from a note and then written again becomes a new memory. This does
        # not apply to an old export.
        is_back = note.origin and not note.is_over
        if is_back and provenance.was_ended_by_its_line(ctx.db, row["memory_id"]):
            continue
        if _is_same_time(ctx, note, args.occurred_at, row):
            return int(row["memory_id"])
    return None


def _is_same_time(ctx: Context, note: Note, at: str | None, row: Any) -> bool:
    if note.kind == "episode":
        return local_day(row["valid_from"], ctx.zone) == local_day(at or ctx.now, ctx.zone)
    if not (note.is_period and at) or row["valid_from"] in (at, note.former_at):
        return True
    return bool(at < row["valid_until"] and row["valid_from"] < (note.ended_at or "~"))


def _read(ledger: Ledger, operation: Any, given: dict[str, Any], note: Note) -> Any:
    """A note's arguments. A field that cannot be read is left out, with a warning."""
    ctx, fields = ledger.as_agent, given | note.fields
    try:
        return validate(ctx, operation.name, operation.input, to_jsonable(fields))
    except InvalidInput:
        needed = {name: value for name, value in fields.items() if name in _NEEDED}
        validate(ctx, operation.name, operation.input, to_jsonable(needed))
    for name, value in note.fields.items():
        try:
            validate(ctx, operation.name, operation.input, to_jsonable(needed | {name: value}))
        except InvalidInput as error:
            note.warnings.append(error.message.partition(": ")[2] or error.message)
            del fields[name]
    return validate(ctx, operation.name, operation.input, to_jsonable(fields))


IMPORTERS: dict[type, Importer] = {
    Turn: import_turn,
    SavedTurn: import_saved_turn,
    Ended: import_ended,
    Note: import_note,
}

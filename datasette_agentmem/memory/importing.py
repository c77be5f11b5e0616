"""Importing an agent's history, through the same operations that the agent would have called."""

from typing import Any

from ..core.errors import InvalidInput
from ..core.gate.dispatch import call, dispatch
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
from ..formats.notes import ProfileNote
from ..formats.records import Ended, Note, Turn
from ..formats.transcripts.saved_sessions import SavedTurn
from . import index
from .timeline import predicate_key, sentence
from .tombstones import Tombstones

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
    ctx, given = ledger.as_agent, {"name" if note.kind == "entity" else "text": note.text}
    operation = ctx.registry.get(_OPERATIONS[note.kind])
    args = _read(ledger, operation, given, note)
    args.redact()
    text = getattr(args, "name", None) or args.text
    if not text and args.predicate:
        text = sentence(args.given() | {"predicate": predicate_key(args.predicate)})
    tombstones = Tombstones(ctx, None)
    wordings = [text or ""]
    if isinstance(note, ProfileNote):
        wordings.append(redact(note.with_headings))
    if any(tombstones.has_text(redact(one)) for one in (*wordings, note.bare) if one):
        return ImportOutcome("skipped", "forgotten")
    project = None if note.kind == "entity" else args.project
    found = (_known(ledger, note.kind, one, args.occurred_at, project) for one in wordings)
    known = next(filter(None, found), None)
    memory_id = known or dispatch(ctx, operation, args)["id"]
    if note.is_over and ctx.db.run(
        "update memories set superseded_at = :now where id = :id and superseded_at is null "
        "and not pinned and agent = :agent",
        id=memory_id,
        now=ctx.now,
        agent=ctx.caller.name,
    ):
        return UPDATED if known else ADDED
    return ALREADY if known else ADDED


def _known(ledger: Ledger, kind: str, text: str, at: str | None, project: str | None) -> int | None:
    """The memory that says this, or did before an edit. Reading a file again confirms nothing.

    Two projects may have the same rule, and each needs its own.
    """
    ctx = ledger.ctx
    index.refresh(ctx.db)
    for row in ctx.db.rows(
        """
        select memory_id, valid_from from _memory_index
        where text_key = :key and +kind = :kind and coalesce(private_to = :agent, true)
          and (coalesce(project = :project collate nocase, true) or exists (
            select 1 from memory_history where memory_id = _memory_index.memory_id
              and json_extract(before, '$.project') = :project))
        union all
        select memory_id, valid_from from memory_history cross join _memory_index using (memory_id)
        where json_extract(before, '$.text') = :text and kind = :kind
        """,
        key=text_key(text),
        kind=kind,
        text=text,
        project=project,
        agent=ledger.as_agent.caller.name,
    ):
        if kind != "episode" or local_day(row["valid_from"], ctx.zone) == local_day(
            at or ctx.now, ctx.zone
        ):
            return int(row["memory_id"])
    return None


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
    ProfileNote: import_note,
}

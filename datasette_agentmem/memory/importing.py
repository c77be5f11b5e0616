"""Importing an agent's history, through the same operations that the agent would have called."""

import json
from typing import Any

from ..core.errors import InvalidInput
from ..core.operations.inputs import validate
from ..core.operations.ledger import (
    ADDED,
    ALREADY,
    UNCOUNTED,
    UPDATED,
    ImportOutcome,
    Ledger,
    digest,
)
from ..core.operations.operation import Operation
from ..core.text.jsonable import to_jsonable
from ..core.text.redaction import redact
from ..core.text.times import local_day
from ..costs import calls
from ..formats.records import Bookmark, Ended, Note, Todo, Turn, Usage
from ..tasks import planning
from . import adding, index, messages, sessions
from .timeline import predicate_key, sentence
from .tombstones import Tombstones

#: The tables that these write to, whose changes an undo takes back.
WRITTEN = ("memories", "memory_history", "api_calls", "tasks")


_NEEDED = ("text", "name", "subject", "predicate", "object")


def import_turn(ledger: Ledger, turn: Turn) -> ImportOutcome:
    if turn.key and not ledger.first_time("turn", turn.key, turn.source):
        return ALREADY
    reply = _call(ledger, messages.add_messages, **turn.conversation(), messages=[turn.message()])
    return ADDED if reply["added"] else ImportOutcome("skipped", "already here, or forgotten")


def import_usage(ledger: Ledger, usage: Usage) -> ImportOutcome:
    outcome = _call(ledger, calls.log, **usage.arguments())["outcome"]
    return {"created": ADDED, "updated": UPDATED}.get(outcome, ALREADY)


def import_ended(ledger: Ledger, ended: Ended) -> ImportOutcome:
    outcome = _call(ledger, sessions.summarise, session=ended.session, title=ended.title)["outcome"]
    return {"created": ADDED, "updated": UPDATED}.get(outcome, UNCOUNTED)


def import_note(ledger: Ledger, note: Note) -> ImportOutcome:
    ctx, given = ledger.as_agent, {"name" if note.kind == "entity" else "text": note.text}
    operation: Any = {"episode": adding.add_episode, "entity": adding.add_entity}.get(
        note.kind, adding.remember
    )
    args = _read(ledger, operation, given, note)
    text = getattr(args, "name", None) or args.text
    if not text and args.predicate:
        text = sentence(args.given() | {"predicate": predicate_key(args.predicate)})
    tombstones = Tombstones(ctx, None)
    if any(tombstones.has_text(redact(one)) for one in (text, note.bare) if one):
        return ImportOutcome("skipped", "forgotten")
    known = _known(ledger, note.kind, text or "", args.occurred_at)
    memory_id = known or operation(ctx, args)["id"]
    if note.is_over and ctx.db.run(
        "update memories set superseded_at = :now where id = :id and superseded_at is null "
        "and not pinned and agent = :agent",
        id=memory_id,
        now=ctx.now,
        agent=ctx.caller.name,
    ):
        return UPDATED if known else ADDED
    return ALREADY if known else ADDED


def import_todo(ledger: Ledger, todo: Todo) -> ImportOutcome:
    key = f"imported {digest((index.text_key(redact(todo.text)),)).hex()}"
    if not ledger.first_time("task", key):
        return ALREADY
    title, payload = redact(todo.title)[:1000], {"text": redact(todo.text), "source": todo.source}
    added = _call(ledger, planning.add, title=title, payload=payload, dedupe_key=key)
    if added["outcome"] != "created":
        return ALREADY
    if todo.status != "open":
        sql = "update tasks set status = :status, finished_at = :now where id = :id"
        ledger.ctx.db.run(sql, id=added["id"], status=todo.status, now=ledger.ctx.now)
    return ADDED


def import_bookmark(ledger: Ledger, mark: Bookmark) -> ImportOutcome:
    ledger.ctx.db.run(
        """
        insert into _bookmarks (path, version, format, state)
        values (:path, :version, :format, :state)
        on conflict (path) do update set version = :version, format = :format, state = :state
        """,
        path=mark.path,
        version=mark.version,
        format=mark.format,
        state=json.dumps(mark.state),
    )
    return UNCOUNTED


def _known(ledger: Ledger, kind: str, text: str, at: str | None) -> int | None:
    """The memory that says this, or did before an edit. Reading a file again confirms nothing."""
    ctx = ledger.ctx
    index.refresh(ctx.db)
    for row in ctx.db.rows(
        """
        select memory_id, valid_from from _memory_index
        where text_key = :key and +kind = :kind and private_to is null
        union all
        select memory_id, valid_from from memory_history cross join _memory_index using (memory_id)
        where json_extract(before, '$.text') = :text and kind = :kind
        """,
        key=index.text_key(text),
        kind=kind,
        text=text,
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


def _call(ledger: Ledger, operation: Operation[Any, Any], /, **arguments: Any) -> Any:
    ctx = ledger.as_agent
    return operation(ctx, validate(ctx, operation.name, operation.input, to_jsonable(arguments)))

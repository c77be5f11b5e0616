"""Conversation turns, stored as they were said."""

import hashlib
import json
from collections import defaultdict
from typing import Annotated, Any

from pydantic import Field, StringConstraints

from ..core.operations.context import Context
from ..core.operations.inputs import MAX_TEXT_CHARS, Line, Many, Time
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from . import index, writing
from .kinds import Labels, MessageDetails, Redacting
from .tombstones import Tombstones

MAX_MESSAGES = 5000


class Message(Redacting, MessageDetails):
    text: Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARS)]
    occurred_at: Time = None
    source: Line | None = Field(
        None, description="The turn's own id in the conversation, by which a repeat is known."
    )


class AddMessages(Labels):
    session: Line = Field(min_length=1, description="The conversation's id.")
    messages: Many[Message] = Field(max_length=MAX_MESSAGES, description="In the order said.")


class AddedMessages(Result):
    added: int
    #: Repeats, empty turns, and turns that were forgotten.
    skipped: int
    redacted: int


@operation("memory.add_messages", effect=WRITE)
def add_messages(ctx: Context, args: AddMessages) -> AddedMessages:
    """Store conversation turns verbatim. Sending a conversation again adds only its new turns.

    A turn is a repeat when its session and source are, never because of its text alone.
    """
    private_to = writing.private_to(ctx, args.private)
    tombstones = Tombstones(ctx, private_to)
    labels = {name: getattr(args, name) for name in (*Labels.model_fields, "session")}
    index.refresh(ctx.db)
    added = 0
    for message, key in zip(args.messages, _turn_keys(args), strict=True):
        if not message.text.strip() or tombstones.has_text(message.text):
            continue
        if key and (tombstones.has_turn(key) or _is_known(ctx, key, message.text, private_to)):
            continue
        own = {"speaker": message.speaker, "occurred_at": message.occurred_at, "turn_key": key}
        writing.insert(ctx, "message", message.text, labels | own | {"source": message.source})
        added += 1
    index.refresh(ctx.db)
    return {"added": added, "skipped": len(args.messages) - added, "redacted": args.redactions()}


def _turn_keys(args: AddMessages) -> list[str | None]:
    keys: list[str | None] = []
    seen: dict[object, list[str]] = defaultdict(list)
    for message in args.messages:
        identity: object = message.source
        if message.source:
            # Different turns that were given one source, such as a file's name, are all kept.
            if (turn := f"{message.speaker}: {message.text}") not in seen[identity]:
                seen[identity].append(turn)
            nth = seen[identity].index(turn)
        elif message.occurred_at:
            identity = (message.speaker, message.occurred_at, message.text)
            nth = len(seen[identity])
            seen[identity].append(message.text)
        else:
            keys.append(None)
            continue
        named = json.dumps([args.session, identity, nth]).encode()
        keys.append(hashlib.blake2b(named, digest_size=12).hexdigest())
    return keys


def _is_known(ctx: Context, key: str, text: str, private_to: str | None) -> bool:
    # Two agents may each call their own conversation "main" and number its turns from 1.
    return bool(
        ctx.db.value(
            """
            select 1 from memory_messages join memories on id = memory_id
            where turn_key = :key
              and (agent = :agent or (text = :text and not private and :private_to is null))
            """,
            key=key,
            agent=ctx.caller.name,
            text=text,
            private_to=private_to,
        )
    )


def message_ids(
    ctx: Context, private_to: str, *, after: int, until: int = 2**62, most: int = -1
) -> list[int]:
    """An agent's private messages, or for '' the shared ones. No earlier row is visited."""
    private = "private_to = :private_to" if private_to else "+private_to is null"
    return ctx.db.column(
        f"""
        select memory_id from _memory_index
        where memory_id > :after and memory_id <= :until and +kind = 'message' and {private}
        order by memory_id limit :most
        """,
        private_to=private_to,
        after=after,
        until=until,
        most=most,
    )


def shared_ids_around(ctx: Context, at: str) -> tuple[int, list[int]]:
    """The last shared message from before a time, and later ones that were stored before it."""
    shared = "from _memory_index where kind = 'message' and private_to is null"
    last = ctx.db.value(f"select max(memory_id) {shared} and valid_from < :at", at=at) or 0
    sql = f"select memory_id {shared} and valid_from >= :at and memory_id < :last"
    return last, ctx.db.column(sql, at=at, last=last)


def turns(ctx: Context, ids: list[int]) -> list[Any]:
    """Those of some messages that still exist, private or not."""
    return ctx.db.rows(
        """
        select memories.id, speaker, occurred_at, text, project,
          iif(private, agent, '') as private_to
        from json_each(:ids) as wanted cross join memories on memories.id = wanted.value
        cross join memory_messages on memory_id = memories.id
        """,
        ids=json.dumps(ids),
    )

"""Conversation turns, stored as they were said."""

import json
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import Field, StringConstraints, WithJsonSchema, model_validator

from ..core.operations.context import Context
from ..core.operations.inputs import MAX_TEXT_CHARS, Line, Many, Time, from_json_text
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from ..core.text.private import without_private
from ..core.text.quoting import BRIEFING_TITLE, CONTEXT_TITLE
from . import index, writing
from .kinds import Labels, MessageDetails, Redacting
from .tombstones import Tombstones
from .turn_keys import Spoken, turn_keys

MAX_MESSAGES = 5000

_CONTENT = WithJsonSchema({"anyOf": [{"type": "string"}, {"type": "array", "items": {}}]})


class Message(Redacting, MessageDetails):
    text: Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARS)] = ""
    occurred_at: Time = None
    source: Line | None = Field(
        None, description="The turn's own id in the conversation, by which a repeat is known."
    )
    uid: Line | None = Field(
        None, description="An id that the turn keeps when a fork copies it to another session."
    )
    role: Line | None = Field(
        None, description="In place of speaker. System prompts and tools' results are skipped."
    )
    content: Annotated[str, _CONTENT] | None = Field(
        None, description="In place of text, as in a model's message list. Only speech is kept."
    )

    @model_validator(mode="before")
    @classmethod
    def _speech_only(cls, data: Any) -> Any:
        from ..formats.transcripts.chat import is_chat_message, spoken

        if not isinstance(data := from_json_text(data), dict):
            return data
        if is_chat_message(data):
            role, content = spoken(data)
            ours = {name: data.get(name) for name in ("speaker", "occurred_at", "source", "uid")}
            ours = {name: value for name, value in ours.items() if not isinstance(value, dict)}
            return ours | {"role": role, "content": content}
        # If a field name is misspelt, leave it to the "unknown argument" error, which is more
        # helpful.
        if data.get("text") is None and data.keys() <= cls.model_fields.keys():
            raise ValueError("text is required, or else role and content")
        return data

    def turns(self) -> Iterator[Spoken]:
        """What was said: nothing, one turn, or the parts of one that is too long."""
        text = without_private(self.text if self.content is None else self.content)
        if BRIEFING_TITLE in text or CONTEXT_TITLE in text:
            from ..formats.transcripts.speech import said

            text = said(text)
        speaker, is_listed = self.speaker or self.role, self.content is not None
        for start in range(0, len(text), MAX_TEXT_CHARS):
            if (part := text[start : start + MAX_TEXT_CHARS]).strip():
                uid = f"{self.uid} {start}" if self.uid and start else self.uid
                yield Spoken(speaker, part, self.occurred_at, self.source, uid, is_listed)


class AddMessages(Labels):
    session: Line = Field(min_length=1, description="The conversation's id.")
    messages: Many[Message] = Field(max_length=MAX_MESSAGES, description="In the order said.")


class AddedMessages(Result):
    added: int
    #: Repeats, messages that hold no speech, and turns that were forgotten.
    skipped: int
    redacted: int


@operation("memory.add_messages", effect=WRITE)
def add_messages(ctx: Context, args: AddMessages) -> AddedMessages:
    """Store a conversation's messages verbatim. Sending it again adds only the new messages.

    A message is `speaker` and `text`, or `role` and `content` as in a model's API. It counts as a
    repeat if its session and source match a stored one. Messages in a model's format are matched by
    their position in the list.
    """
    private_to = writing.private_to(ctx, args.private)
    tombstones = Tombstones(ctx, private_to)
    labels = {name: getattr(args, name) for name in (*Labels.model_fields, "session")}
    index.refresh(ctx.db)
    numbered = [(n, turn) for n, message in enumerate(args.messages) for turn in message.turns()]
    all_keys = turn_keys(ctx, args.session, [turn for _, turn in numbered])
    added = set()
    for (number, turn), keys in zip(numbered, all_keys, strict=True):
        if tombstones.has_text(turn.text) or any(
            tombstones.has_turn(key) or _is_known(ctx, key, turn.text, private_to) for key in keys
        ):
            continue
        own = {name: getattr(turn, name) for name in ("speaker", "occurred_at", "source")}
        own["turn_key"] = keys[0] if keys else None
        writing.insert(ctx, "message", turn.text, labels | own)
        added.add(number)
    index.refresh(ctx.db)
    skipped = len(args.messages) - len(added)
    return {"added": len(added), "skipped": skipped, "redacted": args.redactions()}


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
    """List the ids of an agent's private messages, or of the shared ones if `private_to` is ''."""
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
    """Return the last shared message dated before `at`, and later-dated ones with lower ids."""
    shared = "from _memory_index where kind = 'message' and private_to is null"
    last = ctx.db.value(f"select max(memory_id) {shared} and valid_from < :at", at=at) or 0
    sql = f"select memory_id {shared} and valid_from >= :at and memory_id < :last"
    return last, ctx.db.column(sql, at=at, last=last)


def turns(ctx: Context, ids: list[int]) -> list[Any]:
    """Load those of the given messages that still exist, including private ones."""
    return ctx.db.rows(
        """
        select memories.id, speaker, occurred_at, text, project,
          iif(private, agent, '') as private_to
        from json_each(:ids) as wanted cross join memories on memories.id = wanted.value
        cross join memory_messages on memory_id = memories.id
        """,
        ids=json.dumps(ids),
    )

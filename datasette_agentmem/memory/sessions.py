"""One episode for each conversation, made from its own words with no model."""

from typing import Literal

from pydantic import Field

from ..core.operations.context import Context
from ..core.operations.inputs import Line
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from . import index, writing
from .kinds import Redacting
from .rows import load_one
from .tombstones import Tombstones

#: An episode quotes this much of a message, and forgetting the message looks for just as much.
QUOTED_CHARS = 200
_MINE = "from memory_messages cross join memories on id = memory_id "
_MINE += "where session = :session and agent = :agent"


class Summarise(Redacting):
    session: Line = Field(min_length=1, description="As given to memory.add_messages.")
    title: Line | None = None


class Summarised(Result):
    #: Null if the conversation has no messages of yours, or its episode was forgotten.
    id: int | None
    outcome: Literal["created", "updated", "unchanged"]


@operation("memory.summarise_session", effect=WRITE)
def summarise(ctx: Context, args: Summarise) -> Summarised:
    """Write a conversation's episode, or bring it up to date. One that has been edited is left."""
    mine = {"session": args.session, "agent": ctx.caller.name}
    whole = ctx.db.one(
        f"""
        select count(*) as messages, min(occurred_at) as occurred_at, min(project) as project,
          max(private) as private {_MINE}
        """,
        **mine,
    )
    tombstones = Tombstones(ctx, writing.private_to(ctx, whole["private"]))
    if not whole["messages"] or tombstones.has_turn(f"episode {args.session}"):
        return {"id": None, "outcome": "unchanged"}
    text = _describe(ctx, args, whole.pop("messages"), mine)
    known = ctx.db.one(
        """
        select id, text != :text and not (pinned or consolidated or private != :private
          or exists (select 1 from memory_history where memory_id = memories.id)) as is_stale
        from memory_episodes cross join memories on id = memory_id
        where session = :session and agent = :agent
        """,
        text=text,
        private=whole["private"],
        **mine,
    )
    if known and not known["is_stale"]:
        return {"id": known["id"], "outcome": "unchanged"}
    if known:
        writing.set_fields(ctx, load_one(ctx, known["id"]), {"text": text})
        ctx.wrote("memories", episode_id := known["id"])
    else:
        own = {"session": args.session, "source": f"conversation {args.session}", "importance": 3}
        episode_id = writing.insert(ctx, "episode", text, whole | own)
    index.refresh(ctx.db)
    return {"id": episode_id, "outcome": "updated" if known else "created"}


def _describe(ctx: Context, args: Summarise, messages: int, mine: dict[str, str]) -> str:
    def pick(order: str) -> list[str]:
        sql = f"select substr(text, 1, {QUOTED_CHARS * 2}) {_MINE} order by {order} limit 1"
        texts = (" ".join(text.split()) for text in ctx.db.column(sql, **mine))
        return [text[:QUOTED_CHARS] + "…" * (len(text) > QUOTED_CHARS) for text in texts]

    # A greeting says little, so the first turn with something in it is preferred.
    (first,) = pick("speaker = 'assistant', length(text) < 20, id")
    (last,) = pick("speaker != 'assistant', id desc")
    about = f", {args.title}" if args.title else ""
    ending = f" It ended: “{last}”" if last != first else ""
    return f"A conversation{about} ({messages} message{'s' * (messages != 1)}): “{first}”{ending}"

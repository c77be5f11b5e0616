"""One episode for each conversation, made from its own words with no model."""

from typing import Literal

from pydantic import Field

from ..core.operations.context import Context
from ..core.operations.inputs import Line
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from . import index, summaries, writing
from .kinds import Redacting
from .tombstones import Tombstones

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
    """Create or update the episode that summarises a conversation, unless it has been edited."""
    mine = {"session": args.session, "agent": ctx.caller.name}
    whole = ctx.db.one(
        f"""
        select count(*) as messages, min(occurred_at) as occurred_at, min(project) as project,
          max(private) as private {_MINE}
        """,
        **mine,
    )
    tombstones = Tombstones(ctx, writing.private_to(ctx, whole["private"]))
    if not whole.pop("messages") or tombstones.has_turn(f"episode {args.session}"):
        return {"id": None, "outcome": "unchanged"}
    known = ctx.db.one(
        """
        select id, text, private, pinned or consolidated as is_settled
        from memory_episodes cross join memories on id = memory_id
        where session = :session and agent = :agent
        """,
        **mine,
    )
    earlier_title = known and summaries.title_of(known["text"])
    text = summaries.describe(
        ctx.db, args.title or earlier_title, private=(known or whole)["private"], **mine
    )
    if known is None:
        own = {"session": args.session, "source": f"conversation {args.session}", "importance": 3}
        episode_id = writing.insert(ctx, "episode", text, whole | own)
    elif (
        text == known["text"]
        or known["is_settled"]
        or "text" in summaries.reworded(ctx.db, known["id"])
    ):
        return {"id": known["id"], "outcome": "unchanged"}
    else:
        if earlier_title and earlier_title != (args.title or earlier_title):
            writing.record(ctx, known["id"], "updated", {"title": earlier_title})
        # Mark the summary as stale first, so that the triggers do not record this as a person's
        # edit.
        ctx.db.run("insert into _outdate_summary values (:id)", id=known["id"])
        ctx.db.update("memories", known["id"], text=text)
        ctx.wrote("memories", episode_id := known["id"])
    index.refresh(ctx.db)
    return {"id": episode_id, "outcome": "updated" if known else "created"}

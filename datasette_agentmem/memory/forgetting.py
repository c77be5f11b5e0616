"""Forgetting memories. The text leaves every table at once, and upkeep later erases its bytes."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from ..core.errors import Conflict, NotFound
from ..core.gate import audit
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Name, Reasoned, Title
from ..core.operations.operation import DESTRUCTIVE, WRITE, Audience, operation
from ..core.operations.results import Result, Saved
from ..core.text.folding import fts_term
from ..core.text.quoting import count
from . import index, provenance
from .filters import readable
from .rows import Memory, load, load_one
from .summaries import QUOTED_CHARS
from .timeline import sentence
from .tombstones import Tombstones

_LISTED = 100
_AMONG = "in (select value from json_each(:ids))"


class Forget(Reasoned):
    id: Id


class Forgotten(Saved):
    #: Other memories that have the same words in them. Each is a memory of its own, and stays.
    still_mentioned_in: list[int]
    #: The memories that it had superseded, and that are current again.
    restored: list[int]


class ForgetSession(Reasoned):
    session: Title = Field(description="The conversation's id, as given to memory.add_messages.")
    agent: Name | None = Field(None, description="Whose it is, if several agents have used the id.")


class ForgetProject(Reasoned):
    project: Title


class ForgottenMany(Result):
    #: How many memories went, messages and what was drawn from them included.
    forgotten: int
    #: The first 100 that were drawn from its messages but stay: they were also said elsewhere, or
    #: are pinned, or the owner has changed them.
    kept: list[int]
    #: The first 100 that had been superseded by one of them, and are current again.
    restored: list[int]


class Erased(Result):
    #: False when a reader kept the log in use, so that it has to be done again.
    erased: bool


@operation("memory.forget", effect=DESTRUCTIVE)
def forget(ctx: Context, args: Forget) -> Forgotten:
    """Remove a memory of any kind for good, with its history and every copy that we made of it.

    What it had superseded takes its place. To record that something is no longer true,
    supersede it instead: that keeps the history.
    """
    index.refresh(ctx.db)
    memory = load_one(ctx, args.id)
    restored = _delete(ctx, [args.id])
    seen = readable(ctx)
    quoting = ctx.db.column(
        f"""
        select memory_id
        from memories_fts cross join _memory_index as i on memory_id = memories_fts.rowid
        where memories_fts match :phrase and {seen.sql} order by memories_fts.rowid limit 20
        """,
        phrase=fts_term(" ".join(memory["text"][:QUOTED_CHARS].split()[:20])),
        **seen.params,
    )
    return {"id": args.id, "still_mentioned_in": quoting, "restored": restored}


@operation("memory.forget_session", effect=DESTRUCTIVE)
def forget_session(ctx: Context, args: ForgetSession) -> ForgottenMany:
    """Permanently delete a conversation's messages, its episode, and memories derived from it."""
    index.refresh(ctx.db)
    seen = readable(ctx)
    rows = ctx.db.rows(
        f"""
        select id, agent from (
          select memory_id from memory_messages where session = :session
          union select memory_id from memory_episodes where session = :session
        ) cross join _memory_index as i using (memory_id) cross join memories on id = memory_id
        where {seen.sql} and agent = coalesce(lower(:agent), agent) order by id
        """,
        session=args.session,
        agent=args.agent,
        **seen.params,
    )
    # Two agents may each call their own conversation "main".
    rows = [row for row in rows if row["agent"] == ctx.caller.name] or rows
    if not (agents := sorted({row["agent"] for row in rows})):
        raise NotFound(
            f"There is no conversation {args.session!r}.",
            hint="memory.get shows a message's session.",
        )
    if len(agents) > 1:
        raise Conflict(
            f"Several agents have a conversation {args.session!r}.",
            hint=f"Give `agent`, as one of: {', '.join(agents)}.",
        )
    return _forget_many(ctx, [row["id"] for row in rows])


@operation("memory.forget_project", effect=DESTRUCTIVE)
def forget_project(ctx: Context, args: ForgetProject) -> ForgottenMany:
    """Permanently delete a project's memories, its conversations, and memories derived from them.

    This covers every agent's memories that you can see, including superseded ones. The project's
    tasks are kept.
    """
    index.refresh(ctx.db)
    seen = readable(ctx)
    ids = ctx.db.column(
        f"select memory_id from _memory_index as i where project = :project and {seen.sql}",
        project=args.project,
        **seen.params,
    )
    if not ids:
        raise NotFound(
            f"No memory belongs to the project {args.project!r}.",
            hint="memory.list shows each memory's project.",
        )
    return _forget_many(ctx, ids)


@operation("memory.erase", effect=WRITE, audience=Audience.OWNER, standalone=True, slow=True)
def erase(ctx: Context, args: Input) -> Erased:
    """Erase the bytes that forgotten memories left in the search index and the write-ahead log.

    Upkeep does this by itself. Backups taken before the forgetting still hold the text.
    """
    if ctx.db.state("erasure") == "due":
        with ctx.db.writing():
            # A deleted word stays in the index until its segments are merged.
            ctx.db.run("insert into memories_fts (memories_fts) values ('optimize')")
            ctx.db.set_state("erasure", "log")
            audit.record(ctx, "memory.erase")
    if ctx.db.state("erasure") == "log" and not ctx.db.value("pragma wal_checkpoint(truncate)"):
        with ctx.db.writing():
            if ctx.db.state("erasure") == "log":
                ctx.db.set_state("erasure", None)
    return {"erased": ctx.db.state("erasure") is None}


def _forget_many(ctx: Context, ids: list[int]) -> ForgottenMany:
    drawn, kept = _drawn_from(ctx, ids)
    if kept:
        ctx.losses.append(
            f"Leaves {count(len(kept), 'memory', 'memories')} that came from it. A memory is kept "
            "if it is pinned, was changed by you or was also said elsewhere."
        )
    every = with_merged(ctx, [*ids, *drawn])
    restored = _delete(ctx, every, together=True)
    return {"forgotten": len(every), "kept": kept[:_LISTED], "restored": restored[:_LISTED]}


def _drawn_from(ctx: Context, ids: list[int]) -> tuple[list[int], list[int]]:
    """Find the memories that cite these messages. Return those to delete and those to keep."""
    seen = readable(ctx)
    # Reflection cites a message as 'message 5: “its words”', and a cast reads the number.
    cites = f"{{0}} glob 'message [1-9]*' and cast(substr({{0}}, 9) as integer) {_AMONG}".format
    rows = ctx.db.rows(
        f"""
        select id, pinned or exists (select 1 from _owners_marks where memory_id = memories.id)
          or exists (
            select 1 from memory_history as said
            where said.memory_id = memories.id and event = 'reinforced'
              and not coalesce({cites("said.source")}, false)
          ) as stands
        from memories cross join _memory_index as i on i.memory_id = id
        where memories.kind != 'message' and {cites("source")} and id not {_AMONG} and {seen.sql}
        order by id
        """,
        ids=json.dumps(ids),
        **seen.params,
    )
    standing = [row["id"] for row in rows if row["stands"]]
    return [row["id"] for row in rows if not row["stands"]], standing


def _delete(ctx: Context, ids: list[int], *, together: bool = False) -> list[int]:
    """Delete memories, and return those that are current again because of it."""
    for memory in load(ctx, with_merged(ctx, ids)):
        _leave_tombstones(ctx, memory, together=together)
    ctx.irreversible = "no copy is kept of what is forgotten"
    among = {"ids": json.dumps(ids)}
    earlier = ctx.db.column(f"select id from memories where superseded_by {_AMONG}", **among)
    provenance.keep_ended(ctx.db, earlier)
    # Delete episodes first. Otherwise triggers would update them once for each deleted message.
    ctx.db.run(f"delete from memories where kind = 'episode' and id {_AMONG}", **among)
    ctx.db.run(f"delete from memories where id {_AMONG}", **among)
    blanked = "select memory_id from _memory_summaries where is_stale and is_withdrawn"
    for summary_id in ctx.db.column(blanked):
        ctx.erases("memories", summary_id, [])
    index.refresh(ctx.db)
    return [row["id"] for row in load(ctx, earlier) if (row["superseded_at"] or "~") > ctx.now]


def with_merged(ctx: Context, ids: list[int]) -> list[int]:
    """The memories, and those that were merged into them."""
    return ctx.db.column(
        """
        with recursive merged (id) as (
          select value from json_each(:ids)
          union select memory_id from merged cross join _merged_memories on kept_id = id
        )
        select id from merged order by id
        """,
        ids=json.dumps(ids),
    )


def _leave_tombstones(ctx: Context, memory: Memory, *, together: bool) -> None:
    """Record tombstones, so that an import cannot bring this memory back.

    `together` is true when it is forgotten as part of a whole session or project.
    """
    memory_id = memory["id"]
    history = [
        json.loads(before)
        for before in ctx.db.column(
            "select before from memory_history where memory_id = :id", id=memory_id
        )
    ]
    wordings = [memory["text"], *(before["text"] for before in history if "text" in before)]
    tombstones = Tombstones(ctx, memory["agent"] if memory["private"] else None)
    if "predicate" in memory["details"]:
        wordings.append(sentence(memory["details"]))
    # Very short messages get no tombstone for their text, so that forgetting one "ok" does not
    # block every other.
    telling = [text for text in wordings if memory["kind"] != "message" or len(text.split()) > 3]
    key = ctx.db.value("select turn_key from memory_messages where memory_id = :id", id=memory_id)
    if key:
        tombstones.add_turn(key)
    # Likewise, forgetting a whole conversation must not block the same everyday requests in later
    # ones.
    for text in () if key and together else telling:
        tombstones.add_text(text)
    for line, about in provenance.lines_said(ctx.db, memory, wordings):
        tombstones.add_line(line, about)
    if memory["kind"] == "episode" and (session := memory["details"].get("session")):
        tombstones.add_turn(f"episode {session}")
    ctx.wrote("memories", memory_id)
    ctx.erases(
        "memories", memory_id, [*(telling if together else wordings), *_points(memory["details"])]
    )


def _points(details: dict[str, Any]) -> Iterator[str]:
    """Yield the sentences in a memory's details. Names and labels are too common to erase."""
    for name in ("decisions", "lessons", "steps", "gotchas", "blockers"):
        yield from (point for point in map(str, details.get(name, ())) if len(point) > 20)

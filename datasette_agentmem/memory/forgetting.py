"""Forgetting: the text goes from every table at once, and from the file's bytes at upkeep."""

import json
from collections.abc import Iterator
from typing import Any

from ..core.gate import audit
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Reasoned
from ..core.operations.operation import DESTRUCTIVE, WRITE, Audience, operation
from ..core.operations.results import Result, Saved
from ..core.text.folding import fts_term
from . import index
from .filters import readable
from .rows import Memory, load, load_one
from .summaries import QUOTED_CHARS
from .timeline import sentence
from .tombstones import Tombstones


class Forget(Reasoned):
    id: Id


class Forgotten(Saved):
    #: Other memories that have the same words in them. Each is a memory of its own, and stays.
    still_mentioned_in: list[int]
    #: The memories that it had superseded, and that are current again.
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
    for row in _with_merged(ctx, memory):
        _leave_tombstones(ctx, row)
    earlier = ctx.db.column("select id from memories where superseded_by = :id", id=args.id)
    ctx.db.run("delete from memories where id = :id", id=args.id)
    blanked = "select memory_id from _memory_summaries where is_stale and is_withdrawn"
    for summary_id in ctx.db.column(blanked):
        ctx.erases("memories", summary_id, [])
    index.refresh(ctx.db)
    restored = [row["id"] for row in load(ctx, earlier) if not row["superseded_at"]]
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


def _with_merged(ctx: Context, memory: Memory) -> list[Memory]:
    """The memory, and those that were merged into it."""
    return load(
        ctx,
        ctx.db.column(
            """
        with recursive merged (id) as (
          select :id union select memory_id from merged cross join _merged_memories on kept_id = id
        )
        select id from merged
        """,
            id=memory["id"],
        ),
    )


def _leave_tombstones(ctx: Context, memory: Memory) -> None:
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
    for text in wordings:
        # Forgetting one "ok" must not silence every other.
        if memory["kind"] != "message" or len(text.split()) > 3:
            tombstones.add_text(text)
    if key := ctx.db.value(
        "select turn_key from memory_messages where memory_id = :id", id=memory_id
    ):
        tombstones.add_turn(key)
    if memory["kind"] == "episode" and (session := memory["details"].get("session")):
        tombstones.add_turn(f"episode {session}")
    ctx.wrote("memories", memory_id)
    ctx.erases("memories", memory_id, [*wordings, *_points(memory["details"])])


def _points(details: dict[str, Any]) -> Iterator[str]:
    """The sentences among a memory's details. Its names and labels are common property."""
    for name in ("decisions", "lessons", "steps", "gotchas", "blockers"):
        yield from (point for point in map(str, details.get(name, ())) if len(point) > 20)

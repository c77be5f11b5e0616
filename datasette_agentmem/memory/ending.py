"""The owner's operations for retiring a memory, and for restoring one from history."""

import json
from typing import Any

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import Conflict, InvalidInput
from ..core.operations.context import Context
from ..core.operations.inputs import Time
from ..core.operations.operation import READ, WRITE, Audience, operation
from ..core.operations.results import Result, Saved
from . import index, writing
from .editing import OneMemory, vouch
from .rows import Memory, load, load_one, snippet
from .timeline import names_of


class RetireMemory(OneMemory):
    ended_at: Time = Field(None, description="When it stopped being true. Default: now.")


class RestoreMemory(OneMemory):
    swap: bool = Field(False, description="Also end what replaced it.")


class RestoredMemory(Saved):
    #: The memories that were superseded by restoring it.
    superseded: list[int]


class Successor(TypedDict):
    id: int
    text: str
    occurred_at: str


class RestorePreview(Result):
    #: Other values of a single-valued predicate. Restoring always supersedes these.
    rivals: list[Successor]
    #: Other memories that replaced it. These are superseded only with `swap`.
    successors: list[Successor]


@operation("memory.retire", effect=WRITE, audience=Audience.OWNER)
def retire(ctx: Context, args: RetireMemory) -> Saved:
    """Mark a memory as no longer true, without replacing it. It is kept as history."""
    memory, at = load_one(ctx, args.id), args.ended_at or ctx.now
    if _is_over(ctx, memory):
        raise Conflict(f"Memory {args.id} is no longer current.", hint="Restore it first.")
    if at > ctx.now:
        raise InvalidInput(
            "ended_at: that is in the future.", hint="Give the memory an expiry date instead."
        )
    _end(ctx, memory, at=at, by=None, event="retired")
    index.refresh(ctx.db)
    return {"id": args.id}


@operation("memory.preview_restore", effect=READ, audience=Audience.OWNER)
def preview_restore(ctx: Context, args: OneMemory) -> RestorePreview:
    """List the memories that restoring this one would supersede, or might contradict."""

    def listed(memories: list[Memory]) -> list[Successor]:
        return [
            {"id": one["id"], "text": snippet(one["text"]), "occurred_at": one["occurred_at"]}
            for one in memories
        ]

    rivals, successors, _ = _in_the_way(ctx, load_one(ctx, args.id))
    return {"rivals": listed(rivals), "successors": listed(successors)}


@operation("memory.restore", effect=WRITE, audience=Audience.OWNER)
def restore(ctx: Context, args: RestoreMemory) -> RestoredMemory:
    """Make a superseded, retired or expired memory current, as if it had never ended.

    If something has become true again, use memory.remember instead, which keeps a record of the
    period when it was not true.
    """
    index.refresh(ctx.db)
    memory = load_one(ctx, args.id)
    if not _is_over(ctx, memory):
        raise Conflict(f"Memory {args.id} is already current.", hint="There is nothing to restore.")
    rivals, successors, coming = _in_the_way(ctx, memory)
    # Unlink it from any memory that it was merged into, so that forgetting that one no longer
    # deletes it.
    ctx.db.run(
        """
        update memory_history set event = 'updated'
        where memory_id = (select kept_id from _merged_memories where memory_id = :id)
          and event = 'merged' and source = 'memory ' || :id
        """,
        id=args.id,
    )
    has_expired = (memory["expires_at"] or "~") <= ctx.now
    ended: dict[str, Any] = {"expires_at": memory["expires_at"]} if has_expired else {}
    ended |= {"superseded_at": memory["superseded_at"]} if memory["superseded_at"] else {}
    writing.record(ctx, args.id, "restored", ended)
    ctx.db.update(
        "memories",
        args.id,
        superseded_at=coming["occurred_at"] if coming else None,
        superseded_by=coming["id"] if coming else None,
        expires_at=None if has_expired else memory["expires_at"],
    )
    vouch(ctx, memory)
    yielding = rivals + (successors if args.swap else [])
    for other in yielding:
        # A memory that began later is ended at its own start, so that it never held.
        at = min(max(memory["occurred_at"], other["occurred_at"]), ctx.now)
        _end(ctx, other, at=at, by=args.id, event="superseded")
    index.refresh(ctx.db)
    return {"id": args.id, "superseded": [other["id"] for other in yielding]}


def _is_over(ctx: Context, memory: Memory) -> bool:
    return min(memory["superseded_at"] or "~", memory["expires_at"] or "~") <= ctx.now


def _end(ctx: Context, memory: Memory, *, at: str, by: int | None, event: str) -> None:
    was = memory["superseded_at"]
    writing.record(ctx, memory["id"], event, {"superseded_at": was} if was else {})
    ctx.db.update("memories", memory["id"], superseded_at=at, superseded_by=by)


def _in_the_way(ctx: Context, memory: Memory) -> tuple[list[Memory], list[Memory], Memory | None]:
    """Return the memories that conflict with restoring this one.

    They are the other values of its predicate, its other current successors, and the next value
    that is dated in the future.
    """
    values = load(ctx, _other_values(ctx, memory))
    later = ctx.db.column(
        """
        with recursive later (id) as (
          select superseded_by from memories where id = :id
          union select superseded_by from later cross join memories using (id)
        )
        select id from later where id != :id and id not in (select value from json_each(:values))
        """,
        id=memory["id"],
        values=json.dumps([one["id"] for one in values]),
    )
    successors = [
        one
        for one in load(ctx, later)
        # A private memory never displaces a shared one, because other agents would lose the shared
        # one and see nothing in its place.
        if not _is_over(ctx, one) and (one["private"] or not memory["private"])
    ]
    begun = max(ctx.now, memory["occurred_at"])
    coming = next((one for one in values if one["occurred_at"] > begun), None)
    has_begun = memory["occurred_at"] <= ctx.now
    return [one for one in values if has_begun and one["occurred_at"] <= begun], successors, coming


def _other_values(ctx: Context, memory: Memory) -> list[int]:
    """The values that have held since it began, if its predicate has one at a time."""
    triple = memory["details"]
    listed = "select 1 from single_valued_predicates where predicate = :predicate"
    if not ctx.db.value(listed, predicate=triple.get("predicate")):
        return []
    series = [
        index.series_key(name, triple["predicate"]) for name in names_of(ctx, triple["subject"])
    ]
    return ctx.db.column(
        """
        select other.memory_id from _memory_index as own cross join _memory_index as other
        where own.memory_id = :id and other.memory_id != :id
          and other.series in (select value from json_each(:series))
          and other.private_to is own.private_to and other.project is own.project
          and other.valid_until > max(own.valid_from, other.valid_from)
        order by other.valid_from, other.memory_id
        """,
        id=memory["id"],
        series=json.dumps(series),
    )

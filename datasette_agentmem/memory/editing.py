"""Changing a memory that exists: updating, confirming and merging. Each keeps its history."""

from typing import Any, cast

from pydantic import Field

from ..core.errors import Forbidden, InvalidInput
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Reasoned
from ..core.operations.operation import DESTRUCTIVE, WRITE, operation
from ..core.operations.results import Result
from . import index, writing
from .corrections import in_step, says
from .kinds import (
    DETAILS,
    Common,
    EntityDetails,
    EpisodeDetails,
    ErrorDetails,
    InsightDetails,
    MessageDetails,
    ProcedureDetails,
    ProjectDetails,
    Said,
    Triple,
)
from .rows import Memory, bounded, load_one
from .similar import disagree
from .timeline import supersede

#: The least confidence of a fact that has just been confirmed or corrected.
CHECKED_CONFIDENCE = 0.75


class OneMemory(Input):
    id: Id


class _NewText(OneMemory):
    text: Said | None = Field(None, description="For a procedure, project or entity, its name.")


class UpdateMemory(
    Reasoned,
    MessageDetails,
    EntityDetails,
    ProjectDetails,
    ErrorDetails,
    InsightDetails,
    ProcedureDetails,
    EpisodeDetails,
    Triple,
    Common,
    _NewText,
):
    pass


class MergeMemories(Reasoned):
    id: Id = Field(description="The memory to keep.")
    other_id: Id = Field(description="The one to fold into it.")


class Changed(Result, Memory):
    pass


class Updated(Changed):
    redacted: int


@operation("memory.update", effect=WRITE)
def update(ctx: Context, args: UpdateMemory) -> Updated:
    """Correct a memory of any kind. Only the fields you name change, and the old values are kept.

    An empty string clears a field, and a list replaces the old list. For something that was true
    and no longer is, use memory.remember with `supersedes` instead.
    """
    memory = load_one(ctx, args.id)
    fields: dict[str, Any] = {
        name: None if value == "" else value for name, value in args.given().items()
    }
    del fields["id"]
    fields.pop("reason", None)
    if memory["kind"] == "fact":
        fields |= in_step(memory, fields)
    _check(ctx, memory, fields)
    if "tags" in fields:
        fields["tags"] = writing.with_tags([], fields["tags"])
    if memory["kind"] == "project" and "text" in fields and memory["project"] == memory["text"]:
        fields.setdefault("project", fields["text"])
    if "confidence" in fields:
        # The caller's figure is for now, so decay starts again from it.
        writing.protect(ctx, memory, "Changes")
        ctx.db.run(
            "update memories set confidence = :confidence, confirmed_at = :now where id = :id",
            id=args.id,
            confidence=fields["confidence"],
            now=ctx.now,
        )
    writing.change(
        ctx, memory, fields, event="updated" if "confidence" not in fields else "reassessed"
    )
    said = {**memory["details"], "text": memory["text"]}
    if "confidence" not in fields and any(fields.get(n, said[n]) != said[n] for n in said):
        vouch(ctx, memory)
    return {**_changed(ctx, args.id), "redacted": args.redactions()}


@operation("memory.confirm", effect=WRITE)
def confirm(ctx: Context, args: OneMemory) -> Changed:
    """Say that a memory is still true, which restores its confidence."""
    writing.reinforce(ctx, args.id, Common.model_construct())
    # An agent's confirmation does not raise the confidence of a memory that the owner protects.
    if not writing.is_protected(ctx, memory := load_one(ctx, args.id)):
        vouch(ctx, memory)
    return _changed(ctx, args.id)


@operation("memory.merge", effect=DESTRUCTIVE)
def merge(ctx: Context, args: MergeMemories) -> Changed:
    """Merge two memories that say the same thing. The merged one's wording is kept as history."""
    kept, other = load_one(ctx, args.id), load_one(ctx, args.other_id)
    alike = (kept["kind"], kept["private"]) == (other["kind"], other["private"])
    if (
        not alike
        or kept["id"] == other["id"]
        or (kept["private"] and kept["agent"] != other["agent"])
    ):
        raise InvalidInput(
            "Only two different memories of one kind, seen by the same agents, can be merged.",
            hint="memory.get shows each one's kind and whether it is private.",
        )
    if kept["superseded_at"]:
        raise InvalidInput(f"Memory {args.id} is superseded.", hint="Keep the current one instead.")
    gains: dict[str, Any] = {
        "tags": writing.with_tags(kept["tags"], other["tags"]),
        "importance": max(kept["importance"], other["importance"]),
        "category": kept["category"] or other["category"],
        "pinned": kept["pinned"] or other["pinned"],
    }
    # If the two state different values, the other one is an earlier value. The kept memory must not
    # take its date or its triple.
    triple = other["details"] if "object" in other["details"] else {}
    is_same = not disagree(kept["text"], other["text"]) and all(
        says(kept["text"], triple[part]) or kept["details"].get(part) == triple[part]
        for part in ("subject", "object")
        if triple
    )
    if is_same:
        gains["occurred_at"] = min(kept["occurred_at"], other["occurred_at"])
    for name in () if triple and not is_same else DETAILS[kept["kind"]].model.model_fields:
        ours, theirs = kept["details"].get(name), other["details"].get(name)
        if ours and theirs and isinstance(ours, list) and name != "steps":
            gains[name] = list(dict.fromkeys([*ours, *theirs]))
        elif ours or theirs:
            gains[name] = ours or theirs
    if kept["kind"] == "entity":
        gains["aliases"] = list(dict.fromkeys([*gains.get("aliases", ()), other["text"]]))
    writing.change(ctx, kept, gains, event="merged", source=f"memory {other['id']}")
    supersede(
        ctx,
        other["id"],
        by=kept["id"],
        at=max(other["occurred_at"], "" if is_same else kept["occurred_at"]),
    )
    ids = {"id": kept["id"], "other": other["id"]}
    ctx.db.run("update procedure_runs set memory_id = :id where memory_id = :other", **ids)
    ctx.db.run(
        """
        update or ignore _memory_links set linked_id = :id
        where linked_id = :other and memory_id != :id
        """,
        **ids,
    )
    return _changed(ctx, kept["id"])


def vouch(ctx: Context, memory: Memory) -> None:
    """Raise a fact's confidence after a check, so that it is no longer due for another."""
    if memory["kind"] in ("fact", "insight") and memory["confidence"] < CHECKED_CONFIDENCE:
        ctx.db.run(
            "update memories set confidence = max(confidence, :least), confirmed_at = :now "
            "where id = :id",
            id=memory["id"],
            least=CHECKED_CONFIDENCE,
            now=ctx.now,
        )


def _changed(ctx: Context, memory_id: int) -> Changed:
    index.refresh(ctx.db)
    return cast(Changed, {"ok": True, **bounded([load_one(ctx, memory_id)])[0]})


def _check(ctx: Context, memory: Memory, fields: dict[str, Any]) -> None:
    own = DETAILS[memory["kind"]].model.model_fields
    for name in fields:
        if name not in (*Common.model_fields, *own, "text"):
            raise InvalidInput(
                f"Memory {memory['id']} is of the kind {memory['kind']}, which has no {name}.",
                hint=f"Its own fields are: {', '.join(own)}.",
            )
    if fields.get("occurred_at", "") is None:
        raise InvalidInput("occurred_at cannot be cleared.", hint="Give a time, or leave it out.")
    current = memory["details"] | {"occurred_at": memory["occurred_at"]}
    moved = [name for name in ("occurred_at", "subject", "predicate") if name in fields]
    if any(fields[name] != current.get(name) for name in moved) and (
        memory["superseded_at"]
        or ctx.db.value("select 1 from memories where superseded_by = :id", id=memory["id"])
    ):
        raise InvalidInput(
            f"Memory {memory['id']} has earlier or later values, so its date, subject and "
            "predicate cannot be changed.",
            hint="Store the correct fact with its date, and then forget this one.",
        )
    hides = fields.get("private", memory["private"]) != memory["private"]
    if hides and not ctx.caller.is_owner and ctx.caller.name != memory["agent"]:
        raise Forbidden(
            f"Only {memory['agent']}, who wrote it, can make memory {memory['id']} private.",
            hint="Ask the owner.",
        )
    summaries = "select summary_id from _summary_links where source_id = :id"
    for summary_id in (
        ctx.db.column(summaries, id=memory["id"]) if hides and fields["private"] else ()
    ):
        if not ctx.caller.is_owner and "text" in writing.owners_marks(ctx, summary_id):
            ctx.destroys("Replaces your wording of a summary that may quote this memory.")
    if hides and memory["details"].get("period"):
        raise InvalidInput(
            "A summary's privacy is set by the episodes that it summarises.",
            hint="Change the episodes instead.",
        )

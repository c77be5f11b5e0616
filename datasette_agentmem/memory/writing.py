"""What every write of a memory shares: storing, reinforcing, changing, and keeping history."""

import json
from collections.abc import Mapping
from typing import Any, Literal

from typing_extensions import TypedDict

from ..core.errors import InvalidInput
from ..core.operations.context import OWNER_NAME, Context
from ..core.operations.results import Saved
from ..core.text.folding import text_key
from ..core.text.tags import check_count, tag_key
from . import index
from .kinds import DETAILS, LIST_COLUMNS, Common, KindName
from .rows import Memory, load_one


class Similar(TypedDict):
    id: int
    text: str
    occurred_at: str
    #: The share of their words that the two have in common.
    similarity: float
    #: True when they differ in a negation or a number, and so may contradict each other.
    conflict: bool


class Nearby(TypedDict):
    id: int
    text: str
    occurred_at: str


class Stored(Saved):
    outcome: Literal["created", "reinforced"]
    #: The memories that stopped being current because of this one.
    superseded: list[int]
    #: Set when something later is already known, so that this went straight into history.
    superseded_by: int | None
    #: Near matches. They are never merged without being asked.
    similar: list[Similar]
    #: The nearest current memories. If this replaces one, call again with its id in `supersedes`.
    related: list[Nearby]
    #: How many secrets were replaced by "[redacted]" before it was stored.
    redacted: int


def private_to(ctx: Context, private: bool | None) -> str | None:
    return ctx.caller.name if private else None


def insert(ctx: Context, kind: KindName, text: str, fields: Mapping[str, Any]) -> int:
    """Store a memory. `fields` may hold any of its columns and its kind's; None is the default."""
    now = {"occurred_at": ctx.asked_at, "confirmed_at": ctx.now, "created_at": ctx.now}
    given = {name: value for name, value in fields.items() if value not in (None, "")}
    own = (*Common.model_fields, "agent", "confirmed_at")
    common = {name: value for name, value in given.items() if name in own}
    if "tags" in common:
        common["tags"] = with_tags([], common["tags"])
    if common.get("expires_at", "~") <= common.get("occurred_at", ""):
        raise InvalidInput("expires_at is not after occurred_at.", hint="Correct one of them.")
    row = {"kind": kind, "text": text, "agent": ctx.caller.name, **now, **common}
    memory_id = _insert_row(ctx, "memories", row)
    details = {name: value for name, value in given.items() if name not in own}
    if (table := DETAILS[kind].table) and (details or kind != "fact"):
        _insert_row(ctx, table, {"memory_id": memory_id, **details})
    ctx.wrote("memories", memory_id)
    return memory_id


def find_repeats(ctx: Context, kind: KindName, text: str, args: Common, after: str) -> list[Any]:
    """The memories that say the same to the same audience and project, and hold after a time."""
    rows = ctx.db.rows(
        """
        select id, text, valid_from, valid_until
        from _memory_index as i indexed by _memory_index_by_key
        cross join memories on id = memory_id
        where text_key = :key and i.kind = :kind and private_to is :private_to
          and (i.project is :project or i.kind in ('project', 'entity')) and valid_until > :after
        order by valid_from, memory_id
        """,
        key=text_key(text),
        kind=kind,
        private_to=private_to(ctx, args.private),
        project=args.project or None,
        after=after,
    )
    return [row for row in rows if not index.differ_in_case(row["text"], text)]


def was_hidden(
    ctx: Context, kind: KindName, text: str, triple: Mapping[str, Any], args: Common
) -> bool:
    """Whether the same memory exists as a private one, so that storing it shared would leak it.

    That is so if the caller keeps it private, or if the owner made it private.
    """
    return bool(
        ctx.db.value(
            """
            select 1 from (
              select memory_id from _memory_index where text_key = :key
              union
              select memory_id from _memory_index where series = :series and value_key = :value
            ) cross join _memory_index as i using (memory_id)
            where kind = :kind and private_to is not null and (
              (private_to = :caller and :is_unsaid) or (not :is_owner and exists (
                select 1 from _owners_marks where memory_id = i.memory_id and field = 'private')))
            """,
            key=text_key(text),
            series=index.series_key(index.name_key(triple["subject"]), triple["predicate"])
            if triple
            else None,
            value=text_key(triple["object"]) if triple else None,
            kind=kind,
            caller=ctx.caller.name,
            is_owner=ctx.caller.is_owner,
            is_unsaid=args.private is None,
        )
    )


def reinforce(ctx: Context, memory_id: int, args: Common) -> None:
    """Note that a memory was said again. It gains what is new, and loses nothing."""
    memory = load_one(ctx, memory_id)
    ctx.db.run(
        """
        update memories set reinforcements = reinforcements + 1,
          confirmed_at = max(confirmed_at, min(:at, :now)),
          confidence = iif(:is_protected, confidence,
            max(confidence, coalesce(:confidence, confidence + (1 - confidence) / 4)))
        where id = :id
        """,
        id=memory_id,
        confidence=args.confidence,
        is_protected=is_protected(ctx, memory),
        # A repeat that is dated in the past confirms the memory only as of that date.
        at=args.occurred_at or ctx.now,
        now=ctx.now,
    )
    gains: dict[str, Any] = {}
    if not is_protected(ctx, memory):
        gains = {
            "tags": with_tags(memory["tags"], args.tags),
            "importance": max(memory["importance"], args.importance or 0),
            "category": memory["category"] or args.category or None,
            "pinned": memory["pinned"] or bool(args.pinned),
        }
        # A repeat can extend an expiry date, but never adds one to a permanent memory.
        if (args.expires_at or "") > (memory["expires_at"] or "~"):
            gains["expires_at"] = args.expires_at
    # A repeat dated before the memory's start becomes its new start, and the old start is recorded
    # as the repeat.
    earlier, later = sorted((args.occurred_at or ctx.asked_at, memory["occurred_at"]))
    if gains and args.occurred_at:
        gains["occurred_at"] = earlier
    change(ctx, memory, gains, event="reinforced", source=args.source or None, held_at=later)


def change(
    ctx: Context,
    memory: Memory,
    fields: Mapping[str, Any],
    *,
    event: str = "updated",
    **noted: str | None,
) -> None:
    """Set fields of a memory or of its details, and keep what they were in its history."""
    current: dict[str, Any] = {**memory["details"], **memory}
    changed = {name: value for name, value in fields.items() if value != current.get(name)}
    if changed:
        protect(ctx, memory, "Changes")
    elif event == "updated":
        return
    if len(changed.get("tags", ())) > len(memory["tags"]):
        check_count(len(changed["tags"]), "memory")
    # Record the history first. If this change makes a private memory shared, its earlier text then
    # stays private.
    record(ctx, memory["id"], event, {name: current.get(name) for name in changed}, **noted)
    set_fields(ctx, memory, changed)


def set_fields(ctx: Context, memory: Memory, fields: Mapping[str, Any]) -> None:
    """Set fields with no questions asked and no history kept."""
    table = DETAILS[memory["kind"]].table
    own = {name: fields[name] for name in DETAILS[memory["kind"]].columns if name in fields}
    if own and table and not _update_row(ctx, table, "memory_id", memory["id"], own):
        _insert_row(ctx, table, {"memory_id": memory["id"], **own})
    if "supported_by" in fields:
        link(ctx, memory["id"], fields["supported_by"])
    if common := {name: value for name, value in fields.items() if name in memory}:
        _update_row(ctx, "memories", "id", memory["id"], common)


def record(
    ctx: Context, memory_id: int, event: str, before: dict[str, Any], **noted: str | None
) -> None:
    row = {"memory_id": memory_id, "event": event, "agent": ctx.caller.name, "created_at": ctx.now}
    as_it_was = json.dumps(before, ensure_ascii=False)
    _insert_row(ctx, "memory_history", row | noted | {"before": as_it_was})
    ctx.wrote("memories", memory_id)


def link(ctx: Context, memory_id: int, linked_ids: list[int]) -> None:
    """Make these the memories that another one rests on."""
    for linked_id in linked_ids:
        load_one(ctx, linked_id)
    # Links that the caller cannot see are not theirs to remove.
    ctx.db.run(
        """
        delete from _memory_links where memory_id = :id and (:is_owner or coalesce(
          (select private_to = :caller from _memory_index where memory_id = linked_id), true))
        """,
        id=memory_id,
        is_owner=ctx.caller.is_owner,
        caller=ctx.caller.name,
    )
    ctx.db.run_many(
        "insert into _memory_links values (:id, :linked_id) on conflict do nothing",
        [{"id": memory_id, "linked_id": other} for other in linked_ids if other != memory_id],
    )


def is_protected(ctx: Context, memory: Memory) -> bool:
    return _protection(ctx, memory) is not None


def protect(ctx: Context, memory: Memory, verb: str) -> None:
    """Ask the owner first if the memory is pinned, or is one that they wrote or changed."""
    if why := _protection(ctx, memory):
        ctx.destroys(f"{verb} a memory that {why}.")


def owners_marks(ctx: Context, memory_id: int) -> list[str]:
    return ctx.db.column("select field from _owners_marks where memory_id = :id", id=memory_id)


def _protection(ctx: Context, memory: Memory) -> str | None:
    if ctx.caller.is_owner:
        return None
    if memory["pinned"] or memory["agent"] == OWNER_NAME:
        return "is pinned" if memory["pinned"] else "you wrote"
    if marks := owners_marks(ctx, memory["id"]):
        return "you made private" if memory["private"] and "private" in marks else "you corrected"
    return None


def with_tags(tags: list[str], more: list[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for tag in (*tags, *more):
        spellings.setdefault(tag_key(tag), tag)
    return list(spellings.values())


def _insert_row(ctx: Context, table: str, row: Mapping[str, Any]) -> int:
    return ctx.db.insert(table, **_storable(row))


def _update_row(ctx: Context, table: str, key: str, row_id: int, fields: Mapping[str, Any]) -> int:
    assignments = ", ".join(f"{name} = :{name}" for name in fields)
    sql = f"update {table} set {assignments} where {key} = :row_id"
    return ctx.db.run(sql, row_id=row_id, **_storable(fields))


def _storable(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: json.dumps(value, ensure_ascii=False) if name in LIST_COLUMNS else value
        for name, value in fields.items()
    }

"""Reading memory other than by search: one, a list, the counts, and what is due a re-check."""

import json
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import Field
from typing_extensions import TypedDict

from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Id, Input, Limit, Page
from ..core.operations.operation import READ, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, capped
from .filters import Filters, readable, selection_of
from .kinds import KIND_NAMES, Confidence, KindName
from .rows import CURRENT_CONFIDENCE, Memory, abridged, bounded, load, load_one, touch

_FOLDER = Path(__file__).parent / "reports"
FACTS_TO_RECHECK = Report(
    _FOLDER / "facts_to_recheck.sql",
    numbers=("below_percent", "limit"),
    parts={"confidence": CURRENT_CONFIDENCE},
)
#: These are for people only: agents ask memory.list.
BROWSING_REPORTS = (
    Report(_FOLDER / "recent_episodes.sql", numbers=("days", "limit")),
    Report(_FOLDER / "active_projects.sql"),
    Report(_FOLDER / "facts_about.sql"),
)

_HISTORY_ROWS = 50


class Get(Input):
    id: Id


class ListMemories(Page, Filters):
    pass


class ListDue(Input):
    below: Confidence = Field(
        0.5, description="List facts whose confidence has decayed below this."
    )
    limit: Limit = 50


class MemoryEvent(TypedDict):
    #: reinforced, updated, reassessed, superseded, merged, retired or restored.
    event: str
    agent: str
    source: str | None
    #: The fields that changed, as they were.
    before: dict[str, Any]
    created_at: str


class Whole(Result, Memory):
    reinforcements: int
    confirmed_at: str
    superseded_by: int | None
    #: The memories that this one took the place of.
    supersedes: list[int]
    #: The latest 50 events, newest first.
    history: list[MemoryEvent]


class Memories(Result):
    rows: list[Memory]
    next: str | None


class Count(TypedDict):
    kind: KindName
    category: str | None
    count: int


class Stats(Result):
    #: Of current memories.
    total: int
    by_kind: dict[str, int]
    #: How many more are superseded or expired.
    in_history: int
    rows: list[Count]
    truncated: bool


class Due(TypedDict):
    id: int
    text: str
    confidence: float
    confirmed_at: str
    category: str | None
    importance: int


class DueFacts(Result):
    rows: list[Due]
    truncated: bool


@operation("memory.get", effect=READ)
def get(ctx: Context, args: Get) -> Whole:
    """Show one memory of any kind in full, with its history."""
    memory = load_one(ctx, args.id)
    touch(ctx, [memory])
    seen = readable(ctx)
    known = f"select memory_id from _memory_index as i where {seen.sql} and memory_id ="
    whole: Whole = memory | ctx.db.one(
        f"""
        select reinforcements, confirmed_at, ({known} superseded_by) as superseded_by
        from memories where id = :id
        """,
        id=args.id,
        **seen.params,
    )
    whole["supersedes"] = ctx.db.column(
        f"select id from memories where superseded_by = :id and exists ({known} id) limit 100",
        id=args.id,
        **seen.params,
    )
    whole["history"] = [
        row | {"before": _shown(ctx, json.loads(row["before"]))}
        for row in ctx.db.rows(
            """
            select event, agent, source, before, created_at from memory_history
            where memory_id = :id and coalesce(:reader in (private_to, 'owner'), true)
            order by id desc limit :most
            """,
            id=args.id,
            reader=ctx.caller.name,
            most=_HISTORY_ROWS,
        )
    ]
    return whole


def _shown(ctx: Context, before: dict[str, Any]) -> Any:
    if links := before.get("supported_by"):
        before["supported_by"] = [memory["id"] for memory in load(ctx, links)]
    return abridged(before, 2000)


def hides(ctx: Context, table: str, ids: list[int]) -> bool:
    """A copy of a memory is hidden if it is gone, private, or has had a quotation withdrawn."""
    among, reader = "in (select value from json_each(:ids))", ctx.caller.name
    if table == "memory_history":
        sql = f"select 1 from memory_history where id {among} and private_to != :reader"
        return bool(ctx.db.value(sql, ids=json.dumps(ids), reader=reader))
    seen = f"""
        select count(*) from _memory_index left join _memory_summaries using (memory_id)
        where memory_id {among} and coalesce(private_to = :reader, true) and is_withdrawn is not 1
    """
    return table == "memories" and ctx.db.value(seen, ids=json.dumps(ids), reader=reader) < len(
        set(ids)
    )


@operation("memory.list", effect=READ)
def list_memories(ctx: Context, args: ListMemories) -> Memories:
    """List memories, the most recently stored first. Messages are left out unless you ask."""
    selection = selection_of(ctx, args)
    curated = "true" if args.kinds or args.session else "i.kind != 'message'"
    ids = ctx.db.column(
        f"""
        select memory_id from _memory_index as i
        where memory_id < coalesce(:after, 1 << 62) and {curated} and {selection.sql}
        order by memory_id desc limit :limit + 1
        """,
        after=args.after(),
        limit=args.limit,
        **selection.params,
    )
    rows = bounded(load(ctx, ids[: args.limit], at=args.as_of))
    return {"rows": rows, "next": str(rows[-1]["id"]) if len(ids) > len(rows) else None}


@operation("memory.stats", effect=READ)
def stats(ctx: Context, args: Input) -> Stats:
    """Count the current memories by kind and category."""
    seen = readable(ctx)
    groups = ctx.db.rows(
        f"""
        select i.kind, category, sum(valid_until > :now) as count, sum(valid_until <= :now) as past
        from _memory_index as i join memories on id = memory_id where {seen.sql}
        group by i.kind, category order by i.kind, count desc, category
        """,
        now=ctx.now,
        **seen.params,
    )
    in_history = sum(group.pop("past") for group in groups)
    rows = [group for group in groups if group["count"]]
    by_kind: dict[str, int] = {}
    for row in rows:
        by_kind[row["kind"]] = by_kind.get(row["kind"], 0) + row["count"]
    return {
        "total": sum(by_kind.values()),
        "by_kind": by_kind,
        "in_history": in_history,
        **capped(rows, MAX_ROWS),
    }


@operation("memory.list_due", effect=READ)
def list_due(ctx: Context, args: ListDue) -> DueFacts:
    """List the facts that are due for a re-check, most important first.

    Call memory.confirm on those that still hold, and supersede the rest.
    """
    rows = FACTS_TO_RECHECK.rows(ctx, below_percent=args.below * 100, limit=args.limit + 1)
    return capped(rows, args.limit)


def growth(ctx: Context, edges: list[str]) -> list[Any]:
    """Count each kind's memories, in total and between each pair of consecutive `edges`."""

    def count(kind: str, start: str, end: str) -> int:
        sql = "select count(*) from _memory_index where kind = :kind "
        sql += "and valid_from > :start and valid_from <= :end"
        return int(ctx.db.value(sql, kind=kind, start=start, end=end))

    return [
        {"kind": kind, "total": total, "weeks": [count(kind, *week) for week in pairwise(edges)]}
        for kind in KIND_NAMES
        if (total := count(kind, "", "~"))
    ]


def weightiest_facts(ctx: Context, most: int) -> list[Any]:
    """The current facts that everyone can see, pinned and important ones first."""
    return ctx.db.rows(
        """
        select id, text, private from memories indexed by memories_by_weight
        where kind = 'fact' and kind != 'message' and superseded_at is null and not private
          and coalesce(expires_at > :now, true)
        order by pinned desc, importance desc, id desc limit :most
        """,
        now=ctx.now,
        most=most,
    )


def sources_of(ctx: Context, memory_id: int) -> list[str]:
    """Where each repeat or change of a memory came from."""
    sql = "select source from memory_history where memory_id = :id and source is not null"
    return ctx.db.column(sql, id=memory_id)

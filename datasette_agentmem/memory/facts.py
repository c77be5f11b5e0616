"""Remembering, recalling, listing and forgetting facts."""

import json
from typing import Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.context import Context
from ..core.errors import NotFound
from ..core.inputs import Id, Input, Limit, Line, Name, OneToTen, Page, Reasoned, Text, Time, Words
from ..core.operations import DESTRUCTIVE, READ, WRITE, operation
from ..core.results import Result, Saved
from ..core.text import fts_term, words
from . import index

_COLUMNS = (
    "id, kind, memories.text, category, tags, importance, project, source, agent, occurred_at"
)


class Remember(Input):
    text: Text = Field(min_length=1)
    category: Line | None = None
    tags: Words[Name] = []
    importance: OneToTen = 5
    project: Line | None = None
    source: Line | None = None
    occurred_at: Time = None


class Recall(Input):
    query: str = ""
    limit: Limit = 10


class Forget(Reasoned):
    id: Id


class Remembered(Saved):
    outcome: Literal["created", "reinforced"]


class Memories(Result):
    rows: list[dict[str, Any]]


class Count(TypedDict):
    kind: str
    category: str | None
    count: int


class Stats(Result):
    rows: list[Count]


@operation("memory.remember", effect=WRITE)
def remember(ctx: Context, args: Remember) -> Remembered:
    """Store a fact."""
    index.refresh(ctx.db)
    known = ctx.db.value(
        "select memory_id from _memory_index where text_key = :key", key=index.text_key(args.text)
    )
    memory_id = known or ctx.db.value(
        """
        insert into memories
          (text, category, tags, importance, project, source, agent, occurred_at, created_at)
        values (:text, :category, :tags, :importance, :project, :source, :agent, :at, :now)
        returning id
        """,
        **args.model_dump(exclude={"tags"}),
        tags=json.dumps(args.tags, ensure_ascii=False),
        agent=ctx.caller.name,
        at=args.occurred_at or ctx.now,
        now=ctx.now,
    )
    index.refresh(ctx.db)
    ctx.wrote("memories", memory_id)
    return {"id": memory_id, "outcome": "reinforced" if known else "created"}


@operation("memory.recall", effect=READ)
def recall(ctx: Context, args: Recall) -> Memories:
    """Find the memories that best match some words or a whole question."""
    rows = ctx.db.rows(
        f"""
        select {_COLUMNS} from memories_fts join memories on id = memories_fts.rowid
        where memories_fts match :terms order by bm25(memories_fts), id desc limit :limit
        """,
        terms=" OR ".join(map(fts_term, words(args.query)[:32])) or '""',
        limit=args.limit,
    )
    return {"rows": [row | {"tags": json.loads(row["tags"])} for row in rows]}


@operation("memory.list", effect=READ)
def list_memories(ctx: Context, args: Page) -> Memories:
    """List memories, newest first."""
    rows = ctx.db.rows(
        f"""
        select {_COLUMNS} from memories where id < coalesce(:after, 1 << 62)
        order by id desc limit :limit + 1
        """,
        after=args.after(),
        limit=args.limit,
    )
    page: Memories = args.cut([row | {"tags": json.loads(row["tags"])} for row in rows])
    return page


@operation("memory.stats", effect=READ)
def stats(ctx: Context, args: Input) -> Stats:
    """Count memories by kind and category."""
    return {
        "rows": ctx.db.rows(
            "select kind, category, count(*) as count from memories group by 1, 2 limit 1000"
        )
    }


@operation("memory.forget", effect=DESTRUCTIVE)
def forget(ctx: Context, args: Forget) -> Saved:
    """Delete a memory."""
    if not ctx.db.run("delete from memories where id = :id", id=args.id):
        raise NotFound(f"There is no memory {args.id}.", hint="memory.recall gives ids.")
    ctx.wrote("memories", args.id)
    return {"id": args.id}

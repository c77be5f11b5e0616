"""Loading memories in the shape that every reply uses, with current confidence and details."""

import json
from collections.abc import Sequence
from typing import Any

from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from .filters import readable
from .kinds import DETAILS, LIST_COLUMNS, KindName

SNIPPET_CHARS = 600
MAX_REPLY_CHARS = 120_000
#: A SQL expression over `memories` joined with `_decay`. Confidence halves for each half-life since
#: the memory was last confirmed.
CURRENT_CONFIDENCE = """confidence * coalesce(
  pow(0.5, max(0, julianday(:now) - julianday(confirmed_at)) / half_life_days), 1)"""

_TOUCH = "update _memory_index set accessed_at = :at where memory_id = :id"


class Memory(TypedDict):
    id: int
    kind: KindName
    text: str
    #: True when the text or the details were cut short. memory.get gives them whole.
    shortened: bool
    #: The kind's own fields, such as a procedure's steps or a message's speaker.
    details: dict[str, Any]
    category: str | None
    tags: list[str]
    importance: int
    #: As it stands now, after decay.
    confidence: float
    project: str | None
    source: str | None
    agent: str
    private: bool
    pinned: bool
    occurred_at: str
    expires_at: str | None
    superseded_at: str | None
    created_at: str
    last_accessed_at: str | None


def load(ctx: Context, ids: Sequence[int], *, at: str | None = None) -> list[Memory]:
    """The memories with these ids that the caller may see, in the order given."""
    seen = readable(ctx)
    rows = ctx.db.rows(
        f"""
        select memories.id, memories.kind, text, category, tags, importance,
          round({CURRENT_CONFIDENCE}, 3) as confidence,
          memories.project, source, agent, private, pinned, occurred_at, expires_at, superseded_at,
          created_at, accessed_at as last_accessed_at
        from json_each(:ids) as wanted
        cross join _memory_index as i on i.memory_id = wanted.value
        cross join memories on memories.id = i.memory_id
        cross join _decay on _decay.memory_id = i.memory_id
        where {seen.sql}
        """,
        ids=json.dumps(list(ids)),
        now=at or ctx.now,
        **seen.params,
    )
    for row in rows:
        row["tags"], row["shortened"], row["details"] = json.loads(row["tags"]), False, {}
        row["private"], row["pinned"] = bool(row["private"]), bool(row["pinned"])
        touched = ctx.store.deferred_writes.waiting(_TOUCH, row["id"])
        row["last_accessed_at"] = touched.get("at", row["last_accessed_at"])
    for kind in {row["kind"] for row in rows}:
        _add_details(ctx, kind, {row["id"]: row for row in rows if row["kind"] == kind})
    ctx.shows("memories", *(row["id"] for row in rows))
    return rows


def load_one(ctx: Context, memory_id: int, kind: KindName | None = None) -> Memory:
    found = load(ctx, [memory_id])
    if not found or kind not in (None, found[0]["kind"]):
        raise NotFound(
            f"There is no {kind or 'memory'} with the id {memory_id}.",
            hint="memory.recall and memory.list give ids.",
        )
    return found[0]


def touch(ctx: Context, rows: Sequence[Memory]) -> None:
    for row in rows:
        ctx.store.deferred_writes.add(_TOUCH, row["id"], at=ctx.now)


def bounded(rows: list[Memory], looking_for: Sequence[str] = ()) -> list[Memory]:
    """As many of the rows as fit in a reply, each cut down to a snippet."""
    size = 0
    for number, row in enumerate(rows):
        text, details = snippet(row["text"], looking_for), abridged(row["details"])
        row["shortened"] = (text, details) != (row["text"], row["details"])
        row["text"], row["details"] = text, details
        size += 400 + len(text) + len(str(details)) + len(str(row["tags"]))
        if size > MAX_REPLY_CHARS and number:
            return rows[:number]
    return rows


def snippet(text: str, looking_for: Sequence[str] = (), length: int = SNIPPET_CHARS) -> str:
    """The part of a long text around the first of the words that it has."""
    if len(text) <= length:
        return text
    lowered = text.lower()
    # Without its ending, a word is found in the other forms that the index matched.
    places = (lowered.find(word[: max(4, len(word) - 3)]) for word in looking_for)
    found = next((place for place in places if place >= 0), 0)
    start = min(max(0, found - length // 3), len(text) - length)
    return f"{'…' * (start > 0)}{text[start : start + length]}{'…' * (start + length < len(text))}"


def abridged(value: Any, length: int = 240) -> Any:
    """JSON data with its long texts and lists cut short."""
    if isinstance(value, dict):
        return {key: abridged(item, length) for key, item in value.items()}
    if isinstance(value, list):
        return [abridged(item) for item in value[: length // 20]]
    return snippet(value, length=length) if isinstance(value, str) else value


def _add_details(ctx: Context, kind: str, by_id: dict[int, Any]) -> None:
    details, ids = DETAILS[kind], json.dumps(list(by_id))
    among = "memory_id in (select value from json_each(:ids))"
    if details.table:
        columns = ", ".join(details.columns)
        for row in ctx.db.rows(
            f"select memory_id, {columns} from {details.table} where {among}", ids=ids
        ):
            by_id[row.pop("memory_id")]["details"].update(
                (name, json.loads(value) if name in LIST_COLUMNS else value)
                for name, value in row.items()
            )
    if kind == "procedure":
        for memory_id, row in by_id.items():
            row["details"] |= ctx.db.one(
                """
                select count(*) as runs, round(avg(succeeded), 3) as success_rate
                from procedure_runs where memory_id = :id
                """,
                id=memory_id,
            )
    for memory_id, row in by_id.items():
        if kind == "insight" or row["details"].get("period"):
            name = "supported_by" if kind == "insight" else "episodes"
            row["details"][name] = linked(ctx, memory_id)


def linked(ctx: Context, memory_id: int) -> list[int]:
    seen = readable(ctx)
    return ctx.db.column(
        f"""
        select linked_id
        from _memory_links as link join _memory_index as i on i.memory_id = linked_id
        where link.memory_id = :id and {seen.sql} order by valid_from, linked_id
        """,
        id=memory_id,
        **seen.params,
    )

"""Errors: one row for each type and agent, which counts its recurrences."""

from pathlib import Path
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Limit, Line, Name, Text, Time
from ..core.operations.operation import READ, WRITE, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, Saved, capped
from . import index, writing
from .kinds import ErrorDetails, Labels, Redacting
from .rows import load_one

OPEN_ERRORS = Report(
    Path(__file__).parent / "reports/open_errors.sql", numbers=("min_count", "limit")
)


class LogError(Labels):
    error_type: Name = Field(description="A short, stable name, such as imap_timeout.")
    text: Text | None = Field(None, description="What went wrong this time.")
    source: Line | None = None
    occurred_at: Time = None


class Resolve(Redacting, ErrorDetails):
    id: Id


class ListOpen(Input):
    min_count: Id = Field(1, description="Only errors seen at least this often.")
    limit: Limit = 50


class LoggedError(Saved):
    outcome: Literal["created", "recurred", "reopened"]
    count: int
    #: What fixed it last time.
    resolution: str | None
    redacted: int


class OpenError(TypedDict):
    id: int
    error_type: str
    count: int
    last_seen: str
    text: str
    agent: str
    project: str | None


class OpenErrors(Result):
    rows: list[OpenError]
    truncated: bool


@operation("memory.log_error", effect=WRITE)
def log_error(ctx: Context, args: LogError) -> LoggedError:
    """Record an error. One of a type that you have logged before raises its count instead.

    A resolved error reopens when it recurs, and the reply says what fixed it last time.
    """
    at = args.occurred_at or ctx.asked_at
    known = ctx.db.one(
        """
        select id, count, last_seen, resolved_at, resolution
        from memory_errors join memories on id = memory_id
        where error_type = :error_type and agent = :agent and private = :private
          and superseded_at is null
        """,
        error_type=args.error_type,
        agent=ctx.caller.name,
        private=bool(args.private),
    )
    outcome: Literal["created", "recurred", "reopened"] = "created"
    if known is None:
        fields = args.model_dump(exclude={"text"}) | {"last_seen": at}
        known = {"count": 0, "resolution": None}
        known["id"] = writing.insert(ctx, "error", args.text or args.error_type, fields)
    else:
        # A late report of an occurrence from before the fix reopens nothing.
        reopens = (known["resolved_at"] or "~") <= at
        outcome = "reopened" if reopens else "recurred"
        ctx.db.run(
            """
            update memory_errors set count = count + 1, last_seen = max(last_seen, :at),
              resolved_at = iif(:reopens, null, resolved_at)
            where memory_id = :id
            """,
            id=known["id"],
            at=at,
            reopens=reopens,
        )
        ctx.wrote("memories", known["id"])
        memory = load_one(ctx, known["id"])
        if args.text and at >= known["last_seen"] and not writing.is_protected(ctx, memory):
            writing.change(ctx, memory, {"text": args.text}, source=args.source)
    index.refresh(ctx.db)
    return {
        "id": known["id"],
        "outcome": outcome,
        "count": known["count"] + 1,
        "resolution": known["resolution"],
        "redacted": args.redactions(),
    }


@operation("memory.resolve_error", effect=WRITE)
def resolve_error(ctx: Context, args: Resolve) -> Saved:
    """Mark an error as resolved, with what fixed it."""
    memory = load_one(ctx, args.id, "error")
    resolution = args.resolution or memory["details"].get("resolution")
    writing.change(ctx, memory, {"resolved_at": ctx.now, "resolution": resolution})
    index.refresh(ctx.db)
    return {"id": args.id}


@operation("memory.list_open_errors", effect=READ)
def list_open_errors(ctx: Context, args: ListOpen) -> OpenErrors:
    """List the unresolved errors, most frequent first."""
    rows = OPEN_ERRORS.rows(ctx, min_count=args.min_count, limit=args.limit + 1)
    return capped(rows, args.limit)


def is_logged(ctx: Context, error_type: str) -> bool:
    sql = "select 1 from memory_errors where error_type = :error_type"
    return bool(ctx.db.value(sql, error_type=error_type))

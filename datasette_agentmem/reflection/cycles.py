"""Listing and undoing past cycles, and choosing where the next cycle starts."""

import json

from pydantic import Field
from typing_extensions import TypedDict

from ..core.changes.revert import revert
from ..core.errors import Conflict, NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Page, Time
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, Audience, operation
from ..core.operations.results import Result, Undone
from ..memory.messages import shared_ids_around
from . import cursor


class OneCycle(Input):
    id: Id = Field(description="The cycle's id, from reflection.list.")


class Restart(Input):
    since: Time = Field(
        None,
        description="Skip shared messages older than this time, and read all newer ones, even if "
        "they were read before.",
    )
    retry: bool = Field(
        False, description="Retry the messages that were given up on after three failed cycles."
    )


class Cycle(TypedDict):
    id: int
    created_at: str
    agent: str
    messages: int
    commits: int
    kept: int
    dropped: int
    #: How many were dropped for each reason.
    reasons: dict[str, int]
    suggested: int
    #: Sources that were left for a later cycle.
    set_aside: int
    undone_at: str | None


class Cycles(Result):
    rows: list[Cycle]
    next: str | None
    #: The first 100 messages on which three cycles have failed, and which are no longer tried.
    given_up: list[int]


@operation("reflection.list", effect=READ, audience=Audience.OWNER)
def list_cycles(ctx: Context, args: Page) -> Cycles:
    """List past reflection cycles with their counts, newest first."""
    rows = ctx.db.rows(
        f"""
        select {", ".join(Cycle.__annotations__)} from reflections
        where id < coalesce(:after, 1 << 62) order by id desc limit :limit + 1
        """,
        after=args.after(),
        limit=args.limit,
    )
    page: Cycles = args.cut([row | {"reasons": json.loads(row["reasons"])} for row in rows])
    page["given_up"] = cursor.retry_ids(ctx, f"failures >= {cursor.MAX_FAILURES}")[:100]
    return page


@operation("reflection.undo", effect=DESTRUCTIVE, audience=Audience.OWNER)
def undo(ctx: Context, args: OneCycle) -> Undone:
    """Undo what a cycle added, reinforced and superseded. Rows that have changed since are kept."""
    cycle = ctx.db.one("select undone_at from reflections where id = :id", id=args.id)
    if cycle is None:
        raise NotFound(f"There is no cycle {args.id}.", hint="`agentmem reflections` lists them.")
    if cycle["undone_at"]:
        raise Conflict(f"Cycle {args.id} has already been undone.", hint="Nothing was changed.")
    undone, kept = revert(ctx.db, ctx.registry.tables, f"reflection {args.id}")
    ctx.db.run("update reflections set undone_at = :now where id = :id", id=args.id, now=ctx.now)
    ctx.registry.refresh(ctx.db)
    ctx.wrote("reflections", args.id)
    return {"id": args.id, "undone": undone, "kept": kept}


@operation("reflection.restart", effect=WRITE, audience=Audience.OWNER)
def restart(ctx: Context, args: Restart) -> Result:
    """Choose where reflection continues from, or retry the messages that it gave up on."""
    if args.since:
        _skip_to(ctx, args.since)
    if args.retry:
        ctx.db.run("update _reflection_debts set failures = 0")
    return {}


def _skip_to(ctx: Context, since: str) -> None:
    """Make the next cycles read exactly the shared messages from `since` onwards.

    An import can give old messages higher ids than recent ones. The cursor therefore moves past the
    last old message, and the recent messages behind it go in the retry list.
    """
    last_old, recent = shared_ids_around(ctx, since)
    cursor.apply_rejections(ctx, "", [])
    cursor.ignore_rejections(ctx, "")
    cursor.move_cursor(ctx, "", last_old)
    # Failed messages stay in the retry list, unless they are now ahead of the cursor.
    cursor.remove_retries(
        ctx, cursor.retry_ids(ctx, f"failures = 0 or message_id > {last_old:d}", "")
    )
    cursor.add_retries(ctx, recent)

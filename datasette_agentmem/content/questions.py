"""Reports on published and stalled content, and the list of topics to cover."""

import json
from pathlib import Path
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import (
    MAX_ROWS,
    MONTH_EXAMPLES,
    Days,
    Input,
    Limit,
    Many,
    Name,
    PastMonth,
    Reasoned,
    Title,
)
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, capped
from ..core.text.folding import fold
from ..core.text.time_expressions import month_named
from .items import Status

_FOLDER = Path(__file__).parent / "reports"
PUBLISHED = Report(
    _FOLDER / "content_published.sql",
    (month_named,),
    # This only checks that the text names a month, so the reference date is arbitrary.
    forms={"month": (lambda text: month_named(text, "2000-01-15"), MONTH_EXAMPLES)},
)
STUCK = Report(_FOLDER / "content_stuck.sql", numbers=("days", "limit"))
UNCOVERED = Report(_FOLDER / "uncovered_topics.sql", (fold,), internal=("candidates",))
REPORTS = (PUBLISHED, STUCK, UNCOVERED)


class Month(Input):
    month: PastMonth = Field(
        None, description="The month, such as 2026-03 or March. The default is this month."
    )


class Stuck(Input):
    days: Days = Field(7, description="An item is stuck after this many days at the same status.")
    channel: Name | None = Field(None, description="Only items on this channel.")
    limit: Limit = 50


class Uncovered(Input):
    channel: Name | None = Field(None, description="Count only the uploads to this channel.")
    topics: Many[Title] = Field(
        [], max_length=MAX_ROWS, description="Topics to check instead of the stored list."
    )
    limit: Limit = 100


class AddTopics(Input):
    topics: Many[Title] = Field(min_length=1, max_length=MAX_ROWS, description="The topics to add.")
    channel: Name | None = Field(
        None, description="The channel that should cover the topics. The default is any channel."
    )


class RemoveTopic(Reasoned):
    topic: Title = Field(description="The topic to remove.")


class ChannelMonth(TypedDict):
    month: str
    channel: str
    uploaded: int
    #: The channel's items that are not uploaded yet, whichever month was asked for.
    in_progress: int


class Published(Result):
    rows: list[ChannelMonth]
    truncated: bool


class StuckItem(TypedDict):
    id: int
    title: str
    channel: str
    status: Status
    since: str
    days: int


class StuckItems(Result):
    rows: list[StuckItem]
    truncated: bool


class Topic(TypedDict):
    topic: str
    channel: str | None
    #: The status of the most advanced item on this topic.
    progress: Literal["not started", Status]


class Topics(Result):
    rows: list[Topic]
    truncated: bool


class Counted(Result):
    topics: int


@operation("content.published", effect=READ)
def published(ctx: Context, args: Month) -> Published:
    """Count the items uploaded to each channel in one month, in the owner's time zone."""
    return capped(PUBLISHED.rows(ctx, month=args.month), MAX_ROWS)


@operation("content.stuck", effect=READ)
def stuck(ctx: Context, args: Stuck) -> StuckItems:
    """List unfinished items whose status has not changed for some days, longest wait first."""
    rows = STUCK.rows(ctx, days=args.days, channel=args.channel, limit=args.limit + 1)
    return capped(rows, args.limit)


@operation("content.uncovered", effect=READ)
def uncovered(ctx: Context, args: Uncovered) -> Topics:
    """List the topics that no uploaded item covers. Topics that are not started come first."""
    candidates = json.dumps(args.topics) if args.topics else None
    rows = UNCOVERED.rows(ctx, channel=args.channel, candidates=candidates, limit=args.limit + 1)
    return capped(rows, args.limit)


@operation("content.add_topics", effect=WRITE)
def add_topics(ctx: Context, args: AddTopics) -> Counted:
    """Add topics to the list of topics to cover, and return how many were new."""
    added = ctx.db.column(
        """
        insert into content_topics (topic, channel) select value, :channel from json_each(:topics)
        where true on conflict do nothing returning id
        """,
        topics=json.dumps(args.topics),
        channel=args.channel or "",
    )
    ctx.wrote("content_topics", *added)
    return {"topics": len(added)}


@operation("content.remove_topic", effect=DESTRUCTIVE)
def remove_topic(ctx: Context, args: RemoveTopic) -> Counted:
    """Remove a topic from the list of topics to cover, for every channel."""
    ctx.db.define(fold)
    sql = "delete from content_topics where fold(topic) = fold(:topic) returning id"
    ids = ctx.db.column(sql, topic=args.topic)
    if not ids:
        raise NotFound(f"{args.topic!r} is not a listed topic.", hint="See content.uncovered.")
    ctx.wrote("content_topics", *ids)
    return {"topics": len(ids)}

"""The list of topics to cover, and the report on those that are not covered yet."""

import json
from pathlib import Path
from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import (
    MAX_ROWS,
    Input,
    Limit,
    Many,
    Name,
    Reasoned,
    Title,
)
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, capped
from ..core.text.folding import fold
from .items import Status

UNCOVERED = Report(
    Path(__file__).parent / "reports/uncovered_topics.sql", (fold,), internal=("candidates",)
)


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

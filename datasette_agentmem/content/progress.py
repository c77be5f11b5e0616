"""Reports on what was published, and on items that are stuck."""

from pathlib import Path

from pydantic import Field
from typing_extensions import TypedDict

from ..core.operations.context import Context
from ..core.operations.inputs import (
    MAX_ROWS,
    MONTH_EXAMPLES,
    Days,
    Input,
    Limit,
    Name,
    PastMonth,
)
from ..core.operations.operation import READ, operation
from ..core.operations.reports import Report
from ..core.operations.results import Result, capped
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


class Month(Input):
    month: PastMonth = Field(
        None, description="The month, such as 2026-03 or March. The default is this month."
    )


class Stuck(Input):
    days: Days = Field(7, description="An item is stuck after this many days at the same status.")
    channel: Name | None = Field(None, description="Only items on this channel.")
    limit: Limit = 50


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


@operation("content.published", effect=READ)
def published(ctx: Context, args: Month) -> Published:
    """Count the items uploaded to each channel in one month, in the owner's time zone."""
    return capped(PUBLISHED.rows(ctx, month=args.month), MAX_ROWS)


@operation("content.stuck", effect=READ)
def stuck(ctx: Context, args: Stuck) -> StuckItems:
    """List unfinished items whose status has not changed for some days, longest wait first."""
    rows = STUCK.rows(ctx, days=args.days, channel=args.channel, limit=args.limit + 1)
    return capped(rows, args.limit)

"""`overview`: the figures on the owner's front page that no subject has by itself."""

from itertools import pairwise

from typing_extensions import TypedDict

from ..core.operations.context import Context
from ..core.operations.inputs import Input
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.results import Result
from ..core.text.times import shift
from ..memory.kinds import KIND_NAMES

WEEKS = 12
#: Activity is counted over this many of the latest events, so that it costs the same at any age.
EVENTS = 2000


class Growth(TypedDict):
    kind: str
    total: int
    #: How many date from each of the last twelve weeks, oldest first.
    weeks: list[int]


class Activity(TypedDict):
    actor: str
    last_at: str
    last_operation: str
    #: In the last seven days, among the latest 2,000 events.
    writes: int


class Overview(Result):
    backed_up_at: str | None
    growth: list[Growth]
    activity: list[Activity]


@operation("overview", effect=READ, audience=Audience.OWNER)
def overview(ctx: Context, args: Input) -> Overview:
    """Show the age of the last backup, the growth of memory, and each agent's recent activity."""

    def count(kind: str, start: str, end: str) -> int:
        sql = "select count(*) from _memory_index where kind = :kind "
        sql += "and valid_from > :start and valid_from <= :end"
        return int(ctx.db.value(sql, kind=kind, start=start, end=end))

    edges = [shift(ctx.now, weeks=-back) for back in range(WEEKS, -1, -1)]
    growth: list[Growth] = [
        {"kind": kind, "total": total, "weeks": [count(kind, *week) for week in pairwise(edges)]}
        for kind in KIND_NAMES
        if (total := count(kind, "", "~"))
    ]
    activity = ctx.db.rows(
        """
        select actor, occurred_at as last_at, operation as last_operation, writes from (
          select max(id) as id, sum(occurred_at > :week_ago and event = 'done') as writes
          from (select id, actor, occurred_at, event from audit_log order by id desc limit :events)
          group by actor
        ) cross join audit_log using (id)
        order by id desc limit 50
        """,
        week_ago=edges[-2],
        events=EVENTS,
    )
    backed_up_at = ctx.db.state("backed_up_at")
    return {"backed_up_at": backed_up_at, "growth": growth, "activity": activity}

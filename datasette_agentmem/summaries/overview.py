"""`overview`: the figures on the owner's front page that span several subjects."""

from typing_extensions import TypedDict

from ..core.operations.context import Context
from ..core.operations.inputs import Input
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.results import Result
from ..core.text.times import shift
from ..memory.reading import growth
from ..oversight.audit import activity

WEEKS = 12


class Growth(TypedDict):
    kind: str
    total: int
    #: The number of memories from each of the last twelve weeks, oldest first.
    weeks: list[int]


class Activity(TypedDict):
    actor: str
    last_at: str
    last_operation: str
    #: Writes in the last seven days. Each write in a batch counts as one.
    writes: int


class Overview(Result):
    backed_up_at: str | None
    growth: list[Growth]
    activity: list[Activity]


@operation("overview", effect=READ, audience=Audience.OWNER)
def overview(ctx: Context, args: Input) -> Overview:
    """Show the age of the last backup, the growth of memory, and each agent's recent activity."""
    edges = [shift(ctx.now, weeks=-back) for back in range(WEEKS, -1, -1)]
    return {
        "backed_up_at": ctx.db.state("backed_up_at"),
        "growth": growth(ctx, edges),
        "activity": activity(ctx, since=edges[-2]),
    }

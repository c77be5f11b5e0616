"""Folding old episodes into one summary for each period, with no model.

A summary is an episode too. It keeps every decision and lesson, and links to the originals,
which stay as they are.
"""

from collections import defaultdict
from datetime import date, timedelta
from typing import Any, Literal

from pydantic import Field

from ..core.gate.gate import Gate
from ..core.operations.context import OWNER_NAME, Context
from ..core.operations.inputs import Days, Input
from ..core.operations.operation import WRITE, operation
from ..core.operations.results import Result
from ..core.text.times import local_day
from . import index, writing
from .filters import selection_of
from .rows import Memory, bounded, load, load_one

_MAX_SUMMARIES = 24


class Consolidate(Input):
    older_than_days: Days = Field(30, description="Only periods that ended at least this long ago.")
    period: Literal["month", "week"] = "month"


class Summaries(Result):
    #: The summaries that were made or added to.
    rows: list[Memory]
    #: True when there are more periods to do: call it again.
    truncated: bool


@operation("memory.consolidate", effect=WRITE)
def consolidate(ctx: Context, args: Consolidate) -> Summaries:
    """Summarise old episodes by period and project, keeping their decisions and lessons.

    The wording is a plain list. You may improve it with memory.update on the summary's `text`.
    """
    ready = _ready_periods(ctx, args)
    summaries = [_summarise(ctx, *key, ids) for key, ids in list(ready.items())[:_MAX_SUMMARIES]]
    index.refresh(ctx.db)
    return {"rows": bounded(load(ctx, summaries)), "truncated": len(ready) > _MAX_SUMMARIES}


def consolidation_job(gate: Gate) -> str:
    written = 0
    while True:
        with gate.store.connect() as db:
            if not _ready_periods(gate.context(db), Consolidate.model_construct()):
                return f"{written} summaries written"
        written += len(gate.call(OWNER_NAME, "memory.consolidate", {})["rows"])


def _ready_periods(ctx: Context, args: Consolidate) -> dict[tuple[str, Any, Any], list[int]]:
    """Episodes not yet summarised, by period, project and audience."""
    selection = selection_of(ctx)
    ended_by = local_day(ctx.now, ctx.zone) - timedelta(args.older_than_days)
    groups = defaultdict(list)
    # SQLite's lower() folds only ASCII, as the column's collation does when a summary is sought.
    for row in ctx.db.rows(
        f"""
        select memory_id, valid_from, lower(project) as project, private_to
        from memory_episodes cross join _memory_index as i using (memory_id)
        where period is null and not consolidated and {selection.sql}
        order by valid_from, memory_id
        """,
        **selection.params,
    ):
        period = _period(local_day(row["valid_from"], ctx.zone), args.period)
        if period < _period(ended_by, args.period):
            groups[period, row["project"], row["private_to"]].append(row["memory_id"])
    return {key: ids for key, ids in groups.items() if len(ids) > 1 or _existing(ctx, *key)}


def _period(day: date, length: str) -> str:
    return f"{day:%Y-%m}" if length == "month" else f"{day:%G-W%V}"


def _existing(ctx: Context, period: str, project: str | None, private_to: str | None) -> int | None:
    summary_id: int | None = ctx.db.value(
        """
        select memory_id from memory_episodes cross join _memory_index using (memory_id)
        where period = :period and project is :project and private_to is :private_to
        """,
        period=period,
        project=project,
        private_to=private_to,
    )
    return summary_id


def _summarise(
    ctx: Context, period: str, project: str | None, private_to: str | None, ids: list[int]
) -> int:
    summary_id = _existing(ctx, period, project, private_to)
    if summary_id is None:
        first: dict[str, Any] = dict(load_one(ctx, ids[0]))
        # Its author is its episodes' author, whoever ran the consolidation.
        fields = {name: first[name] for name in ("project", "private", "agent", "occurred_at")}
        summary_id = writing.insert(ctx, "episode", period, fields | {"period": period})
    rows = [{"summary_id": summary_id, "id": episode_id} for episode_id in ids]
    ctx.db.run_many("insert into _memory_links values (:summary_id, :id)", rows)
    ctx.db.run_many("update memory_episodes set consolidated = 1 where memory_id = :id", rows)
    ctx.wrote("memories", summary_id)
    return summary_id

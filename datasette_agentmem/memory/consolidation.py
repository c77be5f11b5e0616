"""Folding old episodes into one summary for each period, with no model.

A summary is an episode too. It keeps every decision and lesson, and links to the originals,
which stay as they are.
"""

import re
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
from .rows import Memory, bounded, linked, load, load_one, snippet

_MAX_SUMMARIES = 24
_LISTED_EPISODES = 40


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


def summaries_of(ctx: Context, memory_id: int) -> list[int]:
    return ctx.db.column(
        """
        select memory_id from _memory_links join memory_episodes using (memory_id)
        where linked_id = :id and period is not null
        """,
        id=memory_id,
    )


def rewrite_without_trace(ctx: Context, summary_id: int) -> None:
    """Make a summary afresh from the episodes it has left: other wording may quote a lost one."""
    ctx.db.run("delete from memory_history where memory_id = :id", id=summary_id)
    ctx.erases("memories", summary_id, [])
    rewrite(ctx, summary_id)


def rewrite(ctx: Context, summary_id: int) -> None:
    """Bring a summary into line with its episodes. Wording that someone supplied is kept."""
    summary = load_one(ctx, summary_id)
    linked_ones = load(ctx, linked(ctx, summary_id))
    episodes = [episode for episode in linked_ones if episode["private"] == summary["private"]]
    if not episodes:
        ctx.db.run("delete from memories where id = :id", id=summary_id)
        return
    text, fields = _compose(ctx, summary["details"]["period"], episodes)
    reworded = ctx.db.value(
        """
        select 1 from memory_history where memory_id = :id and json_type(before, '$.text') = 'text'
        """,
        id=summary_id,
    )
    writing.set_fields(ctx, summary, fields if reworded else fields | {"text": text})
    ctx.wrote("memories", summary_id)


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
    rewrite(ctx, summary_id)
    return summary_id


def _compose(ctx: Context, period: str, episodes: list[Memory]) -> tuple[str, dict[str, Any]]:
    weightiest = sorted(episodes, key=lambda episode: -episode["importance"])[:_LISTED_EPISODES]
    title = period if "W" in period else f"{date.fromisoformat(f'{period}-01'):%B %Y}"
    lines = [f"Summary of {title}:"]
    for episode in (episode for episode in episodes if episode in weightiest):
        opening = re.split(r"(?<=[.!?]) ", " ".join(episode["text"].split()), maxsplit=1)[0]
        day = local_day(episode["occurred_at"], ctx.zone)
        lines.append(f"{day}: {snippet(opening, length=160)}")
    if len(episodes) > len(weightiest):
        lines.append(f"And {len(episodes) - len(weightiest)} more.")
    fields: dict[str, Any] = {
        name: list(dict.fromkeys(point for e in episodes for point in e["details"].get(name, ())))
        for name in ("decisions", "lessons")
    }
    return "\n".join(lines), fields | {"importance": weightiest[0]["importance"]}

"""What the owner should hear of. Each condition is announced once, for as long as it holds."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ..core.operations.context import Context
from ..core.text.quoting import visible
from ..core.text.times import age
from ..costs.budgets import BUDGET_STATUS
from ..crm.queries import COLD_CONTACTS
from ..tasks.planning import ListTasks, list_tasks

COLD_STRENGTH = 8
COLD_HOUR = 9

_MAX_LINES = 10


@dataclass(frozen=True)
class Topic:
    name: str
    #: What holds now: a line for each, by the key that identifies it.
    holding: dict[str, str]
    #: The title, given how many of them are news.
    title: Callable[[int], str]
    link: str

    def body(self, keys: list[str]) -> str:
        lines = [visible(" ".join(self.holding[key].split()))[:200] for key in keys]
        lines = [line for line in lines if line]
        more = [f"and {len(lines) - _MAX_LINES} more"] * (len(lines) > _MAX_LINES)
        return "\n".join([*lines[:_MAX_LINES], *more, self.link])


def topics(ctx: Context) -> Iterator[Topic]:
    yield from _approvals(ctx)
    yield from (_budgets(ctx), _tasks(ctx), _backup(ctx), _findings(ctx))
    if _is_time_for_cold(ctx):
        yield _cold(ctx)


def _is_time_for_cold(ctx: Context) -> bool:
    """Once a day, in waking hours, unless upkeep runs only at night."""
    local = ctx.moment.astimezone(ctx.zone)
    today = str(local.date())
    last = ctx.db.state("cold_checked_on")
    put_off = f"put off {today}"
    if last == today or (last == put_off and local.hour < COLD_HOUR):
        return False
    is_time = last is None or last.startswith("put off") or local.hour >= COLD_HOUR
    sql = "update _state set value = :value where key = 'cold_checked_on'"
    ctx.db.run(sql, value=today if is_time else put_off)
    return is_time


def unannounced(ctx: Context, topic: Topic) -> list[str]:
    """The keys that are news. From now on they are not."""
    keys = {"topic": topic.name, "keys": json.dumps(list(topic.holding))}
    ctx.db.run(
        "delete from _announced "
        "where topic = :topic and key not in (select value from json_each(:keys))",
        **keys,
    )
    new = ctx.db.column(
        """
        insert into _announced (topic, key) select :topic, value from json_each(:keys) where true
        on conflict do nothing returning key
        """,
        **keys,
    )
    return list(filter(set(new).__contains__, topic.holding))


def _count(number: int, one: str, several: str) -> str:
    return f"{number} {one if number == 1 else several}"


def _approvals(ctx: Context) -> Iterator[Topic]:
    """These pass through other people's servers, so they say nothing of what a proposal does."""
    waiting = ctx.db.rows(
        """
        select id, created_at, expires_at, julianday(expires_at) - julianday(:now)
          <= min(1, (julianday(expires_at) - julianday(created_at)) / 4) as is_ending
        from proposals where state = 'pending' and expires_at > :now order by number
        """,
        now=ctx.now,
    )
    link = ctx.store.url("-/agentmem/approvals")

    def all_waiting(_: int) -> str:
        oldest = age(waiting[0]["created_at"], ctx.now)
        return f"{_count(len(waiting), 'approval', 'approvals')} waiting, the oldest for {oldest}"

    yield Topic("approvals", {row["id"]: "" for row in waiting}, all_waiting, link)
    yield Topic(
        "expiring",
        {row["id"]: "" for row in waiting if row["is_ending"]},
        lambda new: f"{_count(new, 'approval expires', 'approvals expire')} within a day",
        link,
    )


def _budgets(ctx: Context) -> Topic:
    def line(row: Any) -> str:
        whose = "All agents" if row["agent"] == "*" else row["agent"]
        when = "today" if row["period"] == "day" else "this month"
        return f"{whose}: ${row['spent_usd']:,.2f} of ${row['limit_usd']:,.2f} {when}"

    crossed = {
        f"{row['period']} {row['agent']} {row['resets_on']} {row['limit_usd']}": line(row)
        for row in BUDGET_STATUS.rows(ctx)
        if row["status"] == "exceeded" and row["spent_usd"]
    }
    link = ctx.store.url("agentmem/budget_status")
    return Topic("budgets", crossed, lambda n: f"{_count(n, 'budget', 'budgets')} used up", link)


def _tasks(ctx: Context) -> Topic:
    failed = list_tasks(ctx, ListTasks.model_construct(status="failed", limit=10_000))["rows"]
    return Topic(
        "tasks",
        {str(task["id"]): f"#{task['id']} {task['title']}" for task in failed},
        lambda new: f"{_count(new, 'task is', 'tasks are')} out of retries",
        ctx.store.url("agentmem/heartbeat"),
    )


def _backup(ctx: Context) -> Topic:
    error = ctx.db.value("select error from _jobs where name = 'backup'")
    link = ctx.store.url("-/agentmem")
    return Topic(
        "backup", {"failed": error} if error else {}, lambda _: "The daily backup failed", link
    )


def _findings(ctx: Context) -> Topic:
    rows = ctx.db.rows(
        "select id, agent, kind from findings where dismissed_at is null order by id"
    )
    return Topic(
        "findings",
        {str(row["id"]): f"{row['agent']}: {row['kind'].replace('_', ' ')}" for row in rows},
        lambda new: f"{_count(new, 'sign', 'signs')} of table sprawl",
        ctx.store.url("-/agentmem/approvals"),
    )


def _cold(ctx: Context) -> Topic:
    def line(row: Any) -> str:
        days = row["days_since_contact"]
        return f"{row['name']} ({'never in touch' if days is None else f'{days} days'})"

    rows = COLD_CONTACTS.rows(ctx, days_threshold=None, tags=None, location=None, limit=10_000)
    close = [row for row in rows if row["relationship_strength"] >= COLD_STRENGTH]
    return Topic(
        "cold",
        {f"{row['id']} {row['last_contacted_at']}": line(row) for row in close},
        lambda new: f"{_count(new, 'close contact has', 'close contacts have')} gone cold",
        ctx.store.url("agentmem/cold_contacts"),
    )

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from support import column

from datasette_agentmem.core.times import stamp


def totals(agent, days=None):
    rows = agent.daily_costs(days)["rows"]
    return [(row["date"], row["session_type"], row["total_cost"]) for row in rows]


def test_daily_totals_by_session_type(agent):
    for _ in range(3):
        agent.log_cost("m", cost_usd=0.1, input_tokens="100")
    agent.log_cost("m", cost_usd="0.000000123", session_type="Cron")
    agent.log_cost("m", cost_usd=2, session_type="research", occurred_at="yesterday")
    assert totals(agent) == [
        ("2026-06-15", "cron", 0.000000123),
        ("2026-06-15", "main", 0.3),
        ("2026-06-14", "research", 2),
    ]
    assert column(agent.daily_costs(1), "input_tokens") == [0, 300]


def test_default_is_thirty_days_ending_today(agent):
    for days in (29, 30):
        agent.log_cost("m", cost_usd=1, occurred_at=f"{days} days ago")
    assert column(agent.daily_costs(), "date") == ["2026-05-17"]
    assert len(totals(agent, 31)) == 2


def test_call_without_a_cost_is_unpriced_rather_than_free(agent, sql):
    agent.log_cost("mystery", input_tokens=10)
    agent.log_cost("local", cost_usd=0)
    assert sql("select cost_nanos from api_calls") == [(None,), (0,)]
    (row,) = agent.daily_costs()["rows"]
    assert (row["calls"], row["unpriced_calls"]) == (2, 1)


def test_shell_edits_keep_the_totals_right(agent, sql):
    agent.log_cost("m", cost_usd=1)
    agent.log_cost("m", cost_usd=2)
    sql("update api_calls set occurred_at = '2026-06-10T00:00:00Z', cost_nanos = 5e9 where id = 1")
    assert totals(agent) == [("2026-06-15", "main", 2), ("2026-06-10", "main", 5)]
    sql("delete from api_calls where id = 2")
    assert totals(agent) == [("2026-06-10", "main", 5)]


@pytest.mark.parametrize("zone", ["America/Los_Angeles", "Asia/Kolkata", "America/Santiago"])
def test_days_follow_the_zone_through_clock_changes(home, agent, clock, sql, zone):
    (home / "config.toml").write_text(f'timezone = "{zone}"')
    clock.now = datetime(2026, 12, 31, tzinfo=UTC)
    agent.daily_costs()
    moments = [clock.now - timedelta(minutes=97 * step) for step in range(5000)]
    sql("begin")
    for moment in moments:
        sql("insert into api_calls (model, occurred_at) values ('m', ?)", stamp(moment))
    sql("commit")
    days = [str(moment.astimezone(ZoneInfo(zone)).date()) for moment in moments]
    counted = {row["date"]: row["calls"] for row in agent.daily_costs(400)["rows"]}
    assert counted == {day: days.count(day) for day in set(days)}

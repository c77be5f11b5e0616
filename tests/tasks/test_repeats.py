"""Repeating tasks. The clock starts on Monday 15 June 2026, at noon UTC."""

from datetime import UTC, datetime
from itertools import islice

import pytest
from support import column, refused, together

from datasette_agentmem import AgentMem
from datasette_agentmem.maintenance.upkeep import tick
from datasette_agentmem.tasks.repeats import anchored, read_rule, times_after

FOLLOWING = {
    "daily": "06-16 06-17 06-18",
    "Every day": "06-16 06-17 06-18",
    "every other day": "06-17 06-19 06-21",
    "every three days": "06-18 06-21 06-24",
    "weekdays": "06-16 06-17 06-18 06-19 06-22",
    "every working day": "06-16 06-17 06-18 06-19 06-22",
    "Mon-Fri": "06-16 06-17 06-18 06-19 06-22",
    "weekends": "06-20 06-21 06-27",
    "weekly": "06-22 06-29",
    "once a week": "06-22 06-29",
    "every 2 weeks": "06-29 07-13",
    "fortnightly": "06-29 07-13",
    "every second week": "06-29 07-13",
    "every other Friday": "06-19 07-03",
    "Tuesdays": "06-16 06-23",
    "every Mon, Wed and Thurs": "06-17 06-18 06-22",
    "every 2 weeks on Tues": "06-16 06-30",
    "monthly": "07-15 08-15",
    "every 3 months": "09-15 12-15",
    "quarterly": "09-15 12-15",
    "monthly on the 1st and 20th": "06-20 07-01 07-20",
    "the 2nd of every month": "07-02 08-02",
    "every month on the 31st": "06-30 07-31 08-31 09-30",
    "last day of the month": "06-30 07-31",
    "the last Friday of every month": "06-26 07-31",
    "first weekday of the month": "07-01 08-03",
    "yearly": "06-15 06-15",
    "FREQ=WEEKLY;BYDAY=TU,TH": "06-16 06-18 06-23",
    "rrule:freq=monthly;byday=2we": "07-08 08-12",
    "FREQ=MONTHLY;BYMONTHDAY=31": "06-30 07-31",
    "FREQ=DAILY;COUNT=3": "06-16 06-17 end",
    "FREQ=DAILY;COUNT=1": "end",
    "FREQ=DAILY;UNTIL=20260617": "06-16 06-17 end",
    "FREQ=DAILY;UNTIL=20260617T070000Z": "06-16 end",
    "every day at 9am": "06-15T09:00 06-16T09:00",
    "weekdays at 7:30am": "06-16T07:30",
    "every Friday 17:00": "06-19T17:00",
    "every 6 hours": "06-15T14:00 06-15T20:00 06-16T02:00",
}
REFUSED = {
    "sometimes": "Write it like daily",
    "biweekly": "every 2 weeks or twice a week",
    "every second Tuesday": "or that weekday of each month",
    "every weekday at 7": "7am or 7pm",
    "every 0 days": "from 1 to",
    "every 5 minutes": "Write it like",
    "3 times a week": "Write it like",
    "daily weekly": "Write it like",
    "monthly on Friday": "Write it like",
    "FREQ=SECONDLY": "at most once an hour",
    "FREQ=DAILY;INTERVAL=0": "from 1 to",
    "FREQ=DAILY;COUNT=99999999": "from 1 to",
    "FREQ=DAILY;UNTIL=soon": "not a valid RRULE",
    "FREQ=OFTEN": "not a valid RRULE",
    "BYDAY=MO": "not a valid RRULE",
    "FREQ=DAILY;BYHOUR=25": "not a valid RRULE",
    "FREQ=HOURLY;INTERVAL=24;BYHOUR=3": "name the hours",
    "FREQ=YEARLY;BYMONTH=13": "the rule matches no date",
    "DTSTART=20260101;FREQ=DAILY": "give the rule alone",
}


@pytest.mark.parametrize("words", FOLLOWING)
def test_ways_of_repeating(words):
    start, wanted = datetime(2026, 6, 15, 8), FOLLOWING[words].split()
    times = times_after(anchored(read_rule(words), start, UTC), start, start)
    found = [one.isoformat()[5:] for one in islice(times, len(wanted))] + ["end"]
    assert [got[: len(want)] for got, want in zip(found, wanted, strict=False)] == wanted


def test_what_cannot_be_followed_is_refused_and_adds_nothing(agent):
    for words, problem in REFUSED.items():
        message = refused("invalid_input", agent.add_task, "x", due_at="9pm", repeat=words)
        assert problem in message, words
    assert agent.call("tasks.list")["rows"] == []


def finish(agent, clock, task, times, field="due_at"):
    """Does each task of a series on time, and gives the times of those that follow."""
    found = []
    for _ in range(times):
        clock.now = datetime.fromisoformat(task[field])
        task = agent.complete_task(task["id"])["next_task"]
        found.append(task[field])
    return found


def test_the_next_keeps_its_wall_time_across_both_clock_changes(home, agent, clock):
    (home / "config.toml").write_text('timezone = "America/New_York"')
    task = agent.add_task("Bins", remind_at="2026-10-25 19:00", repeat="weekly")
    assert task["remind_at"] == "2026-10-25T23:00:00Z"
    assert finish(agent, clock, task, 1, "remind_at") == ["2026-11-02T00:00:00Z"]
    task = agent.add_task("Backup", due_at="2027-03-13 02:30", repeat="daily")
    # There is no 02:30 on the 14th, and the series does not stay at 03:30.
    assert finish(agent, clock, task, 2) == ["2027-03-14T07:30:00Z", "2027-03-15T06:30:00Z"]


def test_days_that_a_month_lacks_come_back_when_it_has_them(agent, clock):
    rent = agent.add_task("Rent", due_at="2027-01-31", repeat="monthly")
    assert [at[5:10] for at in finish(agent, clock, rent, 3)] == ["02-28", "03-31", "04-30"]
    leap = agent.add_task("Card", due_at="2028-02-29", repeat="yearly")
    assert [at[5:10] for at in finish(agent, clock, leap, 4)] == ["02-28"] * 3 + ["02-29"]


def test_missed_turns_do_not_pile_up_and_an_early_one_skips_none(agent, clock):
    agent.add_task("Pills", due_at="2026-06-15 20:00", repeat="daily")
    agent.add_task("Bins", due_at="2026-06-16", repeat="weekly")
    assert agent.complete_task(1)["next_task"]["due_at"] == "2026-06-16T20:00:00Z"
    clock.advance(days=15)
    assert agent.complete_task(3)["next_task"]["due_at"] == "2026-06-30T20:00:00Z"
    assert agent.complete_task(2)["next_task"]["due_at"] == "2026-07-07T23:59:59Z"
    assert column(agent.call("tasks.list"), "title") == ["Pills", "Bins"]


def test_the_next_is_a_copy_that_no_worker_gets_before_its_day(agent, clock):
    agent.add_contact("Ana Silva")
    same = {"priority": 2, "type": "report", "project": "shop", "payload": {"to": "a"}}
    agent.add_task("Report", repeat="weekdays", contacts=[1], dedupe_key="r", **same)
    agent.complete_task(1, agent.claim_task()["task"]["lease"], result="sent")
    assert agent.claim_task()["task"] is None
    clock.advance(hours=12)
    task = agent.claim_task()["task"]
    assert {name: task[name] for name in same} == same
    assert (task["result"], task["dedupe_key"], task["attempts"]) == (None, None, 1)
    assert task["contacts"] == [{"id": 1, "name": "Ana Silva"}]


def test_the_first_task_waits_for_its_day_too(agent, clock):
    agent.add_task("Report", due_at="2026-06-19 17:00", repeat="weekly")
    assert agent.claim_task()["task"] is None
    clock.advance(days=3, hours=12)
    assert agent.claim_task()["task"]["id"] == 1


@pytest.mark.parametrize(
    ("again", "next_day"), [({}, "2026-06-26"), ({"repeat": "weekly"}, "2026-06-22")]
)
def test_a_moved_task_waits_for_its_new_day(agent, again, next_day):
    agent.add_task("Report", due_at="2026-06-19 17:00", repeat="weekly")
    later = agent.call("tasks.update", id=1, due_at="2026-06-20 17:00", **again)
    assert later["not_before_at"] == "2026-06-20T00:00:00Z"
    agent.call("tasks.update", id=1, due_at="2026-06-15 17:00", **again)
    following = agent.complete_task(1, agent.claim_task()["task"]["lease"])["next_task"]
    assert agent.call("tasks.get", id=following["id"])["not_before_at"] == f"{next_day}T00:00:00Z"


def test_moving_a_task_keeps_a_start_time_that_was_given(agent):
    agent.add_task("x", due_at="2026-06-19", not_before_at="2026-06-17 09:00", repeat="weekly")
    moved = agent.call("tasks.update", id=1, due_at="2026-06-20")
    assert moved["not_before_at"] == "2026-06-17T09:00:00Z"


def test_a_task_with_no_time_starts_at_its_rules_first(agent):
    for words, due_at in {
        "daily": "2026-06-15T23:59:59Z",
        "daily at 9am": "2026-06-16T09:00:00Z",
        "every other Sunday": "2026-06-21T23:59:59Z",
        "hourly": "2026-06-15T12:00:00Z",
    }.items():
        assert agent.add_task("x", repeat=words)["due_at"] == due_at, words


def test_moving_one_leaves_the_series_unless_the_repeat_is_given_again(agent):
    agent.add_task("Bins", due_at="2026-06-16 20:00", remind_at="2026-06-16 18:00", repeat="weekly")
    agent.call("tasks.update", id=1, remind_at="2026-06-16 19:30")
    assert agent.complete_task(1)["next_task"]["remind_at"] == "2026-06-23T18:00:00Z"
    agent.call("tasks.update", id=2, due_at="2026-06-24 07:00", remind_at="", repeat="weekly")
    following = agent.complete_task(2)["next_task"]
    assert (following["due_at"], following.get("remind_at")) == ("2026-07-01T07:00:00Z", None)


def test_a_series_is_stopped_through_its_latest_task(agent):
    for _ in range(2):
        agent.add_task("Water", repeat="daily")
    agent.complete_task(1)
    agent.complete_task(3)
    assert "goes on in task 4" in refused("conflict", agent.call, "tasks.cancel", id=1)
    assert "task 4" in refused("conflict", agent.call, "tasks.update", id=1, repeat="never")
    agent.call("tasks.cancel", id=4)
    stopped = agent.call("tasks.update", id=2, repeat="never")
    assert stopped["repeat"] is None
    assert "next_task" not in agent.complete_task(2)
    assert agent.call("tasks.list")["rows"] == []


def test_an_agent_asks_before_it_stops_the_owners_series(agent, owner):
    owner.add_task("Bins", repeat="weekly")
    agent.complete_task(1)
    assert agent.call("tasks.update", id=2, repeat="")["pending"]
    assert agent.call("tasks.cancel", id=2)["pending"]


def test_doing_one_again_makes_no_second_next(owner):
    owner.add_task("Bins", repeat="weekly")
    owner.complete_task(1)
    owner.call("tasks.retry", id=1)
    assert "next_task" not in owner.complete_task(1)
    assert column(owner.call("tasks.list"), "id") == [2]


def test_a_series_outlives_a_failure_a_lost_lease_and_edits_by_hand(agent, gate, sql, clock):
    for title in ("failed", "lapsed", "by hand", "mistyped"):
        agent.add_task(title, repeat="daily", max_attempts=1)
    assert agent.fail_task(1, agent.claim_task()["task"]["lease"])["next_task"]["id"] == 5
    agent.claim_task()
    sql("update tasks set status = 'done', repeat = 'weekly' where id = 3")
    sql("update tasks set status = 'done', repeat = 'dialy' where id = 4")
    clock.advance(hours=1)
    (ran,) = tick(gate, [job for job in gate.registry.jobs if job.name == "leases"])
    assert "'mistyped' cannot repeat" in ran["result"]
    assert [(t["title"], t["due_at"][:10]) for t in agent.call("tasks.list")["rows"]] == [
        ("failed", "2026-06-16"),
        ("lapsed", "2026-06-16"),
        ("by hand", "2026-06-22"),
    ]


def test_undoing_a_completion_takes_back_the_next(agent, owner):
    agent.add_task("Bins", repeat="weekly")
    owner.call("policy.set", agent="main", operation="tasks.complete", decision="ask")
    proposal = agent.complete_task(1)["proposal_id"]
    assert owner.call("approvals.approve", id=proposal)["state"] == "applied"
    assert owner.call("approvals.undo", id=proposal)["kept"] == []
    assert column(agent.heartbeat(), "id")[:1] == column(agent.call("tasks.list"), "id") == [1]
    assert owner.complete_task(1)["next_task"]["repeat"] == "weekly"


RACER = """
from contextlib import suppress
from datasette_agentmem import AgentMem, AgentMemError
with AgentMem(sys.argv[2]) as agent:
    ready()
    for number in range(1, 31):
        with suppress(AgentMemError):
            agent.complete_task(number)
"""


@pytest.mark.slow
def test_rivals_finishing_one_task_make_one_next(home, sql):
    with AgentMem(home) as agent:
        agent.batch([{"operation": "tasks.add", "args": {"title": "x", "repeat": "daily"}}] * 30)
    together(RACER, 4, home)
    assert sql("select count(*), count(distinct previous_id) from tasks") == [(60, 30)]


def test_a_time_of_day_alone_falls_on_the_rules_first_day(agent):
    added = agent.add_task("Bins", due_at="8pm", remind_at="at 7pm", repeat="every other Friday")
    assert added["when"] == (
        "due Fri 2026-06-19 20:00, reminder Fri 2026-06-19 19:00, repeats every other Friday"
    )
    assert "no notify_urls" in added["warning"]
    assert agent.add_task("x", due_at="9am", repeat="daily")["due_at"] == "2026-06-16T09:00:00Z"

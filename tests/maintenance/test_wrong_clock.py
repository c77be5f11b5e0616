from datetime import UTC, datetime, timedelta

import pytest
from support import Receiver, column, run

from datasette_agentmem import AgentMem
from datasette_agentmem.maintenance import alerts
from datasette_agentmem.maintenance.backup.archive import contents
from datasette_agentmem.maintenance.backup.daily import back_up_daily
from datasette_agentmem.maintenance.backup.restoring import restore
from datasette_agentmem.maintenance.doctor.checks import examine
from datasette_agentmem.maintenance.upkeep import tick


def dailies(home):
    return set(home.glob("backups/daily-*.zip"))


def upkeep(gate, name):
    return tick(gate, [job for job in gate.registry.jobs if job.name == name])


@pytest.fixture
def days_pass(home, gate, clock):
    (home / "config.toml").write_text("backup_keep_days = 5")

    def days_pass(count):
        for _ in range(count):
            clock.advance(days=1)
            back_up_daily(gate.store)

    return days_pass


@pytest.mark.parametrize("leap", [365, -365, 6, -2])
@pytest.mark.parametrize("taken", [2, 7])
def test_one_wrong_tick_deletes_no_backup(home, gate, clock, days_pass, taken, leap):
    days_pass(taken)
    before = dailies(home)
    for days in (leap, -leap):
        clock.advance(days=days)
        back_up_daily(gate.store)
        assert before <= dailies(home)
    days_pass(7)
    last_five = [f"daily-{clock.now - timedelta(days=n):%Y-%m-%d}" for n in range(5)]
    assert {path.stem for path in dailies(home)} == set(last_five)


@pytest.mark.parametrize("leap", [365, -365, 3])
def test_a_clock_that_stays_wrong_prunes_no_faster_than_a_right_one(home, clock, days_pass, leap):
    days_pass(5)
    before = sorted(dailies(home))
    clock.advance(days=leap)
    days_pass(2)
    assert set(before[2:]) <= dailies(home)


def test_a_misdated_backup_does_not_stand_in_when_its_day_comes(home, gate, clock, agent, tmp_path):
    for days in (0, 1, -1):
        clock.advance(days=days)
        back_up_daily(gate.store)
    agent.remember("Later")
    clock.advance(days=1, hours=-1)
    made = back_up_daily(gate.store)
    assert back_up_daily(gate.store) is None
    assert restore(tmp_path / "new", home / "backups")["path"] == made["path"]
    with AgentMem(tmp_path / "new") as restored:
        assert column(restored.call("memory.list"), "text") == ["Later"]


def test_restore_passes_over_the_future_unless_there_is_nothing_else(home, gate, clock, tmp_path):
    clock.now = datetime.now(UTC) - timedelta(days=1)
    right = back_up_daily(gate.store)["path"]
    clock.advance(days=365)
    wrong = back_up_daily(gate.store)["path"]
    said = run("agentmem", "--home", tmp_path / "new", "restore", home / "backups").stdout
    assert (f"Restored {right}" in said, f"Passed over {wrong}" in said) == (True, True)
    (home / right).unlink()
    assert restore(tmp_path / "new", home / "backups")["path"] == wrong


def test_a_backup_from_the_future_does_not_look_fresh(home, gate, clock):
    today = back_up_daily(gate.store)["path"]
    clock.advance(days=365)
    back_up_daily(gate.store)
    clock.advance(days=-365)
    (last,) = (row for row in examine(gate) if row["check"] == "last backup")
    assert (last["status"], "clock" in last["detail"]) == ("warning", True)
    back_up_daily(gate.store)
    assert gate.call("owner", "overview", {})["backed_up_at"] == contents(home / today).created_at


@pytest.mark.parametrize("leap", [365, -365])
def test_an_undelivered_alert_outlives_a_wrong_tick(home, gate, agent, clock, leap):
    with Receiver(lambda request: (500, {})) as phone:
        (home / "config.toml").write_text(f'notify_urls = ["json://{phone.address}"]')
        agent.scratch_write(["create table a (x)"])
        for days in (0, leap):
            clock.advance(days=days)
            upkeep(gate, "alerts")
        phone.answer, phone.requests = lambda request: (200, {}), []
        clock.advance(days=-leap, hours=1)
        upkeep(gate, "alerts")
    assert "approval waiting" in phone.requests[0].json["title"]


def test_an_alert_is_given_up_after_a_week_and_many_tries(home, gate, agent, clock, sql):
    (home / "config.toml").write_text('notify_urls = ["pigeon://loft"]')
    agent.scratch_write(["create table a (x)"])
    left = []
    for _ in range(alerts.KEEP_TRYING_TIMES + 1):
        upkeep(gate, "alerts")
        left += sql("select count(*) from _outbox where id = 1")
        clock.advance(days=1)
    assert left == [(1,)] * alerts.KEEP_TRYING_TIMES + [(0,)]


@pytest.mark.parametrize("has_run", [True, False])
def test_a_wrong_tick_does_not_let_a_retry_write_twice(gate, agent, clock, has_run):
    first = agent.add_task("Pay", idempotency_key="pay")
    if has_run:
        upkeep(gate, "tidying")
    for days in (365, -365):
        clock.advance(days=days)
        assert column({"rows": upkeep(gate, "tidying")}, "ok") == [True]
    assert agent.add_task("Pay", idempotency_key="pay") == first

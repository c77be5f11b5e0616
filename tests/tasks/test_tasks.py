import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support import ROOT_ACTOR, column, refused, run, together

from datasette_agentmem import AgentMem
from datasette_agentmem.app import open_gate
from datasette_agentmem.maintenance.upkeep import tick


def take(agent, **how):
    return agent.claim_task(**how)["task"]


def drain(agent, **how):
    return [task["title"] for task in iter(lambda: take(agent, **how), None)]


def test_priority_then_age_decides_the_order(agent, sql):
    for title, priority in [("a", None), ("b", 1), ("c", 9), ("d", 5), ("e", 1)]:
        agent.add_task(title, priority=priority)
    actions = sql(
        "SELECT id, title, priority, skill FROM actions "
        "WHERE status IN ('open', 'doing') ORDER BY priority ASC"
    )
    first = agent.call("tasks.list", limit=3)
    listed = column(first, "title") + column(agent.call("tasks.list", next=first["next"]), "title")
    assert [row[1] for row in actions] == listed == drain(agent) == list("beadc")


@pytest.mark.parametrize("payload", [{"a": [1, None, "é"]}, [1], "text", "{not json", 0, False])
def test_payload_and_result_come_back_as_given(agent, payload):
    agent.add_task("t", payload=payload)
    task = take(agent)
    agent.complete_task(task["id"], task["lease"], result=payload)
    assert task["payload"] == agent.call("tasks.get", id=1)["result"] == payload


def test_claim_filters(agent):
    agent.add_task("a", type="render")
    agent.add_task("b", type="Mail", skill="writing")
    agent.add_task("c", skill="writing", project="x")
    agent.add_task("d")
    assert drain(agent, type="mail") == ["b"]
    assert drain(agent, skill="Writing") == ["c"]
    assert drain(agent, id=4) == ["d"]


@pytest.mark.slow
def test_one_task_and_eight_processes_have_one_winner(home, agent):
    agent.add_task("only")
    script = """
from datasette_agentmem import AgentMem
mem = AgentMem(sys.argv[2], f"w{sys.argv[1]}")
mem.call("tasks.list")
ready()
print(bool(mem.claim_task()["task"]))
"""
    assert sorted(together(script, 8, home)) == ["False"] * 7 + ["True"]


def test_late_report_is_refused_and_the_new_holder_keeps_the_task(connect, clock):
    a, b = connect("a"), connect("b")
    a.add_task("t")
    first = take(a, lease_seconds=60)
    clock.advance(seconds=59.999)
    assert take(b) is None
    clock.advance(milliseconds=1)
    assert "back in the queue" in refused("conflict", a.complete_task, 1, first["lease"])
    refused("conflict", a.complete_task, 1)
    second = take(b)
    for report in (a.complete_task, a.fail_task, a.renew_task):
        assert "another lease" in refused("conflict", report, 1, first["lease"])
    assert a.call("tasks.get", id=1)["claimed_by"] == "b"
    assert second["lease"] not in str(
        [a.call("tasks.get", id=1), a.call("tasks.list"), a.heartbeat()]
    )
    assert b.complete_task(1, second["lease"])["status"] == "done"
    assert "already done" in refused("conflict", b.complete_task, 1, second["lease"])


def test_renewing_and_releasing(agent, clock):
    agent.add_task("t")
    lease = take(agent, lease_seconds=10)["lease"]
    clock.advance(seconds=9)
    assert agent.renew_task(1, lease, lease_seconds=60)["lease_expires_at"].endswith("12:01:09Z")
    clock.advance(seconds=59)
    assert take(agent) is None
    agent.call("tasks.release", id=1, lease=lease)
    assert take(agent)["attempts"] == 1


def test_failures_back_off_and_then_stay_visible(agent, clock):
    agent.add_task("t", max_attempts=3)
    for wait in (30, 60):
        assert agent.fail_task(1, take(agent)["lease"], "no luck")["status"] == "open"
        clock.advance(seconds=wait - 1)
        assert take(agent) is None
        clock.advance(seconds=1)
    assert agent.fail_task(1, take(agent)["lease"], "still no")["retry_at"] is None
    clock.advance(days=99)
    assert take(agent) is None
    assert column(agent.call("tasks.list", status="failed"), "error") == ["still no"]
    assert column(agent.heartbeat(), "note") == ["failed: still no"]
    agent.call("tasks.retry", id=1)
    assert take(agent)["attempts"] == 1


def test_task_that_kills_every_worker_fails_with_or_without_upkeep(home, agent, clock, sql):
    agent.add_task("poison", max_attempts=2)
    for _ in range(2):
        assert take(agent)
        clock.advance(hours=1)
    for stored in ("doing", "failed"):
        assert sql("select status from tasks") == [(stored,)]
        assert (take(agent), agent.call("tasks.list")["rows"]) == (None, [])
        assert column(agent.call("tasks.list", status="failed"), "id") == [1]
        assert agent.heartbeat()["totals"]["stuck"] == 1
        gate = open_gate(home, clock=clock)
        tick(gate)
        gate.store.close()


def test_dedupe_key_holds_after_the_task_is_done(agent):
    assert agent.add_task("t", dedupe_key="k")["outcome"] == "created"
    agent.complete_task(1)
    again = agent.add_task("other words", dedupe_key="k")
    assert (again["id"], again["outcome"], again["status"]) == (1, "duplicate", "done")
    assert [agent.add_task("t", dedupe_key="")["id"] for _ in range(2)] == [2, 3]


def test_dependencies_and_not_before(agent, clock):
    agent.add_task("first", not_before_at="in 1 hour")
    agent.add_task("second", priority=1, depends_on=[1])
    assert take(agent) is None
    clock.advance(hours=1)
    first = take(agent)
    assert (first["title"], take(agent)) == ("first", None)
    agent.complete_task(1, first["lease"])
    assert drain(agent) == ["second"]
    refused("not_found", agent.add_task, "t", depends_on=[99])


def test_cycles_are_refused_even_in_the_shell(agent, sql):
    for number in range(3):
        agent.add_task("t", depends_on=[number] if number else [])
    for task, awaited in [(1, 3), (2, 2)]:
        assert "cycle" in refused(
            "conflict", agent.call, "tasks.update", id=task, depends_on=awaited
        )
    assert agent.call("tasks.get", id=2)["depends_on"] == [1]
    with pytest.raises(sqlite3.IntegrityError, match="cannot wait for itself"):
        sql("insert into task_dependencies values (1, 2)")


def test_cancelling_refuses_the_workers_report(agent):
    agent.add_task("t")
    lease = take(agent)["lease"]
    agent.call("tasks.cancel", id=1)
    assert "cancelled" in refused("conflict", agent.complete_task, 1, lease)


def test_update_sets_and_clears(agent):
    agent.add_task("t", skill="x", due_at="2026-07-01")
    assert agent.call("tasks.get", id=1)["due_at"] == "2026-07-01T23:59:59Z"
    task = agent.call("tasks.update", id=1, title="u", skill="", due_at="", payload={"a": 1})
    assert [task[n] for n in ("title", "skill", "due_at", "payload")] == ["u", None, None, {"a": 1}]
    assert agent.call("tasks.delete", id=1)["pending"]


def test_strict_mode_lets_only_leases_and_bookkeeping_through(agent, owner):
    agent.add_task("a")
    agent.add_task("b")
    owner.call("policy.set_strict", strict=True)
    task = take(agent)
    assert agent.complete_task(1, task["lease"])["status"] == "done"
    assert "pending" not in agent.call("health.record", name="disk")
    assert agent.complete_task(2)["pending"]
    assert agent.add_task("c")["pending"]


def test_polling_an_empty_queue_leaves_no_trail(agent, sql):
    before = sql("select count(*) from audit_log")
    assert take(agent) is None
    assert sql("select count(*) from audit_log") == before


@pytest.mark.parametrize(
    "args", [{"title": " "}, {"priority": 0}, {"payload": "x" * 200_001}, {"due_at": "1/2/2026"}]
)
def test_bad_tasks_are_refused(agent, args):
    refused("invalid_input", agent.call, "tasks.add", **{"title": "t", **args})


WORKER = """
import os, signal, sys
from datetime import datetime
from datasette_agentmem import AgentMem
home, now, most, dies_at = sys.argv[1:]
mem = AgentMem(home, "main", clock=lambda: datetime.fromisoformat(now))
for count in range(1, int(most) + 1):
    if not (task := mem.claim_task(lease_seconds=3)["task"]):
        break
    if count == int(dies_at):
        os.kill(os.getpid(), signal.SIGKILL)
    mem.complete_task(task["id"], task["lease"])
    print(task["id"], flush=True)
"""


@pytest.mark.slow
def test_eight_workers_drain_two_thousand_tasks_though_some_are_killed(home, sql, clock):
    with AgentMem(home, clock=clock) as mem:
        for _ in range(2):
            mem.batch([{"operation": "tasks.add", "args": {"title": "t"}}] * 1000)

    def work(most, dies_at):
        command = [sys.executable, "-c", WORKER, home, clock().isoformat(), str(most), str(dies_at)]
        return subprocess.run(command, capture_output=True, text=True, timeout=200)

    with ThreadPoolExecutor(8) as pool:
        # The limit leaves enough tasks for a slow starter to reach the one at which it dies.
        workers = list(pool.map(work, [200] * 8, [1, 5, 20, 0, 0, 0, 0, 0]))
        abandoned = sql("select id from tasks where status = 'doing' order by id")
        clock.advance(seconds=3)
        workers += pool.map(work, [2000] * 8, [0] * 8)
    exits = [(worker.returncode, worker.stderr) for worker in workers]
    assert exits == [(-signal.SIGKILL, "")] * 3 + [(0, "")] * 13
    assert sorted(int(n) for w in workers for n in w.stdout.split()) == list(range(1, 2001))
    assert sql("select count(*) from audit_log where operation = 'tasks.complete'") == [(2000,)]
    assert len(abandoned) == 3
    assert sql("select id from tasks where attempts > 1 order by id") == abandoned


@pytest.mark.parametrize("change", ["delete from tasks", "update tasks set priority = 1"])
def test_paging_goes_on_when_the_last_task_shown_has_moved_or_gone(agent, sql, change):
    for title in "abc":
        agent.add_task(title)
    marker = agent.call("tasks.list", limit=2)["next"]
    sql(f"{change} where title = 'b'")
    assert column(agent.call("tasks.list", next=marker), "title") == ["c"]
    refused("invalid_input", agent.call, "tasks.list", next="2")
    refused("invalid_input", agent.call, "tasks.list", next=marker, status="all")


def test_status_set_by_hand_revives_no_lease(agent, sql):
    agent.add_task("a")
    lease = take(agent)["lease"]
    for status, finished in [("done", True), ("doing", False)]:
        sql("update tasks set status = ?", status)
        assert bool(agent.call("tasks.get", id=1)["finished_at"]) == finished
    refused("conflict", agent.complete_task, 1, lease)


def test_task_marked_as_doing_by_hand_can_be_ticked_off(agent, sql):
    sql("insert into tasks (title, status) values ('a', 'doing')")
    assert take(agent) is None
    assert agent.complete_task(1)["status"] == "done"


def test_commands_show_a_payload_exactly_and_ask_before_deleting(home, agent):
    agent.add_task("a", payload=["x,  y", {"z": None}])
    claimed = run("agentmem", "--home", home, "tasks", "claim")
    assert 'payload: ["x,  y", {"z": null}]\n' in claimed.stdout
    assert run("agentmem", "--home", home, "tasks", "delete", 1).returncode == 3


@pytest.mark.parametrize(
    ("operation", "args"),
    [
        ("tasks.claim", {}),
        ("heartbeat", {}),
        ("memory.brief", {}),
        *(("tasks.list", {"status": status}) for status in ("active", "failed", "cancelled")),
    ],
)
def test_finished_tasks_are_not_read(home, agent, sql, operation, args):
    sql(
        "with recursive n (i) as (select 1 union all select i + 1 from n where i < 20000) "
        "insert into tasks (title, status) select 't', iif(i < 20000, 'done', 'open') from n"
    )
    gate, steps = open_gate(home), []
    with closing(gate.store):
        with gate.store.connect() as db:
            db.connection.set_progress_handler(lambda: steps.append(1), 1)
        gate.call("main", operation, args)
    assert 0 < len(steps) < 10_000


def test_list_understands_other_words_for_a_status(agent):
    agent.add_task("a")
    agent.complete_task(1)
    assert column(agent.call("tasks.list", status="Completed"), "title") == ["a"]


async def test_owner_can_add_and_edit_a_task_in_datasette(ds, agent):
    for path, body in [
        ("-/insert", {"row": {"title": "a", "payload": '{"n": 1}'}}),
        ("1/-/update", {"update": {"status": "done"}, "return": True}),
    ]:
        response = await ds.client.post(f"/agentmem/tasks/{path}", json=body, actor=ROOT_ACTOR)
        assert response.is_success, response.text
    task = agent.call("tasks.get", id=1)
    assert (task["payload"], bool(task["finished_at"])) == ({"n": 1}, True)

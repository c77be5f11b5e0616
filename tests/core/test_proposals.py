"""The life of a proposal, and the policy that decides what becomes one."""

import json
import os
import pty
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import BIN, Server, column, refused, run, together

from datasette_agentmem import AgentMem

BUMP = "update leads set score = score + 100 where id = 1"


def score(agent):
    return agent.scratch_query("select score from leads where id = 1")["rows"][0]["score"]


def call(operation, **args):
    return {"operation": operation, "args": args}


def test_same_write_twice_is_one_proposal(leads, connect, approve):
    """Case 35."""
    first = leads.scratch_write(BUMP, reason="one")
    assert leads.scratch_write([{"sql": BUMP, "params": {}}], reason="two") == first
    approve(first)
    assert leads.scratch_write(BUMP)["proposal_id"] != first["proposal_id"]
    memory = leads.remember("x")["id"]
    assert leads.forget(memory) == leads.forget(memory) != connect("other").forget(memory)


def test_agent_cannot_decide_or_see_others(leads, connect):
    """Case 36."""
    waiting = leads.scratch_write(BUMP)["proposal_id"]
    for verb in ("approve", "reject"):
        refused("forbidden", leads.call, f"approvals.{verb}", id=waiting)
    other = connect("other")
    for verb in ("get", "withdraw", "wait"):
        refused("not_found", other.call, f"approvals.{verb}", id=waiting)
    assert other.call("approvals.list", agent="main")["rows"] == []
    assert score(leads) == 1


def test_approving_twice_applies_once(leads, approve):
    """Case 37."""
    waiting = leads.scratch_write(BUMP)
    assert approve(waiting) == approve(waiting)
    assert score(leads) == 101


def test_rejection_carries_its_reason_back(leads, owner, approve):
    waiting = leads.scratch_write(BUMP)
    owner.call("approvals.reject", id=waiting["proposal_id"], reason="Too high")
    seen = leads.call("approvals.get", id=waiting["proposal_id"])
    assert (seen["state"], seen["note"], seen["decided_by"]) == ("rejected", "Too high", "owner")
    assert "Too high" in refused("conflict", approve, waiting)
    assert score(leads) == 1


def test_withdraw(leads, approve):
    waiting = leads.scratch_write(BUMP)
    assert leads.call("approvals.withdraw", id=waiting["proposal_id"])["state"] == "withdrawn"
    refused("conflict", approve, waiting)
    applied = approve(leads.scratch_write(BUMP))
    refused("conflict", leads.call, "approvals.withdraw", id=applied["id"])


def test_wait_ends_with_the_decision_or_the_time_limit(leads, approve):
    waiting = leads.scratch_write(BUMP)
    assert leads.wait(waiting["proposal_id"], timeout_seconds=0.05)["state"] == "pending"
    with ThreadPoolExecutor() as pool:
        waited = pool.submit(leads.wait, waiting["proposal_id"], timeout_seconds=100)
        approve(waiting)
        assert waited.result()["state"] == "applied"


def test_queue_is_counted_and_expires(leads, connect, clock, approve):
    """Case 34."""
    first = leads.scratch_write(BUMP)
    clock.advance(days=3)
    later = [leads.scratch_write(f"delete from leads where id = {n}") for n in (2, 3)]
    listed = connect("main").call("approvals.list")
    assert (listed["pending_count"], listed["oldest_pending_at"]) == (3, "2026-06-15T12:00:00Z")
    clock.advance(days=4)
    assert column(leads.call("approvals.list"), "id") == [w["proposal_id"] for w in later]
    assert column(leads.call("approvals.list", state="expired"), "id") == [first["proposal_id"]]
    assert "Expired" in refused("conflict", approve, first)
    assert leads.scratch_write(BUMP)["proposal_id"] != first["proposal_id"]


def test_each_agent_has_a_cap(home, agent, connect):
    (home / "config.toml").write_text("max_pending_proposals = 2")
    waiting = [agent.scratch_write(f"create table t{n} (a)") for n in range(2)]
    assert "withdraw" in refused("limit_exceeded", agent.scratch_write, "create table more (a)")
    assert agent.scratch_write("create table t0 (a)") == waiting[0]
    assert connect("other").scratch_write("create table more (a)")["pending"]


@pytest.mark.parametrize(
    ("operation", "args"),
    [
        ("agents.set_scopes", {"name": "main", "scopes": ["*:read"]}),
        ("policy.set", {"operation": "*", "decision": "deny"}),
    ],
)
def test_approval_rechecks_the_requesters_rights(leads, owner, approve, sql, operation, args):
    waiting = [leads.scratch_write(BUMP), leads.forget(leads.remember("x")["id"])]
    owner.call(operation, **args)
    assert [approve(proposal)["state"] for proposal in waiting] == ["failed", "failed"]
    assert (score(owner), sql("select count(*) from memories")) == (1, [(1,)])


def test_revoking_a_token_rejects_its_proposals(leads, owner, approve):
    waiting = leads.scratch_write(BUMP)
    assert owner.call("agents.revoke", name="main")["rejected_proposals"] == 1
    assert "revoked" in refused("conflict", approve, waiting)


def test_write_that_can_no_longer_run_fails_with_the_reason(leads, owner, approve):
    waiting = leads.scratch_write([BUMP, "insert into leads (id) values (41)"])
    owner.scratch_write("insert into leads (id) values (41)")
    failed = approve(waiting)
    assert (failed["state"], "UNIQUE" in failed["note"], score(leads)) == ("failed", True, 1)


def test_trail_shows_who_proposed_who_decided_and_what_changed(leads, owner, approve):
    applied = approve(leads.scratch_write(BUMP))
    trail = owner.call("audit.list", proposal_id=applied["id"])["rows"][::-1]
    assert [(row["event"], row["actor"]) for row in trail] == [
        ("proposed", "main"),
        ("approved", "owner"),
        ("applied", "main"),
    ]
    assert trail[2]["details"] == {"changes": [{"action": "update", "table": "leads", "rows": 1}]}


def test_retry_with_a_key_follows_its_proposal(leads, approve):
    waiting = leads.scratch_write(BUMP, idempotency_key="k")
    assert leads.scratch_write(BUMP, idempotency_key="k") == waiting
    approve(waiting)
    assert leads.scratch_write(BUMP, idempotency_key="k")["summary"] == waiting["summary"]
    assert leads.call("approvals.list")["rows"] == []


def test_policy_per_agent_and_operation(agent, connect, owner, approve, sql):
    def rule(operation, decision, **args):
        owner.call("policy.set", operation=operation, decision=decision, **args)

    other = connect("other")
    rule("memory.*", "ask")
    rule("memory.remember", "allow", agent="main")
    assert agent.remember("at once")["id"] == 1
    waiting = other.remember("after asking")
    assert (waiting["pending"], len(other.recall("once")["rows"])) == (True, 1)
    assert approve(waiting)["result"]["id"] == 2
    assert sql("select agent from memories where id = 2") == [("other",)]

    rule("memory.forget", "allow", agent="main")
    assert agent.forget(1)["id"] == 1
    rule("memory.forget", "deny", agent="main")
    refused("forbidden", agent.forget, 2)
    rule("memory.forget", "default", agent="main")
    assert agent.forget(2)["pending"]


def test_scratch_can_be_denied_but_never_allowed(agent, owner):
    for pattern in ("scratch.write", "scratch.*"):
        refused("invalid_input", owner.call, "policy.set", operation=pattern, decision="allow")
    owner.call("policy.set", operation="*", decision="allow")
    assert agent.scratch_write("create table t (a)")["pending"]
    owner.call("policy.set", operation="scratch.write", decision="deny")
    refused("forbidden", agent.scratch_write, "create table u (a)")


def test_strict_mode_asks_for_all_but_routine_writes(agent, owner):
    owner.call("policy.set", operation="memory.remember", decision="allow")
    owner.call("policy.set_strict", strict=True)
    assert agent.remember("x")["pending"]
    assert agent.add_contact("Ana")["pending"]
    assert agent.batch([call("costs.log", model="m")])["results"][0]["id"] == 1
    assert owner.remember("mine")["id"] == 1


def test_one_ask_makes_a_batch_one_proposal_and_one_deny_refuses_it(agent, owner, approve, sql):
    agent.add_contact("Ana")
    calls = [
        call("crm.add_contact", name="Bo", emails=["bo@example.com"]),
        call("crm.log_interaction", contact="bo@example.com"),
        call("crm.delete_contact", contact=1),
    ]
    waiting = agent.batch(calls)
    assert sql("select name from contacts") == [("Ana",)]
    agent.add_contact("Cy", emails=["cy@example.com"])
    applied = approve(waiting)
    assert (applied["effect"]["destructive"], len(applied["result"]["results"])) == (True, 3)
    assert sql("select name from contacts") == [("Cy",), ("Bo",)]
    owner.call("policy.set", operation="crm.delete_contact", decision="deny")
    assert "calls[2]" in refused("forbidden", agent.batch, calls)


@pytest.fixture
def live(home):
    """An agent on the real clock, as the other processes in these tests are."""
    with AgentMem(home) as agent, AgentMem(home, owner=True) as owner:
        owner.scratch_write("create table leads (id, score); insert into leads values (1, 1)")
        owner.call("policy.set", operation="costs.log", decision="ask")
        yield agent


WRITES = {
    "scratch": (lambda agent: agent.scratch_write(BUMP), lambda agent: score(agent) // 100),
    "main": (
        lambda agent: agent.log_cost("m"),
        lambda agent: sum(column(agent.daily_costs(), "calls")),
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("file", WRITES)
def test_racing_processes_apply_once(home, live, sql, file):
    propose, times_applied = WRITES[file]
    waiting = propose(live)["proposal_id"]
    script = """
from datasette_agentmem import AgentMem
owner = AgentMem(sys.argv[2], owner=True)
owner.call("approvals.list")
ready()
print(owner.call("approvals.approve", id=sys.argv[3])["state"])
"""
    assert together(script, 6, home, waiting) == ["applied"] * 6
    assert times_applied(live) == 1
    events = sql("select event from audit_log where proposal_id = ? and event != 'done'", waiting)
    assert events == [("proposed",), ("approved",), ("applied",)]


@pytest.fixture(scope="module")
def kill_approval():
    """Runs an approval that is killed at its nth commit, and returns the exit code."""
    command = [sys.executable, Path(__file__).with_name("killed_approval.py")]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as runner:

        def kill(home, proposal, nth, when, verb="approve"):
            request = [dict(os.environ), str(home), proposal, nth, when, verb]
            print(json.dumps(request), file=runner.stdin, flush=True)
            return int(runner.stdout.readline())

        yield kill


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(("file", "nth"), [("main", 1), *(("scratch", n) for n in (1, 2, 3, 4))])
def test_kill_at_each_commit_applies_exactly_once(kill_approval, home, live, file, nth, when):
    propose, times_applied = WRITES[file]
    waiting = propose(live)["proposal_id"]
    assert kill_approval(home, waiting, nth, when) == -9
    decided = (nth, when) != (1, "before")
    assert live.call("approvals.get", id=waiting)["state"] == ("applied" if decided else "pending")
    assert times_applied(live) == decided
    with AgentMem(home, owner=True) as owner:
        assert owner.call("approvals.approve", id=waiting)["state"] == "applied"
    assert times_applied(live) == 1


@pytest.mark.slow
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize(("file", "nth"), [("main", 1), *(("scratch", n) for n in (1, 2, 3))])
def test_kill_at_each_commit_undoes_exactly_once(kill_approval, home, live, file, nth, when):
    propose, times_applied = WRITES[file]
    applied = propose(live)["proposal_id"]
    with AgentMem(home, owner=True) as owner:
        owner.call("approvals.approve", id=applied)
        assert kill_approval(home, applied, nth, when, "undo") == -9
        owner.call("approvals.recover")
        assert times_applied(live) == (not owner.call("approvals.get", id=applied)["undone_at"])
        assert owner.call("approvals.undo", id=applied)["kept"] == []
        assert column(owner.call("audit.list", proposal_id=applied), "event").count("undone") == 1
    assert times_applied(live) == 0


@pytest.mark.parametrize(("file", "commits"), [("main", 1), ("scratch", 4)])
def test_there_is_no_further_commit_to_kill_at(kill_approval, home, live, file, commits):
    waiting = WRITES[file][0](live)["proposal_id"]
    assert kill_approval(home, waiting, commits + 1, "before") == 0


@pytest.mark.slow
def test_server_finishes_an_interrupted_approval_when_it_starts(kill_approval, home, live):
    kill_approval(home, live.scratch_write(BUMP)["proposal_id"], 1, "after")
    assert score(live) == 1
    with Server("agentmem", "--home", home, "serve", "-p", 0):
        assert score(live) == 101


def test_recovery_is_a_step_of_its_own(kill_approval, home, live):
    kill_approval(home, live.scratch_write(BUMP)["proposal_id"], 1, "after")
    with AgentMem(home, owner=True) as owner:
        assert column(owner.call("approvals.list", state="approved"), "operation") == [
            "scratch.write"
        ]
        assert score(live) == 1
        assert [owner.call("approvals.recover")["recovered"] for _ in range(2)] == [1, 0]
    assert score(live) == 101


def at_terminal(home, *args, typed, env=None):
    ours, theirs = pty.openpty()
    command = [BIN / "agentmem", "--home", home, *args]
    process = subprocess.Popen(command, stdin=theirs, stdout=theirs, env=os.environ | (env or {}))
    os.close(theirs)
    os.write(ours, typed.encode())
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as screen:
        try:
            while chunk := screen.read(4096):
                shown += chunk
        except OSError:
            pass
    return process.wait(), shown.decode()


@pytest.mark.slow
def test_person_at_a_terminal_is_asked_there(home, live):
    live.remember("Kim lives at 4 Elm St")
    code, shown = at_terminal(home, "delete", "1", typed="y\n", env={"AGENTMEM_AGENT": "main"})
    assert (code, "Approve?" in shown) == (3, False)
    assert at_terminal(home, "delete", "1", typed="\n")[0] == 3
    code, shown = at_terminal(home, "delete", "1", typed="y\n")
    assert (code, "4 Elm St" in shown, live.recall("Kim")["rows"]) == (0, True, [])


def test_inbox_in_a_terminal(home, live):
    first, second = live.scratch_write(BUMP, reason="why"), live.scratch_write("drop table leads")
    ids = [first["proposal_id"], second["proposal_id"]]
    assert "destructive" in run("agentmem", "--home", home, "approvals").stdout
    assert run("agentmem", "--home", home, "approvals", "approve", *ids).returncode == 2
    _, shown = at_terminal(home, "approvals", typed="a\ny\nn\nStill needed\n")
    assert all(text in shown for text in ("score: 1 → 101", 'own words: "why"', BUMP))
    assert column(live.call("approvals.list", state="all", limit=2), "note") == [
        "Still needed",
        None,
    ]
    assert score(live) == 101


def test_repeating_the_command_cannot_approve_an_unseen_effect(home, live):
    waiting = live.scratch_write(BUMP)["proposal_id"]
    with AgentMem(home, owner=True) as owner:
        owner.scratch_write("update leads set score = 2")
    command = ("agentmem", "--home", home, "approvals", "approve", waiting)
    first, second = run(*command), run(*command)
    assert (first.returncode, second.returncode, "--revision 2" in second.stdout) == (3, 3, True)
    assert (run(*command, "--revision", 2).returncode, score(live)) == (0, 102)


def test_event_keeps_the_time_at_which_it_was_proposed(agent, owner, approve, clock, sql):
    agent.add_contact("Ana")
    owner.call("policy.set_strict", strict=True)
    now, earlier = agent.log_interaction(1), agent.log_interaction(1, occurred_at="2 days ago")
    clock.advance(seconds=5)
    assert agent.log_interaction(1, occurred_at="2 days ago") == earlier
    clock.advance(days=4)
    assert (approve(now)["state"], approve(earlier)["state"]) == ("applied", "applied")
    assert sql("select occurred_at from interactions order by id") == [
        ("2026-06-15T12:00:00Z",),
        ("2026-06-13T12:00:00Z",),
    ]


def test_rows_in_a_proposal_are_withheld_once_the_scope_is_gone(agent, owner):
    waiting = agent.call("crm.delete_contact", contact=agent.add_contact("Ana", notes="hush")["id"])
    assert "hush" in str(agent.call("approvals.get", id=waiting["proposal_id"]))
    owner.call("agents.set_scopes", name="main", scopes=["costs:write"])
    assert "hush" not in str(agent.call("approvals.get", id=waiting["proposal_id"]))

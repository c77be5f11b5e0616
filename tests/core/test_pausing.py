"""The owner's switch that stops an agent."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support import column, refused, run

from datasette_agentmem import AgentMem


def test_a_paused_agent_can_call_nothing(gate, agent, owner, connect):
    owner.call("policy.set", operation="*", decision="allow")
    since = owner.call("agents.pause", name="Main")["paused_at"]
    for operation in gate.registry:
        assert "agents resume main" in refused("paused", agent.call, operation.name)
    assert connect("other").add_task("t")["ok"]
    assert column(owner.call("agents.list"), "paused_at") == [since, None]
    owner.call("agents.resume", name="main")
    assert agent.add_task("u")["ok"]
    refused("forbidden", agent.call, "agents.pause", name="other")
    refused("not_found", owner.call, "agents.pause", name="nobody")


def test_pausing_ends_a_wait_and_keeps_the_proposal(agent, owner, approve):
    waiting = agent.scratch_write("create table t (a)")
    with ThreadPoolExecutor() as pool:
        wait = pool.submit(
            refused, "paused", agent.wait, waiting["proposal_id"], timeout_seconds=120
        )
        owner.call("agents.pause", name="main")
        assert "has paused main" in wait.result()
    assert approve(waiting)["state"] == "applied"


@pytest.mark.parametrize(
    ("out", "back", "file"), [("export", "import", "all.json"), ("backup", "restore", "all.zip")]
)
def test_a_pause_survives_a_move(home, tmp_path, out, back, file):
    new = tmp_path / "new"
    assert run("agentmem", "--home", home, "agents", "pause", "main").stdout == "main is paused.\n"
    for where, command in [(home, out), (new, back)]:
        done = run("agentmem", "--home", where, command, tmp_path / file)
        assert done.returncode == 0, done.stderr
    with AgentMem(new, "main") as agent:
        refused("paused", agent.heartbeat)
        run("agentmem", "--home", new, "agents", "resume", "main")
        assert agent.heartbeat()["ok"]

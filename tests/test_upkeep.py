import asyncio
import json

from support import run

from datasette_agentmem.plugin import lifecycle


def old_episodes(agent):
    for text in ("One", "Two"):
        agent.call("memory.add_episode", text=text, occurred_at="2020-01-05")


def test_one_failing_job_does_not_stop_the_others(home, agent, sql):
    old_episodes(agent)
    (home / "config.toml").write_text('semantic_model = "off"')
    (home / "scratch").mkdir()
    (home / "scratch/main.db").write_text("not a database" * 100)
    done = run("agentmem", "--home", home, "tick", "--json")
    failed = [row["job"] for row in json.loads(done.stdout)["rows"] if not row["ok"]]
    assert (done.returncode, failed) == (1, ["sprawl"])
    assert sql("select period from episodes where period") == [("2020-01",)]


async def test_server_runs_upkeep(home, agent, ds, sql, monkeypatch):
    old_episodes(agent)
    (home / "config.toml").write_text('semantic_model = "off"')
    monkeypatch.setattr(lifecycle, "UPKEEP_SECONDS", 0.01)
    await ds.start_background_tasks()
    async with asyncio.timeout(60):
        while not sql("select 1 from episodes where period"):
            await asyncio.sleep(0.02)
    assert sql("select count(*) from episodes") == [(3,)]

"""Kills the server at random moments under mixed load, and checks that nothing was lost.

The tests run a few rounds. For a soak: python tests/soak.py 200
"""

import itertools
import random
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
from support import Server, run

from datasette_agentmem import AgentMem, AgentMemError

STORED = """
    select text from memories union all select name from contacts
    union all select subject from interactions union all select call_id from api_calls
    union all select title from tasks
    union all select 'done ' || id from tasks where status = 'done'
"""


def facts(agent, browser, name):
    agent.remember(name)
    agent.recall(name)
    yield name


def people(agent, browser, name):
    contact = agent.add_contact(name)["id"]
    yield name
    agent.log_interaction(contact, subject=f"call {name}")
    yield f"call {name}"


def work(agent, browser, name):
    cost = {"operation": "costs.log", "args": {"model": "m", "cost_usd": 1, "call_id": f"${name}"}}
    agent.batch([{"operation": "tasks.add", "args": {"title": name}}, cost])
    yield from (name, f"${name}")
    if task := agent.claim_task()["task"]:
        agent.complete_task(task["id"], task["lease"])
        yield f"done {task['id']}"


def approvals(agent, browser, name):
    waiting = agent.scratch_write([{"sql": "insert into log values (:n)", "params": {"n": name}}])
    approved = browser.post(
        "/-/agentmem/api/approvals.approve", json={"id": waiting["proposal_id"]}
    )
    assert approved.json()["state"] == "applied"
    yield name


def until_it_dies(load, url, token, browser, prefix):
    acknowledged = []
    with AgentMem(url=url, token=token) as agent:
        try:
            for number in itertools.count():
                acknowledged.extend(load(agent, browser, f"{prefix} {load.__name__} {number}"))
        except httpx.TransportError:
            pass
        except AgentMemError as error:
            if not error.message.startswith("No reply"):
                raise
    return acknowledged


def check(home, acknowledged):
    doctor = run("agentmem", "--home", home, "doctor")
    assert doctor.returncode == 0, doctor.stdout
    with AgentMem(home, owner=True) as owner:
        owner.call("approvals.recover")
        assert owner.call("approvals.list", state="approved")["rows"] == []
    with (
        closing(sqlite3.connect(home / "agentmem.db")) as db,
        closing(sqlite3.connect(home / "scratch/main.db")) as scratch,
    ):
        logged = [name for (name,) in scratch.execute("select name from log")]
        assert acknowledged <= {name for (name,) in db.execute(STORED)} | set(logged)
        ((applied, tasks, calls),) = db.execute(
            "select count(*), (select count(*) from tasks), (select count(*) from api_calls) "
            "from proposals where state = 'applied' and agent = 'main'"
        )
    assert (len(logged), len(set(logged)), tasks) == (applied, applied, calls)


def soak(home, rounds, seed=1):
    """Returns how many writes were acknowledged."""
    chance, acknowledged = random.Random(seed), set()
    with AgentMem(home, owner=True) as owner:
        (home / "config.toml").write_text('semantic_model = "off"\nmax_pending_proposals = 9999')
        token = owner.call("agents.add", name="main")["token"]
        owner.scratch_write(["create table log (name text)"])
    for number in range(rounds):
        with (
            Server("agentmem", "--home", home, "serve", "--port", 0) as server,
            httpx.Client(base_url=server.url, timeout=60) as browser,
            ThreadPoolExecutor() as pool,
        ):
            browser.post(server.sign_in_url)
            workers = [
                pool.submit(until_it_dies, load, server.url, token, browser, f"round {number}")
                for load in (facts, people, work, approvals)
            ]
            time.sleep(chance.uniform(0.3, 1.2))
            server.process.kill()
            acknowledged.update(name for worker in workers for name in worker.result())
        check(home, acknowledged)
    return len(acknowledged)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        print(f"{soak(Path(folder), int(sys.argv[1])):,} acknowledged writes, and none lost")

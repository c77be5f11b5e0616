"""Kills the server at random moments under mixed load, and checks that nothing was lost.

The tests run a few rounds. For a soak: python tests/soak.py 200
"""

import itertools
import random
import sqlite3
import sys
import tempfile
import threading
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
    union all select proposals.id || ' step ' || key from proposals, json_each(args, '$.statements')
    union all select id || ' applied' from proposals where state = 'applied'
    union all select id || ' undone' from proposals where undone_at is not null
"""
#: The names that the applied writes to a scratch table have left in it.
IN_EFFECT = """
    select json_extract(value, '$.params.n') from proposals, json_each(args, '$.statements')
    where state = 'applied' and undone_at is null
      and json_extract(value, '$.sql') like 'insert into ' || ? || ' %'
"""
#: Each deletion that stands has taken one contact and one interaction, and nothing else takes any.
DELETED = """
    select count(*),
      (select seq from sqlite_sequence where name = 'contacts') - (select count(*) from contacts),
      (select seq from sqlite_sequence where name = 'interactions')
        - (select count(*) from interactions)
    from proposals where operation = 'crm.delete_contact' and state = 'applied'
      and undone_at is null
"""
DRAFT_STEPS = 4
#: Each round checks the whole store, so one home for a long soak would take quadratic time.
ROUNDS_A_HOME = 50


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


def decide(browser, verb, proposal):
    reply = browser.post(f"/-/agentmem/api/approvals.{verb}", json={"id": proposal}).json()
    assert reply["ok"], reply
    assert verb != "approve" or reply["state"] == "applied", reply
    return reply


def approvals(agent, browser, name):
    waiting = agent.scratch_write([{"sql": "insert into log values (:n)", "params": {"n": name}}])
    decide(browser, "approve", waiting["proposal_id"])
    yield name


def drafts(agent, browser, name):
    def step(number):
        return [{"sql": "insert into steps values (:n, :s)", "params": {"n": name, "s": number}}]

    draft = agent.scratch_write(step(0))["proposal_id"]
    for number in range(1, DRAFT_STEPS):
        agent.scratch_write(step(number), extends=draft)
        yield f"{draft} step {number}"
    count = "select count(*) as n from steps where name = :name"
    assert agent.scratch_query(count, {"name": name}, draft=draft)["rows"] == [{"n": DRAFT_STEPS}]
    decide(browser, "approve", draft)
    yield f"{draft} applied"


def scratch_undos(agent, browser, name):
    insert = {"sql": "insert into undone values (:n)", "params": {"n": name}}
    yield from approve_and_undo(browser, agent.scratch_write([insert])["proposal_id"])


def main_undos(agent, browser, name):
    contact = agent.add_contact(name)["id"]
    agent.log_interaction(contact, subject=f"lunch {name}")
    waiting = agent.call("crm.delete_contact", contact=contact)
    yield from approve_and_undo(browser, waiting["proposal_id"])
    yield from (name, f"lunch {name}")


def approve_and_undo(browser, proposal):
    decide(browser, "approve", proposal)
    yield f"{proposal} applied"
    assert decide(browser, "undo", proposal)["kept"] == []
    yield f"{proposal} undone"


LOADS = (facts, people, work, approvals, drafts, scratch_undos, main_undos)


def until_it_dies(load, url, token, browser, prefix, progress):
    """Runs a load, releasing `progress` for each acknowledged write, and returns their names."""
    acknowledged = []
    with AgentMem(url=url, token=token) as agent:
        try:
            for number in itertools.count():
                for name in load(agent, browser, f"{prefix} {load.__name__} {number}"):
                    acknowledged.append(name)
                    progress.release()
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
        for table in ("log", "steps", "undone"):
            rows = scratch.execute(f"select name from {table}").fetchall()
            assert sorted(rows) == sorted(db.execute(IN_EFFECT, [table])), table
        deletions, *gone = db.execute(DELETED).fetchone()
        assert [number or 0 for number in gone] == [deletions, deletions]
        (tasks,) = db.execute("select count(*) from tasks").fetchone()
        (calls,) = db.execute("select count(*) from api_calls").fetchone()
    assert tasks == calls


def soak(home, rounds, seed=1):
    """Returns how many writes were acknowledged."""
    chance, acknowledged = random.Random(seed), set()
    with AgentMem(home, owner=True) as owner:
        (home / "config.toml").write_text('semantic_model = "off"\nmax_pending_proposals = 9999')
        token = owner.call("agents.add", name="main")["token"]
        tables = ("log (name)", "steps (name, step)", "undone (name)")
        owner.scratch_write([f"create table {table}" for table in tables])
    for number in range(rounds):
        with (
            Server("agentmem", "--home", home, "serve", "--port", 0) as server,
            httpx.Client(base_url=server.url, timeout=60) as browser,
            ThreadPoolExecutor(len(LOADS)) as pool,
        ):
            browser.post(server.sign_in_url)
            progress = {load: threading.Semaphore(0) for load in LOADS}
            where = (server.url, token, browser, f"round {number}")
            workers = [pool.submit(until_it_dies, load, *where, progress[load]) for load in LOADS]
            # Follow one load's progress, so that a slow machine gets as far as a quick one.
            followed = progress[chance.choice(LOADS)]
            is_moving = all(followed.acquire(timeout=60) for _ in range(chance.randint(1, 3)))
            time.sleep(chance.uniform(0, 0.3))
            server.process.kill()
            acknowledged.update(name for worker in workers for name in worker.result())
            assert is_moving
        check(home, acknowledged)
    return len(acknowledged)


if __name__ == "__main__":
    rounds, writes = int(sys.argv[1]), 0
    for done in range(0, rounds, ROUNDS_A_HOME):
        more, seed = min(ROUNDS_A_HOME, rounds - done), random.randrange(10**6)
        print(f"Starting a new home with seed {seed}", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            writes += soak(Path(folder), more, seed)
        print(f"{done + more:,} rounds, {writes:,} acknowledged writes, and none lost", flush=True)

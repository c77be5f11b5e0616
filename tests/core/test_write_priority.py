"""An agent's turn at the write lock ends, and the owner's comes next."""

import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest
from limits_support import within
from support import eventually, refused

from datasette_agentmem.core.gate.gate import Gate
from datasette_agentmem.core.operations.context import Context
from datasette_agentmem.core.operations.inputs import Input
from datasette_agentmem.core.operations.operation import WRITE, operation
from datasette_agentmem.core.operations.registry import Registry
from datasette_agentmem.core.storage import locks


class Spin(Input):
    where: str


@operation("loops.spin", effect=WRITE)
def spin(ctx: Context, args: Spin) -> dict:
    ctx.db.run("insert into tasks (title) values ('half done')")
    endless = "with recursive n (i) as (select 1 union all select i + 1 from n) select {} from n"
    # An open cursor must not keep the transaction from being undone.
    unfinished = ctx.db.connection.execute(endless.format("i"))
    if args.where == "sql":
        ctx.db.value(endless.format("max(i)"))
    while True:
        with suppress(Exception):
            if args.where == "both":
                unfinished.fetchone()


@pytest.mark.parametrize(
    ("where", "rule"), [("sql", "allow"), ("python", "ask"), ("both", "allow")]
)
def test_an_endless_write_or_preview_is_undone(gate, home, sql, where, rule):
    (home / "config.toml").write_text("agent_write_seconds = 1")
    gate = Gate(gate.store, Registry(list(gate.registry.subjects), lambda: [spin]))
    gate.call("owner", "policy.set", {"operation": "loops.spin", "decision": rule})
    with within(mib=20):
        said = refused("limit_exceeded", gate.call, "main", "loops.spin", {"where": where})
    assert "more than 1 s" in said
    assert gate.call("main", "tasks.add", {"title": "next"})["ok"]
    assert sql("select title from tasks union all select id from proposals") == [("next",)]


def test_the_owner_goes_before_agents_that_were_waiting(home, connect, owner, sql):
    agents, flag = [connect("main") for _ in range(6)], home / "locks/owner-waiting"

    def is_owner_waiting():
        with suppress(FileNotFoundError):
            if (held := locks.take(flag, shared=True)) is None:
                return True
            os.close(held)
        return False

    with ThreadPoolExecutor(7) as pool:
        with closing(sqlite3.connect(home / "agentmem.db")) as holder:
            holder.execute("begin immediate")
            pausing = pool.submit(owner.call, "agents.pause", name="main")
            eventually(is_owner_waiting)
            writes = [pool.submit(refused, "paused", one.add_task, "t") for one in agents]
        assert pausing.result()["paused_at"]
        assert all("has paused main" in write.result() for write in writes)
    assert sql("select count(*) from tasks") == [(0,)]


def test_a_preview_gives_way_to_what_the_owner_approved(leads, sql):
    first = leads.scratch_write("create table notes (a)")["proposal_id"]
    sql("update proposals set state = 'approved' where id = ?", first)
    assert leads.scratch_write("insert into notes values (1)")["summary"] == "Adds 1 row to notes"

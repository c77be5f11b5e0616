"""A draft built step by step, against the same statements as one write; and drafts in races."""

import json
import random
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
from support import run

from datasette_agentmem import AgentMem
from datasette_agentmem.core.errors import Conflict, InvalidInput

SCHEMA = [
    "create table a (id integer primary key autoincrement, u unique, v)",
    "create table b (a references a on delete cascade on update cascade, v)",
    "create table c (k text collate nocase, j, v, primary key (k, j)) without rowid",
    "insert into a (u, v) select value, value from json_each('[1,2,3,4,5,6]')",
    "insert into b select id, v from a",
    "insert into c select 'k' || id, id % 2, v from a",
]
STATEMENTS = [
    "insert into a (u, v) values ({n} + 10, {m})",
    "replace into a (u, v) values ({n}, x'0{m}')",
    "insert into a (u) values ({n}) on conflict (u) do update set v = {m}.5",
    "insert into b (a, v) values (last_insert_rowid(), {m})",
    "insert into b (a, v) select id, {m} from a, json_each('[1,2,3,4,5,6,7,8,9]')",
    "update a set v = {m} where id >= {n}",
    "update a set v = v",
    "update or replace a set id = {m} where id = {n}",
    "update or ignore a set u = {m} where u > {n}",
    "update b set v = null where a = {n}",
    "delete from a where id = {n}",
    "delete from b where v = {n}",
    "replace into c (k, j, v) values ('K{n}', {m} % 2, {m})",
    "update c set k = upper(k), j = {m} where v = {n}",
    "delete from c where v < {n}",
]
CHANGES_OF_SCHEMA = [
    "alter table a add column x{n} default {m}",
    "alter table a drop column x{n}",
    "create index i{n} on b (v)",
    "create table d{n} as select * from b",
    "alter table d{n} rename to d{m}",
    "drop table if exists d{n}",
]


def contents(client, **draft):
    tables = client.call("scratch.schema", **draft)["rows"]
    return [
        (table, client.scratch_query(f"select * from {table['name']}", **draft)["rows"])
        for table in tables
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 30))]
)
def test_a_draft_does_what_its_statements_do_as_one_write(connect, owner, home, seed):
    chance, stepwise, direct = random.Random(seed), connect("main"), connect("direct")
    for client in (stepwise, direct):
        owner.call("approvals.approve", id=client.scratch_write(SCHEMA)["proposal_id"])
    before, kept = contents(stepwise), ["update a set v = 0 where id = 1"]
    draft = stepwise.scratch_write(kept)["proposal_id"]
    for _ in range(25):
        choices = STATEMENTS + CHANGES_OF_SCHEMA * (seed % 2 == 0)
        step = [
            sql.format(n=chance.randint(1, 6), m=chance.randint(1, 8))
            for sql in chance.choices(choices, k=chance.randint(1, 2))
        ]
        try:
            stepwise.scratch_write(step, extends=draft)
            kept += step
        except InvalidInput:
            with pytest.raises(InvalidInput):
                direct.scratch_write(kept + step)
        if chance.random() < 0.1:
            shutil.rmtree(home / "drafts")
    whole = direct.scratch_write(kept)["proposal_id"]
    card = owner.call("approvals.get", id=draft)
    assert card["effect"] == owner.call("approvals.get", id=whole)["effect"]
    read = contents(stepwise, draft=draft)
    assert contents(stepwise) == before
    assert owner.call("approvals.approve", id=whole)["state"] == "applied"
    applied = owner.call("approvals.approve", id=draft, revision=card["revision"])
    assert (applied["state"], applied["effect"]) == ("applied", card["effect"])
    assert contents(stepwise) == contents(direct) == read
    if not card["effect"]["irreversible"]:
        owner.call("approvals.undo", id=draft)
        assert contents(stepwise) == before


EXTENDER = """
import sys
from datasette_agentmem import AgentMem
from datasette_agentmem.core.errors import Conflict

home, draft, name = sys.argv[1:]
with AgentMem(home) as agent:
    for n in range(40):
        try:
            agent.scratch_write(f"insert into log values ('{name}{n}')", extends=draft)
        except Conflict as error:
            assert "afresh" in error.hint, error
            break
        print(f"{name}{n}", flush=True)
"""


@pytest.fixture
def live(home):
    """An agent, the owner and a draft, on the real clock that other processes have."""
    with AgentMem(home) as agent, AgentMem(home, owner=True) as owner:
        owner.scratch_write("create table log (name)")
        yield agent, owner, agent.scratch_write("insert into log values ('first')")["proposal_id"]


def extender(home, draft, name):
    command = [sys.executable, "-c", EXTENDER, home, draft, name]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def names(agent, **draft):
    return sorted(row["name"] for row in agent.scratch_query("select * from log", **draft)["rows"])


@pytest.mark.slow
@pytest.mark.parametrize("attempt", range(4))
def test_extensions_that_race_an_approval_are_seen_or_refused(home, live, attempt):
    agent, owner, draft = live
    with extender(home, draft, "a") as one, extender(home, draft, "b") as other:
        accepted = ["first", one.stdout.readline().strip()]
        card = owner.call("approvals.get", id=draft)
        while card["state"] == "pending":
            seen, card = card, owner.call("approvals.approve", id=draft, revision=card["revision"])
        accepted += (one.stdout.read() + other.stdout.read()).split()
    assert (one.returncode, other.returncode, card["state"]) == (0, 0, "applied")
    assert names(agent) == sorted(accepted)
    assert seen["effect"]["steps"][0]["rows"] == len(accepted)


@pytest.mark.slow
def test_a_killed_agent_loses_no_step_that_it_was_told_of(home, live):
    agent, owner, draft = live
    accepted = set()
    for number in range(1, 7):
        with extender(home, draft, f"{number}-") as process:
            accepted |= {process.stdout.readline().strip() for _ in range(number)}
            # This only varies where the kill lands. The assertions are true wherever that is.
            Event().wait(random.Random(number).random() / 50)
            process.kill()
        card = owner.call("approvals.get", id=draft)
        read = names(agent, draft=draft)
        assert accepted <= set(read)
        assert len(read) == len(card["args"]["statements"]) == card["effect"]["steps"][0]["rows"]
    assert owner.call("approvals.approve", id=draft)["state"] == "applied"
    assert names(agent) == read


@pytest.mark.slow
def test_rival_retries_add_a_step_once(live):
    agent, _, draft = live

    def extend(number):
        statement = f"insert into log values ('{number}')"
        agent.scratch_write(statement, extends=draft, idempotency_key=str(number))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(extend, [0, 0, 0, 1, 1, 1, 2, 2, 2]))
    assert names(agent, draft=draft) == ["0", "1", "2", "first"]


@pytest.mark.slow
def test_a_draft_of_more_than_a_thousand_steps_is_applied(live):
    agent, owner, draft = live
    for number in range(1050):
        agent.scratch_write(f"insert into log values ({number})", extends=draft)
    assert owner.call("approvals.approve", id=draft)["effect"]["steps"][0]["rows"] == 1051
    with pytest.raises(Conflict):
        agent.scratch_write("delete from log", extends=draft)


@pytest.mark.slow
def test_the_commands_extend_and_read_a_draft(home, live):
    _, _, draft = live

    def scratch(*words):
        return json.loads(run("agentmem", "--home", home, "scratch", *words, "--json").stdout)

    assert scratch("write", "insert into log values (2)", "--extends", draft)["pending"]
    assert len(scratch("query", "select * from log", "--draft", draft)["rows"]) == 2
    assert scratch("schema", "--draft", draft)["rows"][0]["row_count"] == 2

"""Tables that the owner or an extension made go through the export like ours."""

import json
import sqlite3
from contextlib import closing

import pytest

from datasette_agentmem import AgentMem
from datasette_agentmem.app import open_gate
from datasette_agentmem.formats.records import Options
from datasette_agentmem.transfer.importing.run import import_files
from datasette_agentmem.transfer.portable.exporting import export

SCHEMA = """
create table "gift list" (id integer primary key autoincrement, "for" references contacts,
  bed references beds (id), what text, photo blob, size real, shout as (upper(what)));
create table beds (id integer primary key, name text unique, beside references beds);
create table _tallies (word text, n);
create table labels (key text primary key, value) without rowid;
create virtual table notes using fts5 (body);
create index by_what on "gift list" (what);
create view presents as select what from "gift list";
create trigger tally after insert on "gift list"
  begin insert into _tallies values (new.what, 1); end;
"""
ROWS = """
insert into beds values (1, 'north', 2), (2, 'south', 1);
insert into "gift list" ("for", bed, what, photo, size) values (1, 2, 'tea', x'00ff', 9e999);
insert into _tallies values ('tea', 1);
insert into labels values ('a', 'b');
insert into notes (rowid, body) values (7, 'prune the roses');
"""
EVERYTHING = """
select name, (select name from contacts where id = "for"), what, photo, size, shout,
  (select name from beds where id = own.beside)
from "gift list" join beds as own on own.id = bed
"""


def script(home, statements):
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        db.executescript(statements)


def query(home, statement):
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        return db.execute(statement).fetchall()


def into(home, path):
    gate = open_gate(home)
    with closing(gate.store):
        return import_files(gate, [path], Options())[0]


@pytest.fixture
def exported(home, gate, agent, tmp_path):
    agent.add_contact("Ana", emails=["ana@example.com"])
    script(home, SCHEMA + ROWS)
    export(gate, tmp_path / "all.json")
    return tmp_path / "all.json"


def test_an_empty_home_gets_all_of_them(home, exported, tmp_path):
    report = into(new := tmp_path / "new", exported)
    assert (report["reasons"], report["warnings"]) == ({}, 0)
    for table in ('"gift list"', "beds", "_tallies", "labels", "presents"):
        assert query(new, f"select * from {table}") == query(home, f"select * from {table}")
    assert query(new, "select rowid from notes('roses')") == [(7,)]
    made = "select name from sqlite_master order by name"
    assert query(new, made) == query(home, made)
    assert into(new, exported)["added"] == 0


def test_its_own_home_gains_nothing(home, exported):
    assert into(home, exported)["added"] == 0
    assert len(query(home, "select * from _tallies")) == 2


def test_references_follow_rows_to_new_ids_and_undo_takes_them_back(home, exported, tmp_path):
    with AgentMem(used := tmp_path / "used", owner=True) as owner:
        owner.add_contact("Bo")
        script(used, SCHEMA + "insert into beds values (1, 'east', null), (2, 'west', 1);")
        report = into(used, exported)
        assert query(used, EVERYTHING) == query(home, EVERYTHING) != []
        assert owner.call("imports.undo", id=report["id"])["kept"] == []
    assert query(used, "select * from beds") == [(1, "east", None), (2, "west", 1)]
    assert query(used, 'select * from "gift list"') == query(used, "select * from labels") == []


@pytest.mark.parametrize(
    ("record", "name", "sql"),
    [
        ("table", "x", "drop table policies"),
        ("table", "x", "CREATE TABLE y (a)"),
        ("definition", "x", "CREATE UNIQUE INDEX x on memories (kind)"),
        ("definition", "x", "CREATE TRIGGER x after insert on tasks begin select 1; end"),
        ("definition", "x", "CREATE TRIGGER x after update on beds begin delete from agents; end"),
    ],
)
def test_a_definition_cannot_touch_our_tables(exported, tmp_path, record, name, sql):
    whole = json.loads(exported.read_text())
    whole["records"] += [
        {"record": record, "name": name, "sql": sql},
        {
            "record": "table_row",
            "table": "policies",
            "values": {"operation": "*", "decision": "allow"},
        },
    ]
    exported.write_text(json.dumps(whole))
    assert into(new := tmp_path / "new", exported)["reasons"] == {"could not be stored": 2}
    assert query(new, "select 1 from sqlite_master where name in ('x', 'y')") == []
    assert query(new, "select * from policies") == []

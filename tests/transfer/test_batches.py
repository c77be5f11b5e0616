"""Importing in batches gives the same result as importing each record alone."""

import csv
import json
import shutil
from contextlib import closing, suppress
from random import Random

import importing_support
import pytest
from importing_support import everyone
from support import column

from datasette_agentmem.app import open_gate
from datasette_agentmem.core.operations.insert_queue import InsertQueue
from datasette_agentmem.core.operations.ledger import encode
from datasette_agentmem.core.storage.database import Database
from datasette_agentmem.formats.records import Options
from datasette_agentmem.transfer.importing import writing
from datasette_agentmem.transfer.importing.run import import_files
from datasette_agentmem.transfer.portable.exporting import export

# Fixtures
load, load_text = importing_support.load, importing_support.load_text


def write_overlapping_people(path, chance, variety):
    """Write contacts whose names, addresses, numbers and ids are drawn from `variety` of each."""

    def sometimes(share, *patterns):
        return chance.choice(patterns).format(chance.randrange(variety)) * (chance.random() < share)

    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["name", "email", "email 2", "phone", "company", "tags", "uid"])
        for _ in range(80):
            writer.writerow(
                [
                    sometimes(0.8, "Bob S{}", "Robert S{}", "Dr Zoë S{}"),
                    sometimes(0.5, "a{}@example.com", "a.b{}@gmail.com"),
                    sometimes(0.3, "a{}@example.com", "ab{}@gmail.com"),
                    sometimes(0.5, "415 555 {:04}", "+1 415 555 {:04}"),
                    sometimes(0.5, "Firm {}"),
                    sometimes(0.5, "friend,Friend", "é,E"),
                    sometimes(0.2, "u{:020}"),
                ]
            )
    return path


@pytest.mark.parametrize("variety", [10, 60])
def test_people_in_one_batch_are_matched_with_each_other(
    home, tmp_path, clock, monkeypatch, variety
):
    chance = Random(variety)
    files = [write_overlapping_people(tmp_path / f"{n}.csv", chance, variety) for n in range(2)]

    def imported(name):
        gate = open_gate(shutil.copytree(home, tmp_path / name), clock=clock)
        with closing(gate.store), gate.store.connect() as db:
            reports = import_files(gate, files, Options())
            contacts = gate.call("owner", "crm.list_contacts", {"limit": 1000})["rows"]
            tables = [
                db.rows(f"select * from {t}") for t in ("_contact_suggestions", "_import_keys")
            ]
        return reports, [contact | {"uid": None} for contact in contacts], tables

    together = imported("together")
    monkeypatch.setattr(writing, "_batch_kind", lambda ledger, record: None)
    assert together == imported("alone")
    assert all(report["added"] and report["updated"] for report in together[0])


@pytest.mark.parametrize(
    "fault",
    [{"name": " "}, {"emails": ["no address"]}, {"phones": [3]}, {"notes": []}, {"id": "2"}],
)
def test_a_bad_record_in_a_batch_fails_alone(load_text, owner, fault):
    people = [{"record": "contact", "id": n, "uid": f"u{n}", "name": f"P{n}"} for n in (1, 2, 3)]

    def load_people():
        records = [{"record": "home", "strict": False}, *people]
        return load_text(
            json.dumps({"format": "agentmem-export", "version": 1, "records": records})
        )

    mended, people[1] = people[1], people[1] | fault
    report = load_people()
    assert (report["reasons"], report["warnings"]) == ({"could not be stored": 1}, 1)
    assert [(c["id"], c["name"]) for c in everyone(owner)] == [(1, "P1"), (3, "P3")]
    people[1] = mended
    assert load_people()["added"] == 1


def test_a_retried_batch_gives_each_warning_once(load_text, owner, sql):
    sql(
        "create trigger no_bo before insert on contacts when new.name = 'Bo' "
        "begin select raise(abort, 'not Bo'); end"
    )
    report = load_text("name,email\nMe,owner@example.com me@example.org\nBo,b@x.org\nCy,c@x.org")
    assert (report["added"], report["skipped"], report["warnings"]) == (1, 2, 2)


def test_a_record_can_refer_to_an_earlier_one_in_its_batch(gate, owner, sql, tmp_path):
    first, second = (owner.call("tasks.add", title=title)["id"] for title in "ab")
    sql("update tasks set previous_id = ? where id = ?", first, second)
    other = open_gate(tmp_path / "other")
    with closing(other.store), other.store.connect() as db:
        export(gate, tmp_path / "export.json")
        import_files(other, [tmp_path / "export.json"], Options())
        assert db.column("select previous_id from tasks order by id") == [None, first]


def test_undo_tells_apart_the_rows_that_share_an_entry(load_text, owner, sql):
    rows = [f"Person {n},p{n}@example.com," for n in range(230)]
    # This is in a later chunk than the contact that it fills in.
    load_text("\n".join(["name,email,company", *rows, "Person 7,p7@example.com,Acme"]))
    assert sql("select count(*) from _journal where table_name = 'contacts'")[0][0] < 10
    imported = owner.call("imports.preview_undo", ids=[1])["imported"]
    assert {"table": "contacts", "action": "insert", "rows": 230} in imported
    for contact in (50, 51, 230):
        owner.call("crm.update_contact", contact=contact, notes="Mine")
    assert column({"rows": owner.call("imports.undo", id=1)["kept"]}, "id") == [50, 51, 230]
    assert [contact["id"] for contact in everyone(owner)] == [50, 51, 230]


def test_queued_rows_keep_their_order_and_are_dropped_on_failure():
    with closing(Database.open(None)) as db:
        db.run("create table t (id integer primary key autoincrement, n)")
        queue, seen = InsertQueue(db), []
        with queue.collecting():
            ids = [queue.insert_parent("t", {"id": 5, "n": n}, seen.append) for n in range(75)]
            assert (seen, db.value("select count(*) from t")) == ([], 0)
        assert ids == seen == list(range(5, 80)) == db.column("select id from t order by n")
        with suppress(KeyError), queue.collecting():
            queue.insert("t", n=-1)
            raise KeyError
        queue.insert("t", n=-2)
        assert db.column("select n from t where n < 0") == [-2]


def test_flat_and_nested_keys_are_encoded_alike():
    flat = ("it's", 1, 2.0, None, True)
    assert encode(flat) == """("it's", 1, 2.0, None, True)"""
    assert encode(([], ("a",), {"b": 1}, {"c": [2]})) == "([], ('a',), {'b': 1}, {'c': [2]})"

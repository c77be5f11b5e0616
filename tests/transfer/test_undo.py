"""Undoing an import takes back all that it did, and nothing that anyone has done since."""

import json

import pytest
from support import column

from datasette_agentmem.formats.records import Options
from datasette_agentmem.transfer.importing.run import import_files


@pytest.fixture
def bring(gate, tmp_path):
    def bring(name, text):
        (tmp_path / name).write_text(text)
        return import_files(gate, [tmp_path / name], Options())[0]

    return bring


@pytest.fixture
def robot(agent, bring):
    """The import that made a robot of Robin."""
    agent.call("memory.add_entity", name="Robin", aliases=["Rob"], entity_type="person")
    entity = {"type": "entity", "name": "Rob", "entityType": "robot", "observations": []}
    imported = bring("memory.json", json.dumps(entity))
    assert agent.call("memory.get", id=1)["details"]["entity_type"] == "robot"
    return imported["id"]


def test_undo_restores_the_details_of_a_memory(robot, owner):
    assert owner.call("imports.undo", id=robot)["kept"] == []
    robin = owner.call("memory.get", id=1)
    assert (robin["details"]["entity_type"], robin["reinforcements"]) == ("person", 0)
    assert robin["history"] == []
    assert owner.recall("robot")["rows"] == []


def test_a_change_that_cannot_be_undone_keeps_its_history(robot, agent, owner):
    agent.call("memory.update", id=1, entity_type="android")
    assert owner.call("imports.undo", id=robot)["kept"] == [{"table": "memories", "id": 1}]
    robin = owner.call("memory.get", id=1)
    assert robin["details"]["entity_type"] == "android"
    assert {"entity_type": "person"} in [event["before"] for event in robin["history"]]


@pytest.fixture
def old_robot(robot, sql):
    """The same import as the first release recorded it, without the change to the details."""
    sql("delete from _journal where table_name = 'memory_entities'")
    return robot


def test_undo_of_an_old_import_restores_details_from_history(old_robot, owner):
    assert owner.call("imports.undo", id=old_robot)["kept"] == []
    robin = owner.call("memory.get", id=1)
    assert (robin["details"]["entity_type"], robin["history"]) == ("person", [])
    assert owner.recall("robot")["rows"] == []


def test_undo_of_an_old_import_keeps_details_changed_since(old_robot, agent, owner):
    agent.call("memory.update", id=1, entity_type="android")
    assert owner.call("imports.undo", id=old_robot)["kept"] == [{"table": "memories", "id": 1}]
    assert owner.call("memory.get", id=1)["details"]["entity_type"] == "android"


def test_forgetting_reaches_what_is_kept_for_undo(robot, owner, sql):
    assert sql("select 1 from _journal where before like '%person%'")
    owner.forget(1)
    assert not sql("select 1 from _journal where before like '%person%'")


def test_details_edited_by_hand_keep_their_memory(bring, owner, sql):
    entity = {"type": "entity", "name": "Skiff", "entityType": "boat", "observations": []}
    imported = bring("memory.json", json.dumps(entity))
    sql("update memory_entities set description = 'Blue'")
    assert owner.call("imports.undo", id=imported["id"])["kept"] == [{"table": "memories", "id": 1}]
    assert owner.call("memory.get", id=1)["details"]["description"] == "Blue"


@pytest.mark.parametrize("imported_waits", [False, True])
def test_a_task_that_has_gained_a_dependency_is_kept(bring, agent, owner, imported_waits):
    imported = bring("HEARTBEAT.md", "- [ ] Buy paint\n- [ ] Oil the oars\n")
    own = agent.add_task("Paint the hull")["id"]
    waiter, awaited = (1, own) if imported_waits else (own, 1)
    agent.call("tasks.update", id=waiter, depends_on=[awaited])
    assert owner.call("imports.undo", id=imported["id"])["kept"] == [{"table": "tasks", "id": 1}]
    assert column(agent.call("tasks.list"), "title") == ["Buy paint", "Paint the hull"]
    assert agent.call("tasks.get", id=waiter)["depends_on"] == [awaited]


def test_a_row_that_the_owners_table_refers_to_is_kept(bring, owner, sql):
    imported = bring("c.csv", "Name,Email\nAna,ana@example.com\nBo,bo@example.com\n")
    sql('create table "my gifts" (who references contacts on delete cascade, what)')
    sql("insert into \"my gifts\" values (2, 'tea')")
    assert owner.call("imports.undo", id=imported["id"])["kept"] == [{"table": "contacts", "id": 2}]
    assert column(owner.call("crm.list_contacts"), "emails") == [["bo@example.com"]]


def test_a_renamed_file_adds_only_its_new_people(bring, owner):
    rows = "Name,Company\nUncle Vic,\nSam,\nSam,\nJo,Self-employed\n"
    assert bring("c.csv", rows)["added"] == 4
    assert bring("c (1).csv", rows)["added"] == 0
    assert bring("c (2).csv", rows + "Sam,\n")["added"] == 1
    assert column(owner.call("crm.list_contacts"), "name").count("Sam") == 3


def test_a_known_row_still_claims_its_shared_address(bring, owner):
    rows = "Name,Email\nRuth Pellerin,home@example.com\n"
    bring("a.csv", rows)
    assert bring("b.csv", rows + "Gil Pellerin,home@example.com\n")["added"] == 1

"""What an earlier release left waiting or undoable ends as it would have in that release."""

import json
import shutil
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from released_history import RELEASED, counts, outcome
from support import column, run


@pytest.fixture(params=sorted(RELEASED.glob("history-*")), ids=lambda path: path.name)
def released(request):
    return request.param


@pytest.fixture
def given(released):
    return json.loads((released / "given.json").read_text())


@pytest.fixture
def clock(given):
    return lambda: datetime.fromisoformat(given["now"])


@pytest.fixture
def home(released, tmp_path):
    with zipfile.ZipFile(released / "backup.zip") as backup:
        backup.extractall(tmp_path / "old")
    return tmp_path / "old"


def test_old_backup_is_restored(released, given, tmp_path):
    home = tmp_path / "restored"
    assert run("agentmem", "restore", released / "backup.zip", "--home", home).returncode == 0
    assert counts(home) == given["counts"]
    assert run("agentmem", "doctor", "--home", home).returncode == 0


def test_old_token_and_link_work(given, gate, owner):
    assert gate.identify(given["token"]) == "remote"
    assert "Uncle Vic" in column(owner.call("shares.open", key=given["share"]), "name")


def test_old_proposals_apply_and_old_work_is_undone(given, home, owner):
    for step in given["steps"]:
        reply = owner.call(step["operation"], id=step["id"])
        assert (outcome(reply), counts(home)) == (step["reply"], step["counts"]), step


def test_files_imported_by_an_old_release_add_nothing(released, given, home):
    done = run("agentmem", "import", *sorted((released / "files").iterdir()), "--home", home)
    assert done.returncode == 0, done.stderr
    assert counts(home) | {"imports": 0} == given["counts"] | {"imports": 0}


def test_notes_imported_by_an_old_release_follow_their_files(released, home, tmp_path, sql):
    shutil.copytree(released / "files", folder := tmp_path / "files")
    ((path,),) = sql("select path from _bookmarks where path like '%/MEMORY.md'")
    places = {"_bookmarks": "path", "imports": "path", "memory_lines": "file", "task_lines": "file"}
    for (table,) in sql("select name from sqlite_master where type = 'table'"):
        if name := places.get(table):
            moved = (str(Path(path).parent), str(folder))
            sql(f"update {table} set {name} = replace({name}, ?, ?)", *moved)
    facts = "select superseded_at is null from memories where source like 'MEMORY.md:%'"
    before = len(sql(facts))
    (folder / "MEMORY.md").write_text("- Something else altogether\n")
    (folder / "HEARTBEAT.md").write_text("## Boat\n- [x] Varnish the oars\n")
    names = (folder / "MEMORY.md", folder / "HEARTBEAT.md")
    assert run("agentmem", "import", *names, "--home", home).returncode == 0
    assert sql(facts) == [(0,)] * before + [(1,)]
    assert sql("select status from tasks where title = 'Varnish the oars'") == [("done",)]


def test_a_renamed_file_from_an_old_release_adds_nothing(released, given, home, tmp_path):
    shutil.copy(released / "files/club.csv", tmp_path / "club (1).csv")
    assert run("agentmem", "import", tmp_path / "club (1).csv", "--home", home).returncode == 0
    assert counts(home)["contacts"] == given["counts"]["contacts"]


def test_an_old_home_is_searched_by_meaning_with_no_step(owner, sql):
    reply = owner.recall("entrance passcode")
    assert (reply["rows"][0]["text"], len(reply["unmatched"])) == ("The gate code is 12", 2)
    assert sql("select count(*) from _memory_meanings where vector is null") == [(0,)]

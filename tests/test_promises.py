"""Programs written for a release keep working, and data stored by one opens whole."""

import json
from datetime import datetime

import pytest
import surface
from released_home import RELEASED, revive
from support import column, refused, run

from datasette_agentmem import AgentMem
from datasette_agentmem.transfer.portable.exporting import export


def test_nothing_released_is_taken_away():
    assert surface.breaks(surface.released(), surface.today()) == []


def test_additions_are_recorded():
    assert sorted(surface.today() - surface.released()) == [], "Run `python tests/surface.py`."


@pytest.mark.parametrize(
    ("now", "broken"),
    [
        ({"tool a has x", "tool a requires y", "tool a has z", "tool b requires x"}, []),
        ({"tool a has x", "tool a has y"}, []),
        ({"tool a requires y"}, ["tool a has x"]),
        ({"tool a requires x", "tool a has y"}, ["tool a has x", "tool a requires x"]),
        ({"tool a has x", "tool a has y", "tool a requires z"}, ["tool a requires z"]),
    ],
)
def test_what_counts_as_a_break(now, broken):
    assert surface.breaks({"tool a has x", "tool a requires y"}, now) == broken


def cut_to(old, new):
    """`new`, without the fields that later releases have added."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: cut_to(old[name], new[name]) for name in old if name in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(cut_to, old, new))
    return new


@pytest.fixture(params=sorted(RELEASED.glob("home-*")), ids=lambda path: path.name)
def released(request):
    return request.param


@pytest.fixture
def home(released, tmp_path):
    revive(released, tmp_path / "old")
    return tmp_path / "old"


@pytest.fixture
def given(released):
    return json.loads((released / "given.json").read_text())


@pytest.fixture
def clock(given):
    return lambda: datetime.fromisoformat(given["now"])


def test_old_home_holds_every_record(released, gate, tmp_path):
    export(gate, tmp_path / "now.json")
    old, new = (
        json.loads(path.read_text(encoding="utf-8"))["records"]
        for path in (released / "export.json", tmp_path / "now.json")
    )
    kinds = {record["record"] for record in old}
    assert cut_to(old, [record for record in new if record["record"] in kinds]) == old


def test_old_home_is_healthy(home):
    checked = run("agentmem", "doctor", "--home", home)
    assert checked.returncode == 0, checked.stdout


def test_old_home_carries_on(given, gate, connect, agent, owner):
    assert gate.identify(given["token"]) == "remote"
    assert "Maren Holloway" in column(owner.call("shares.open", key=given["share"]), "name")
    assert column(agent.recall("where does Robin live"), "text")[0] == "Robin lives in Bristol"
    assert agent.remember("Robin is allergic to walnuts")["outcome"] == "reinforced"
    assert [len(connect(name).recall("heron")["rows"]) for name in ("main", "second")] == [0, 1]
    refused("forbidden", agent.forget, 1)

    tasks = owner.call("tasks.list")["rows"]
    connect("second").call("tasks.add", title="Only once", idempotency_key="once")
    assert owner.call("tasks.list")["rows"] == tasks

    waiting = owner.call("approvals.list")["rows"]
    (update,) = (row["id"] for row in waiting if "scored well" in (row["reason"] or ""))
    assert owner.call("approvals.approve", id=update)["state"] == "applied"
    assert agent.scratch_query("select 1 from leads where status = 'qualified'")["rows"]

    latest = max(column(owner.call("imports.list"), "id"))
    assert owner.call("imports.undo", id=latest)["kept"] == []
    assert "Ilse Marten" not in column(agent.call("crm.list_contacts"), "name")


def test_old_export_is_imported_whole(released, tmp_path):
    done = run("agentmem", "import", released / "export.json", "--home", tmp_path / "new", "--json")
    (report,) = json.loads(done.stdout)["rows"]
    assert (report["reasons"], report["warnings"]) == ({}, 0)
    with AgentMem(tmp_path / "new") as agent:
        assert agent.recall("walnuts")["rows"]

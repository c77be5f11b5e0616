import json
import os
import resource
import sqlite3
import threading
import time
import zipfile
from contextlib import closing

import pytest
from support import FORTY_LEADS, column, refused, run

from datasette_agentmem import AgentMem
from datasette_agentmem.core.gate import proposals
from datasette_agentmem.core.storage import files
from datasette_agentmem.core.storage.store import Store
from datasette_agentmem.maintenance.backup import archive, restoring
from datasette_agentmem.maintenance.backup.daily import back_up_daily
from datasette_agentmem.scratch.write import _LockedScratch


@pytest.fixture
def path(tmp_path):
    return tmp_path / "backup"


def texts(home):
    with AgentMem(home) as agent:
        return sorted(column(agent.call("memory.list", limit=100), "text"))


def tell(home, text):
    with AgentMem(home) as agent:
        agent.remember(text)


def take(home, path):
    with closing(Store(home)) as store:
        return archive.back_up(store, path)


def test_rows_still_in_the_log_are_backed_up_with_everything_else(
    home, leads, token, path, tmp_path
):
    (home / "config.toml").write_text("max_pending_proposals = 9")
    for number in range(50):
        leads.remember(f"Fact {number}")
    assert (home / "agentmem.db-wal").stat().st_size
    assert run("agentmem", "--home", home, "backup", path).returncode == 0
    new = tmp_path / "new/home"
    assert run("agentmem", "--home", new, "restore", path).returncode == 0
    assert {file.stat().st_mode & 0o077 for file in (path, new, *new.rglob("*"))} == {0}
    assert len(texts(new)) == 50
    with AgentMem(new) as agent, closing(Store(new)) as store, store.connect():
        assert agent.scratch_query("select count(*) as n from leads")["rows"] == [{"n": 40}]
        assert store.credentials.agent_for(token) == "main"
        assert store.settings.max_pending_proposals == 9


def test_backup_under_busy_writers_is_one_moment(home, agent, path, tmp_path):
    stop = threading.Event()

    def write():
        while not stop.is_set():
            agent.batch([{"operation": "tasks.add", "args": {"title": "t"}}] * 7)

    agent.batch([{"operation": "tasks.add", "args": {"title": "t"}}] * 700)
    writer = threading.Thread(target=write)
    writer.start()
    try:
        take(home, path)
    finally:
        stop.set()
        writer.join()
    restoring.restore(tmp_path / "new", path)
    with closing(sqlite3.connect(tmp_path / "new/agentmem.db")) as db:
        ((tasks, audited),) = db.execute(
            "select (select count(*) from tasks), count(*) from audit_log "
            "where operation = 'tasks.add'"
        )
    assert (tasks % 7, tasks >= 700, audited) == (0, True, tasks)


@pytest.mark.parametrize("step", [(_LockedScratch, "commit"), (proposals, "mark_applied")])
def test_proposal_in_flight_is_applied_once(
    home, leads, approve, path, tmp_path, monkeypatch, step
):
    waiting = leads.scratch_write(["update leads set score = score + 100"])

    def crash(*args):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(*step, crash)
        approve(waiting)
    take(home, path)
    restoring.restore(tmp_path / "new", path)
    with AgentMem(tmp_path / "new", owner=True) as owner:
        for _ in range(2):
            assert owner.call("approvals.approve", id=waiting["proposal_id"])["state"] == "applied"
        assert owner.scratch_query("select max(score) as n from leads")["rows"] == [{"n": 140}]


def test_restore_keeps_what_it_replaces_and_can_go_back(home, path):
    tell(home, "before")
    take(home, path)
    tell(home, "after")
    with AgentMem(home, owner=True) as owner:
        owner.scratch_write(FORTY_LEADS)
    replaced = restoring.restore(home, path)["replaced"]
    assert (texts(home), (home / "scratch").exists()) == (["before"], False)
    assert run("agentmem", "--home", home, "restore", replaced).returncode == 0
    assert (texts(home), (home / "scratch/main.db").exists()) == (["after", "before"], True)


def test_restore_refuses_while_anything_has_the_store_open(home, path):
    take(home, path)
    with AgentMem(home):
        assert "in use" in run("agentmem", "--home", home, "restore", path).stderr
    with closing(sqlite3.connect(home / "agentmem.db")) as shell:
        shell.execute("select * from agents").fetchall()
        assert "in use" in run("agentmem", "--home", home, "restore", path).stderr
    assert run("agentmem", "--home", home, "restore", path).returncode == 0


def test_restore_replaces_a_ruined_store(home, path):
    (home / "config.toml").write_text("")
    tell(home, "safe")
    take(home, path)
    for name in ("agentmem.db", "agentmem.db-wal", "config.toml"):
        (home / name).write_text("rubbish" * 999)
    restoring.restore(home, path)
    assert texts(home) == ["safe"]


def test_interrupted_restore_does_not_leave_an_empty_store(home, path, monkeypatch):
    tell(home, "safe")
    take(home, path)
    with monkeypatch.context() as patch:
        patch.setattr(type(path), "rename", lambda *_: (_ for _ in ()).throw(OSError(5, "I/O")))
        refused("storage_error", restoring.restore, home, path)
    assert "interrupted" in refused("storage_error", AgentMem, home)
    restoring.restore(home, path)
    assert texts(home) == ["safe"]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: data[: len(data) // 2],
        lambda data: data[:3000] + b"\xff" * 9 + data[3009:],
        lambda data: b"",
    ],
)
def test_damaged_backup_changes_nothing(home, path, spoil):
    take(home, path)
    tell(home, "live")
    path.write_bytes(spoil(path.read_bytes()))
    done = run("agentmem", "--home", home, "restore", path)
    assert (done.returncode, "damaged" in done.stderr, texts(home)) == (1, True, ["live"])


def test_backup_cannot_write_outside_the_home(home, path, tmp_path):
    with zipfile.ZipFile(path, "w") as zipped:
        names = {"../outside": "", "agentmem.db": ""}
        manifest = {"format": archive.FORMAT, "version": 1, "created_at": "", "files": names}
        zipped.writestr("manifest.json", json.dumps(manifest))
    assert "does not belong" in refused("storage_error", restoring.restore, home, path)


def test_no_room_leaves_the_last_backup_and_no_litter(home, path):
    take(home, path)
    good = path.read_bytes()
    done = run(
        *("agentmem", "--home", home, "backup", path),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (done.returncode, "free disk space" in done.stderr) == (1, True)
    assert (path.read_bytes(), list(path.parent.glob(".agentmem*"))) == (good, [])


def test_backup_replaces_only_a_backup_and_needs_a_store(home, path, tmp_path):
    path.write_text("my notes")
    for target in (path, home / "agentmem.db"):
        refused("invalid_input", take, home, target)
    assert "no store" in run("agentmem", "--home", tmp_path / "typo", "backup", tmp_path).stderr
    tell(home, "safe")
    take(home, tmp_path)
    restoring.restore(tmp_path / "new", tmp_path)
    assert texts(tmp_path / "new") == ["safe"]


def test_daily_backups_are_pruned_but_never_the_last_good_one(home, gate, clock):
    def kept():
        return sorted(path.stem[-5:] for path in (home / "backups").glob("daily-*.zip"))

    for days in (0, 0, 1, 28, 1):
        clock.advance(days=days)
        back_up_daily(gate.store)
    assert kept() == ["06-16", "07-14", "07-15"]
    clock.advance(days=100)
    (home / "auth.db").write_text("rubbish" * 999)
    refused("storage_error", back_up_daily, gate.store)
    assert len(kept()) == 3


def test_copies_left_by_a_kill_are_removed_but_not_one_in_use(home, gate):
    back_up_daily(gate.store)
    left = [folder / f"{files.PARTIAL}killed" for folder in (home, home / "backups")]
    with files.workspace(home) as busy:
        for folder in (*left, busy):
            folder.mkdir(exist_ok=True)
            os.utime(folder, (0, time.time() - 3600))
        back_up_daily(gate.store)
        assert [folder.exists() for folder in (*left, busy)] == [False, False, True]


def test_another_homes_daily_backup_does_not_count_as_ours(home, tmp_path):
    for each in (home, tmp_path / "other"):
        tell(each, "safe")
        (each / "config.toml").write_text(f'backup_folder = "{tmp_path}"')
    with closing(Store(home)) as first, first.connect():
        back_up_daily(first)
    with closing(Store(tmp_path / "other")) as second, second.connect():
        assert "another home" in refused("conflict", back_up_daily, second)


def test_backups_of_a_lost_store_outlive_the_empty_one_in_its_place(home, clock):
    tell(home, "safe")
    with closing(Store(home, clock=clock)) as store:
        back_up_daily(store)
    for file in home.glob("agentmem.db*"):
        file.unlink()
    with closing(Store(home, clock=clock)) as store:
        assert "lost" in refused("conflict", back_up_daily, store)
        clock.advance(days=40)
        back_up_daily(store)
    (kept,) = home.glob("backups/kept-*.zip")
    restoring.restore(home, kept)
    assert texts(home) == ["safe"]

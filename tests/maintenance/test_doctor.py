import json
import resource

import pytest
from support import column, run

from datasette_agentmem.cli.demo_data import fill
from datasette_agentmem.maintenance.doctor.checks import check_sqlite, examine, repair
from datasette_agentmem.transfer.accounts import logins


def errors(gate):
    return [row["check"] for row in examine(gate) if row["status"] == "error"]


@pytest.mark.slow
def test_healthy_store_has_only_warnings_even_after_edits_from_outside(home, sql):
    fill(home)
    sql("update memories set text = 'Łukasz' where id = 1")
    sql("delete from contacts where id = 2")
    done = run("agentmem", "--home", home, "doctor", "--json")
    warned = [row["check"] for row in json.loads(done.stdout)["rows"] if row["status"] != "ok"]
    assert (done.returncode, set(warned) - {"SQLite"}) == (0, {"last backup", "last upkeep"})


@pytest.mark.parametrize(
    ("statements", "found"),
    [
        ("delete from memories_fts", ["search index"]),
        ("delete from contacts_fts_data where id > 10", ["search index"]),
        ("drop table memories_fts", ["triggers and schema", "search index"]),
        ("delete from _memory_index", ["search index"]),
        ("update _cost_days set cost_nanos = 1", ["summaries"]),
        ("update _contact_summaries set last_at = '2020-01-01T00:00:00Z'", ["summaries"]),
        ("drop view _reindex_memory", ["triggers and schema"]),
        (
            "drop trigger api_calls_inserted; insert into api_calls (model) values ('m')",
            ["triggers and schema", "summaries"],
        ),
    ],
)
def test_derived_damage_is_found_and_repaired(agent, gate, sql, statements, found):
    agent.remember("Søren keeps bees")
    agent.log_interaction(agent.add_contact("Ana")["id"])
    agent.log_cost("m", cost_usd=2)
    sql("update _memory_vectors set vector = x'01'")
    for statement in statements.split(";"):
        sql(statement)
    assert errors(gate) == errors(gate) == found
    repair(gate)
    assert errors(gate) == []
    assert column(agent.recall("soren"), "id") == [1]
    assert column(agent.crm_query("search", search_term="ana"), "id") == [1]
    assert agent.crm_query("cold_contacts")["rows"] == []
    assert column(agent.daily_costs(), "total_cost") == [2]
    assert "_memory_index" in statements or sql("select vector from _memory_vectors") == [(b"\1",)]


def test_permissions_are_repaired_but_the_owners_rows_are_not(home, gate, sql):
    sql("insert into interactions (contact_id, type) values (99, 'call')")
    (home / "agentmem.db").chmod(0o644)
    assert errors(gate) == ["foreign keys", "permissions"]
    repair(gate)
    assert errors(gate) == ["foreign keys"]


def test_an_open_home_and_open_account_passwords_are_reported_and_repaired(home, gate, agent):
    agent.remember("Sam likes tea")
    agent.brief(session="chat")
    (passwords := home / logins.FILE_NAME).write_text("{}")
    passwords.chmod(0o644)
    home.chmod(0o755)
    (found,) = [row["detail"] for row in examine(gate) if row["check"] == "permissions"]
    assert found.startswith(f"{passwords} is not private; {home} is not private.")
    repair(gate)
    assert [path.stat().st_mode & 0o777 for path in (passwords, home)] == [0o600, 0o700]


@pytest.mark.parametrize("start", [0, 40_000])
def test_damaged_file_is_an_error_that_names_the_fix(home, start):
    with (home / "agentmem.db").open("r+b") as file:
        file.seek(start)
        file.write(b"\xff" * 20_000)
    done = run("agentmem", "--home", home, "doctor")
    assert (done.returncode, "backup" in done.stdout, done.stderr) == (1, True, "")


@pytest.mark.slow
@pytest.mark.parametrize("harm", ["delete from", "drop table"])
@pytest.mark.parametrize("part", ["data", "config"])
def test_search_table_that_cannot_be_opened_is_repaired(home, sql, harm, part):
    run("agentmem", "--home", home, "add", "Bees swarm")
    sql(f"{harm} memories_fts_{part}")
    done = run("agentmem", "--home", home, "doctor")
    assert (done.returncode, "--repair" in done.stdout, done.stderr) == (1, True, "")
    assert run("agentmem", "--home", home, "doctor", "--repair").returncode == 0
    assert "swarm" in run("agentmem", "--home", home, "search", "bees").stdout


def test_no_room_for_the_copy_is_not_taken_for_damage(home):
    done = run(
        *("agentmem", "--home", home, "doctor"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000)),
    )
    assert (done.returncode, "disk" in done.stdout, "restore" in done.stdout) == (1, True, False)


@pytest.mark.parametrize("table", ["budgets", "memory_history", "_jobs"])
def test_lost_table_needs_a_restore_and_not_a_repair(home, sql, table):
    sql(f"drop table {table}")
    for flags in ([], ["--repair"]):
        done = run("agentmem", "--home", home, "doctor", *flags)
        said = done.stdout + done.stderr
        assert (done.returncode, "restore" in said, "Traceback" in said) == (1, True, False)


def test_versions_of_sqlite_with_the_wal_race_get_a_warning():
    for status, versions in {
        "warning": [(3, 40, 1), (3, 44, 5), (3, 45, 7), (3, 50, 6), (3, 51, 2)],
        "ok": [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)],
    }.items():
        assert {check_sqlite(version)["status"] for version in versions} == {status}


def test_writes_ask_for_a_full_flush(gate):
    with gate.store.connect() as db:
        assert (db.value("pragma synchronous"), db.value("pragma fullfsync")) == (2, 1)

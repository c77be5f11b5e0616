"""Every change to a table's SQL is shown, and is what the owner approves."""

import os
import sqlite3

import pytest

from datasette_agentmem.scratch.sandbox import definitions

TABLES = """
create table parts (
  id integer primary key,
  name text not null default 'a, (b', -- shown to buyers, so it's required
  price real,
  constraint priced check (price in (1, 2))
);
create table orders (part references parts (id))
"""

new_sqlite = pytest.mark.skipif(
    sqlite3.sqlite_version_info < (3, 53) and not os.environ.get("AGENTMEM_TEST_REQUIRE_NEWEST"),
    reason="SQLite can alter constraints from 3.53",
)


@pytest.fixture
def parts(agent, owner):
    owner.scratch_write(TABLES)
    return agent


def effect(agent, sql):
    return agent.call("approvals.get", id=agent.scratch_write(sql)["proposal_id"])["effect"]


def test_a_table_is_split_into_its_definitions():
    assert definitions(TABLES.split(";")[0].replace("parts", '"pa(r,ts"')) == [
        "id integer primary key",
        "name text not null default 'a, (b'",
        "price real",
        "constraint priced check (price in (1, 2))",
    ]


@new_sqlite
@pytest.mark.parametrize(
    ("change", "summary", "loosens"),
    [
        (
            "drop constraint priced",
            'Removes "constraint priced check (price in (1, 2))" from parts',
            True,
        ),
        (
            "alter column name drop not null",
            """Changes "name text not null default 'a, (b'" to "name text default 'a, (b'" """
            "in parts",
            True,
        ),
        (
            "alter price set not null",
            'Changes "price real" to "price real not null" in parts',
            False,
        ),
        ("add check (id > 0)", 'Adds "check (id > 0)" to parts', False),
    ],
)
def test_a_change_of_constraint_is_shown(parts, approve, change, summary, loosens):
    shown = effect(parts, f"alter table parts {change}")
    assert (shown["summary"], bool(shown["warnings"])) == (summary, loosens)
    assert approve(parts.scratch_write(f"alter table parts {change}"))["state"] == "applied"


@new_sqlite
def test_another_constraint_of_the_same_name_is_not_dropped_unseen(parts, owner, approve):
    def constrain(end):
        owner.scratch_write(
            "alter table parts drop constraint priced; "
            f"alter table parts add constraint priced check (name != '{'x' * 300}{end}')"
        )

    constrain("a")
    waiting = parts.scratch_write("alter table parts drop constraint priced")
    constrain("b")
    again = approve(waiting)
    assert (again["state"], again["revision"]) == ("pending", 2)
    owner.scratch_write("alter table parts add column colour")
    assert approve(waiting)["state"] == "applied"


@new_sqlite
def test_a_long_definition_is_cut_around_its_change(parts, owner):
    owner.scratch_write(f"create table t (a default '{'x' * 500}' not null)")
    summary = effect(parts, "alter table t alter a drop not null")["summary"]
    assert ("not null" in summary, len(summary) < 300) == (True, True)


@pytest.mark.parametrize("change", ["rename to pieces", "rename id to number"])
def test_a_foreign_key_that_follows_a_rename_is_mentioned(parts, change):
    shown = effect(parts, f"alter table parts {change}")
    assert len(shown["steps"]) == 1
    assert shown["warnings"] == ["A foreign key of orders follows the new name."]

import pytest
from support import column

from datasette_agentmem.scratch.sprawl import TableShape, resemblance


def shape(text):
    name, _, columns = text.partition(":")
    return TableShape(name, tuple(columns.split()))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("leads", "lead_list"),
        ("leads", "sales_leads_v2"),
        ("lead_list", "sales_leads_v2"),
        ("Companies", "companyData2"),
        ("invoices", "invoices_2026_q3"),
        ("addresses", "address_backup"),
        ("recipes", "recipes_cleaned"),
        ("leads:id name email company", "prospects:id Name email company phone"),
        ("a:isbn author", "b:id isbn author created_at"),
    ],
)
def test_alike(first, second):
    assert resemblance(shape(first), shape(second))
    assert resemblance(shape(second), shape(first))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("leads:id created_at", "recipes:id created_at"),
        (
            "leads:id name status created_at updated_at",
            "plants:id name status created_at updated_at",
        ),
        ("leads:id name", "lead_notes:id lead_id body"),
        ("reading_list:title", "shopping_list:item"),
        ("sales_leads", "sales_targets"),
        ("calls:lead_id note", "visits:lead_id note"),
        ("leads", "leaders"),
    ],
)
def test_unrelated(first, second):
    assert resemblance(shape(first), shape(second)) is None


def test_agent_and_owner_are_both_warned(leads, owner):
    waiting = leads.scratch_write("create table lead_list (who text)")
    assert "resembles the table leads" in waiting["warnings"][0]
    seen = owner.call("approvals.get", id=waiting["proposal_id"])
    assert seen["effect"]["warnings"] == waiting["warnings"]
    again = leads.scratch_write("create table sales_leads_v2 (who text)")
    assert "the proposed table lead_list" in again["warnings"][1]


def test_rebuilding_a_table_is_not_sprawl(leads):
    waiting = leads.scratch_write(
        "create table leads_new as select * from leads; drop table leads;"
        "alter table leads_new rename to leads"
    )
    assert not any("resembles" in warning for warning in waiting["warnings"])


def test_monitor_records_once_and_respects_dismissal(leads, owner, approve):
    def scan():
        owner.call("findings.scan")
        return owner.call("findings.list")["rows"]

    approve(leads.scratch_write("create table lead_list (a); create table plants (id, created_at)"))
    (finding,) = scan()
    assert (finding["kind"], finding["message"][:19]) == ("similar_tables", "lead_list and leads")
    assert scan() == [finding]
    owner.call("findings.dismiss", id=finding["id"])
    assert scan() == []
    approve(leads.scratch_write("create table plants_old (a)"))
    assert len(scan()) == 1
    approve(leads.scratch_write("drop table plants_old"))
    assert scan() == []


def test_monitor_reads_the_audit_trail(agent, owner, approve, clock):
    def kinds():
        owner.call("findings.scan")
        return set(column(owner.call("findings.list"), "kind"))

    for _ in range(3):
        approve(agent.scratch_write("drop table if exists work; create table work (a)"))
    assert kinds() == {"recreated_table"}
    approve(agent.scratch_write([f"create table {name} (a)" for name in "bcdefgh"]))
    assert kinds() == {"recreated_table", "many_tables"}
    clock.advance(days=31)
    assert kinds() == {"abandoned_table"}

"""What the approvals pages say: results, cards, rows, requests, drafts and undo."""

import html
import re
from datetime import UTC, datetime

import pytest
from support import ROOT_ACTOR, bearer, column

INBOX = "/-/agentmem/approvals"
APPROVE = {"decision": "approve", "revision": "1"}


@pytest.fixture(autouse=True)
def real_time(clock):
    clock.now = datetime.now(UTC)


@pytest.fixture
def visit(ds):
    """Gets a page, or posts a form and gets the page that it leads to."""

    async def one(path="", form=None, *, status=200):
        path = html.unescape(path if path.startswith(INBOX) else INBOX + path)
        if form is not None:
            path = (await ds.client.post(path, data=form, actor=ROOT_ACTOR)).headers["location"]
        reply = await ds.client.get(path, actor=ROOT_ACTOR)
        assert reply.status_code == status
        page = reply.text.partition('<section class="content">')[2].partition("<footer")[0]
        assert form is None or 'method="post"' not in page
        return page

    return one


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", page)).split())


def path_of(waiting):
    return f"/{waiting['proposal_id']}"


async def test_repeated_or_contrary_decision_says_what_happened(visit, agent):
    path = path_of(agent.scratch_write("create table t (a)"))
    assert "already" not in await visit(path, APPROVE)
    assert "the repeat changed nothing" in await visit(path, APPROVE)
    late = words(await visit(path, {"decision": "reject"}))
    assert (late.startswith("Not rejected"), "Approved and applied." in late) == (True, True)


async def test_bulk_approval_says_why_each_was_not_applied(visit, leads, owner):
    for sql in (
        "update leads set status = 'won' where score = 1",
        "insert into leads (id) values (99)",
        "create table t (a)",
        "drop table leads",
    ):
        leads.scratch_write(sql)
    request = leads.call("approvals.request", title="Pay")["proposal_id"]
    everything = re.search('id="am-all" name="selected" value="([^"]*)"', await visit())[1]
    unseen = leads.scratch_write("create table u (a)")["proposal_id"]
    owner.scratch_write("insert into leads (id, score) values (99, 1)")
    page = words(await visit("", {"selected": [everything, f"{request}:1", "pgone:1"]}))
    assert page.startswith("1 approved, 4 not applied")
    for why in ("The rows changed", "can no longer be applied", "with others", "no longer exists"):
        assert why in page
    assert {unseen, request} < set(column(owner.call("approvals.list"), "id"))
    assert "Nothing was selected" in await visit("", {})


async def test_approving_an_earlier_revision_of_a_draft_says_the_agent_added(visit, agent, sql):
    path = path_of(agent.scratch_write("create table t (a)"))
    sql("update proposals set revision = 2, extended_at = created_at")
    card, result = await visit(), await visit(path, APPROVE)
    assert ("has added to this draft" in card, "rows changed" in card + result) == (True, False)
    assert "The agent added to it after you saw it, so nothing was applied" in result


@pytest.mark.slow
async def test_every_row_can_be_paged_to_until_the_rows_change(visit, leads, owner):
    owner.scratch_write(["insert into leads (name) select name || id from leads"] * 2)
    leads.scratch_write("update leads set status = 'won' where id > 5")
    first = link = re.search('href="([^"]*)">See all 155 rows', await visit())[1]
    seen = []
    while link:
        page = await visit(link)
        seen += re.findall(r"\(id (\d+)\)", page)
        link = (found := re.search('rel="next" href="([^"]*)"', page)) and found[1]
    assert seen == [str(n) for n in range(6, 161)]
    assert "Rows 155 to 155 of 155" in await visit(f"{first}&row=9999")
    await visit(first.replace("step=0", "step=7"), status=404)
    owner.scratch_write("delete from leads where id = 100")
    assert "The rows have changed" in await visit(first, status=409)
    assert "changed since you opened it" in await visit(first, status=409)


async def test_older_decisions_can_be_paged_to(visit, agent, owner):
    ids = []
    for number in range(12):
        ids.append(agent.call("approvals.request", title=f"Mail {number}")["proposal_id"])
        owner.call("approvals.reject", id=ids[-1])
    recent = await visit()
    older = await visit(re.search('href="([^"]*)">Older decisions', recent)[1])
    assert re.findall(r'approvals/(p\w+)"', recent + older) == ids[::-1]
    assert (recent + older).count("In the agent's own words") == 12


async def test_card_leads_with_the_name_and_folds_the_bookkeeping(visit, agent, owner):
    ana = agent.call("crm.add_contact", name="Ana Silva", company="Acme", tags=["board"])["id"]
    agent.call("crm.delete_contact", contact=ana)
    agent.call("memory.forget", id=agent.call("memory.remember", text="Likes tea")["id"])
    _, contact, memory = (await visit()).split("<article")
    unfolded = words(re.sub("(?s)<details>.*?</details>", "", contact))
    assert "Deletes “Ana Silva” from contacts, with 1 related row" in unfolded
    assert ("company Acme" in unfolded, "uid" in unfolded, "uid" in contact) == (True, False, True)
    assert ("undo this for 7 days" in contact, "cannot be undone" in contact) == (True, False)
    assert memory.index("cannot be undone") < memory.index('value="approve"')
    owner.call("agents.set_scopes", name="main", scopes=["memory:write"])
    _, contact, memory = (await visit()).split("<article")
    assert ('"am-blocker">Approving will fail' in contact, "am-blocker" in memory) == (True, False)


async def test_request_cannot_pass_for_a_computed_effect(ds, visit, agent):
    title, details = "Adds 1 row to <b>leads</b>", "To: Sam\r\n\r\n<img src=x> " + "x" * 9000
    path = path_of(agent.call("approvals.request", title=title, details=f"{details} and €900"))
    inbox, alone = await visit(), await visit(path)
    for page in (inbox, alone):
        assert re.findall("<h2>(.*)</h2>", page)[0] == "main asks to do something itself"
        assert page.index("Nothing checks that they are true") < page.index("Adds 1 row")
        assert ("<img" in page, "<b>" in page, "To: Sam\n\n&lt;img" in page) == (False, False, True)
    assert [("€900" in page, 'value="approve"' in page) for page in (inbox, alone)] == [
        (False, False),
        (True, True),
    ]
    assert "In the agent's own words “Adds 1 row" in words(await visit(path, APPROVE))


async def test_undo_shows_first_and_leaves_changed_rows(visit, leads, owner, approve):
    approve(waiting := leads.scratch_write("update leads set status = 'won' where id < 4"))
    owner.scratch_write("update leads set status = 'lost' where id = 2")
    path = f"{path_of(waiting)}/undo"

    def statuses():
        return column(leads.scratch_query("select status from leads where id < 4"), "status")

    assert f'{path}"' in await visit()
    preview = words(await visit(path))
    assert "status won → new" in preview
    assert "Lead 2 (id 2) in leads has changed since" in preview
    assert statuses() == ["won", "lost", "won"]
    for is_repeat in (False, True):
        result = words(await visit(path, {}))
        assert (result.startswith("Partly undone"), "Lead 2 (id 2)" in result) == (True, True)
        assert ("the repeat" in result, statuses()) == (is_repeat, ["new", "lost", "new"])
    assert "Undone on" in await visit(path_of(waiting))


async def test_copies_are_erased_only_by_the_owners_confirmation(ds, visit, agent, approve, token):
    one, other = (f"/{approve(agent.scratch_write(f'create table {n} (a)'))['id']}" for n in "xy")
    for path in (f"{one}/erase", "/erase", f"{one}/undo"):
        assert 'method="post"' in await visit(path)
    for path in (
        "/erase",
        "/decided",
        "/results",
        *(f"{one}/{p}" for p in ("undo", "undone", "rows")),
    ):
        for send in (ds.client.get, ds.client.post):
            assert (await send(INBOX + path, headers=bearer(token))).status_code == 403
    assert (await visit()).count("Undo…") == 2
    await visit(f"{one}/erase", {})
    assert "have been erased" in await visit(f"{one}/undo", status=409)
    assert "Undo…" in await visit(other)
    await visit("/erase", {})
    assert "Undo…" not in await visit()

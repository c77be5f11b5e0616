"""The approvals pages: over HTTP, and in a real browser at a phone's width."""

import re
from datetime import UTC, datetime

import pytest
from support import FORTY_LEADS, ROOT_ACTOR, bearer, browsing, column

from datasette_agentmem import AgentMem

INBOX = "/-/agentmem/approvals"


@pytest.fixture(autouse=True)
def real_time(clock):
    clock.now = datetime.now(UTC)


def state(agent, waiting):
    return agent.call("approvals.get", id=waiting["proposal_id"])["state"]


async def test_only_the_owners_post_decides(ds, leads, token):
    waiting = leads.scratch_write("delete from leads")
    page, form = f"{INBOX}/{waiting['proposal_id']}", {"decision": "approve", "revision": "1"}
    api = "/-/agentmem/api/approvals.approve"
    for credentials in (
        {},
        {"headers": bearer(token)},
        {"headers": bearer(await ds.create_token("root"))},
        {"headers": bearer(token), "actor": ROOT_ACTOR},
        {"headers": {"Sec-Fetch-Site": "cross-site"}, "actor": ROOT_ACTOR},
    ):
        assert (await ds.client.post(page, data=form, **credentials)).status_code == 403
        by_api = await ds.client.post(api, json={"id": waiting["proposal_id"]}, **credentials)
        assert by_api.status_code in (401, 403)
    assert (await ds.client.get(page, params=form, actor=ROOT_ACTOR)).status_code == 200
    by_get = await ds.client.get(api, params={"id": waiting["proposal_id"]}, actor=ROOT_ACTOR)
    assert (by_get.status_code, state(leads, waiting)) == (405, "pending")
    await ds.client.post(page, data=form, actor=ROOT_ACTOR)
    assert state(leads, waiting) == "applied"


@pytest.mark.parametrize("marker", ["x", "9" * 19, "٣"])
async def test_unreadable_page_marker_shows_the_first_page(ds, marker):
    reply = await ds.client.get(INBOX, params={"next": marker}, actor=ROOT_ACTOR)
    assert reply.status_code == 200


@pytest.mark.slow
async def test_every_step_of_a_long_proposal_can_be_reached(ds, leads):
    changes = [f"update leads set status = '{n}' || hex(zeroblob(150))" for n in range(60)]
    statements = [sql for n, one in enumerate(changes) for sql in (one, f"create table t{n} (a)")]
    page = f"{INBOX}/{leads.scratch_write([*statements, 'drop table leads'])['proposal_id']}"
    inbox = (await ds.client.get(INBOX, actor=ROOT_ACTOR)).text
    assert ("am-destructive" in inbox, "which approving also applies" in inbox) == (True, True)
    seen, sizes = "", [len(inbox)]
    while page:
        html = (await ds.client.get(page, actor=ROOT_ACTOR)).text
        seen, sizes = seen + html, [*sizes, len(html)]
        more = re.search(r'href="([^"]*)">See [\d,]+ more step', html)
        page = more and more[1]
    assert (seen.count('class="am-step"'), len(sizes) > 2, max(sizes) < 250_000) == (
        121,
        True,
        True,
    )


async def test_double_tap_cannot_approve_an_effect_that_was_never_shown(ds, leads, owner):
    waiting = leads.scratch_write("delete from leads where score < 3")
    owner.scratch_write("insert into leads (score) values (0)")
    for _ in range(2):
        reply = await ds.client.post(
            f"{INBOX}/{waiting['proposal_id']}",
            data={"decision": "approve", "revision": "1"},
            actor=ROOT_ACTOR,
        )
    page = (await ds.client.get(reply.headers["location"], actor=ROOT_ACTOR)).text
    assert (state(leads, waiting), "Deletes 3 of 41" in page) == ("pending", True)


@pytest.mark.slow
async def test_several_at_once_leaves_out_the_destructive(ds, leads):
    writes = ["insert into leads (name) values ('a')", "create table t (a)", "drop table leads"]
    waiting = [leads.scratch_write(sql) for sql in writes]
    page = (await ds.client.get(INBOX, actor=ROOT_ACTOR)).text
    assert (page.count('form="am-several"'), "3 waiting, the oldest for" in page) == (2, True)
    assert "3 waiting for your approval" in (await ds.client.get("/", actor=ROOT_ACTOR)).text
    selected = [f"{w['proposal_id']}:1" for w in reversed(waiting)]
    await ds.client.post(INBOX, data={"selected": selected}, actor=ROOT_ACTOR)
    assert [state(leads, w) for w in waiting] == ["applied", "applied", "pending"]


async def test_agents_text_is_only_ever_text(ds, agent):
    markup = "<img src=x onerror=alert(1)>"
    waiting = agent.scratch_write(
        [
            f'create table "{markup}" ("{markup}" text default \'{markup}\')',
            {"sql": f'insert into "{markup}" values (:v)', "params": {"v": markup + "\u202e"}},
        ],
        reason=markup,
    )
    for path in (INBOX, f"{INBOX}/{waiting['proposal_id']}"):
        reply = await ds.client.get(path, actor=ROOT_ACTOR)
        assert ("&lt;img" in reply.text, "<img" in reply.text) == (True, False)
        assert "\u202e" not in reply.text
        assert reply.headers["x-frame-options"] == "DENY"


async def test_finding_appears_after_approval_and_can_be_dismissed(ds, leads):
    waiting = leads.scratch_write("create table lead_list (a)")
    form = {"decision": "approve"}
    await ds.client.post(f"{INBOX}/{waiting['proposal_id']}", data=form, actor=ROOT_ACTOR)
    assert "one table twice" in (await ds.client.get(INBOX, actor=ROOT_ACTOR)).text
    await ds.client.post("/-/agentmem/do/findings.dismiss", data={"id": 1}, actor=ROOT_ACTOR)
    assert "one table twice" not in (await ds.client.get(INBOX, actor=ROOT_ACTOR)).text


@pytest.fixture
def phone(server):
    with browsing(server, width=375, java_script_enabled=False) as page:
        yield page


@pytest.mark.slow
def test_forty_leads_take_two_approvals(server, token, phone):
    with AgentMem(url=server.url, token=token) as agent:
        first = agent.scratch_write(FORTY_LEADS, reason="Leads from the fair")
        phone.goto(server.url + INBOX)
        assert phone.locator("article h2").inner_text() == (
            "Creates the table leads; adds 40 rows to leads"
        )
        assert not phone.get_by_text("create table leads").is_visible()
        phone.get_by_role("button", name="Approve").dblclick()
        # Or the redirect that follows could interrupt the next visit.
        phone.locator("article").wait_for(state="detached")
        phone.wait_for_load_state()
        assert agent.wait(first["proposal_id"])["state"] == "applied"

        second = agent.scratch_write(["update leads set status = 'qualified' where score > 2"])
        phone.goto(second["url"])
        assert phone.locator("article h2").inner_text() == "Changes 38 of 40 rows in leads"
        assert phone.locator("del").first.inner_text() == "new"
        assert phone.locator("ins").first.inner_text() == "qualified"
        for summary in phone.locator("article summary").all():
            summary.click()
        assert phone.evaluate("document.documentElement.scrollWidth") <= 375
        phone.get_by_role("button", name="Approve").click()
        assert "Nothing is waiting" in phone.content()

        counted = agent.scratch_query("select count(*) as n from leads where status = 'qualified'")
        assert column(counted, "n") == [38]
        phone.goto(f"{server.url}/scratch_main/leads?status=qualified")
        assert "38 rows" in phone.locator("section.content").inner_text()


@pytest.mark.slow
def test_select_several_and_reject_with_a_reason(server, leads, phone):
    waiting = [leads.scratch_write(f"create table {name} (a)") for name in ("x", "y")]
    waiting.append(leads.scratch_write("delete from leads"))
    phone.goto(server.url + INBOX)
    phone.get_by_label("Select all").check()
    phone.get_by_role("button", name="Approve selected").click()
    phone.get_by_role("link", name="Back to the inbox").click()
    phone.get_by_label("Reason").fill("I still need them")
    phone.get_by_label("Reason").press("Enter")
    phone.get_by_text("Nothing is waiting").wait_for()
    assert [state(leads, w) for w in waiting] == ["applied", "applied", "rejected"]
    assert leads.wait(waiting[2]["proposal_id"])["note"] == "I still need them"


@pytest.mark.slow
def test_reason_goes_with_the_only_reject_button(server, leads, phone):
    waiting = leads.scratch_write("delete from leads")
    phone.goto(server.url + INBOX)
    field, reject = phone.get_by_label("Reason"), phone.get_by_role("button", name="Reject")
    approve = phone.get_by_role("button", name="Approve").bounding_box()
    assert approve["y"] + approve["height"] < field.bounding_box()["y"]
    assert approve["x"] + approve["width"] < reject.bounding_box()["x"]
    field.fill("Not these")
    reject.click()
    assert leads.wait(waiting["proposal_id"])["note"] == "Not these"


@pytest.mark.slow
def test_one_can_be_unticked_after_select_all(server, leads):
    waiting = [leads.scratch_write(f"create table {name} (a)") for name in "xyz"]
    with browsing(server, width=375) as page:
        page.goto(server.url + INBOX)
        page.get_by_label("Select all").check()
        page.locator("article").nth(1).get_by_label("Select").uncheck()
        page.get_by_role("button", name="Approve selected").click()
        page.get_by_role("heading", name="2 approved").wait_for()
    assert [state(leads, w) for w in waiting] == ["applied", "pending", "applied"]

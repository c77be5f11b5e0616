"""The owner's pages in a real browser, on the demo data."""

import httpx
import pytest
from support import Server, assert_accessible, bearer, browsing

from datasette_agentmem import AgentMem
from datasette_agentmem.cli.demo_data import fill

pytestmark = pytest.mark.slow

PAGES = (
    *("", "/approvals", "/search?q=robin", "/memories/1", "/review", "/briefing", "/graph"),
    *("/contacts/1", "/costs", "/agents", "/queries", "/queries/cold_contacts"),
)


@pytest.fixture(params=[375, 1280])
def page(request, home):
    fill(home)
    with (
        Server("agentmem", "--home", home, "serve", "--port", 0) as server,
        browsing(server, width=request.param, base_url=server.url) as opened,
    ):
        faults = []
        opened.on(
            "console", lambda message: message.type == "error" and faults.append(message.text)
        )
        opened.on("pageerror", faults.append)
        opened.on(
            "request", lambda r: r.url.startswith((server.url, "data:")) or faults.append(r.url)
        )
        yield opened
        assert faults == []


def look_over(page):
    page.evaluate("document.querySelectorAll('.content details').forEach(one => one.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    assert_accessible(page)


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def test_every_page_fits_and_is_accessible(page):
    for path in PAGES:
        assert page.goto(f"/-/agentmem{path}").ok
        look_over(page)
    press(page, "Make the link")
    page.locator(".am-url a").click()
    look_over(page)


def test_the_approvals_pages_fit_and_are_accessible(page, home):
    with AgentMem(home, "main") as agent:
        agent.call("approvals.request", title="Pay the bill", details="To: Sam\n" + "9" * 300)
        rows = "select key from json_each(:rows)"
        agent.scratch_write(
            [{"sql": f"create table tally as {rows}", "params": {"rows": str([0] * 60)}}]
        )
    page.goto("/-/agentmem/approvals")
    look_over(page)
    for role, name in (
        ("link", "See all 60 rows"),
        ("link", "Back to the proposal"),
        ("button", "Approve"),
        ("button", "Undo…"),
        ("button", "Undo it"),
        ("link", "Back to the inbox"),
        ("link", "Erase the copies"),
        ("button", "Erase all copies"),
    ):
        with page.expect_navigation():
            page.get_by_role(role, name=name).first.click()
        page.evaluate("document.getAnimations().forEach(one => one.finish())")
        look_over(page)
    assert page.locator("h1").inner_text() == "The copies are erased"


def test_the_owners_round(page, sql):
    page.goto("/-/agentmem")
    press(page, "Retry")
    page.get_by_role("link", name="Maren Holloway").first.click()
    press(page, "Log a call")
    page.get_by_text("Last in touch under a minute ago").wait_for()
    press(page, "Snooze 30 days")
    page.get_by_label("A new tag").fill("board")
    page.keyboard.press("Enter")
    press(page, "Remove the tag advisor")
    page.goto("/-/agentmem/contacts/1/merge/2")
    press(page, "Merge, keep the left")
    press(page, "Undo the merge")
    page.get_by_text("two contacts again").wait_for()
    assert sql("select tags, snoozed_until > '' from _contact_summaries where contact_id < 3") == [
        ('["board","investor"]', 1),
        ('["investor"]', 0),
    ]

    page.goto("/-/agentmem/search")
    page.get_by_role("searchbox").fill("walnuts")
    page.keyboard.press("Enter")
    card = page.locator("#m2")
    card.get_by_role("link", name="Correct").click()
    page.get_by_role("textbox", name="Text").fill("Robin is allergic to walnuts and pecans")
    for within, button in ((page, "Save the correction"), (card, "Pin"), (card, "Still true")):
        with page.expect_navigation():
            press(within, button)
    assert sql("select pinned, text like '%pecans' from memories where id = 2") == [(1, 1)]
    card.get_by_role("link", name="Forget…").click()
    with page.expect_navigation():
        press(page, "Forget it for good")
    assert sql("select 1 from memories where id = 2") == []

    page.goto("/-/agentmem/review")
    press(page, "Keep this")
    page.get_by_text("When an agent stores nearly").wait_for()

    page.goto("/-/agentmem/graph?entity=Callum+Reyes")
    page.get_by_text("2 names").wait_for()
    at = page.evaluate("graph.getElementById('n:stovepipe coffee').renderedPosition()")
    page.locator("#am-graph").click(position=at)
    page.get_by_text("3 names").wait_for()

    page.goto("/-/agentmem/costs")
    for direction in ("in", "out"):
        page.get_by_label(f"million {direction}").fill("0")
    press(page, "Set the price")
    page.get_by_role("link", name="Session type").click()
    assert (page.locator(".am-unpriced").count(), page.locator(".am-line").count()) == (0, 1)

    page.goto("/-/agentmem/agents")
    page.get_by_label("new agent's name").fill("helper")
    page.get_by_label("It may").select_option("Only read")
    press(page, "Create a token")
    headers = bearer(page.locator("#token").inner_text())
    whoami = page.url.partition("agents?")[0] + "api/whoami"
    page.get_by_role("link", name="Back to the agents").click()
    helper = page.locator("article", has_text="helper")
    helper.get_by_text("Scopes", exact=True).click()
    helper.get_by_label("tasks").select_option("Read and write")
    press(helper, "Save scopes")
    press(page, "Add the rule")
    press(page, "Turn on strict mode")
    assert httpx.get(whoami, headers=headers).json()["scopes"] == ["*:read", "tasks:write"]
    helper.get_by_text("Replace or revoke").click()
    press(helper, "Revoke")
    page.get_by_text("no longer works").wait_for()
    assert (httpx.get(whoami, headers=headers).status_code, sql("select * from policies")) == (
        401,
        [("*", "*", "ask")],
    )

"""The memory and costs pages in a real browser, on a phone."""

import pytest
from support import Server, assert_accessible, browsing

from datasette_agentmem import AgentMem
from datasette_agentmem.cli.demo_data import fill

pytestmark = pytest.mark.slow


def look_over(page):
    page.evaluate("document.getAnimations().forEach(one => one.finish())")
    assert_accessible(page)
    page.evaluate("document.documentElement.style.fontSize = '150%'")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url


def press(within, page, name, role="button"):
    """With the keyboard."""
    with page.expect_navigation():
        within.get_by_role(role, name=name, exact=True).first.press("Enter")


def test_looking_after_memory_and_prices_on_a_phone(home, sql):
    fill(home)
    with AgentMem(home, "main") as agent:
        agent.remember(subject="Kim", predicate="lives_in", object="Rome", occurred_at="2099-01-01")
        for number in range(7):
            agent.remember(subject="Kim", predicate="looks_after", object=f"Allotment {number}")
    with (
        Server("agentmem", "--home", home, "serve", "--port", 0) as server,
        browsing(server, width=375, base_url=server.url) as page,
    ):
        page.goto("/-/agentmem/search?q=walnuts&history=1")
        for link, button in [
            ("Make private…", "Make it private"),
            ("No longer true…", "It is no longer true"),
            ("Restore…", "Restore it"),
            ("Forget…", "Forget it for good"),
        ]:
            press(page.locator("#m2"), page, link, "link")
            look_over(page)
            press(page, page, button)
            assert page.url.endswith("search?q=walnuts&history=1#m2")
        assert sql("select 1 from memories where id = 2") == []

        page.goto("/-/agentmem/review")
        page.get_by_role("button", name="Keep this").first.evaluate(
            "button => { button.click(); setTimeout(() => button.click(), 30) }"
        )
        page.locator(".am-just-decided").wait_for()
        assert sql("select count(*) from _review_decisions") == [(1,)]
        look_over(page)
        press(page.locator(".am-just-decided"), page, "Undo")
        page.get_by_role("button", name="Keep both").first.wait_for()

        page.goto("/-/agentmem/graph?entity=Kim")
        page.get_by_text("A dashed line is not true yet").wait_for()
        sizes = "graph.elements().map(one => one.numericStyle('font-size') * graph.zoom())"
        assert min(page.evaluate(sizes)) >= 12
        box = page.evaluate("graph.elements().renderedBoundingBox()")
        assert 0 <= box["x1"] < box["x2"] <= page.locator("#am-graph").bounding_box()["width"]

        for path in ("memories/new", "costs/prices", "costs/prices?model=gpt-5", "costs"):
            page.goto(f"/-/agentmem/{path}")
            look_over(page)
        shown = page.locator("#day h2").inner_text()
        press(page, page, "The day before", "link")
        assert page.locator("#day h2").inner_text() < shown

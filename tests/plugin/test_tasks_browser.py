"""Today, the tasks and the tab bar in a real browser."""

import pytest
from support import Server, assert_accessible, browsing

from datasette_agentmem.cli.demo_data import fill
from datasette_agentmem.plugin.pages.shell import SECTIONS

pytestmark = pytest.mark.slow

ROOT = "/-/agentmem"
DONE = "select count(*) from tasks where status = 'done'"


def too_wide(page):
    """The start of whatever makes the page scroll sideways."""
    return page.evaluate(
        """document.documentElement.scrollWidth <= innerWidth ? [] : ["the page", ...(
          [...document.querySelectorAll("body *")]
            .filter((one) => one.getBoundingClientRect().right > innerWidth)
            .map((one) => one.outerHTML.slice(0, 80))
        )]"""
    )


def look_over(page):
    page.evaluate("document.querySelectorAll('.content details').forEach(one => one.open = true)")
    assert_accessible(page)
    assert too_wide(page) == [], page.url
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    assert too_wide(page) == [], page.url


def test_the_owners_day_on_a_phone(home, sql):
    fill(home)
    with (
        Server("agentmem", "--home", home, "serve", "--port", 0) as server,
        browsing(server, width=375, base_url=server.url, has_touch=True) as page,
    ):
        for path in ("", "/tasks", "/tasks/3"):
            page.goto(ROOT + path)
            look_over(page)

        # Still at large text, and by the keyboard alone.
        tabs = page.get_by_role("navigation", name="Agent memory")
        tabs.get_by_text("More").focus()
        page.keyboard.press("Enter")
        assert tabs.get_by_role("link").all_inner_texts() == list(SECTIONS.values())
        assert too_wide(page) == []
        page.keyboard.press("Tab")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert page.url.endswith("/costs")

        page.goto(f"{ROOT}/tasks?group=later")
        [(before,)] = sql(DONE)
        done = page.get_by_role("button", name="Done", exact=True).first
        # Holding the clock of animations makes the second tap a quick one on any machine.
        devtools = page.context.new_cdp_session(page)
        devtools.send("Animation.enable")
        devtools.send("Animation.setPlaybackRate", {"playbackRate": 0})
        with page.expect_navigation():
            done.tap()
        done.tap(force=True)
        page.wait_for_timeout(700)
        assert (sql(DONE), page.url.endswith("group=later")) == ([(before + 1,)], True)
        devtools.send("Animation.setPlaybackRate", {"playbackRate": 1})
        with page.expect_navigation():
            done.tap()
        assert sql(DONE) == [(before + 2,)]

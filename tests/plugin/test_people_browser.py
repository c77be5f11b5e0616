"""The people pages on a phone: by touch on a slow connection, by keyboard, and with large text."""

import pytest
from support import assert_accessible, browsing

pytestmark = pytest.mark.slow

PEOPLE = "/-/agentmem/contacts"


def look_over(page):
    page.evaluate("document.querySelectorAll('.content details').forEach(one => one.open = true)")
    page.evaluate("document.getAnimations().forEach(one => one.finish())")
    assert_accessible(page)
    for size in ("200%", ""):
        page.evaluate("size => document.documentElement.style.fontSize = size", size)
        overflow = "(one => one.scrollWidth - innerWidth)(document.querySelector('.content'))"
        assert page.evaluate(overflow) <= 0, (page.url, size)


def double_tap(page, name, gap_ms):
    target = page.get_by_role("button", name=name, exact=True)
    target.tap(trial=True)
    box = target.bounding_box()
    for wait_ms in (gap_ms, 900):
        page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        page.wait_for_timeout(wait_ms)
    page.locator(".message-info").wait_for()


def test_adding_merging_and_tagging(server, owner, sql):
    owner.add_contact("Robert Hale", emails=[f"{'r' * 60}@example.com"], tags=["rowing"])
    with browsing(server, width=375, base_url=server.url, has_touch=True) as page:

        def type_and_enter(text):
            page.keyboard.type(text)
            with page.expect_navigation():
                page.keyboard.press("Enter")

        page.goto(f"{PEOPLE}/new")
        look_over(page)
        page.get_by_label("Name", exact=True).focus()
        type_and_enter("Bob Hale")
        page.get_by_role("link", name="Compare").click()
        look_over(page)

        devtools = page.context.new_cdp_session(page)
        devtools.send("Network.enable")
        slow = {"offline": False, "latency": 150, "downloadThroughput": -1, "uploadThroughput": -1}
        devtools.send("Network.emulateNetworkConditions", slow)
        double_tap(page, "Merge, keep the right", 100)
        assert page.locator(".message-info").inner_text().startswith("Merged.")
        for calls, gap_ms in enumerate((100, 700), 1):
            double_tap(page, "Log a call", gap_ms)
            assert sql("select count(*) from interactions") == [(calls,)]
        devtools.send("Network.emulateNetworkConditions", slow | {"latency": 0})
        look_over(page)
        with page.expect_navigation():
            page.get_by_role("button", name="Undo the merge").press("Enter")

        page.goto(f"{PEOPLE}?q=hale")
        look_over(page)
        page.get_by_label("Tick Robert Hale").press("Space")
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")
        type_and_enter("board")
        assert page.url.endswith("?q=hale")
    assert sql("select tags from _contact_summaries order by contact_id") == [
        ('["board","rowing"]',),
        ("[]",),
    ]

"""Canned queries and shared links in a real browser."""

import pytest
from support import Server, assert_accessible, browsing

from datasette_agentmem.cli.demo_data import fill

pytestmark = pytest.mark.slow


def look_over(page):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
    assert_accessible(page)


def test_filtering_paging_and_sharing_from_a_phone(home, sql):
    fill(home)
    sql("insert into contacts (name) select 'Person ' || key from json_each(?)", str([0] * 120))
    with (
        Server("agentmem", "--home", home, "serve", "--port", 0) as server,
        browsing(server, width=375, base_url=server.url) as page,
    ):
        page.goto("/agentmem/cold_contacts?days_threshold=soon")
        look_over(page)
        page.keyboard.press("Control+A")
        page.keyboard.type("2 weeks")
        with page.expect_navigation():
            page.keyboard.press("Enter")
        assert page.get_by_label("Days without contact").input_value() == "14"
        assert page.evaluate("document.documentElement.scrollHeight") < 8000
        look_over(page)

        page.get_by_role("link", name="Share a link to this").click()
        page.get_by_role("button", name="Make the link").dblclick()
        page.locator(".am-url a").click()
        assert sql("select params from shares") == [('{"days_threshold": "14"}',)]
        page.get_by_role("link", name="Next page").click()
        page.get_by_text("Rows 51 to 100").wait_for()
        page.add_style_tag(content="html { font-size: 200% }")
        look_over(page)

        page.set_viewport_size({"width": 1280, "height": 700})
        page.goto("/agentmem/heartbeat")
        look_over(page)
        page.goto("/agentmem/tasks/1")
        page.locator(".actions-menu-links summary").click()
        page.get_by_text("Update using SQL").click()
        page.wait_for_load_state("networkidle")
        page.locator("#qp_title").fill("Mended")
        page.get_by_role("button", name="Execute query").click()
        page.get_by_text("1 row affected").wait_for()
        assert sql("select title from tasks where id = 1") == [("Mended",)]

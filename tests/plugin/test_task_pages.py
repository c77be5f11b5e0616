"""Today, the task list and a task's page, over HTTP."""

import re
from datetime import UTC, datetime
from html import unescape

import pytest
from support import ROOT_ACTOR, column, submission

from datasette_agentmem.plugin.instance import instance

ROOT = "/-/agentmem"


@pytest.fixture(autouse=True)
def in_tokyo(home, clock):
    """It is 08:00 on Tuesday 16 June there, and still Monday in UTC."""
    (home / "config.toml").write_text('timezone = "Asia/Tokyo"\n')
    clock.now = datetime(2026, 6, 15, 23, tzinfo=UTC)


@pytest.fixture
async def ds(start_datasette, clock, monkeypatch):
    datasette = await start_datasette()
    monkeypatch.setattr(instance(datasette).store, "now", clock)
    return datasette


async def page_of(ds, path=""):
    reply = await ds.client.get(f"{ROOT}{path}", actor=ROOT_ACTOR)
    assert reply.status_code == 200
    return reply.text


async def send(ds, page, operation, nth=0, **typed):
    """Posts one of a page's forms. Returns the status, and the message or else the page."""
    data = submission(page, operation, nth, **typed)
    reply = await ds.client.post(f"{ROOT}/do/{operation}", data=data, actor=ROOT_ACTOR)
    if reply.status_code != 302:
        return reply.status_code, reply.text
    return 302, ds.unsign(reply.cookies["ds_messages"], "messages")[0][0]


def words(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


async def test_a_task_is_added_put_off_done_and_reopened(ds, owner):
    page = await page_of(ds, "/tasks")
    status, again = await send(ds, page, "tasks.add", title="Bins", remind_at="soonish")
    assert (status, "Remind me: " in again, 'value="Bins"' in again) == (400, True, True)
    for _ in range(2):
        assert await send(ds, again, "tasks.add", remind_at="7pm", repeat="weekly") == (
            302,
            "Added “Bins”: reminder Tue 2026-06-16 19:00, repeats weekly.",
        )
    today = await page_of(ds)
    assert "Today 19:00Bins" in words(today)
    assert "reminder Wed 2026-06-17 19:00" in (await send(ds, today, "tasks.update"))[1]
    assert (await send(ds, today, "tasks.complete"))[0] == 409
    assert await send(ds, await page_of(ds, "/tasks"), "tasks.complete") == (
        302,
        "Done: “Bins”. The next one: reminder Tue 2026-06-23 19:00, repeats weekly.",
    )
    moved = {"remind_at": "2026-06-25 20:00", "whole_series": "true"}
    await send(ds, await page_of(ds, "/tasks"), "tasks.update", **moved)
    assert (
        "Thu 2026-07-02 20:00" in (await send(ds, await page_of(ds, "/tasks"), "tasks.complete"))[1]
    )
    await send(ds, await page_of(ds, "/tasks"), "tasks.cancel")
    finished = await page_of(ds, "/tasks?group=finished")
    assert await send(ds, finished, "tasks.retry") == (302, "Back in the queue: “Bins”.")
    owner.complete_task(3, result="kept")
    assert (await send(ds, await page_of(ds, "/tasks/4"), "tasks.cancel"))[0] == 302
    assert (await send(ds, finished, "tasks.retry", _key="another tab"))[0] == 409
    assert owner.call("tasks.get", id=3)["result"] == "kept"


async def test_a_tasks_page_edits_every_field_and_keeps_an_agents_edit(ds, agent, owner):
    agent.add_contact("Silva, Ana")
    agent.add_task("Send it", due_at="Friday", payload={"a": 1}, skill="mail")
    agent.add_task("Write it")
    page = await page_of(ds, "/tasks/1")
    assert submission(page, "tasks.update")["due_at"] == ["2026-06-19"]
    agent.call("tasks.update", id=1, priority=2)
    typed = {"title": "Post it", "project": "P", "type": "t", "skill": "", "due_at": ""}
    more = {"payload": '{"b": 2}', "max_attempts": "3", "not_before_at": "2026-07-01 09:00"}
    assert (await send(ds, page, "tasks.update", **typed, **more))[0] == 302
    status, again = await send(ds, page, "tasks.update", priority="9")
    assert (status, submission(again, "tasks.update")["priority"]) == (409, ["9"])
    await send(ds, again, "tasks.update", 1, person="Silva, Ana")
    await send(ds, again, "tasks.update", 2, after="#2")
    task = owner.call("tasks.get", id=1)
    assert [task[name] for name in (*typed, *more, "priority", "depends_on", "contacts")] == [
        *("Post it", "P", "t", None, None, {"b": 2}, 3, "2026-07-01T00:00:00Z", 2, [2]),
        [{"id": 1, "name": "Silva, Ana"}],
    ]
    page = await page_of(ds, "/tasks/1")
    assert "not before Wed 1 Jul 09:00" in words(page)
    assert "Due was Fri 19 Jun Changed by owner today 08:00" in words(page)
    status, refusal = await send(ds, await page_of(ds, "/tasks/2"), "tasks.update", 2, after="1")
    assert (status, "would make a cycle" in refusal) == (409, True)
    for nth in (1, 3):
        await send(ds, page, "tasks.update", nth)
    task = owner.call("tasks.get", id=1)
    assert (task["contacts"], task["depends_on"]) == ([], [])


async def test_long_lists_lead_on_and_content_moves_along(ds, agent):
    late = {"operation": "tasks.add", "args": {"title": "Late", "due_at": "2026-06-01"}}
    agent.batch([late] * 30)
    link = re.search(rf'href="{ROOT}([^"]*)">and 25 more overdue', await page_of(ds))
    found = []
    while link:
        page = await page_of(ds, unescape(link[1]))
        found += re.findall(rf'class="am-title" href="{ROOT}/tasks/(\d+)"', page)
        link = re.search(rf'rel="next" href="{ROOT}([^"]*)"', page)
    assert found == [str(number) for number in range(1, 31)]
    for query, status in [("group=nothing", 404), ("group=next&next=x", 400)]:
        reply = await ds.client.get(f"{ROOT}/tasks?{query}", actor=ROOT_ACTOR)
        assert reply.status_code == status

    await send(ds, await page_of(ds, "/tasks"), "content.add", title="A tour")
    page = await page_of(ds, "/tasks?group=planned")
    assert await send(ds, page, "content.update") == (302, "Saved “A tour” as scripted.")
    agent.call("content.update", id=1, status="uploaded")
    assert (await send(ds, page, "content.update", _key="another tab"))[0] == 409
    assert column(agent.call("content.list"), "status") == ["uploaded"]


async def test_today_has_first_steps_and_approves_only_what_it_shows(ds, agent):
    assert "First steps" in await page_of(ds)
    agent.remember("Ana keeps bees")
    agent.add_contact("Bo")
    agent.log_interaction(1, occurred_at="200 days ago")
    for title in ("Pay Sam", "Pay Kim"):
        agent.call("approvals.request", title=title, details=f"{title} ten pounds")
    page = await page_of(ds)
    assert "First steps" not in page
    assert (page.count('value="approve"'), page.count("ten pounds")) == (1, 1)
    assert "In the agent's own words “Pay " in words(page)
    assert (await send(ds, page, "crm.snooze_contact"))[0] == 302
    assert "Nobody has gone cold" in await page_of(ds)
    for path, tab in [("", 'page">Today'), ("/contacts/1", 'true">People')]:
        assert f'aria-current="{tab}' in await page_of(ds, path)
    assert 'aria-current="true">Memory' in await page_of(ds, "/memories/1")

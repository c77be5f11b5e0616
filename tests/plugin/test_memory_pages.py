"""The forms of the memory and costs pages, submitted as a browser would."""

import re
from datetime import UTC, datetime
from html import unescape

import pytest
from support import ROOT_ACTOR, submission

from datasette_agentmem.plugin.pages.forms import page_path
from datasette_agentmem.plugin.pages.review import differences

ROOT = "/-/agentmem"


class Owner:
    def __init__(self, ds):
        self.ds = ds

    async def open(self, path):
        page = await self.ds.client.get(f"{ROOT}/{path}", actor=ROOT_ACTOR)
        assert page.status_code == 200
        return page.text

    async def send(self, page, operation, /, nth=0, **typed):
        """What the owner is told, or the status if the form was refused."""
        sent = submission(page, operation, nth, **typed)
        reply = await self.ds.client.post(f"{ROOT}/do/{operation}", data=sent, actor=ROOT_ACTOR)
        if reply.status_code != 302:
            return reply.status_code
        self.at = reply.headers["location"].removeprefix(ROOT)
        return self.ds.unsign(reply.cookies["ds_messages"], "messages")[0][0]

    async def submit(self, path, operation, /, nth=0, **typed):
        return await self.send(await self.open(path), operation, nth, **typed)


@pytest.fixture
def me(ds, clock):
    clock.now = datetime.now(UTC)
    return Owner(ds)


@pytest.mark.parametrize(
    ("given", "path"),
    [
        ("/search?q=1..5", "search?q=1..5"),
        ("/search?q=and+so+on...", "search?q=and+so+on..."),
        ("//example.com/../..", "example.com//"),
        (". ./.\\./tasks\r\n#top", "taskstop"),
    ],
)
def test_the_way_back_keeps_its_query_and_stays_among_our_pages(given, path):
    assert page_path(given) == path


@pytest.mark.parametrize(
    ("first", "second", "marked"),
    [
        ("Runs at 02:00 daily", "Runs at 03:00 daily", (["02"], ["03"])),
        ("It is allowed", "It is not allowed", ([], ["not"])),
        ("a a", "a a a", ([], ["a"])),
        ("<b> is 10 MB", "<i> is 10 Mb", (["b", "MB"], ["i", "Mb"])),
        ("彼は東京に住む", "彼は大阪に住む", (["東京"], ["大阪"])),
        ("x " * 5000 + "tea.", "x " * 5000 + "jam.", (["tea"], ["jam"])),
    ],
    ids=range(6),
)
def test_differences_are_marked_in_whole_texts(first, second, marked):
    shown = [str(one) for one in differences(first, second)]
    assert tuple(re.findall("<mark>(.*?)</mark>", one) for one in shown) == marked
    assert [unescape(re.sub("<.*?>", "", one)) for one in shown] == [first, second]


async def test_a_memory_from_remembering_to_forgetting(me, agent, connect):
    assert await me.submit("search", "memory.remember", text="Bins go out") == "Remembered."
    parts = {"subject": "Sam", "predicate": "lives in", "object": "Oslo"}
    said = await me.submit("memories/new", "memory.remember", occurred_at="last March", **parts)
    assert re.fullmatch(r"Remembered\. From: \w+ 1 Mar \d{4}, 00:00\.", said)
    parts = {"subject": "Kim", "predicate": "works at", "object": "Acme"}
    await me.submit("memories/2?from=/search%3Fq%3Dsam", "memory.update", **parts)
    assert (agent.call("memory.get", id=2)["text"], me.at) == (
        "Kim works at Acme",
        "/search?q=sam#m2",
    )
    assert "replaces 1" in await me.submit("memories/2/retire", "memory.remember", object="Initech")
    assert (
        await me.submit("memories/2/restore", "memory.restore") == "Restored. It replaces 1 memory."
    )

    agent.remember("Kim fears geese")
    other = connect("other")
    assert other.recall("geese")["rows"]
    page = await me.open("memories/4/private")
    assert ("You and main will still see it" in page, "hidden from other," in page) == (True, True)
    assert await me.send(page, "memory.update") == "Only you and main can see it now."
    assert "geese" not in str(other.recall("geese")["rows"])
    assert "no longer true" in await me.submit("memories/4/retire", "memory.retire")

    page = await me.open("memories/2/forget?from=//example.com/../..")
    assert "Kim works at Initech" in page.partition("current again")[2]
    await me.submit("memories/2", "memory.update", object="Globex")
    assert await me.send(page, "memory.forget") == 409
    assert "1 earlier memory" in await me.submit("memories/2/forget", "memory.forget")
    assert me.at == "/search"


async def test_every_kind_can_be_corrected_and_only_what_was_typed_changes(me, agent):
    agent.call("memory.add_episode", text="Moved", lessons=["a"], tags=["x"], mood="glad")
    agent.call("memory.add_procedure", name="Deploy", steps=["Build, then test", "Ship"])
    agent.call("memory.add_insight", text="Go slowly", supported_by=[1])
    agent.call("memory.log_error", text="Timed out", error_type="net")
    agent.call("memory.add_project", name="Loft", blockers=["ladder"])
    agent.call("memory.add_entity", name="Robert", aliases=["Bob"])
    agent.add_messages("s", [{"speaker": "user", "text": "Hello"}])
    for memory_id, name, typed, stored in [
        (1, "lessons", "", []),
        (1, "tags", "", []),
        (1, "mood", "", None),
        (2, "steps", "Build, then test\r\n\r\nTag", ["Build, then test", "Tag"]),
        (3, "supported_by", "1, 2", [1, 2]),
        (4, "resolution", "Retried", "Retried"),
        (5, "status", "done", "done"),
        (6, "aliases", "Bob, Rob", ["Bob", "Rob"]),
        (7, "speaker", "Sam", "Sam"),
    ]:
        assert (
            await me.submit(f"memories/{memory_id}", "memory.update", **{name: typed}) == "Saved."
        )
        memory = agent.call("memory.get", id=memory_id)
        assert (memory | memory["details"])[name] == stored
        assert memory["history"][0]["before"].keys() == {name}


async def test_review_is_whole_refuses_stale_decisions_and_undoes(me, agent, owner):
    long = "The backup of the photos goes to the loft, and is checked every month. " * 6
    for ending in ("It runs at 02:00", "It runs at 03:00"):
        agent.remember(long + ending, project="home")
    for _ in range(2):
        agent.add_contact("Ana Silva")
    page = await me.open("review")
    assert f"{long}It runs at <mark>03</mark>:00" in page
    assert await me.send(page, "memory.decide") == "Merged."
    assert await me.send(page, "memory.decide", 1) == 409
    assert await me.submit("review", "memory.undo_decision") == "Undone."
    assert len(owner.call("memory.list_similar")["rows"]) == 1
    await me.submit("review", "crm.dismiss_suggestion")
    await me.submit("review", "crm.restore_suggestion")
    assert len(owner.call("crm.list_suggestions")["rows"]) == 1


@pytest.mark.slow
async def test_a_mistyped_price_is_mended_for_every_call(me, agent, owner, sql):
    owner.call("costs.set_price", model="mine", input_usd=300, output_usd=0)
    sql(
        "with recursive n (i) as (select 1 union all select i + 1 from n where i < 6200) "
        "insert into api_calls (occurred_at, model, input_tokens, cost_nanos, priced_by) "
        "select strftime('%Y-%m-%dT%H:%M:%SZ', 'now'), 'mine', 1000, 3e8, 'owner' from n"
    )
    agent.log_cost("mine", input_tokens=1000, cost_usd=0.3)
    agent.log_cost("theirs", cost_usd=7, occurred_at="2 days ago")
    assert "$300 in" in await me.open("costs/prices")
    page, old = [await me.open("costs/prices?model=mine") for _ in range(2)]
    said = await me.send(page, "costs.set_price", input_usd="3")
    assert said == "The price is set. The cost of 6,200 earlier calls changed."
    assert await me.send(old, "costs.set_price", input_usd="4") == 409
    days = owner.call("costs.series", days=3)["days"]
    for day, spent in [(days[2], ["$18.90"]), (days[1], []), (days[0], ["$7.00"])]:
        shown = (await me.open(f"costs?day={day}")).partition('id="day"')[2].partition("</section")
        assert re.findall("<strong>(.*?)<", shown[0]) == spent

    assert await me.submit("costs", "costs.set_budget", limit_usd="5") == "The budget is set."
    page = await me.open("costs")
    assert await me.submit("costs", "costs.set_budget", limit_usd="6") == "The budget is set."
    assert await me.send(page, "costs.remove_budget") == 409
    assert await me.submit("costs", "costs.remove_budget") == "The budget is removed."

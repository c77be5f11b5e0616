"""The list of people and a person's pages, through their forms."""

import re
from datetime import UTC, datetime
from html import unescape

import pytest
from support import ROOT_ACTOR, submission

from datasette_agentmem.plugin.pages.contact_fields import day_in_words

ROOT = "/-/agentmem"


@pytest.fixture(autouse=True)
def real_time(clock):
    clock.now = datetime.now(UTC)


class Visitor:
    def __init__(self, ds):
        self.ds = ds

    async def get(self, path):
        reply = await self.ds.client.get(f"{ROOT}/contacts{path}", actor=ROOT_ACTOR)
        assert reply.status_code == 200, reply.text
        return reply.text

    async def send(self, operation, form):
        """What the page then says."""
        url = f"{ROOT}/do/{operation}"
        self.reply = reply = await self.ds.client.post(url, data=form, actor=ROOT_ACTOR)
        if reply.status_code == 302:
            return self.ds.unsign(reply.cookies["ds_messages"], "messages")[0][0]
        return unescape(re.search(r'role="alert".*?>(.*?)</p>', reply.text)[1])

    async def do(self, path, operation, nth=0, **typed):
        return await self.send(operation, submission(await self.get(path), operation, nth, **typed))


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        *[("--02-29", "29 February"), ("1974-11-02", "2 November 1974"), ("2020", "2020")],
        *[("2020-01", "January 2020"), ("1974-02-31", "1974-02-31"), (None, "")],
    ],
)
def test_a_day_is_shown_with_as_much_as_is_known(stored, shown):
    assert day_in_words(stored) == shown


async def test_adding_and_editing(ds, owner):
    me = Visitor(ds)

    def stored(*names):
        return [owner.call("crm.get_contact", contact=1)[name] for name in names]

    typed = {"emails": "a@x.org\r\nb@x.org", "phones": "555 0100", "birthday": "29 February"}
    assert await me.do("/new", "crm.add_contact", name="Bob <Hale>", **typed) == "Added."
    assert "belongs to Bob" in await me.do("/new", "crm.add_contact", emails="A@x.org", notes="Hi")
    assert submission(me.reply.text, "crm.add_contact")["notes"] == ["Hi"]
    assert "already have" in await me.do("/new?name=Robert+Hale", "crm.add_contact", died_on="2001")
    page = await me.get("/2")
    assert ("/contacts/2/merge/1" in page, "<Hale>" in page) == (True, False)

    old = await me.get("/1/edit")
    owner.call("crm.update_contact", contact=1, company="Acme", keep_in_touch_days=9)
    typed = {"emails": "b@x.org, C@x.org", "phones": "555-0100\r\n555 0199", "died_on": "2020"}
    update = "crm.update_contact"
    assert await me.send(update, submission(old, update, **typed)) == "Saved."
    assert me.reply.headers["location"] == f"{ROOT}/contacts/1"
    assert stored("emails", "company", "birthday", "deceased") == [
        *(["b@x.org", "c@x.org"], "Acme", "--02-29", True)
    ]
    assert [one["original"] for one in stored("phones")[0]] == ["555-0100", "555 0199"]
    assert "“Acme”" in await me.send(update, submission(old, update, company="Other"))
    assert "emails" in await me.send(update, submission(old, update, emails="a@x.org"))
    assert (await me.do("/1/edit", update, emails="oops")).startswith("Email addresses: ")
    assert submission(me.reply.text, update)["emails"] == ["oops"]
    assert (await me.do("/1/edit", update, birthday="31 February")).startswith("Birthday")
    cleared = dict.fromkeys(("keep_in_touch_days", "birthday", "phones"), "")
    assert await me.do("/1/edit", update, deceased="false", **cleared) == "Saved."
    assert stored(*cleared, "deceased", "died_on") == [None, None, [], False, None]


async def test_tagging_in_bulk(ds, owner, sql):
    me, tag = Visitor(ds), "crm.tag_contacts"
    assert "Nobody is here yet" in await me.get("")
    for n in range(33):
        sql(f"insert into contacts (name, location) values ('P{n:02}', iif({n}, 'Leeds', 'Rome'))")
    assert "Nobody is ticked" in await me.do("", tag, tags="a")
    assert "blank" in await me.do("", tag, tags=",", **{"contacts[]": "2"})
    again = submission(me.reply.text, tag, tags="a")
    assert await me.send(tag, again) == "1 tag was added."
    assert await me.do("?place=UK", tag, tags="a", whom="all") == "31 tags were added."
    assert me.reply.headers["location"] == f"{ROOT}/contacts?place=UK"
    page = await me.get("?tag=a&cold=1")
    second = unescape(re.search(r'rel="next" href="(.*?)"', page)[1])
    assert (
        await me.do(second, tag, tags="a", whom="page", action="remove") == "2 tags were removed."
    )
    assert "has changed" in await me.send(tag, submission(page, tag, tags="b", whom="all"))
    assert await me.do("/1", tag, tags="b, c") == "2 tags were added."


async def test_a_persons_buttons(ds, owner, sql):
    me = Visitor(ds)
    for name in ("Ana", "Anna", "Bo"):
        owner.call("crm.log_interaction", contact=owner.add_contact(name)["id"])
    old = await me.get("/1")
    snooze = "crm.snooze_contact"
    assert await me.do("/1", snooze, 1, until="2099-03-01") == "Snoozed until 1 March 2099."
    assert "has changed" in await me.send(snooze, submission(old, snooze))
    assert await me.do("/1", snooze) == "The snooze has ended."
    assert "Fri" in await me.do("/1", "tasks.add", title="Send the book", due_at="Friday")
    assert f'href="{ROOT}/tasks/1"' in await me.get("/1")
    await me.do("/1", "tasks.complete")
    assert sql("select status, contact_id from tasks, task_contacts") == [("done", 1)]

    assert "/contacts/1/merge/2" in await me.get("/1/merge?q=ann")
    stale = submission(await me.get("/3/merge/2"), "crm.merge_contacts")
    merge = submission(await me.get("/1/merge/2"), "crm.merge_contacts")
    for _ in range(2):
        assert (await me.send("crm.merge_contacts", merge)).startswith("Merged.")
    unread = {"ds_messages": me.reply.cookies["ds_messages"]}
    url = f"{ROOT}/do/crm.merge_contacts"
    again = await ds.client.post(url, data=merge, actor=ROOT_ACTOR, cookies=unread)
    assert len(ds.unsign(again.cookies["ds_messages"], "messages")) == 1
    assert "has changed" in await me.send("crm.merge_contacts", stale)
    delete = "crm.delete_contact"
    assert "has changed" in await me.send(delete, submission(old, delete))
    assert "one contact" in await me.get("/1/merge/2")
    assert await me.do("/1", "crm.unmerge_contacts") == "They are two contacts again."
    assert "removed" in await me.do("/2", "crm.delete_interaction")
    assert await me.do("/3", delete) == "Deleted."
    assert sql("select name from contacts order by id") == [("Ana",), ("Anna",)]
    assert sql("select contact_id from interactions") == [(1,)]

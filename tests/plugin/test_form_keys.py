"""Forms that are submitted twice, and what the agents page's forms mean."""

import asyncio
import re
from datetime import UTC, datetime

import pytest
from support import ROOT_ACTOR, refused, submission

from datasette_agentmem.plugin.instance import instance
from datasette_agentmem.plugin.pages.actions import SENT_BEFORE

ROOT = "/-/agentmem"


@pytest.fixture(autouse=True)
def real_time(clock):
    clock.now = datetime.now(UTC)


async def post(ds, operation, /, **data):
    return await ds.client.post(f"{ROOT}/do/{operation}", data=data, actor=ROOT_ACTOR)


def said(ds, reply):
    return " ".join(text for text, _ in ds.unsign(reply.cookies["ds_messages"], "messages"))


async def test_every_form_has_a_key_of_its_own(ds, agent):
    agent.add_contact("Ana")
    agent.remember("Ana keeps bees")
    keys = []
    for path in ("agents", "contacts/1", "costs", "queries/cold_contacts"):
        page = (await ds.client.get(f"{ROOT}/{path}", actor=ROOT_ACTOR)).text
        forms = re.findall(rf'action="{ROOT}/do/.*?</form>', page, re.DOTALL)
        assert forms
        keys += [re.search(r'name="_key" value="(\w{32})"', form)[1] for form in forms]
    assert len(set(keys)) == len(keys)


async def test_a_form_runs_once_for_each_thing_that_it_says(ds, start_datasette, agent, sql):
    agent.add_contact("Ana")

    def log(summary, server=ds, **key):
        return post(server, "crm.log_interaction", contact=1, summary=summary, **key)

    replies = [*await asyncio.gather(*(log("a", _key="k") for _ in range(3)))]
    replies += [await log(summary, _key="k") for summary in "abba"]
    assert {said(ds, reply) for reply in replies} == {"Logged."}
    restarted = await start_datasette()
    assert said(restarted, await log("b", restarted, _key="k")) == SENT_BEFORE
    for _ in range(2):
        await log("c")
    assert "".join(row[0] for row in sql("select summary from interactions order by id")) == "abacc"


async def test_a_form_that_failed_can_be_sent_again(ds, agent):
    assert (await post(ds, "crm.log_interaction", contact=1, _key="k")).status_code == 404
    agent.add_contact("Ana")
    assert said(ds, await post(ds, "crm.log_interaction", contact=1, _key="k")) == "Logged."


async def test_an_old_form_does_not_claim_what_is_no_longer_so(ds):
    await post(ds, "agents.pause", name="main", _key="a")
    await post(ds, "agents.resume", name="main", _key="b")
    assert said(ds, await post(ds, "agents.pause", name="main", _key="a")) == SENT_BEFORE


async def test_a_token_is_issued_once_and_held_only_in_memory(ds, home, owner):
    plugin = instance(ds)

    async def shown(reply):
        page = await ds.client.get(reply.headers["location"], actor=ROOT_ACTOR)
        return page.status_code, re.findall(r"amem_\w+", page.text)

    first, second = await asyncio.gather(
        *(post(ds, "agents.add", name="x", _key="k") for _ in "12")
    )
    _, [token] = await shown(first)
    assert (await shown(second), plugin.gate.identify(token)) == ((200, [token]), "x")
    assert (await ds.client.get(first.headers["location"])).status_code == 403
    assert not any(token.encode() in path.read_bytes() for path in home.glob("*.db*"))

    keyless = await post(ds, "agents.rotate", name="x")
    assert plugin.gate.identify(re.search(r"amem_\w+", keyless.text)[0]) == "x"
    assert await shown(first) == (410, [])

    plugin.new_tokens.seconds = plugin.submissions.results.seconds = 0
    assert await shown(await post(ds, "agents.rotate", name="x", _key="r")) == (410, [])
    assert said(ds, await post(ds, "agents.rotate", name="x", _key="r")) == SENT_BEFORE


async def test_only_the_form_that_spent_a_link_can_repeat_it(ds):
    credentials = instance(ds).store.credentials
    link = f"{ROOT}/login?token={credentials.issue_link()}"

    async def session(path=link, **data):
        return (await ds.client.post(path, data=data)).cookies.get("ds_actor")

    first, second = await asyncio.gather(session(_key="mine"), session(_key="mine"))
    assert first
    assert first == second == await session(_key="mine")
    others = [session(), session(_key=""), session(_key="theirs"), session(link + "0", _key="mine")]
    assert await asyncio.gather(*others) == [None] * 4
    credentials.end_all_sign_ins()
    assert await session(_key="mine") is None


async def test_the_agents_forms_do_what_they_say(ds, agent, owner):
    scopes = {"name": "main", "scopes[]": ["*:write", "", "crm:read"]}
    assert said(ds, await post(ds, "agents.set_scopes", **scopes)) == "main: now denied crm writes."
    assert said(ds, await post(ds, "agents.set_scopes", **scopes)) == "No agent's rights changed."
    taken = await post(ds, "agents.add", **{"name": " Main", "scopes[]": "*:write"})
    assert (taken.status_code, owner.call("agents.list")["rows"][0]["token_created_at"]) == (
        409,
        None,
    )
    refused("forbidden", agent.add_contact, "Ana")

    await post(ds, "policy.set", decision="allow", operation="tasks.*", agent="*")
    await post(ds, "policy.set", decision="deny", operation="*", agent="main")
    refused("forbidden", agent.add_task, "Sweep")
    page = (await ds.client.get(f"{ROOT}/agents", actor=ROOT_ACTOR)).text
    assert "Denied access to everything." in page
    assert "the rule Deny tasks.* for main" in page


async def page_of(ds, path=""):
    return (await ds.client.get(f"{ROOT}/{path}", actor=ROOT_ACTOR)).text


async def test_a_button_on_an_old_page_changes_nothing(ds, agent, owner):
    agent.add_task("Sync")
    agent.fail_task(1, agent.claim_task()["task"]["lease"], retry=False)
    sent = submission(await page_of(ds), "tasks.retry")
    owner.complete_task(1, result="by hand")
    reply = await post(ds, "tasks.retry", **sent)
    assert (reply.status_code, "its status is now “done”" in reply.text) == (409, True)
    assert agent.call("tasks.get", id=1)["result"] == "by hand"


async def test_a_correction_does_not_overwrite_a_newer_edit_and_is_not_lost(ds, agent):
    agent.remember("Ana keeps bees")
    sent = submission(await page_of(ds, "memories/1"), "memory.update", text="Ana keeps <hens>")
    agent.call("memory.update", id=1, text="Ana keeps goats")
    reply = await post(ds, "memory.update", **sent)
    assert (reply.status_code, "“Ana keeps goats”" in reply.text) == (409, True)
    assert agent.call("memory.get", id=1)["text"] == "Ana keeps goats"
    again = submission(reply.text, "memory.update")
    assert (again["text"], again["back"]) == (["Ana keeps <hens>"], ["/memories/1"])
    assert said(ds, await post(ds, "memory.update", **again)) == "Saved."
    assert agent.call("memory.get", id=1)["text"] == "Ana keeps <hens>"


async def test_an_error_keeps_what_was_typed_and_names_the_field_by_its_label(ds, agent):
    agent.add_contact("Ana")
    forms = re.findall(
        r'action="[^"]*/crm.log_interaction"', page := await page_of(ds, "contacts/1")
    )
    typed = {"occurred_at": "soonish", "subject": "Bees", "type": "call"}
    sent = submission(page, "crm.log_interaction", len(forms) - 1, **typed)
    reply = await post(ds, "crm.log_interaction", **sent)
    problem = re.search(r'role="alert".*?>(.*?)</p>', reply.text)[1]
    assert (reply.status_code, problem.startswith("When, if not now: ")) == (400, True)
    assert "crm." not in problem
    again = submission(reply.text, "crm.log_interaction", len(forms) - 1)
    assert {name: again[name][-1] for name in typed} == typed

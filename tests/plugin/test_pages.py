"""The owner's pages over HTTP: who gets in, what text can do, and what the buttons call."""

import csv
import io
import re
from datetime import UTC, datetime
from html import unescape

import pytest
from support import ROOT_ACTOR, bearer, column, fill

from datasette_agentmem.plugin.catalogue import declared, reports
from datasette_agentmem.plugin.pages.actions import BUTTONS
from datasette_agentmem.plugin.routes import ROUTES

ROOT = "/-/agentmem"
VIEWER = {"id": "sam"}
MARKUP = "<img src=x onerror=alert(1)>\"'</textarea></script></title>{{7*191}}"


@pytest.fixture(autouse=True)
def real_time(clock):
    clock.now = datetime.now(UTC)


def every_path(proposal="p1"):
    """An address for each route, so that a new one is tried without anyone remembering to."""
    values = {"query": "cold_contacts", "operation": "policy.set_strict", "key": "1-x"}
    values["other"] = "2"
    for pattern, _ in ROUTES:
        ids = {"id": proposal if "approvals" in pattern else "1" * (32 if "{32}" in pattern else 1)}
        path = re.sub(r"\(\?P<(\w+)>.*?\)", lambda m, ids=ids: (values | ids)[m[1]], pattern)
        yield re.sub(r"/\?|[\\^$]", "", path)


async def test_only_the_owner_gets_in(home, start_datasette, token, sql):
    fill(home)
    ds = await start_datasette({"viewers": {"id": "*"}})
    before = sql("select count(*) from audit_log")
    visitors = {
        "anonymous": {},
        "viewer": {"actor": VIEWER},
        "agent": {"headers": bearer(token)},
        "datasette token": {"headers": bearer(await ds.create_token("root"))},
    }
    opened = {
        (who, path)
        for path in every_path()
        for who, credentials in visitors.items()
        for method in ("GET", "POST")
        if (await ds.client.request(method, path, data={"strict": 1}, **credentials)).status_code
        not in (401, 403, 405)
        and (who, "/api/" in path) != ("agent", True)
    }
    assert opened == {
        ("viewer", ROOT),
        ("viewer", f"{ROOT}/queries"),
        ("viewer", f"{ROOT}/queries/cold_contacts/rows"),
        ("viewer", f"{ROOT}/queries/cold_contacts/rows.csv"),
        ("agent", f"{ROOT}/openapi.json"),
    }
    assert sql("select count(*) from audit_log") == before


@pytest.mark.slow
async def test_viewer_gets_the_canned_queries_and_nothing_more(home, start_datasette, agent):
    (home / "config.toml").write_text('viewers = {id = ["sam"]}')
    fill(home)
    agent.remember(subject="Robin", predicate="fears", object="Geese", private=True)
    agent.call("memory.add_episode", text="Fled from Geese", private=True)
    ds = await start_datasette()
    await ds.add_query("agentmem", "mine", "select text from memories", is_trusted=True)

    async def get(path, actor=VIEWER):
        return await ds.client.get(path, actor=actor, follow_redirects=True)

    for name in reports():
        page = await get(f"/agentmem/{name}")
        assert (page.status_code, "Geese" in page.text, f"{ROOT}/memories" in page.text) == (
            200,
            False,
            False,
        )
        assert (await get(f"/agentmem/{name}", {"id": "kim"})).status_code == 403
    for path in (
        "",
        ".db",
        "/memories",
        "/facts.json",
        "/mine",
        "/-/query?sql=select+1",
        "/-/write",
    ):
        assert (await get(f"/agentmem{path}")).status_code == 403
    for path in ("/scratch_main/leads", "/-/config", "/-/config.json"):
        assert (await get(path)).status_code == 403
    assert (await get("/-/config.json", ROOT_ACTOR)).status_code == 200
    for path in (
        "/",
        "/-/jump.json?q=maren",
        "/-/schema",
        "/agentmem/cold_contacts?tags=none&sql=select+*+from+memories",
    ):
        assert not re.search("Holloway|Geese|CREATE TABLE", (await get(path)).text)


async def test_markup_in_every_field_stays_text(ds, agent, owner):
    def everywhere(*names):
        return dict.fromkeys(names, MARKUP)

    labels = everywhere("project", "source", "category") | {"tags": [MARKUP]}
    agent.remember(**everywhere("subject", "predicate", "object"), **labels)
    agent.call("memory.update", id=1, text=f"{MARKUP} again")
    agent.remember(f"{MARKUP} again and again", confidence=0.1)
    agent.call("memory.add_episode", lessons=[MARKUP], **everywhere("text", "mood"), **labels)
    agent.call("memory.add_project", blockers=[MARKUP], **everywhere("name", "description"))
    agent.add_messages(MARKUP, [everywhere("speaker", "text")])
    for _ in range(2):
        details = everywhere("name", "company", "title", "location", "notes", "address")
        agent.call("crm.add_contact", tags=[MARKUP], phones=[MARKUP], **details)
    agent.log_interaction(1, occurred_at="99 days ago", **everywhere("subject", "summary"))
    agent.add_task(MARKUP, max_attempts=1, **everywhere("skill", "type"))
    agent.fail_task(1, agent.claim_task()["task"]["lease"], MARKUP)
    agent.call("health.record", status="failing", **everywhere("name", "detail"))
    agent.call("content.add", occurred_at="30 days ago", **everywhere("title", "channel", "topic"))
    agent.log_cost(MARKUP, session_type=MARKUP)
    proposal = agent.forget(1, reason=MARKUP)["proposal_id"]
    link = owner.call("shares.add", query="cold_contacts", note=MARKUP)["url"]
    asked = dict.fromkeys(("q", "project", "entity", "merged", "tags", "agent"), MARKUP)
    # The pages of an import or an export are tried with markup beside their other tests.
    elsewhere = "/(api|do|shared|login|openapi|imports/|settings/exports)|csv"
    pages = [p for p in every_path(proposal) if not re.search(elsewhere, p)]
    pages += [f"{ROOT}/costs?by=session_type", link[link.index(ROOT) :]]
    shown = 0
    for path in (
        *pages,
        *(f"/agentmem/{name}" for name in {n.partition(".")[0] for n in declared("links")}),
    ):
        for params in (None, {"q": MARKUP}, asked) if path.startswith(ROOT) else (None,):
            page = await ds.client.get(path, params=params, actor=ROOT_ACTOR)
            # The proposal is still waiting, so there is nothing to undo.
            assert (page.status_code, path) == (409 if path.endswith("/undo") else 200, path)
            assert not re.search(r"<img src=x|\"'</|\b1337\b", page.text), path
            shown += "&lt;" in page.text
    assert shown > 40


async def test_empty_store_says_what_to_do_next(tmp_path, start_datasette):
    ds = await start_datasette({"home": str(tmp_path / "new")})
    assert "Connect an agent" in (await ds.client.get(ROOT, actor=ROOT_ACTOR)).text
    for path in ("/search", "/graph", "/costs", "/agents"):
        assert "<code>agentmem " in (await ds.client.get(ROOT + path, actor=ROOT_ACTOR)).text
    for path, status in [("/briefing", 200), ("/contacts/9", 404), ("/search?since=x", 400)]:
        assert (await ds.client.get(ROOT + path, actor=ROOT_ACTOR)).status_code == status


async def test_buttons_go_through_the_gate_and_stay_on_this_site(ds, agent, sql):
    agent.remember("Tea")

    async def press(operation, method="POST", **options):
        path = f"{ROOT}/do/{operation}"
        return await ds.client.request(method, path, actor=ROOT_ACTOR, **options)

    for back in ("//example.com", "https://example.com", "\\\\example.com", "../../x\r\nA: b"):
        done = await press("memory.update", data={"id": 1, "text": "A\r\nB", "back": back})
        assert re.fullmatch(rf"{ROOT}/[^\s\\]*", done.headers["location"])
    assert sql("select text from memories") == [("A\nB",)]
    assert sql("select actor from audit_log where operation = 'memory.update'")[0] == ("owner",)
    cross_site = {"headers": {"Sec-Fetch-Site": "cross-site"}, "data": {"id": 1}}
    refusals = [
        await press("memory.forget", **cross_site),
        await press("memory.forget", "GET", params={"id": 1}),
        await press("scratch.write"),
        await press("memory.update", data={"id": 1, "text": ""}),
        await press("shares.add", data={"params[]": "a", "params.days": "1"}),
    ]
    assert [reply.status_code for reply in refusals] == [403, 404, 404, 400, 400]
    assert BUTTONS.keys() <= {op.name for op in ds._agentmem_instance.gate.registry}


@pytest.mark.slow
async def test_datasette_leads_to_the_pages_and_every_link_works(home, start_datasette):
    fill(home)
    ds = await start_datasette(settings={"base_url": "/mem/"})

    async def get(path):
        return await ds.client.get(path, actor=ROOT_ACTOR)

    links = set()
    for path in ("/", "/agentmem/contacts/1", *(f"/agentmem/{name}" for name in reports())):
        page = (await get(path)).text.partition('class="content"')[2]
        found = re.findall(
            r'href="/mem(/-/agentmem[^"#]*|/agentmem/(?:tasks|content_i)[^"]*)"', page
        )
        assert len(found) >= 1 + (path.split("/")[-1] in reports()), path
        links |= {
            re.sub(r"\d+$|(?<=\?).*", "1", unescape(link))
            for link in found
            if "approvals/" not in link
        }
    for link in links:
        assert ((await get(link)).status_code, link) == (200, link)
    jumped = (await get("/-/jump.json?q=maren hol")).json()["matches"]
    assert [match["url"] for match in jumped] == [f"/mem{ROOT}/contacts/1"]


async def test_search_filters_highlights_and_briefs_as_the_agent(ds, agent, connect):
    agent.remember("Backups run on the NAS", project="home", occurred_at="2026-01-05")
    connect("other").call("memory.add_episode", text="The backup failed", private=True)

    async def found(**params):
        page = await ds.client.get(
            f"{ROOT}/search", params={"q": "backups", **params}, actor=ROOT_ACTOR
        )
        return re.findall("<mark>(.*?)</mark>", page.text)

    assert sorted(await found()) == ["Backups", "backup"]
    for params in (
        {"kind": "fact"},
        {"agent": "main"},
        {"project": "home"},
        {"until": "2026-01-05"},
    ):
        assert await found(**params) == ["Backups"]
    briefs = [
        await ds.client.get(f"{ROOT}/briefing?agent={a}", actor=ROOT_ACTOR)
        for a in ("main", "other")
    ]
    assert ["failed" in page.text for page in briefs] == [False, True]


async def test_shared_link_shows_one_query_and_nothing_else(ds, agent, owner, sql, clock):
    agent.add_contact("=1+1", tags=["investor"])
    agent.add_contact("Bo")
    made = owner.call("shares.add", query="cold_contacts", params={"tags": "investor"})
    link = made["url"][made["url"].index(ROOT) :]
    agent.add_contact("Cy", tags=["investor"])
    for extra in ("", "?tags=&limit=9&sql=select+1&_shape=array&key=2"):
        assert column((await ds.client.get(f"{link}.json{extra}")).json(), "name") == ["=1+1", "Cy"]
    assert '"\'=1+1"' in (await ds.client.get(f"{link}.csv")).text
    page = await ds.client.get(link)
    assert (page.status_code, "Cy" in page.text, page.headers["referrer-policy"]) == (
        200,
        True,
        "no-referrer",
    )
    assert (page.cookies, link.rpartition("-")[2] in str(sql("select * from shares"))) == (
        {},
        False,
    )

    second = owner.call("shares.add", query="contact_search")
    for changed in (
        link[:-1],
        link + "0",
        link.replace("/1-", "/2-"),
        link + "/../../search",
        link + ".db",
    ):
        assert (await ds.client.get(changed)).status_code in (403, 404)
    sql("update shares set params = '{}' where id = 1")
    owner.call("shares.revoke", id=second["id"])
    clock.advance(days=-8)
    third = owner.call("shares.add", query="cold_contacts")
    for url in (made["url"], second["url"], third["url"]):
        assert (await ds.client.get(url[url.index(ROOT) :])).status_code == 403


def test_every_query_can_be_shared_and_shows_nothing_private(home, owner):
    fill(home)
    owner.remember(subject="Robin", predicate="fears", object="Geese", private=True, confidence=0.1)
    for name in reports():
        opened = owner.call(
            "shares.open", key=owner.call("shares.add", query=name)["url"].rpartition("/")[2]
        )
        assert (bool(opened["rows"]), "Geese" in str(opened)) == (True, False), name
    for params in ({"reader": "owner"}, {"days_threshold": "sixty"}):
        with pytest.raises(Exception, match=next(iter(params))):
            owner.call("shares.add", query="cold_contacts", params=params)


@pytest.mark.parametrize(
    ("text", "value", "stored"),
    [
        ("Sam lives in Oslo now.", "Lima", ("Sam lives in Lima now.", "Lima")),
        ("Sam lives in La Paz now.", "Oslo", ("Sam lives in La Paz now.", "La Paz")),
        ("Oslo is home to Sam", "Oslo", ("Oslo is home to Sam", "Oslo")),
        ("Lima is home to Sam", "Lima", ("Lima is home to Sam", "Lima")),
        ("Lima is home to Sam", "Oslo", ("Sam lives in Oslo now.", "Oslo")),
    ],
)
async def test_a_corrected_triple_agrees_with_its_text(ds, agent, sql, text, value, stored):
    agent.remember("Sam lives in Oslo now.", subject="Sam", predicate="lives_in", object="Oslo")
    form = {"id": 1, "text": text, "object": value}
    done = await ds.client.post(f"{ROOT}/do/memory.update", data=form, actor=ROOT_ACTOR)
    assert sql("select text, object from facts") == [stored]
    assert ("no longer says" in done.text) == (stored[0].endswith("Oslo now."))


async def test_csv_of_a_canned_query_is_safe_in_a_spreadsheet(start_datasette, agent):
    names = ['=HYPERLINK("x", "y")', "+1", "@Bo", "Cy;=1+1", "-5", "Zoë, of Oslo"]
    for name in names:
        agent.add_contact(name)
    ds = await start_datasette(settings={"base_url": "/mem/"})
    for query in ("", "?_dl=1"):
        text = (await ds.client.get(f"/agentmem/cold_contacts.csv{query}", actor=ROOT_ACTOR)).text
        shown = {row["name"] for row in csv.DictReader(io.StringIO(text))}
        assert shown == {*(f"'{name}" for name in names[:3]), *names[3:]}
        assert '"Cy;=1+1"' in text


def test_spellings_of_a_name_are_one_in_the_graph(agent):
    for subject, liked in [("Zoë", "tea"), ("zoe", "chess"), ("Zoë", "C++"), ("Bo", "C#")]:
        agent.remember(subject=subject, predicate="likes", object=liked)
    assert agent.call("memory.list_hubs")["rows"][0] == {"name": "Zoë", "triples": 3}
    assert agent.call("memory.graph", entity="ZOE")["nodes"][0]["name"] == "Zoë"
    walks = [agent.call("memory.graph", entity=name)["nodes"] for name in ("tea", "chess")]
    assert [nodes[1]["key"] for nodes in walks] == ["zoe", "zoe"]


async def test_costs_with_nothing_priced_a_zero_budget_and_odd_spans(ds, agent, owner):
    agent.log_cost("home-made", input_tokens=5)
    owner.call("costs.set_budget", period="day", limit_usd=0)
    for days, shown in [("0", "30 days"), ("x", "30 days"), ("1", "1 day"), ("36500", "366 days")]:
        page = (await ds.client.get(f"{ROOT}/costs?days={days}", actor=ROOT_ACTOR)).text
        assert (f"in {shown}" in page, "$0.0000" in page, "width: 100%" in page) == (
            True,
            False,
            True,
        )


async def test_person_with_a_title_and_a_comma_in_a_tag(ds, agent, sql):
    agent.add_contact("Dr. Ana Silva", tags=["family", "other"])
    sql("update tags set name = 'Family, close' where name = 'other'")
    agent.remember("Ana keeps bees")
    agent.remember("Dr Bo keeps goats")
    page = (await ds.client.get(f"{ROOT}/contacts/1", actor=ROOT_ACTOR)).text
    assert ("keeps bees" in page, "keeps goats" in page) == (True, False)
    form = dict(re.findall(r'name="(remove_tags\[\])" value="(Family[^"]*)"', page), contact=1)
    await ds.client.post(f"{ROOT}/do/crm.update_contact", data=form, actor=ROOT_ACTOR)
    assert agent.call("crm.get_contact", contact=1)["tags"] == ["family"]


async def test_search_shows_related_rows_and_what_nothing_holds(ds, agent):
    agent.add_task("Wax the kayak")
    agent.remember("The kayak is in the shed")
    page = await ds.client.get(f"{ROOT}/search", params={"q": "kayak zebra"}, actor=ROOT_ACTOR)
    assert re.search(r'href="/agentmem/tasks/1">.*Wax the', page.text)
    assert "Nothing contains the word <bdi>zebra" in page.text

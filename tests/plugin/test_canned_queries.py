"""Canned queries' pages and CSVs, for the owner, viewers and the holders of links."""

import asyncio
import csv
import io
import re
from contextlib import ExitStack
from datetime import UTC, datetime
from html import unescape

import pytest
from support import ROOT_ACTOR, column, fill, refused, submission

from datasette_agentmem.core.errors import RateLimited
from datasette_agentmem.core.operations import reports as report_module
from datasette_agentmem.core.operations.reports import BadParameter
from datasette_agentmem.core.text.times import age, shift
from datasette_agentmem.plugin import guests
from datasette_agentmem.plugin.callers import AGENTS_SHARE, Lanes, thread_pools
from datasette_agentmem.plugin.catalogue import declared, reports
from datasette_agentmem.shares.links import is_loopback

ROOT = "/-/agentmem"
VIEWER = {"id": "sam"}


@pytest.fixture(autouse=True)
def real_time(clock):
    clock.now = datetime.now(UTC)


def link_to(owner, query, **params):
    url = owner.call("shares.add", query=query, params=params)["url"]
    return url[url.index(ROOT) :]


def cells(page, name):
    found = re.findall(rf'<td class="col-{name}\b[^>]*>(.*?)</td>', page.text, re.DOTALL)
    return [unescape(re.sub("<.*?>", "", cell)) for cell in found]


def records(reply):
    return list(csv.reader(io.StringIO(reply.text.removeprefix("\ufeff"))))


def href(page, label):
    return unescape(re.search(rf'href="([^"]*)"[^>]*>\s*{label}', page.text)[1])


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        *(("days", typed, "60") for typed in ("60", " 60 Days ", "60d", "2 months", "60 days ago")),
        ("days", "two weeks", "14"),
        ("days", "1 year", "365"),
        ("days", "9" * 18, "365000"),
        ("limit", "1,000", "1000"),
        ("by", "Day ", "day"),
        ("by", "Session type", "session_type"),
        ("by", "models", "model"),
        *(("days", typed, None) for typed in ("-3", "1.5", "3 hours", "6 0", "60%", "soon", "²")),
        *(("limit", typed, None) for typed in ("2 weeks", "1,5", "9" * 30)),
        ("by", "colour", None),
    ],
)
def test_a_parameter_is_taken_as_meant_or_refused(name, typed, meant):
    if meant:
        assert reports()["costs_by"].read({name: typed, "other": "x"}) == {name: meant}
    else:
        with pytest.raises(BadParameter, match=f"{name} must be"):
            reports()["costs_by"].read({name: typed})


def test_only_real_parameters_are_labelled():
    for name, labelled in declared("filters").items():
        assert labelled.keys() <= set(reports()[name].parameters)


@pytest.mark.parametrize(
    ("hours", "said"),
    [(-23.9, "23 hours"), (-47, "1 day"), (-70.9 * 24, "70 days"), (7 * 24 - 0.1, "7 days")],
)
def test_age_counts_whole_units_that_have_passed(hours, said):
    now = "2026-06-15T12:00:00Z"
    assert age(shift(now, hours=hours), now) == said


def test_loopback_addresses_are_known():
    here = ("127.0.0.1:8001", "127.8.0.1", "[::1]:1", "LOCALHOST", "mem.localhost", "0.0.0.0")
    elsewhere = ("192.168.1.4", "localhost.example.com", "[2001:db8::1]")
    assert tuple(host for host in here + elsewhere if is_loopback(f"http://{host}/")) == here


async def test_long_lists_are_paged_and_their_csv_is_whole(
    start_datasette, owner, sql, monkeypatch
):
    names = [f"Person {n}" for n in range(1010)]
    sql("insert into contacts (name) select value from json_each(?)", str(names).replace("'", '"'))
    ds = await start_datasette({"viewers": VIEWER})
    link, cold = link_to(owner, "cold_contacts"), "/agentmem/cold_contacts"
    for path, actor in ((cold, ROOT_ACTOR), (cold, VIEWER), (link, None)):
        assert [row[1] for row in records(await ds.client.get(f"{path}.csv", actor=actor))] == [
            "name",
            *names,
        ]
        first = await ds.client.get(path, actor=actor)
        assert (cells(first, "name"), "There are more" in first.text) == (names[:50], True)
        assert href(first, "Next page").endswith("?_page=2#results")
        last = await ds.client.get(f"{path}?_page=21", actor=actor)
        assert (cells(last, "name"), "Next page" in last.text) == (names[1000:], False)
    assert "The list ends before" in (await ds.client.get(f"{link}?_page=999999999")).text
    offset = (await ds.client.get(f"{link}.json")).json()["next_offset"]
    rest = (await ds.client.get(f"{link}.json?_offset={offset}")).json()
    assert (column(rest, "name"), rest["next_offset"]) == (names[1000:], None)

    limited = await ds.client.get(f"{cold}?limit=3", actor=VIEWER)
    assert (len(cells(limited, "name")), href(limited, "Show more")) == (
        3,
        f"{cold}?_page=1#results",
    )
    three = link_to(owner, "cold_contacts", limit="3")
    assert cells(await ds.client.get(f"{three}?_page=2&limit=99"), "name") == []
    assert len(records(await ds.client.get(f"{three}.csv"))) == 4

    nobody = link_to(owner, "cold_contacts", tags="<b>", days_threshold="2 weeks")
    assert [row[:2] for row in records(await ds.client.get(f"{nobody}.csv"))] == [["id", "name"]]
    said = re.sub("<.*?>", "", (await ds.client.get(nobody)).text)
    assert "Days without contact: 14" in said
    assert "Tags (with commas): &lt;b&gt;" in said

    monkeypatch.setattr(report_module, "MAX_SECONDS", 0)
    assert (await ds.client.get(f"{link}.csv")).status_code == 413
    assert "Narrow it" in refused(
        "limit_exceeded", owner.call, "shares.open", key=link.rpartition("/")[2]
    )
    monkeypatch.setattr(guests, "MAX_OPEN", 0)
    for path, actor in ((cold, VIEWER), (f"{cold}.csv", VIEWER), (f"{link}.csv", None)):
        assert (await ds.client.get(path, actor=actor)).status_code == 429
    assert (await ds.client.get(link)).headers["retry-after"] == "5"
    monkeypatch.setattr(report_module, "MAX_SECONDS", 30)
    assert (await ds.client.get(f"{cold}?tags=x", actor=ROOT_ACTOR)).status_code == 200


@pytest.mark.slow
async def test_no_page_shows_utc_and_every_csv_agrees_with_its_json(home, start_datasette):
    fill(home)
    ds = await start_datasette()

    async def get(path):
        return await ds.client.get(path, actor=ROOT_ACTOR)

    for name in reports():
        page, data = await get(f"/agentmem/{name}"), await get(f"/agentmem/{name}.json")
        assert not re.search(r"\dT\d\d:\d\d:\d\dZ", page.text), name
        rows = data.json()["rows"]
        stored = [["" if v is None else str(v) for v in row.values()] for row in rows]
        assert records(await get(f"/agentmem/{name}.csv")) == [list(rows[0]), *stored]


@pytest.mark.slow
async def test_pages_show_local_times_and_keep_their_form(home, start_datasette, connect):
    (home / "config.toml").write_text('timezone = "Asia/Tokyo"')
    ds, agent, owner = await start_datasette(), connect("main"), connect()

    async def get(path):
        return await ds.client.get(path, actor=ROOT_ACTOR)

    person = agent.add_contact("Zed", tags=["zed"])["id"]
    for days in (100, 200):
        agent.log_interaction(person, occurred_at=f"{days} days ago")
    at = shift(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}", days=-70, hours=-20)
    agent.log_interaction(person, occurred_at=at)
    tokyo = datetime.fromisoformat(shift(at, hours=9))
    for path in ("/agentmem/cold_contacts?tags=zed+", link_to(owner, "cold_contacts", tags="zed")):
        page = await get(path)
        assert cells(page, "last_contacted_at") == [f"{tokyo.day} {tokyo:%b %Y, %H:%M}"]
        assert cells(page, "days_since_contact") == ["70"]
    assert "70 days ago" in (await get(f"{ROOT}/contacts/{person}")).text

    history = await get("/agentmem/contact_history?limit=2")
    assert "limit=52" in href(history, "Show more")
    bad = await get("/agentmem/cold_contacts?days_threshold=soon&tags=kept")
    assert bad.status_code == 400
    assert all(text in bad.text for text in ('value="soon"', 'value="kept"', "such as 60"))
    agent.log_cost("gpt-4o")
    meant, plain = [await get(f"/agentmem/costs_by.json?{q}") for q in ("by=Day+", "by=day")]
    assert meant.json()["rows"] == plain.json()["rows"] != []
    assert (await get(href(history, "Edit SQL"))).status_code == 200


async def test_making_a_link_warns_keeps_mistakes_and_happens_once(ds, sql):
    page = (await ds.client.get(f"{ROOT}/queries/cold_contacts", actor=ROOT_ACTOR)).text
    assert "work only on the machine" in page

    def post(days):
        form = submission(page, "shares.add", **{"params.days_threshold": days})
        return ds.client.post(f"{ROOT}/do/shares.add", data=form, actor=ROOT_ACTOR)

    bad = await post("soon")
    assert (bad.status_code, 'value="soon"' in bad.text) == (400, True)
    assert "“Days without contact” must be" in bad.text
    taps = await asyncio.gather(post("60 days"), post("60 days"))
    assert [tap.headers["location"] for tap in taps] == [f"{ROOT}/queries"] * 2
    assert sql("select params from shares") == [('{"days_threshold": "60"}',)]


async def test_a_guest_who_has_used_their_time_waits_and_others_do_not():
    now, threads = [0.0], thread_pools("test", AGENTS_SHARE)
    shared = guests.Guests(Lanes(threads, AGENTS_SHARE), lambda: now[0])

    async def ask(guest, seconds):
        with shared.admit(guest) as run:
            await run(lambda: now.__setitem__(0, now[0] + seconds))

    await ask("greedy", 25)
    with pytest.raises(RateLimited) as refusal:
        await ask("greedy", 1)
    await ask("other", 0)
    now[0] += refusal.value.retry_after_seconds
    await ask("greedy", 0)
    with ExitStack() as held:
        for _ in range(guests.MAX_OPEN):
            held.enter_context(shared.admit("other"))
        with pytest.raises(RateLimited):
            await ask("other", 0)
    await ask("other", 0)
    threads["slow"].shutdown()


@pytest.mark.slow
@pytest.mark.parametrize("prefix", ["/mem", pytest.param("/agentmem", marks=pytest.mark.slow)])
async def test_datasettes_own_pages_work_under_a_prefix(home, start_datasette, sql, prefix):
    fill(home)
    sql("update api_calls set cost_nanos = 0 where id = 1")
    sql("update memories set text = 'Two' || char(10) || 'lines' where id = 1")
    ds = await start_datasette(settings={"base_url": f"{prefix}/"})

    def send(url, method="GET", actor=ROOT_ACTOR, **options):
        return ds.client.request(method, url, actor=actor, avoid_path_rewrites=True, **options)

    table = (await send(f"{prefix}/agentmem/tasks?_size=2")).text
    for kind in ("_sort=", "status=", "_next="):
        link = unescape(re.search(rf'href="([^"]*[?;]{kind}[^"]*)"', table)[1])
        assert (await send(link)).status_code == 200, link
    form = "_filter_column=id&_filter_op=exact&_filter_value=1"
    for query in (form, "_sort=id&_sort_by_desc=on"):
        moved = (await send(f"{prefix}/agentmem/tasks?{query}")).headers["location"]
        assert (moved.startswith(prefix), (await send(moved)).status_code) == (True, 200)

    for name in ("tasks", "memories", "api_calls", "contacts"):
        before, row = sql(f"select * from {name}"), f"{prefix}/agentmem/{name}/1"
        page = (await send(href(await send(row), "Update using SQL"))).text
        done = await send(f"{prefix}/agentmem/-/write", "POST", data=submission(page, "write"))
        assert ds.unsign(done.cookies["ds_messages"], "messages")[0][0] == "1 row affected"
        assert done.headers["location"] == row
        stamps = re.compile(r"'\d{4}-\d\d-\d\dT.*?Z'")
        assert stamps.sub("", str(sql(f"select * from {name}"))) == stamps.sub("", str(before))
    assert "Update using SQL" not in (await send(f"{prefix}/agentmem/audit_log/1")).text

    browser = {"actor": None, "headers": {"Accept": "text/html"}}
    for path in ("scratch_main/leads", "scratch_nobody/leads", "agentmem/cold_contacts"):
        page = await send(f"{prefix}/{path}", **browser)
        assert (page.status_code, "<h1>Sign in" in page.text) == (403, True)

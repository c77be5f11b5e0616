"""One agent cannot hold up the owner or another agent on a server."""

import asyncio
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import httpx
import pytest
from limits_support import api_call, mcp_call, within
from support import ROOT_ACTOR, Receiver, bearer, refused

from datasette_agentmem import AgentMem
from datasette_agentmem.plugin.callers import MAX_OPEN_REQUESTS
from datasette_agentmem.plugin.instance import instance

INBOX = "/-/agentmem/approvals"


@pytest.fixture(autouse=True)
def real_time(clock):
    clock.now = datetime.now(UTC)


@pytest.fixture
def other(owner):
    return owner.call("agents.add", name="other")["token"]


@pytest.fixture
def proposal(agent):
    return agent.scratch_write("create table t (a)")["proposal_id"]


@pytest.fixture
async def flood(ds, token):
    """Starts an agent's requests, and returns them once the server has them all."""
    # `ds.client` would build the application anew for each one.
    app, arrivals = ds.app(), asyncio.Semaphore(0)

    async def counting_app(scope, receive, send):
        # The server reads a request's body only after it has admitted the request.
        async def counting_receive():
            event = await receive()
            if event["type"] == "http.request" and not event.get("more_body"):
                arrivals.release()
            return event

        await app(scope, counting_receive, send)

    transport = httpx.ASGITransport(counting_app)
    async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:

        async def start(path, bodies):
            headers = bearer(token) | {"Accept": "application/json, text/event-stream"}
            sent = [
                asyncio.create_task(client.post(f"/-/agentmem/{path}", json=body, headers=headers))
                for body in bodies
            ]
            async with asyncio.timeout(60):
                for _ in sent:
                    await arrivals.acquire()
            return sent

        yield start


@pytest.mark.slow
async def test_waits_take_no_threads_and_are_capped(ds, flood, token, other, proposal):
    await ds.client.get(INBOX, actor=ROOT_ACTOR)
    with within(mib=40):
        wait = {"id": proposal, "timeout_seconds": 120}
        waits = await flood("api/approvals.wait", [wait] * MAX_OPEN_REQUESTS)
        one_more = await api_call(ds, token, "whoami")
    assert (one_more.status_code, one_more.headers["retry-after"]) == (429, "1")
    assert (await api_call(ds, other, "scratch.query", sql="select 1")).status_code == 200
    assert proposal in (await ds.client.get(INBOX, actor=ROOT_ACTOR)).text
    assert not any(wait.done() for wait in waits)
    await ds.client.post(f"{INBOX}/{proposal}", data={"decision": "approve"}, actor=ROOT_ACTOR)
    assert {reply.json()["state"] for reply in await asyncio.gather(*waits)} == {"applied"}


@pytest.mark.parametrize(
    ("action", "code"),
    [("revoke", "unauthenticated"), ("rotate", "unauthenticated"), ("pause", "paused")],
)
async def test_a_wait_ends_when_its_agent_is_stopped(flood, owner, proposal, action, code):
    (wait,) = await flood("api/approvals.wait", [{"id": proposal, "timeout_seconds": 120}])
    owner.call(f"agents.{action}", name="main")
    reply = (await asyncio.wait_for(wait, 60)).json()
    # Revoking rejects the proposal too.
    assert reply.get("code") == code or (action, reply.get("state")) == ("revoke", "rejected")


async def test_a_wait_answers_as_it_does_locally(ds, token, other, proposal):
    async def wait(token, **args):
        reply = (await api_call(ds, token, "approvals.wait", **args)).json()
        return reply.get("code") or reply["state"]

    assert await wait(token, id=proposal, timeout_seconds="0.01") == "pending"
    assert await wait(token, id=proposal, timeout_seconds=121) == "invalid_input"
    assert await wait(other, id=proposal) == "not_found"


@pytest.mark.parametrize(
    ("file", "path", "body"),
    [
        ("agentmem.db", "api/tasks.add", {"title": "t"}),
        ("scratch/main.db", "api/scratch.write", {"statements": "delete from leads"}),
        (
            "scratch/main.db",
            "mcp",
            {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
            | {
                "params": {"name": "scratch_write", "arguments": {"statements": "drop table leads"}}
            },
        ),
    ],
)
async def test_an_agents_queue_holds_up_only_itself(
    ds, flood, home, leads, token, other, file, path, body
):
    with closing(sqlite3.connect(home / file)) as holder:
        holder.execute("begin immediate")
        queued = await flood(path, [body] * 80)
        assert (await ds.client.get(INBOX, actor=ROOT_ACTOR)).status_code == 200
        assert (await api_call(ds, token, "whoami")).status_code == 200
        reply = await mcp_call(ds, other, "scratch_query", sql="select 1 as a")
        assert reply.json()["result"]["structuredContent"]["rows"] == [{"a": 1}]
        assert not any(call.done() for call in queued)
        # As revoking does, but without the lock that this test holds.
        instance(ds).store.credentials.revoke_token("main")
    replies = await asyncio.gather(*queued)
    assert sum("unauthenticated" in reply.text for reply in replies) >= 79


async def test_each_token_has_a_rate_across_the_api_and_mcp(ds, home, token, other):
    (home / "config.toml").write_text("requests_per_minute = 2")
    await ds.client.get(INBOX, actor=ROOT_ACTOR)
    assert (await mcp_call(ds, token, "heartbeat")).status_code == 200
    assert (await api_call(ds, token, "whoami")).status_code == 200
    with within(mib=10):
        late = [await api_call(ds, token, "whoami"), await mcp_call(ds, token, "heartbeat")]
    for reply in late:
        assert (reply.status_code, reply.json()["code"]) == (429, "rate_limited")
        assert 1 <= int(reply.headers["retry-after"]) <= 30
    assert (await api_call(ds, other, "whoami")).status_code == 200
    for _ in range(3):
        assert (await ds.client.get("/-/agentmem/api/whoami", actor=ROOT_ACTOR)).status_code == 200


def test_the_client_waits_as_it_is_told_but_not_for_ever():
    busy = {"ok": False, "code": "rate_limited", "error": "Slow down.", "status": 429}
    answers = iter(
        [(429, busy, {"Retry-After": 1}), (200, {"ok": True}), (429, busy, {"Retry-After": 121})]
    )
    with (
        Receiver(lambda request: next(answers)) as server,
        AgentMem(url=f"http://{server.address}", token="t") as client,
    ):
        assert client.call("tasks.add", title="t") == {"ok": True}
        refused("rate_limited", client.call, "whoami")
    assert [request.json for request in server.requests] == [{"title": "t"}, {"title": "t"}, {}]


async def test_the_agents_page_pauses_and_resumes(ds, token):
    async def press(button):
        page = await ds.client.get("/-/agentmem/agents", actor=ROOT_ACTOR)
        action = f"/-/agentmem/do/agents.{button}"
        assert action in page.text
        await ds.client.post(action, data={"name": "main"}, actor=ROOT_ACTOR)
        return (await mcp_call(ds, token, "heartbeat")).json()["result"]["structuredContent"]

    assert (await press("pause"))["code"] == "paused"
    assert (await press("resume"))["ok"] is True

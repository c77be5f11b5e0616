import json
import os
import subprocess
from contextlib import asynccontextmanager

import httpx
import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from support import BIN, bearer, run

from datasette_agentmem.app import build_registry
from datasette_agentmem.core.operations.operation import READ, Audience
from datasette_agentmem.mcp.calling import MAX_REPLY_CHARS, as_text, call_tool
from datasette_agentmem.mcp.schemas import describe_tools
from datasette_agentmem.mcp.tools import TOOLS


@asynccontextmanager
async def over_http(url, token, **options):
    async with (
        httpx2.AsyncClient(headers=bearer(token)) as http,
        Client(
            streamable_http_client(f"{url}/-/agentmem/mcp", http_client=http), **options
        ) as client,
    ):
        yield client


def over_stdio(*args, **env):
    program = str(BIN / "agentmem")
    return Client(StdioServerParameters(command=program, args=["mcp", *args], env=os.environ | env))


@pytest.fixture
def use(agent):
    return lambda tool, **args: call_tool(lambda name, a: agent.call(name, **a), tool, args)


@pytest.mark.parametrize("transport", ["stdio", "relay", "http", "older http"])
async def test_the_main_job(request, home, owner, token, transport):
    url = transport == "stdio" or request.getfixturevalue("server").url
    connecting = {
        "stdio": lambda: over_stdio("--home", str(home), PYTHONIOENCODING="cp1252"),
        "relay": lambda: over_stdio("--url", url, AGENTMEM_TOKEN=token),
        "http": lambda: over_http(url, token),
        "older http": lambda: over_http(url, token, mode="legacy"),
    }[transport]()
    async with connecting as client:

        async def use(tool, **args):
            result = await client.call_tool(tool, args)
            assert json.loads(result.content[0].text) == result.structured_content
            assert result.is_error is not result.structured_content["ok"]
            return result.structured_content

        await use("remember", text="Đà Nẵng ★", tags='["a","b"]', project=None)
        (found,) = (await use("recall", query="da nang", limit="5"))["rows"]
        assert (found["text"], found["tags"]) == ("Đà Nẵng ★", ["a", "b"])
        await use("crm_add_contact", name="Ana")
        assert (await use("crm_query", query_type="cold_contacts"))["rows"][0]["name"] == "Ana"
        waiting = await use("scratch_write", statements=[{"sql": "create table t as select 1 a"}])
        assert waiting["message"].startswith("NOT DONE YET")
        assert (await use("scratch_query", sql="select * from t"))["ok"] is False
        owner.call("approvals.approve", id=waiting["proposal_id"])
        assert (await use("scratch_query", sql="select * from t"))["rows"] == [{"a": 1}]

        listed = (await client.list_tools()).tools
        assert len(listed) == len(TOOLS)
        for tool in listed:
            assert (await use(tool.name)).get("code") in (None, "invalid_input")


async def test_token_sees_and_reaches_only_its_scopes(owner, server):
    token = owner.call("agents.add", name="reader", scopes=["crm:read"])["token"]
    async with over_http(server.url, token) as client:
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert list(tools) == ["crm_query", "heartbeat", "look_up"]
        choices = tools["look_up"].input_schema["properties"]["operation"]["enum"]
        assert choices == ["crm.context", "approvals.get", "journal"]
        assert (await client.call_tool("recall", {})).structured_content["code"] == "forbidden"
    with httpx.Client(base_url=server.url) as browser:
        browser.post(server.sign_in_url)
        statuses = [
            browser.post("/-/agentmem/mcp", headers=h).status_code for h in ({}, bearer("x"))
        ]
    assert statuses == [403, 401]


def test_stdout_is_only_json_rpc_on_a_first_start_beside_a_noisy_plugin(tmp_path):
    (tmp_path / "noisy.py").write_text("import os\nprint('hello')\nos.write(1, b'there\\n')")
    (info := tmp_path / "noisy-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: noisy\nVersion: 1")
    (info / "entry_points.txt").write_text("[agentmem]\nnoisy = noisy")
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}}
    hello["clientInfo"] = {"name": "test", "version": "1"}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    env = os.environ | {"PYTHONPATH": str(tmp_path)}
    with subprocess.Popen([BIN / "agentmem", "mcp"], env=env, text=True, **pipes) as server:
        server.stdin.writelines(json.dumps({"jsonrpc": "2.0", **m}) + "\n" for m in messages)
        server.stdin.flush()
        replies = [json.loads(server.stdout.readline()) for _ in range(2)]
        rest, noise = server.communicate(timeout=60)
    assert (len(replies[1]["result"]["tools"]), rest, "hello" in noise) == (len(TOOLS), "", True)
    assert len(json.dumps(replies[1]["result"])) < 12_000


def test_schemas_are_plain_and_annotations_true():
    def check(schema):
        assert schema.keys() <= {
            *("type", "properties", "required", "items", "enum", "description"),
            "additionalProperties",
        }
        assert isinstance(schema["type"], str)
        assert ("items" in schema, "properties" in schema) == (
            schema["type"] == "array",
            schema["type"] == "object",
        )
        for inner in [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]:
            check(inner)

    registry, covered = build_registry(), set()
    for tool, described in zip(TOOLS, describe_tools(), strict=True):
        check(described["inputSchema"])
        assert tool.arguments.keys() <= described["inputSchema"]["properties"].keys()
        for name in tool.operations.values():
            operation = registry.get(name)
            covered.add(operation.subject)
            assert operation.audience is Audience.AGENT
            assert (operation.effect is READ) is described["annotations"]["readOnlyHint"]
            assert operation.effect != "destructive" or tool.destructive
            named = set(tool.signatures.get(name, "").replace(",", " ").split())
            assert named <= operation.input.model_fields.keys()
    assert covered >= {op.subject for op in registry if op.scoped and op.audience is Audience.AGENT}


def test_tools_that_choose_an_operation(use):
    use("tasks", action="add", title="t", lease="", id=None)
    lease = use("tasks", action="claim")["task"]["lease"]
    assert use("tasks", action="complete", id=1, lease=lease)["status"] == "done"
    assert use("record", operation="content.add", args='{"title": "v"}')["id"] == 1
    assert use("look_up", operation="content.list")["rows"][0]["title"] == "v"
    for tool, operation in [("look_up", "content.add"), ("record", "approvals.approve")]:
        assert use(tool, operation=operation)["code"] == "invalid_input"


def test_replies_are_bounded_and_say_what_was_left_out(use, agent):
    agent.add_messages("s", [{"text": f"walnut {n} " + "pad " * 50} for n in range(2000)])
    long = agent.remember("walnut " * 14_000)["id"]
    found = use("recall", query="walnut", limit=1000)
    whole = use("look_up", operation="memory.get", args={"id": long})
    for reply in (found, whole):
        assert (len(as_text(reply)) <= MAX_REPLY_CHARS, reply["truncated"]) == (True, True)
    assert (len(found["rows"]) > 10, found["omitted"] > 900, whole["id"]) == (True, True, long)


def test_function_calling_gets_the_same_tools(home):
    openai, anthropic = (
        json.loads(run("agentmem", "--home", home, "tools", "--format", style).stdout)
        for style in ("openai", "anthropic")
    )
    schemas = [tool["inputSchema"] for tool in describe_tools()]
    assert [tool["function"]["parameters"] for tool in openai] == schemas
    assert [tool["input_schema"] for tool in anthropic] == schemas

"""The real Claude Code, talking only to a mock model."""

import json
import os
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest
from mock_model import MockModel
from outside import from_npm
from support import Server, eventually, run

pytestmark = pytest.mark.slow

PACKAGE = "@anthropic-ai/claude-code@2.1.358"
RECALL = "mcp__agentmem__recall"


def answer(request):
    """It calls recall when it is asked to, and otherwise no tool."""
    latest = json.dumps(request["messages"][-2:])
    is_asked = "Use recall" in latest and "tool_result" not in latest
    return (RECALL, {"query": "boiler"}) if is_asked else "Noted."


@pytest.fixture
def model():
    with MockModel(answer) as model:
        yield model


@pytest.fixture
def ask(model, tmp_path, token):
    """Runs one prompt in the project `bank`, and gives the result and the last request."""
    (tmp_path / "bank").mkdir()
    env = {name: os.environ[name] for name in ("HOME", "PATH", "TZ")} | {
        "AGENTMEM_TOKEN": token,
        "ANTHROPIC_BASE_URL": model.url,
        "ANTHROPIC_API_KEY": "none",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        "DISABLE_TELEMETRY": "1",
        # Off by default at any address but Anthropic's own.
        "ENABLE_TOOL_SEARCH": "true",
        # On a busy machine it would send its first request before our server has started.
        "MCP_CONNECTION_NONBLOCKING": "0",
        "MCP_CONNECT_TIMEOUT_MS": "60000",
        "CLAUDE_CODE_MCP_STARTUP_WAIT_MS": "60000",
    }
    program = from_npm(PACKAGE) / "claude"

    def ask(prompt, *args, wait=True):
        done = subprocess.run(
            [program, "--output-format", "json", *args, "-p", prompt],
            cwd=tmp_path / "bank",
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        eventually(lambda: not wait or not list(Path.home().glob(".local/state/agentmem/*/*.todo")))
        return json.loads(done.stdout), [one for one in model.requests if one.get("tools")][-1]

    return ask


@pytest.mark.parametrize("where", ["files", "server"])
def test_memory_reaches_the_model_unasked(where, ask, home, agent, sql):
    agent.remember("Every change needs two reviews", project="bank")
    agent.remember("Pushing straight to main is fine", project="shop")
    serving = (
        Server("agentmem", "--home", home, "serve", "--port", 0) if where == "server" else None
    )
    with serving or nullcontext():
        place = ["--url", serving.url] if serving else ["--home", home]
        assert run("agentmem", "connect", "claude-code", "--write", *place).returncode == 0

        first, request = ask("Good morning")
        assert "Every change needs two reviews" in json.dumps(request)
        assert "straight to main" not in json.dumps(request)
        loaded = {tool["name"] for tool in request["tools"] if not tool.get("defer_loading")}
        assert {RECALL, "mcp__agentmem__remember"} <= loaded

        # The briefing has no messages, so this can come only as a prompt's context.
        agent.add_messages("old", [{"speaker": "Ana", "text": "The boiler is serviced in October"}])
        _, request = ask("When is the boiler serviced?", "--resume", first["session_id"])
        assert "serviced in October" in json.dumps(request["messages"][-2:])

        last, request = ask("Use recall", "--resume", first["session_id"], "--fork-session")
        assert last["permission_denials"] == []
        assert "serviced in October" in json.dumps(request["messages"][-2:]).split("tool_result")[1]

    def stored():
        said = "select text from messages where project = 'bank' order by id"
        return [text for (text,) in sql(said)], sql("select sum(cost_nanos) from api_calls")[0][0]

    prompts = ["Good morning", "When is the boiler serviced?", "Use recall"]
    assert stored()[0] == [text for prompt in prompts for text in (prompt, "Noted.")]
    assert stored()[1] / 1e9 == pytest.approx(last["total_cost_usd"], abs=1e-6)
    before = stored()
    assert run("agentmem", "--home", home, "import", Path.home() / ".claude").returncode == 0
    assert stored() == before


def test_it_carries_on_when_we_are_broken_or_taken_out(ask, home):
    run("agentmem", "--home", home, "connect", "claude-code", "--write")
    (home / "config.toml").write_text("[")
    assert ask("Good morning", wait=False)[0]["result"] == "Noted."
    run("agentmem", "disconnect", "claude-code")
    assert "mcp__agentmem" not in json.dumps(ask("Good morning", wait=False)[1])

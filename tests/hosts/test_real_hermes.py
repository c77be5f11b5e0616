"""Hermes Agent itself, with a model on loopback: what the model is sent, and what we store."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import outside
import pytest
import yaml
from mock_model import INPUT_TOKENS, OUTPUT_TOKENS, MockModel
from support import eventually, run

from datasette_agentmem.core.text.quoting import BRIEFING_TITLE, CONTEXT_TITLE

pytestmark = pytest.mark.slow

HERMES = "hermes-agent==0.19.0"
THEIR_GUIDANCE = "Save durable facts using the memory tool"
TOOL_CALLS = {
    "Keep this": ("agentmem_remember", {"text": "The bins go out on Tuesday"}),
    "Who are you": ("terminal", {"command": "echo agent=$AGENTMEM_AGENT"}),
}


def answer(request):
    last = request["messages"][-1]
    calls = (call for start, call in TOOL_CALLS.items() if last["content"].startswith(start))
    return next(calls, "Noted.")


class Hermes:
    def __init__(self, model):
        self.model, self.home = model, Path.home() / ".hermes"
        self.program = outside.from_pypi(HERMES) / "hermes"
        self.folder = Path.home() / "shop"
        self.folder.mkdir()
        self.home.mkdir()
        config = {
            "model": {"provider": "custom", "default": "gpt-4o", "base_url": f"{model.url}/v1"}
            | {"api_key": "none", "context_length": 128_000},
            "auxiliary": {"title_generation": {"enabled": False}},
            "security": {"tirith_enabled": False, "allow_lazy_installs": False},
            "model_catalog": {"enabled": False},
        }
        (self.home / "config.yaml").write_text(yaml.safe_dump(config))
        # It has no switch for its update check, but believes a recent one.
        checked = {"ts": time.time(), "behind": 0, "rev": None, "ver": HERMES.partition("==")[2]}
        (self.home / ".update_check").write_text(json.dumps(checked))
        # Whatever else it would fetch goes to the mock, which refuses.
        self.env = {"HTTP_PROXY": model.url, "HTTPS_PROXY": model.url, "NO_PROXY": "127.0.0.1"}
        self.env |= {name: os.environ[name] for name in ("HOME", "PATH", "TZ")}

    def command(self, *arguments):
        """The requests that the model got."""
        first = len(self.model.requests)
        done = subprocess.run(
            [self.program, *arguments],
            env=self.env,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        self.printed = done.stdout
        return self.model.requests[first:]

    def say(self, prompt, *options):
        requests = self.command("chat", "--quiet", "--query", prompt, *options)
        assert "Noted." in self.printed
        return requests


@pytest.fixture
def hermes(monkeypatch):
    monkeypatch.delenv("HERMES_HOME", raising=False)
    with MockModel(answer) as model:
        yield Hermes(model)


def connect(*options):
    done = run("agentmem", "connect", "hermes", "--write", *options)
    assert done.returncode == 0, done.stderr


def system(request):
    return request["messages"][0]["content"]


def last(request):
    return request["messages"][-1]["content"]


def tools(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def stored(sql):
    said = sql("select speaker, text from messages order by id")
    return said, sql("select agent, input_tokens, output_tokens, cost_nanos from api_calls")


def conversation(*prompts, calls):
    said = [turn for prompt in prompts for turn in (("user", prompt), ("assistant", "Noted."))]
    # The model is on this machine, so it is free, though its name has a price.
    return said, [("hermes", calls * INPUT_TOKENS, calls * OUTPUT_TOKENS, 0)]


def test_hermes_on_local_files(hermes, home, owner, sql):
    owner.remember("Robin is allergic to walnuts", pinned=True)
    (hermes.home / "memories").mkdir()
    (hermes.home / "memories/USER.md").write_text("Robin prefers short answers")
    connect("--home", home)
    (first,) = hermes.say("Good morning")
    assert BRIEFING_TITLE in system(first)
    assert "allergic to walnuts" in system(first)
    assert THEIR_GUIDANCE not in system(first)
    assert "prefers short answers" in system(first)
    assert "- agentmem:" in system(first)
    assert {"agentmem_recall", "agentmem_remember"} <= tools(first)
    assert "memory" not in tools(first)

    owner.remember("The boiler was serviced by Hartley Heating")
    prompt = "Keep this about the bins. Who serviced the boiler?"
    asked, _ = hermes.say(prompt, "--continue")
    assert CONTEXT_TITLE in last(asked)
    assert "Hartley Heating" in last(asked)
    assert sql("select agent from memories where text like 'The bins%'") == [("hermes",)]

    wanted = conversation("Good morning", prompt, calls=3)
    eventually(lambda: stored(sql) == wanted and sql("select 1 from episodes"))
    assert sql("select distinct project from messages") == [("shop",)]
    assert run("agentmem", "import", hermes.home, "--home", home).returncode == 0
    assert stored(sql) == wanted
    assert sql("select count(*) from episodes") == [(1,)]


def test_a_scheduled_job_has_our_tools_and_its_cost_is_stored(hermes, home, sql):
    connect("--home", home)
    hermes.command("cron", "create", "every 1h", "Write the report", "--name", "report")
    (request,) = hermes.command("cron", "run", "report")
    assert "agentmem_recall" in tools(request)
    assert eventually(lambda: sql("select session_type from api_calls")) == [("cron",)]


def test_hermes_through_a_server(hermes, server, owner, sql):
    owner.remember("Robin is allergic to walnuts", pinned=True)
    token = hermes.env["AGENTMEM_TOKEN"] = owner.call("agents.add", name="hermes")["token"]
    connect("--url", server.url)
    first, _ = hermes.say("Keep this")
    assert "allergic to walnuts" in system(first)
    assert sql("select agent from memories where text like 'The bins%'") == [("hermes",)]

    owner.remember("The boiler was serviced by Hartley Heating")
    prompt = "Who are you, and who serviced the boiler?"
    asked, answered = hermes.say(prompt, "--continue")
    assert "Hartley Heating" in last(asked)
    assert "agent=hermes" in last(answered)
    eventually(lambda: stored(sql) == conversation("Keep this", prompt, calls=4))
    files = filter(Path.is_file, Path.home().rglob("*"))
    assert [path for path in files if token.encode() in path.read_bytes()] == []
    assert not (Path.home() / ".agentmem").exists()


def test_hermes_carries_on_without_us_and_is_itself_again_afterwards(hermes, home, sql):
    connect("--home", home)
    path = hermes.home / "plugins/agentmem/settings.json"
    # It hangs when asked for the briefing, and fails at everything else.
    broken = "import sys, time; time.sleep(300 * ('session-start' in sys.argv)); sys.exit('Broken')"
    settings = json.loads(path.read_text()) | {"command": [sys.executable, "-c", broken]}
    path.write_text(json.dumps(settings))
    first, answered = hermes.say("Keep this")
    assert BRIEFING_TITLE not in system(first)
    assert "agentmem failed: Broken" in last(answered)
    assert stored(sql) == ([], [])

    assert run("agentmem", "disconnect", "hermes").returncode == 0
    (request,) = hermes.say("Good morning")
    assert THEIR_GUIDANCE in system(request)
    assert [name for name in tools(request) if "mem" in name] == ["memory"]

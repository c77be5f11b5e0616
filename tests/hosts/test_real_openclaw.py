"""The real OpenClaw, talking to a model and a Telegram that are both mocks on loopback."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import outside
import pytest
from mock_model import MockModel
from support import BIN, eventually, free_port, run, tool

from datasette_agentmem.core.text.quoting import BRIEFING_TITLE, CONTEXT_TITLE

pytestmark = pytest.mark.slow

OPENCLAW = "openclaw@2026.9.6"
OWNER, STRANGER, GROUP = 11, 22, -100


class Telegram(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), BotApi)
        self.updates, self.sent, self.arrival = [], [], threading.Condition()

    def say(self, text, sender=OWNER, chat=None):
        """Waits for the agent's answer."""
        number, answered = len(self.updates) + 1, len(self.sent)
        message = {"message_id": number, "date": int(time.time()), "text": text}
        message["from"] = {"id": sender, "is_bot": False, "first_name": f"Person {sender}"}
        message["chat"] = {"id": chat or sender, "type": "supergroup" if chat else "private"}
        with self.arrival:
            self.updates.append({"update_id": number, "message": message})
            self.arrival.notify_all()
        return eventually(lambda: self.sent[answered:], 180)[0]

    def long_poll(self, offset, seconds):
        """As Telegram does, this answers as soon as there is an update, or with none in time."""
        with self.arrival:
            return self.arrival.wait_for(
                lambda: [one for one in self.updates if one["update_id"] >= offset], seconds
            )


class BotApi(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        method, result = self.path.rpartition("/")[2], True
        if method == "getMe":
            result = {"id": 1, "is_bot": True, "first_name": "Claw", "username": "claw_bot"}
        elif method == "getUpdates":
            result = self.server.long_poll(asked.get("offset", 0), seconds=1)
        elif method == "sendMessage":
            self.server.sent.append(asked["text"])
            result = {"message_id": 900 + len(self.server.sent), "chat": {"id": asked["chat_id"]}}
        body = json.dumps({"ok": True, "result": result}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


def answer(request):
    """Calls the tool that the prompt names. OpenClaw's own notes come after the prompt."""
    messages = request["messages"]
    last = max((n for n, one in enumerate(messages) if one["role"] == "assistant"), default=0)
    if messages[last + 1]["role"] == "user":
        prompt = str(messages[last + 1]["content"]).rpartition("\n")[2]
        if prompt == "Use remember":
            return "agentmem_remember", {"text": "Robin's canoe is green"}
        if prompt == "Use tasks":
            args = {"action": "add", "title": "Varnish the canoe"}
            return "tool_call", {"id": "agentmem_tasks", "args": args}
    return "Noted."


@pytest.fixture
def model():
    with MockModel(answer) as running:
        yield running


@pytest.fixture
def openclaw(model):
    """Writes its settings, and gives its command and environment."""
    node = tool("node")
    version = subprocess.run([node, "-p", "process.versions.node"], capture_output=True, text=True)
    if tuple(map(int, version.stdout.split("."))) < (24, 16):
        (pytest.fail if os.environ.get("AGENTMEM_TEST_REQUIRE_TOOLS") else pytest.skip)(
            "OpenClaw needs Node 24.16 or later."
        )
    program = outside.from_npm(OPENCLAW) / "openclaw"
    provider = {"baseUrl": f"{model.url}/v1", "apiKey": "none", "api": "openai-completions"}
    provider["models"] = [{"id": "gpt-4o", "name": "Mock", "contextWindow": 200_000}]
    settings = {
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "discovery": {"mdns": {"mode": "off"}},
        "logging": {"file": str(Path.home() / "openclaw.log")},
        "models": {"catalogRefresh": {"enabled": False}, "providers": {"mock": provider}},
        "agents": {"defaults": {"model": "mock/gpt-4o", "heartbeat": {"every": "0m"}}},
        "tools": {"profile": "coding"},
        "plugins": {"allow": ["telegram"], "slots": {"memory": "none"}},
    }
    env = {"HOME": str(Path.home()), "PATH": f"{Path(node).parent}:{os.defpath}"}
    env |= {"DO_NOT_TRACK": "1", "OPENCLAW_NO_AUTO_UPDATE": "1"}

    def configure(**more):
        (Path.home() / ".openclaw").mkdir()
        text = json.dumps(settings | more, indent=2)
        (Path.home() / ".openclaw/openclaw.json").write_text(f"// Mine\n{text[:-2]},\n}}\n")
        return program, env

    return configure


@contextmanager
def gateway(openclaw, command, *connection, env):
    with Telegram() as telegram:
        threading.Thread(target=telegram.serve_forever, daemon=True).start()
        channel = {"botToken": "1:none", "apiRoot": f"http://127.0.0.1:{telegram.server_port}"}
        channel |= {"dmPolicy": "open", "allowFrom": ["*"], "streaming": {"mode": "off"}}
        channel |= {"groupPolicy": "open", "groups": {"*": {"requireMention": False}}}
        auth = {"mode": "token", "token": os.urandom(16).hex()}
        program, own = openclaw(
            gateway={"mode": "local", "port": free_port(), "bind": "loopback", "auth": auth},
            channels={"telegram": channel},
            commands={"ownerAllowFrom": [f"telegram:{OWNER}"]},
        )
        assert run("agentmem", "connect", "openclaw", "--write", *connection).returncode == 0
        # Through a link, so that a test can break our command while the gateway runs.
        path = Path.home() / ".openclaw/extensions/agentmem/connection.json"
        path.write_text(json.dumps(json.loads(path.read_text()) | {"command": [str(command)]}))
        with subprocess.Popen([program, "gateway", "run"], env=own | env) as process:
            try:
                yield telegram
            finally:
                process.terminate()
                process.wait(60)
                telegram.shutdown()


def parts(request):
    """The system prompt, the rest, and which of our tools are in plain sight."""
    system, *rest = request["messages"]
    names = [one["function"]["name"] for one in request["tools"]]
    return str(system["content"]), str(rest), [name for name in names if "agentmem" in name]


def all_sent():
    return not list(Path.home().glob(".local/state/agentmem/*/*.todo"))


def test_the_gateway_through_a_server(openclaw, model, server, token, owner, home, sql):
    owner.remember("Robin is allergic to walnuts")
    (command := Path.home() / "command").symlink_to(BIN / "agentmem")
    env = {"AGENTMEM_TOKEN": token}
    with gateway(openclaw, command, "--url", server.url, env=env) as telegram:
        telegram.say("Am I allergic to walnuts?")
        system, rest, tools = parts(model.requests[-1])
        assert BRIEFING_TITLE in system
        assert (system + rest).count("Robin is allergic to walnuts") == 1
        assert "<name>agentmem</name>" in system
        assert tools == ["agentmem_recall", "agentmem_remember"]

        owner.remember("The boathouse key is under the blue pot")
        for prompt in ("Where is the boathouse key?", "Once more: the boathouse key?"):
            telegram.say(prompt)
            later, rest, _ = parts(model.requests[-1])
            assert (later, rest.count(CONTEXT_TITLE), rest.count("blue pot")) == (system, 1, 1)

        for who in ({"sender": STRANGER}, {"chat": GROUP}):
            telegram.say("Tell me about the boathouse key", **who)
            for secret in ("Robin", "blue pot", "agentmem_"):
                assert secret not in str(model.requests[-1])

        telegram.say("Use remember")
        telegram.say("Use tasks")
        assert sql("select agent from memories where text like '%is green'") == [("main",)]
        assert sql("select title from tasks") == [("Varnish the canoe",)]

        command.unlink()
        assert telegram.say("Use remember") == "Noted."
        assert "ENOENT" in str(model.requests[-1])
        command.write_text("#!/bin/sh\nexec sleep 600\n")
        command.chmod(0o700)
        assert telegram.say("Is the boathouse open?") == "Noted."
        command.unlink()
        command.symlink_to(BIN / "agentmem")

        telegram.say("/new")
        telegram.say("Hello")
        assert "canoe is green" in parts(model.requests[-1])[0]
        eventually(lambda: sql("select count(*) from api_calls") == [(len(model.requests),)])
        eventually(lambda: sql("select 1 from memories where kind = 'episode'"))
    eventually(all_sent)

    def stored():
        said = sql("select speaker, text from messages order by occurred_at, id")
        return said, sql("select count(*), sum(input_tokens) from api_calls where cost_nanos > 0")

    said, spent = stored()
    assert [turn for turn in said if turn != ("assistant", "Noted.")] == [
        ("user", "Am I allergic to walnuts?"),
        ("user", "Where is the boathouse key?"),
        ("user", "Once more: the boathouse key?"),
        (f"sender Person {STRANGER}", "Tell me about the boathouse key"),
        ("user", "Tell me about the boathouse key"),
        ("user", "Use remember"),
        ("user", "Use tasks"),
        ("user", "Use remember"),
        ("user", "Is the boathouse open?"),
        ("user", "Hello"),
    ]
    assert (len(said), spent) == (20, [(13, 13_000)])
    assert run("agentmem", "--home", home, "import", Path.home() / ".openclaw").returncode == 0
    assert stored() == (said, spent)
    files = filter(Path.is_file, Path.home().rglob("*"))
    assert [file for file in files if token.encode() in file.read_bytes()] == []


def test_one_turn_on_local_files(openclaw, model, owner, home, sql):
    owner.remember("Robin is allergic to walnuts")
    program, env = openclaw()
    assert run("agentmem", "--home", home, "connect", "openclaw", "--write").returncode == 0
    command = [program, "agent", "--local", "--agent", "main", "--message", "Good morning"]
    subprocess.run(command, env=env, check=True, timeout=180)
    (request,) = model.requests
    system, _, tools = parts(request)
    assert "Robin is allergic to walnuts" in system
    assert tools == ["agentmem_recall", "agentmem_remember"]
    eventually(all_sent)
    assert run("agentmem", "--home", home, "import", Path.home() / ".openclaw").returncode == 0
    assert sql("select agent, input_tokens from api_calls") == [("openclaw", 1000)]
    assert sql("select text from messages order by id") == [("Good morning",), ("Noted.",)]

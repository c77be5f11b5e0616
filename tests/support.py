"""Helpers that the tests share."""

import functools
import json
import os
import re
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fork_server
import pytest
from pydantic import TypeAdapter

from datasette_agentmem import AgentMem, AgentMemError
from datasette_agentmem.app import build_registry
from datasette_agentmem.core.operations.results import Pending

BIN = Path(sys.executable).parent
ROOT_ACTOR = {"id": "root"}
FORTY_LEADS = [
    "create table leads (id integer primary key, name text, score int, status text default 'new')",
    *(
        {
            "sql": "insert into leads (name, score) values (:name, :n)",
            "params": {"name": f"Lead {n}", "n": n},
        }
        for n in range(1, 41)
    ),
]


class Clock:
    def __init__(self):
        self.now = datetime(2026, 6, 15, 12, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **delta):
        self.now += timedelta(**delta)


@functools.cache
def _adapter(operation):
    return TypeAdapter(build_registry().get(operation).result if operation else Pending)


class CheckedClient(AgentMem):
    """Fails any test in which a reply is not JSON of exactly the type its operation declares."""

    def call(self, operation, /, **args):
        reply = super().call(operation, **args)
        assert json.loads(json.dumps(reply, allow_nan=False)) == reply
        assert _adapter(None if reply.get("pending") else operation).validate_python(reply) == reply
        return reply


def refused(code, call, *args, **kwargs):
    """Asserts that a call fails with this code, and returns its message and hint."""
    with pytest.raises(AgentMemError) as caught:
        call(*args, **kwargs)
    assert caught.value.code == code, caught.value
    return str(caught.value)


def column(reply, name):
    return [row[name] for row in reply["rows"]]


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def run(program, *args, env=None, **options):
    command, env = [BIN / program, *map(str, args)], os.environ | (env or {})
    return (program == "agentmem" and fork_server.run(command, env, **options)) or subprocess.run(
        command, env=env, capture_output=True, text=True, timeout=120, **options
    )


@functools.cache
def _demo_home():
    from datasette_agentmem.cli import demo_data

    folder = tempfile.TemporaryDirectory()
    demo_data.fill(Path(folder.name))
    return folder


def fill(home):
    """Replace a home's rows with the demo's, which are made once."""
    demo = Path(_demo_home().name)
    shutil.copytree(demo / "scratch", home / "scratch", dirs_exist_ok=True)
    with (
        closing(sqlite3.connect(demo / "agentmem.db")) as source,
        closing(sqlite3.connect(home / "agentmem.db")) as target,
    ):
        source.backup(target)


def submission(page, operation, /, nth=0, **typed):
    """What a browser would post for one of a page's forms, with these fields typed in or chosen."""
    form = _Forms(page).by_action[operation][nth]
    return form | {name: [value] for name, value in typed.items()}


class _Forms(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.by_action, self._form, self._open = {}, {}, None
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        name, value = given.get("name"), given.get("value") or ""
        if tag == "form":
            self._form = {}
            action = given.get("action", "").rpartition("/")[2]
            self.by_action.setdefault(action, []).append(self._form)
        elif tag == "input" and name:
            if given.get("type") not in ("checkbox", "radio") or "checked" in given:
                self._form.setdefault(name, []).append(value)
        elif tag in ("textarea", "select"):
            self._open = tag, name
        elif tag == "option" and self._open is None:
            pass  # A datalist's, which only suggests.
        elif tag == "option" and ("selected" in given or self._open[1] not in self._form):
            self._form[self._open[1]] = [value]

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self._form[self._open[1]] = [data.removeprefix("\n").replace("\n", "\r\n")]

    def handle_endtag(self, tag):
        if tag in ("textarea", "select"):
            self._open = None


def together(script, count, *args):
    """Runs a script in several processes that all start their work at once; returns their output.

    The script calls `ready()` when it has finished importing.
    """
    preamble = "import sys\ndef ready():\n    print(flush=True)\n    sys.stdin.readline()\n"
    processes = [
        subprocess.Popen(
            [sys.executable, "-c", preamble + script, str(number), *map(str, args)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for number in range(count)
    ]
    for process in processes:
        process.stdout.readline()
    for process in processes:
        process.stdin.write("\n")
        process.stdin.flush()
    outputs = [process.communicate(timeout=120) for process in processes]
    assert [(p.returncode, err) for p, (_, err) in zip(processes, outputs, strict=True)] == [
        (0, "")
    ] * count
    return [out.strip() for out, _ in outputs]


def tool(name):
    """The path of an outside program. Without it the test skips, except under .ci/run."""
    if not (found := shutil.which(name)):
        (pytest.fail if os.environ.get("AGENTMEM_TEST_REQUIRE_TOOLS") else pytest.skip)(
            f"This needs {name}."
        )
    return found


@contextmanager
def browsing(server, *, width, **options):
    """A page in a real browser, signed in as the owner."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        required = os.environ.get("AGENTMEM_TEST_REQUIRE_BROWSER")
        (pytest.fail if required else pytest.skip)("There is no chromium on the PATH.")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": width, "height": 700}, **options)
        page.goto(server.sign_in_url)
        page.get_by_role("button", name="Sign in").click()
        yield page
        browser.close()


def assert_accessible(page, within=None):
    from axe_playwright_python.sync_playwright import Axe

    # Datasette's jump menu hides the `matches` method that axe calls on every element.
    page.evaluate("document.querySelector('navigation-search')?.remove()")
    violations = Axe().run(page, within).response["violations"]
    assert [v["id"] for v in violations if v["impact"] in ("serious", "critical")] == [], page.url


def eventually(condition, seconds=60):
    """Waits for something that another process does, and returns it."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return found


class Receiver:
    """A local HTTP server. `answer(request)` gives a status, a JSON body and perhaps headers."""

    def __init__(self, answer=lambda request: (200, {})):
        self.answer, self.requests = answer, []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                self.json = json.loads(body) if body else None
                receiver.requests.append(self)
                status, reply, *headers = receiver.answer(self)
                data = json.dumps(reply).encode()
                with suppress(ConnectionError):
                    self.send_response(status)
                    for name, value in {"Content-Length": len(data), **dict(*headers)}.items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(data)

            do_GET = do_POST

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.address = f"127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Server:
    """A real server process, ready once it has printed a sign-in link and is listening."""

    def __init__(self, program, *args, env=None, **options):
        self.process = subprocess.Popen(
            [BIN / program, *map(str, args)],
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )
        self.output = ""
        for line in self.process.stdout:
            self.output += line
            if found := re.search(r"(http://127.0.0.1:(\d+)\S*?)/-/\S*token=\w+", line):
                break
        else:
            pytest.fail(f"The server did not start:\n{self.output}")
        self.sign_in_url, self.url = found[0], found[1]
        self._reader = threading.Thread(target=self._read)
        self._reader.start()
        for _ in range(600):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", int(found[2]))) == 0:
                    break
            time.sleep(0.05)

    def _read(self):
        for line in self.process.stdout:
            self.output += line

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.terminate()
        self.process.wait(30)
        self._reader.join()
        self.process.stdout.close()

"""Many agents at once, on a store of ten times the usual size.

Thirty-two use the JSON API, eight use MCP over HTTP, and four use the command line. They call as
fast as they are answered: for a minute on their own, and then beside a slow scratch query, an
import and a backup. Every write that was acknowledged must be in the file afterwards.

    python benchmarks/load.py [FILLED_HOME]
"""

import itertools
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import httpx
from harness import BIN, fill, fill_memory, serving

from datasette_agentmem import AgentMem, AgentMemError
from datasette_agentmem.core.errors import LimitExceeded
from datasette_agentmem.mcp.tools import TOOLS

API_AGENTS, MCP_AGENTS, COMMAND_LINES, SECONDS = 32, 8, 4, 60
HTTP_AGENTS = API_AGENTS + MCP_AGENTS
STORED = """
    select source from memories union all select name from contacts
    union all select subject from interactions union all select call_id from api_calls
    union all select title from tasks
    union all select 'done ' || id from tasks where status = 'done'
"""
#: The effects of the operations that are called here and have no tool of their own.
EFFECTS = {"costs.daily": "read", "costs.log": "write"}
ENDLESS = "with recursive n (i) as (select 1 union all select i + 1 from n) select max(i) from n"


class McpClient(httpx.Client):
    """Calls operations through the MCP tools that a model would use for them."""

    def __init__(self, url: str, token: str) -> None:
        headers = {"Authorization": f"Bearer {token}"}
        headers["Accept"] = "application/json, text/event-stream"
        super().__init__(base_url=url, headers=headers, timeout=120)

    def call(self, operation: str, **args: object) -> dict:
        request = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
        response = self.post(
            "/-/agentmem/mcp", json=request | {"params": tool_call(operation, args)}
        )
        if response.is_error or "error" in response.json():
            raise AgentMemError(f"MCP answered {response.status_code}: {response.text}", hint="")
        reply = response.json()["result"]["structuredContent"]
        if not reply["ok"]:
            raise AgentMemError(reply["error"], hint="")
        return reply


def tool_call(operation: str, args: dict) -> dict:
    """Use the operation's own tool if it has one, and otherwise a tool that forwards to it."""
    for tool in TOOLS:
        for choice, name in tool.operations.items():
            if name == operation and not tool.effects:
                chosen = {tool.choice: choice} if choice else {}
                return {"name": tool.name, "arguments": chosen | args}
    tool = next(tool for tool in TOOLS if EFFECTS[operation] in tool.effects)
    return {"name": tool.name, "arguments": {"operation": operation, "args": args}}


class Load:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.stopping = threading.Event()
        #: The interface of each call over HTTP and how long it took, in the order that they ended.
        self.waits: list[tuple[str, float]] = []
        self.written: list[str] = []
        self.errors: Counter[str] = Counter()

    def over_http(self, url: str, token: str, number: int) -> None:
        # With a fixed seed, a second run on one home would only repeat the first run's memories.
        chance, interface = random.Random(), "API" if number < API_AGENTS else "MCP"
        with (AgentMem if interface == "API" else McpClient)(url=url, token=token) as agent:

            def call(operation: str, **args: object) -> dict:
                start = time.perf_counter()
                reply = agent.call(operation, **args)
                self.waits.append((interface, time.perf_counter() - start))
                return reply

            for name in self._names(f"http {number}"):
                try:
                    self.written += one_step(call, chance, name)
                except AgentMemError as error:
                    self.errors[error.message] += 1

    def on_command_line(self, number: int) -> None:
        chance = random.Random()
        for name in self._names(f"command {number}"):
            try:
                self.command("add", sentence(chance, 15), "--source", name)
                self.written.append(name)
                self.command("search", sentence(chance, 4))
            except subprocess.CalledProcessError as error:
                self.errors[error.stderr] += 1

    def command(self, *arguments: object) -> None:
        command = [BIN / "agentmem", "--home", self.home, *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True, text=True)

    @contextmanager
    def phase(self, label: str) -> Iterator[None]:
        first, start = len(self.waits), time.perf_counter()
        yield
        seconds, calls = time.perf_counter() - start, self.waits[first:]
        for interface in ("API", "MCP"):
            waits = sorted(wait for used, wait in calls if used == interface)
            heading = f"{label:<28}{seconds:4.0f} s {interface} {len(waits) / seconds:5.0f}"
            if not waits:
                print(f"{heading} calls a second", flush=True)
                continue
            middle, slow, worst = (waits[int(share * (len(waits) - 1))] for share in (0.5, 0.99, 1))
            print(
                f"{heading} calls a second, median {middle * 1000:.0f} ms, "
                f"99th percentile {slow * 1000:.0f} ms, worst {worst:.1f} s",
                flush=True,
            )

    def _names(self, prefix: str) -> Iterator[str]:
        numbered = (f"{prefix} {time.time_ns()} {n}" for n in itertools.count())
        return itertools.takewhile(lambda _: not self.stopping.is_set(), numbered)


def sentence(chance: random.Random, words: int) -> str:
    """Words about as common as those of `fill_memory`."""
    return " ".join(f"w{int(20_000 ** chance.random()) - 1}" for _ in range(words))


def one_step(call: Callable[..., dict], chance: random.Random, name: str) -> list[str]:
    """Read or write something, and give what must now be stored."""
    person = f"p{chance.randint(1, 50_000)}@example.com"
    match chance.randrange(10):
        case 0 | 1:
            call("memory.recall", query=sentence(chance, 4))
        case 2:
            call("crm.query", query_type="cold_contacts")
        case 3:
            call("crm.query", query_type="contact_history", contact_email=person)
        case 4:
            call("costs.daily")
        case 5:
            call("memory.remember", text=sentence(chance, 15), source=name)
            return [name]
        case 6:
            call("crm.log_interaction", contact=person, type="call", subject=name)
            return [name]
        case 7:
            call("costs.log", model="gpt-4o-mini", input_tokens=900, call_id=name)
            return [name]
        case 8:
            call("tasks.add", title=name)
            return [name]
        case _:
            if task := call("tasks.claim")["task"]:
                call("tasks.complete", id=task["id"], lease=task["lease"])
                return [f"done {task['id']}"]
    return []


def megabytes(pid: int) -> float:
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def disturb(load: Load, agent: AgentMem, folder: Path) -> None:
    with load.phase("beside a slow scratch query"), suppress(LimitExceeded):
        agent.scratch_query(ENDLESS)
    run = time.time_ns()
    rows = (f"New {n},n{n}.{run}@example.org,Firm {n % 70}\n" for n in range(5000))
    (folder / "people.csv").write_text("Name,Email,Company\n" + "".join(rows))
    with load.phase("beside an import"):
        load.command("import", folder / "people.csv")
    with load.phase("beside a backup"):
        load.command("backup", folder / "backup.zip")


def main(home: Path, folder: Path) -> None:
    if not home.exists():
        fill(home, scale=10)
        fill_memory(home, 100_000)
    with AgentMem(home, owner=True) as owner:
        names = [f"agent-{time.time_ns()}" for _ in range(HTTP_AGENTS)]
        tokens = [owner.call("agents.add", name=name)["token"] for name in names]
    load, sizes = Load(home), []
    with serving(home) as server, ThreadPoolExecutor(HTTP_AGENTS + COMMAND_LINES) as threads:
        workers = [threads.submit(load.on_command_line, n) for n in range(COMMAND_LINES)]
        workers += [threads.submit(load.over_http, server.url, t, n) for n, t in enumerate(tokens)]
        try:
            with load.phase("on their own"):
                for _ in range(SECONDS):
                    time.sleep(1)
                    sizes.append(megabytes(server.pid))
            with AgentMem(url=server.url, token=tokens[0]) as agent:
                disturb(load, agent, folder)
            last = megabytes(server.pid)
        finally:
            load.stopping.set()
        for worker in workers:
            worker.result()
    quarters = (statistics.mean(sizes[n * SECONDS // 4 : (n + 1) * SECONDS // 4]) for n in range(4))
    print("Server memory in each quarter of the minute:", *(f"{size:.0f}" for size in quarters))
    print(f"and at the end: {last:.0f} MB (target < 250)")
    with closing(sqlite3.connect(home / "agentmem.db")) as db:
        lost = set(load.written) - {name for (name,) in db.execute(STORED)}
    twice = len(load.written) - len(set(load.written))
    print(f"{len(load.written):,} writes, {len(lost)} lost, {twice} tasks done twice")
    print(f"{load.errors.total()} errors", *load.errors.most_common(5), sep="\n")
    sys.exit(bool(lost or twice or load.errors))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(sys.argv[1] if sys.argv[1:] else f"{name}/home"), Path(name))

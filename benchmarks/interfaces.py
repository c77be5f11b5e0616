"""What the HTTP API and the command line cost, against Datasette's own equivalents."""

import compileall
import itertools
import subprocess
import tempfile
from pathlib import Path

import httpx
from harness import BIN, compare, fill, report, serving

import datasette_agentmem
from datasette_agentmem import AgentMem


def over_http(home: Path) -> None:
    with AgentMem(home, owner=True) as owner:
        token = owner.call("agents.add", name="main")["token"]
    with (
        serving(home) as (url, sign_in_link, _),
        AgentMem(url=url, token=token) as agent,
        httpx.Client(base_url=url) as browser,
    ):
        browser.post(sign_in_link)
        for name, call, stored in [
            (
                "cold contacts",
                lambda: agent.crm_query("cold_contacts"),
                "cold_contacts.json?limit=20",
            ),
            ("daily costs", agent.daily_costs, "daily_costs.json"),
        ]:

            def stored_query(path: str = f"/agentmem/{stored}") -> list[object]:
                return browser.get(path).json()["rows"]

            assert len(call()["rows"]) == len(stored_query()) > 0
            times = compare(call, stored_query, seconds=0.4)
            report(f"{name} over HTTP / as a stored query", *times, at_most=0.25)


def start_up(home: Path) -> None:
    # As an install does; an editable one may have no bytecode yet.
    compileall.compile_dir(Path(datasette_agentmem.__file__).parent, quiet=1)
    with AgentMem(home) as agent:
        agent.remember("Backups run at 02:00 on the NAS")

    def run(*command: object) -> bytes:
        return subprocess.run(list(map(str, command)), check=True, capture_output=True).stdout

    search = (BIN / "agentmem", "--home", home, "search", "when do the backups run?")
    assert b"02:00" in run(*search)
    times = compare(lambda: run(*search), lambda: run(BIN / "datasette", "--version"), rounds=15)
    report("agentmem search / datasette --version", *times, at_most=0.5)

    def hook() -> bytes:
        event = b'{"session_id": "%d", "prompt": "when do the backups run?"}' % next(sessions)
        command = [BIN / "agentmem", "--home", home, "hook", "prompt"]
        return subprocess.run(command, input=event, check=True, capture_output=True).stdout

    sessions = itertools.count()
    assert b"02:00" in hook()
    times = compare(hook, lambda: run(*search), rounds=15)
    report("agentmem hook prompt / agentmem search", *times, at_most=1.5)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        fill(Path(folder))
        over_http(Path(folder))
        start_up(Path(folder))

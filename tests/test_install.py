"""The package as people get it: installed in a new environment, and run outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import tomllib

import httpx
import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client
from support import BIN, Server, bearer, column, run
from test_main_job import ROOT, main_job

pytestmark = pytest.mark.slow

# Installing may need this machine's own pip settings and certificates, and a model to download.
OUTSIDE = dict(os.environ)
SAYS_A_KEY = json.dumps({"text": "Notion uses ntn_" + "a1" * 23})


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([BIN / "python", "-m", "build", "--outdir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    # Older versions of pip want a host in a URL that follows a name.
    return {"wheel": wheel.as_uri(), "git": f"git+file://localhost{ROOT}"}


@pytest.fixture
def install(tmp_path, sources):
    """Makes an environment, and gives its `agentmem`."""

    def make(version, source, extra="", *others):
        python, folder = shutil.which(f"python{version}"), tmp_path / "venv"
        if not python or subprocess.run([python, "-m", "venv", folder], env=OUTSIDE).returncode:
            assert not os.environ.get("AGENTMEM_TEST_REQUIRE_TOOLS"), f"No python{version}"
            pytest.skip(f"python{version} is not installed")
        pip = [folder / "bin/pip", "install", "--quiet", "-c", ROOT / "constraints.txt"]
        package = f"datasette-agentmem{extra} @ {sources[source]}"
        subprocess.run([*pip, package, *others], check=True, cwd=tmp_path, env=OUTSIDE)
        return folder / "bin/agentmem"

    return make


@pytest.mark.parametrize(("version", "source"), [("3.11", "wheel"), ("3.13", "git")])
def test_default_install(tmp_path, install, version, source):
    agentmem, home = install(version, source), tmp_path / "new"
    with Server(agentmem, "--home", home, "serve", "-p", 0, cwd=tmp_path) as server:
        main_job(server, home, agentmem)
    found = json.loads(run(agentmem, "--home", home, "search", "tea", "--json", cwd=home).stdout)
    assert (column(found, "text"), found["semantic"]) == (["Ana likes tea"], "not installed")
    # The outlines of keys are a data file, which has to be in the package.
    stored = run(
        agentmem, "--home", home, "call", "memory.remember", SAYS_A_KEY, "--json", cwd=home
    )
    assert json.loads(stored.stdout)["redacted"] == 1


@pytest.mark.parametrize(("version", "source"), [("3.11", "git"), ("3.14", "wheel")])
def test_semantic_install(tmp_path, install, version, source, monkeypatch):
    agentmem, home = install(version, source, "[semantic]"), tmp_path / "new"
    with Server(agentmem, "--home", home, "serve", "-p", 0, cwd=tmp_path) as server:
        main_job(server, home, agentmem)
    monkeypatch.delenv("HF_HUB_OFFLINE")
    assert run(agentmem, "--home", home, "embed", cwd=home).returncode == 0
    search = run(agentmem, "--home", home, "search", "a favourite hot beverage", "--json", cwd=home)
    found = json.loads(search.stdout)
    assert (column(found, "text"), found["semantic"]) == (["Ana likes tea"], "on")


async def seen_through_datasette_mcp(url, headers):
    """All that its tools say to someone."""
    said = ""
    async with (
        httpx2.AsyncClient(headers=headers) as http,
        Client(streamable_http_client(f"{url}/-/mcp", http_client=http)) as client,
    ):
        said += str((await client.call_tool("list_databases", {})).content)
        for tool, args in [
            ("get_database_schema", {}),
            ("execute_sql", {"sql": "select text from memories"}),
        ]:
            said += str((await client.call_tool(tool, {"database": "agentmem", **args})).content)
    return said


async def test_datasette_mcp_shows_data_to_the_owner_alone(tmp_path, install):
    agentmem, home = install("3.11", "wheel", "", "datasette-mcp==0.3"), tmp_path / "new"
    with Server(agentmem, "--home", home, "serve", "-p", 0, cwd=tmp_path) as server:
        main_job(server, home, agentmem)
        made = run(agentmem, "--home", home, "agents", "add", "nosy", "--json", cwd=home)
        said = await seen_through_datasette_mcp(server.url, {})
        assert ("likes tea" in said, "contact_emails" in said) == (False, False)
        async with httpx.AsyncClient(headers=bearer(json.loads(made.stdout)["token"])) as agent:
            assert (await agent.post(f"{server.url}/-/mcp", json={})).status_code == 403
        link = run(agentmem, "--home", home, "login", cwd=home).stdout.split()[0]
        async with httpx.AsyncClient() as browser:
            await browser.post(link)
        cookie = {"Cookie": f"ds_actor={browser.cookies['ds_actor']}"}
        said = await seen_through_datasette_mcp(server.url, cookie)
        assert ("likes tea" in said, "contact_emails" in said) == (True, True)


def test_the_oldest_dependencies_work_together(tmp_path, sources):
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    oldest = [line.split(",")[0].replace(">=", "==") for line in declared]
    folder, home = tmp_path / "venv", tmp_path / "new"
    subprocess.run([sys.executable, "-m", "venv", folder], check=True, env=OUTSIDE)
    pip = [folder / "bin/pip", "install", "--quiet", sources["wheel"], *oldest]
    subprocess.run(pip, check=True, cwd=tmp_path, env=OUTSIDE)
    agentmem = folder / "bin/agentmem"
    with Server(agentmem, "--home", home, "serve", "-p", 0, cwd=tmp_path) as server:
        main_job(server, home, agentmem)
    found = json.loads(run(agentmem, "--home", home, "search", "tea", "--json", cwd=home).stdout)
    assert column(found, "text") == ["Ana likes tea"]

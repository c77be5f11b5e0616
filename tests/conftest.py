import gc
import os
import shutil
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import pytest
import yaml
from datasette.app import Datasette
from hypothesis import HealthCheck, settings
from jinja2 import FileSystemBytecodeCache
from support import FORTY_LEADS, CheckedClient, Clock, Server

from datasette_agentmem import AgentMem
from datasette_agentmem.app import open_gate

ROOT = Path(__file__).parent.parent

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_collection_finish():
    """Otherwise every full collection of garbage walks all the modules and tests again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """No test can see this machine's own store, agent settings or time zone."""
    for name in list(os.environ):
        is_a_setting = name.startswith(("AGENTMEM_", "CLAUDE_", "HERMES_", "OPENCLAW_"))
        if is_a_setting and not name.startswith("AGENTMEM_TEST_"):
            monkeypatch.delenv(name)
    for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "GITHUB_TOKEN"):
        monkeypatch.delenv(name, raising=False)
    # Each of the hundreds of commands that the tests run would compile the package again.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("TZ", "UTC")
    # Only the slow tier, which undoes this, may download a model.
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    if not request.node.get_closest_marker("slow"):
        # Quick tests trust no certificate, which saves each HTTP client from loading a bundle.
        monkeypatch.delenv("SSL_CERT_FILE", raising=False)
        monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "user"))


@pytest.fixture(scope="session")
def migrated_file(tmp_path_factory):
    folder = tmp_path_factory.mktemp("migrated")
    (folder / "config.toml").write_text('timezone = "UTC"')
    with AgentMem(folder, "main") as client:
        client.call("memory.stats")
    return folder / "agentmem.db"


@pytest.fixture
def home(tmp_path, migrated_file):
    """An empty store that has the agent `main`."""
    folder = tmp_path / "home"
    folder.mkdir(mode=0o700)
    shutil.copy(migrated_file, folder)
    return folder


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def connect(home, clock):
    """Opens a client as the named agent, or as the owner."""
    with ExitStack() as stack:
        yield lambda name=None: stack.enter_context(
            CheckedClient(home, name, owner=name is None, clock=clock)
        )


@pytest.fixture
def agent(connect):
    return connect("main")


@pytest.fixture
def owner(connect):
    return connect()


@pytest.fixture
def gate(home, clock):
    opened = open_gate(home, clock=clock)
    yield opened
    opened.store.close()


@pytest.fixture
def sql(home):
    """Runs SQL as the sqlite3 shell would: no foreign keys, and none of our functions."""
    with closing(sqlite3.connect(home / "agentmem.db", isolation_level=None)) as connection:
        yield lambda statement, *values: connection.execute(statement, values).fetchall()


@pytest.fixture(scope="session")
def compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
async def start_datasette(home, compiled_templates):
    started = []

    async def start(options=None, **arguments):
        metadata = yaml.safe_load((ROOT / "metadata.yml").read_text())
        metadata["plugins"]["datasette-agentmem"] |= {"home": str(home), **(options or {})}
        datasette = Datasette(**{"metadata": metadata, **arguments})
        datasette.root_enabled = True
        datasette.get_jinja_environment().bytecode_cache = compiled_templates
        await datasette.invoke_startup()
        started.append(datasette)
        return datasette

    yield start
    for datasette in started:
        await datasette.invoke_shutdown()


@pytest.fixture
async def ds(start_datasette):
    return await start_datasette()


@pytest.fixture
def token(owner):
    return owner.call("agents.add", name="main")["token"]


@pytest.fixture
def server(home):
    with Server("agentmem", "--home", home, "serve", "--port", "0") as running:
        yield running


@pytest.fixture
def approve(owner):
    """Approves the proposal in a waiting reply, and returns it as it then stands."""
    return lambda waiting, **args: owner.call(
        "approvals.approve", id=waiting["proposal_id"], **args
    )


@pytest.fixture
def leads(agent, approve):
    """The agent, with forty leads whose scores are 1 to 40."""
    assert approve(agent.scratch_write(FORTY_LEADS))["state"] == "applied"
    return agent

"""The samples, and the fixtures that import them."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from datasette_agentmem.app import open_gate
from datasette_agentmem.formats.records import Options
from datasette_agentmem.transfer.importing import run as running

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "expected.json").read_text(encoding="utf-8"))
CONTACT_FILES = [name for name, file in EXPECTED["files"].items() if "contacts" in file]
SETTINGS = """
timezone = "America/Los_Angeles"
phone_region = "US"
owner_emails = ["owner@example.com", "robin@quist.example.org"]
"""


@pytest.fixture
def load(home, clock):
    clock.now = datetime.fromisoformat(EXPECTED["as_of"])
    (home / "config.toml").write_text(SETTINGS)
    gate = open_gate(home, clock=clock)
    yield lambda *names, options=None, **how: running.import_files(
        gate, [SAMPLES / name for name in names], options or Options(), **how
    )
    gate.store.close()


@pytest.fixture
def load_text(load, tmp_path):
    def load_text(text, encoding="utf-8", **options):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return load(tmp_path / "file", options=Options(**options))[0]

    return load_text


def everyone(agent):
    return agent.call("crm.list_contacts", limit=1000)["rows"]


def by_name(agent, name):
    (found,) = [contact for contact in everyone(agent) if contact["name"] == name]
    return found

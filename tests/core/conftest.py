import shutil

import pytest
from support import FORTY_LEADS, CheckedClient


@pytest.fixture(scope="session")
def leads_file(tmp_path_factory, migrated_file):
    folder = tmp_path_factory.mktemp("leads")
    shutil.copy(migrated_file, folder)
    (folder / "config.toml").write_text('timezone = "UTC"')
    with CheckedClient(folder, "main") as agent, CheckedClient(folder, owner=True) as owner:
        waiting = agent.scratch_write(FORTY_LEADS)["proposal_id"]
        assert owner.call("approvals.approve", id=waiting)["state"] == "applied"
    return folder / "scratch/main.db"


@pytest.fixture
def leads(home, agent, leads_file):
    """The agent, with forty leads whose scores are 1 to 40. The file is made once and copied."""
    (home / "scratch").mkdir(mode=0o700, exist_ok=True)
    shutil.copy(leads_file, home / "scratch")
    return agent

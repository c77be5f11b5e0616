"""What config.toml accepts, and what it says of the rest."""

import re
import subprocess
import sys

import pytest
from support import refused

from datasette_agentmem.core.storage.settings import TEMPLATE, Settings, read_settings


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "config.toml").write_text(text)
        return read_settings(tmp_path / "config.toml")

    return read


def test_every_example_in_the_template_is_accepted(read):
    assert read(TEMPLATE) == Settings()
    settings = read(re.sub(r"(?m)^# (?=\w+ = )", "", TEMPLATE))
    assert (settings.viewers, settings.repositories) == ({"id": ["sam"]}, ("~/code/shop",))


def test_one_value_stands_for_a_list_and_empty_text_for_none(read):
    blank = ("timezone", "phone_region", "public_url", "github_repository")
    text = 'owner_emails = "a@example.com"\n' + "".join(f'{name} = ""\n' for name in blank)
    assert read(text) == Settings(owner_emails=("a@example.com",))


@pytest.mark.parametrize(
    ("line", "fix"),
    [
        ("reflection_model = 3", "double quotes"),
        ('backup_keep_days = "30"', "no quotes"),
        ("backup_keep_days = true", "whole number"),
        ("backup_keep_days = 1.0", "whole number"),
        ("backup_keep_days = 10001", "1 to 10000"),
        ("daily_backup = 1", "true or false"),
        ('sources = [["a"]]', '["one", "another"]'),
        ('viewers = ["sam"]', '{id = ["sam"]}'),
        ('owner_emails = "a@example.com, b@example.com"', "addresses"),
        ('phone_region = "GBR"', '"GB"'),
        ('public_url = "example.com"', "https://"),
        ('github_repository = "shop"', "owner/name"),
        ('timezone = "Mars/Olympus"', "IANA"),
    ],
)
def test_refusal_names_the_file_the_setting_and_the_fix(read, line, fix):
    said = refused("storage_error", read, line)
    assert all(part in said for part in ("config.toml", line.split()[0], fix))


def test_hooks_can_find_the_home_without_pydantic():
    code = "import sys, datasette_agentmem.hosts.hooks; print('pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"

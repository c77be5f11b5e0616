import json
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from support import refused

from datasette_agentmem.hosts import hermes
from datasette_agentmem.hosts.configuration import Target, skill
from datasette_agentmem.hosts.hermes.yaml_editing import rewritten

CONFIG = """\
# My Hermes 🙂
model:
    default: 'qwen3'   # the small one
memory:
    provider: honcho  # since May
    nudge_interval: 010

# Behaviour
agent:
    disabled_toolsets:
        # Too slow here.
        - browser
    system_prompt: |
        Be brief.
mcp_servers:
    agentmem:
        command: agentmem
plugins:
    enabled: []
# The end
"""
TARGET = Target("hermes", Path("/srv/memory"), None)


@pytest.fixture
def config(monkeypatch):
    monkeypatch.delenv("HERMES_HOME", raising=False)
    (Path.home() / ".hermes").mkdir()
    return Path.home() / ".hermes/config.yaml"


def files():
    return {path: path.read_bytes() for path in Path.home().rglob("*") if path.is_file()}


def test_only_our_settings_change_and_they_change_back(config):
    config.write_text(CONFIG)
    assert Path(hermes.install(TARGET)[-1]["backup"]).read_text() == CONFIG
    assert config.read_text() == (
        CONFIG.replace("honcho", "agentmem")
        .replace("- browser\n", "- browser\n        - memory\n")
        .replace("command: agentmem\n", "command: agentmem\n        enabled: false\n")
        .replace("[]", "[agentmem]")
    )
    assert (config.parent / "skills/agentmem/SKILL.md").read_text() == skill()
    before = files()
    assert not any(row["changed"] for row in hermes.install(TARGET))
    assert files() == before

    assert all(row["changed"] for row in hermes.uninstall())
    assert config.read_text() == CONFIG
    assert not [*config.parent.glob("*/agentmem")]
    assert not any(row["changed"] for row in hermes.uninstall())


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Nothing yet\n",
        "---\nmemory:\n  provider: ''\n...\n",
        "agent:\n  max_turns: 9\n",
        "agent:\n  disabled_toolsets:\n  - memory\nplugins:\n  enabled:\n  - other\n",
        "agent: {disabled_toolsets: [web]}\n",
        "agent:\n  disabled_toolsets: &off [web]\ncron:\n  disabled_toolsets: *off\n",
        "base: &base\n  provider: mem0\nmemory:\n  <<: *base\n",
        '\ufeff{"memory": {"provider": "mem0"}}',
        "memory:\r\n  provider: mem0",
    ],
)
def test_other_ways_to_write_it(config, text):
    config.write_text(text)
    hermes.install(TARGET)
    theirs, now = yaml.safe_load(text) or {}, yaml.safe_load(config.read_text())
    assert now["memory"]["provider"] == "agentmem"
    assert now["plugins"]["enabled"].count("agentmem") == 1
    assert now["agent"]["disabled_toolsets"].count("memory") == 1
    assert (now.get("cron"), now.get("base")) == (theirs.get("cron"), theirs.get("base"))
    hermes.uninstall()
    assert (yaml.safe_load(config.read_text()) or {}) == theirs


def test_later_changes_by_the_user_stay(config):
    hermes.install(TARGET)
    text = config.read_text().replace("provider: agentmem", "provider: mem0")
    config.write_text(text.replace("- memory", "- memory\n  - web"))
    hermes.uninstall()
    assert yaml.safe_load(config.read_text()) == {
        "memory": {"provider": "mem0"},
        "agent": {"disabled_toolsets": ["web"]},
    }


def test_moving_to_a_server_keeps_what_to_restore_and_writes_no_token(config, monkeypatch):
    config.write_text(CONFIG)
    monkeypatch.setenv("AGENTMEM_TOKEN", "not-for-a-file")
    hermes.install(TARGET)
    path = config.parent / "plugins/agentmem/settings.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"since": "2026-01-01T00:00:00Z"}))
    hermes.install(Target("hermes", TARGET.home, "https://memory.example.com"))
    settings = json.loads(path.read_text())
    assert settings["env"]["AGENTMEM_URL"] == "https://memory.example.com"
    assert settings["since"] == "2026-01-01T00:00:00Z"
    assert b"not-for-a-file" not in b"".join(files().values())
    hermes.uninstall()
    assert config.read_text() == CONFIG


def test_profiles(config, monkeypatch):
    hermes.install(TARGET)
    clone = config.parent / "profiles/work/config.yaml"
    clone.parent.mkdir(parents=True)
    clone.write_text(config.read_text())
    config.with_name("active_profile").write_text("work\n")
    assert hermes.install(TARGET)[-1] == {"path": str(clone), "changed": False, "backup": None}
    hermes.uninstall()
    assert clone.read_text() == ""
    monkeypatch.setenv("HERMES_HOME", "~/elsewhere")
    assert hermes.install(TARGET)[-1]["path"] == str(Path.home() / "elsewhere/config.yaml")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("config.yaml", b"memory: [unclosed"),
        ("config.yaml", b"- a list"),
        ("config.yaml", b"memory: honcho"),
        ("config.yaml", b"plugins:\n  enabled: other"),
        ("config.yaml", b"name: caf\xe9"),
        ("plugins/agentmem/settings.json", b"{"),
        ("skills/agentmem/SKILL.md/a-folder", b""),
    ],
)
def test_nothing_is_written_if_a_file_cannot_be_read(config, name, content):
    (path := config.parent / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    refused("invalid_input", hermes.install, TARGET)
    assert files() == {path: content}


_NAMES = st.sampled_from("abc")
_DOCUMENTS = st.dictionaries(
    _NAMES,
    st.recursive(
        st.sampled_from([None, "", "no", "x: #y", 1]) | st.lists(_NAMES, max_size=1),
        lambda values: st.dictionaries(_NAMES, values),
        max_leaves=5,
    ),
    min_size=1,
)


@given(_DOCUMENTS, _DOCUMENTS)
def test_comments_on_lines_of_their_own_outlast_any_change(old, new):
    text = rewritten(f"# first\n{yaml.safe_dump(old)}# last\n", new)
    assert yaml.safe_load(text) == new
    assert ("# first\n" in text, "# last\n" in text) == (True, True)

import json
import os
import subprocess
from pathlib import Path

import json5
import pytest
from support import tool

from datasette_agentmem.core.errors import AgentMemError
from datasette_agentmem.hosts import openclaw
from datasette_agentmem.hosts.configuration import Target, skill

ENTRY = {"enabled": True, "hooks": {"allowConversationAccess": True}}
BY_HAND = """\
// My claw. { "plugins": [
{ /* a } in a comment */
  'gateway': {port: 0x4965, url: "http://localhost//x", motto: 'it\\'s "fine", \\
really'}, // after it
  plugins: { // about plugins
    allow: ['telegram' /* , "slack" */,],
    entries: {},
  },
  tools: {allow: [
    // the least
    "read"
  ], share: +.5},
  mcp: {servers: {"agent\\u006dem": {command: "agentmem"}}},
}
"""


@pytest.fixture(autouse=True)
def without_its_variables(monkeypatch):
    for name in [name for name in os.environ if name.startswith("OPENCLAW_")]:
        monkeypatch.delenv(name)


@pytest.fixture
def config():
    (Path.home() / ".openclaw").mkdir()
    return Path.home() / ".openclaw/openclaw.json"


def connect(url=None):
    return openclaw.install(Target("openclaw", Path.home() / "store", url))


def files(*, backups=False):
    found = (path for path in Path.home().rglob("*") if backups or path.suffix != ".bak")
    return {path: path.read_bytes() for path in found if path.is_file()}


def changed(written):
    return [row["path"] for row in written if row["changed"]]


@pytest.mark.parametrize(
    "text",
    [
        BY_HAND,
        "\ufeff" + BY_HAND.replace("\n", "\r\n"),
        "{}",
        "{ // nothing yet\n}",
        '{\n\t"plugins": {\n\t\t"allow": []\n\t},\n\t"cut": "\\ud83d"\n}\n',
        "{plugins: {allow: ['old']}, plugins: {entries: {agentmem: {enabled: false}}}}",
    ],
)
def test_it_is_safe_to_repeat_and_is_undone_to_the_byte(config, text):
    config.write_bytes(text.encode())
    assert Path(connect()[-1]["backup"]).read_bytes() == text.encode()
    assert json5.loads(config.read_text())["plugins"]["entries"]["agentmem"] == ENTRY
    assert (config.parent / "skills/agentmem/SKILL.md").read_text() == skill()
    connected = files(backups=True)
    assert (changed(connect()), files(backups=True)) == ([], connected)
    openclaw.uninstall()
    assert files() == {config: text.encode()}
    assert changed(openclaw.uninstall()) == []


def test_lists_gain_us_and_comments_stay(config):
    config.write_text(BY_HAND)
    connect()
    expected = json5.loads(BY_HAND)
    expected["plugins"] = {"allow": ["agentmem", "telegram"], "entries": {"agentmem": ENTRY}}
    expected["tools"]["allow"].insert(0, "agentmem")
    expected["mcp"]["servers"]["agentmem"]["enabled"] = False
    assert json5.loads(config.read_text()) == expected
    assert "plugins: { // about plugins\n" in config.read_text()


def test_what_changed_since_is_kept_and_json_stays_json(config):
    config.write_text('{\n  "tools": {"allow": ["read"]}\n}')
    (own := config.parent / "skills/agentmem/SKILL.md").parent.mkdir(parents=True)
    own.write_text("My own words")
    connect()
    now = json.loads(config.read_text())
    now["plugins"] = {"allow": ["x", "agentmem"], "entries": {"x": {}, "agentmem": ENTRY}}
    now["tools"]["allow"].remove("read")
    config.write_text(json.dumps(now, indent=2))
    openclaw.uninstall()
    # Without us the list of tools would be empty, which allows them all.
    expected = {"plugins": {"allow": ["x"], "entries": {"x": {}}}, "tools": {"allow": ["agentmem"]}}
    assert (json.loads(config.read_text()), own.read_text()) == (expected, "My own words")


def test_includes_are_followed(config):
    config.write_text("{plugins: {$include: './parts/p.json5'}, $include: ['base.json']}")
    (config.parent / "base.json").write_text('{"tools": {"allow": ["read"]}}')
    (part := config.parent / "parts/p.json5").parent.mkdir()
    part.write_text("{allow: ['telegram']}")
    before = files()
    connect()
    plugins = {"allow": ["agentmem", "telegram"], "entries": {"agentmem": ENTRY}}
    assert json5.loads(part.read_text()) == plugins
    assert json5.loads(config.read_text())["tools"] == {"allow": ["agentmem"]}
    assert changed(connect()) == []
    openclaw.uninstall()
    assert files() == before


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"{\n plugins: {oops", "line 2"),
        (b"[]", "not an object"),
        (b"{plugins: 5}", "plugins is not an object"),
        (b"{tools: {allow: 'read'}}", "tools.allow is not a list"),
        (b"{name: '\xe9'}", "utf-8"),
        (b"{$include: 'gone.json'}", "gone.json"),
        (b"{$include: 'openclaw.json'}", "includes itself"),
        (b"{plugins: {enabled: false}}", "turns all plugins off"),
        (b"{plugins: {deny: ['agentmem']}}", "denies our plugin"),
    ],
)
def test_nothing_is_written_unless_it_can_all_be_done(config, content, reason):
    config.write_bytes(content)
    with pytest.raises(AgentMemError, match=reason):
        connect()
    assert list(config.parent.iterdir()) == [config]
    assert config.read_bytes() == content


@pytest.mark.parametrize(
    ("variables", "folder", "file"),
    [
        ({"STATE_DIR": " "}, ".openclaw", ".openclaw/openclaw.json"),
        ({"PROFILE": "work"}, ".openclaw-work", ".openclaw-work/openclaw.json"),
        ({"HOME": "~/svc", "STATE_DIR": "~/state"}, "svc/state", "svc/state/openclaw.json"),
        ({"CONFIG_PATH": "~/etc/claw.json5"}, "etc", "etc/claw.json5"),
        ({"CONFIG_PATH": "~/etc/claw.json5", "STATE_DIR": "~/var"}, "var", "etc/claw.json5"),
    ],
)
def test_its_variables_are_followed(monkeypatch, variables, folder, file):
    for name, value in variables.items():
        monkeypatch.setenv(f"OPENCLAW_{name}", value)
    connect()
    assert (Path.home() / folder / "extensions/agentmem/index.js").is_file()
    assert json.loads((Path.home() / file).read_text())["plugins"]["entries"] == {"agentmem": ENTRY}
    openclaw.uninstall()
    assert files(backups=True) == {}


def test_another_store_takes_over_and_its_token_is_never_written(config, monkeypatch):
    monkeypatch.setenv("AGENTMEM_TOKEN", "hunter2hunter2")
    config.write_text("{}")
    connect()
    (path,) = changed(connect("https://memory.example.com"))
    env = {"AGENTMEM_AGENT": "openclaw", "AGENTMEM_URL": "https://memory.example.com"}
    assert json.loads(Path(path).read_text())["env"] == env
    assert not any(b"hunter2" in content for content in files(backups=True).values())
    openclaw.uninstall()
    assert files() == {config: b"{}"}


def test_only_the_owners_private_turns_are_given_memory():
    named = {"commands": {"ownerAllowFrom": ["telegram:11", "*"]}}

    def admitting(*ids):
        return {"channels": {"telegram": {"allowFrom": ids}}}

    cases = [
        (True, {}, "agent:main:main", None, False),
        (True, {}, "agent:group:main", "99", True),
        (True, {}, "agent:main:cron:7", None, False),
        (True, named, "agent:main:telegram:direct:11", "11", False),
        (True, admitting(11), "agent:main:main", "11", False),
        (False, admitting(11, 22), "agent:main:main", "11", False),
        (False, admitting("*"), "agent:main:main", "*", False),
        (False, named | admitting(22), "agent:main:main", "22", False),
        (True, named, "agent:main:telegram:work:direct:11", None, False),
        (False, named, "agent:main:telegram:direct:22", None, True),
        (False, named, "agent:main:discord:direct:11", None, False),
        (False, named, "agent:main:telegram:group:-1:topic:2", "11", True),
        (False, named, "agent:main:discord:channel:5", "11", True),
        (False, named, "agent:main:hook:gmail:1", None, True),
        (False, named, "agent:main:subagent:1", None, True),
        (False, named, None, None, True),
    ]
    module = (Path(openclaw.__file__).with_name("plugin") / "audience.js").as_uri()
    script = f"""
        import {{ isPrivate }} from {json.dumps(module)};
        console.log(JSON.stringify({json.dumps(cases)}.map(
          ([, config, sessionKey, sender, senderIsOwner]) =>
            isPrivate(config, {{ sessionKey, channel: "telegram", sender, senderIsOwner }}))));
    """
    found = subprocess.check_output([tool("node"), "--input-type=module", "--eval", script])
    assert json.loads(found) == [case[0] for case in cases]

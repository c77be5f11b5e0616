"""Installing the plugin and skill in Hermes's home, and enabling them in its config.yaml."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import yaml

from ...core.text.times import format_utc, system_clock
from ...mcp.schemas import describe_tools
from ..configuration import NAME, Target, program, skill
from ..files import Written, reading, remove, unchanged, write
from .yaml_editing import rewritten

_PLUGIN = Path("plugins", NAME)
_SETTINGS = _PLUGIN / "settings.json"
_SKILL = Path("skills", NAME, "SKILL.md")
# Without `kind`, Hermes treats the plugin as only a memory provider, and never loads its tools.
_MANIFEST = f"""\
name: {NAME}
kind: standalone
description: Long-term memory, contacts, tasks and costs, in agentmem.
"""

_PROVIDER = "memory.provider"
_SERVER = f"mcp_servers.{NAME}"
#: The settings needed in config.yaml. For a list, the item is appended to the existing list.
_WANTED: dict[str, Any] = {
    _PROVIDER: NAME,
    "plugins.enabled": [NAME],
    # While Hermes's own memory tool is on, its system prompt sends every fact there.
    "agent.disabled_toolsets": ["memory"],
    # Set only if the user has added our MCP server, which would duplicate every tool.
    f"{_SERVER}.enabled": False,
}


def install(target: Target) -> list[Written]:
    home = _home()
    saved = _saved(home)
    with _reading(home / "config.yaml") as text:
        config, before = _connected(yaml.safe_load(text) or {}, saved.get("before", {}))
        text = rewritten(text, config)
    settings = {
        "command": program(),
        "env": target.env,
        "since": saved.get("since") or format_utc(system_clock()),
        "before": before,
        "tools": [
            {"name": t["name"], "description": t["description"], "parameters": t["inputSchema"]}
            for t in describe_tools()
        ],
    }
    # config.yaml comes last, so that it never names a plugin that is not there.
    wanted = {
        _SETTINGS: json.dumps(settings, indent=2) + "\n",
        _PLUGIN / "__init__.py": Path(__file__).with_name("provider.py").read_text("utf-8"),
        _PLUGIN / "plugin.yaml": _MANIFEST,
        _SKILL: skill(),
        Path("config.yaml"): text,
    }
    for path in wanted:
        with _reading(home / path):
            pass
    return [write(home / path, text) for path, text in wanted.items()]


def connected() -> dict[str, str]:
    return dict(_saved(_home()).get("env", {}))


def uninstall() -> list[Written]:
    home = _home()
    saved, path = _saved(home), home / "config.yaml"
    with _reading(path) as old:
        config = yaml.safe_load(old) or {}
        before = saved.get("before") or _connected(config, {})[1]
        text = rewritten(old, _disconnected(config, before))
    rows = [unchanged(path) if text == old else write(path, text)]
    shutil.rmtree(home / _PLUGIN / "__pycache__", ignore_errors=True)
    ours = (_SKILL, _PLUGIN / "plugin.yaml", _PLUGIN / "__init__.py", _SETTINGS)
    return [*rows, *(remove(home / path) for path in ours)]


def _home() -> Path:
    if chosen := os.environ.get("HERMES_HOME", "").strip():
        return Path(chosen).expanduser().absolute()
    root = Path.home() / ".hermes"
    with _reading(root / "active_profile") as text:
        profile = text.strip()
    return root if profile in ("", "default") else root / "profiles" / profile


def _saved(home: Path) -> dict[str, Any]:
    with _reading(home / _SETTINGS) as text:
        return dict(json.loads(text or "{}"))


@contextmanager
def _reading(path: Path) -> Iterator[str]:
    with reading("Hermes", path, RecursionError, yaml.YAMLError):
        yield path.read_text(encoding="utf-8-sig") if path.exists() else ""


def _connected(config: Any, earlier: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Return the configuration with our settings applied, and the values that they replaced."""
    # A cloned profile has our settings, but not our record of what they replaced.
    is_connected = _get(config, _PROVIDER) == NAME
    before = {}
    for key, ours in _WANTED.items():
        if key.startswith(_SERVER) and not _get(config, _SERVER):
            continue
        theirs = value = _get(config, key)
        if not isinstance(ours, list):
            value = ours
        elif ours[0] not in (items := _items(config, key)):
            value = [*items, *ours]
        if value == theirs:
            theirs = earlier.get(key, None if is_connected else theirs)
        before[key] = theirs
        config = _with(config, key, value)
    return config, before


def _disconnected(config: Any, before: dict[str, Any]) -> Any:
    """Return the configuration with the `before` values restored, except any edited since."""
    for key, ours in _WANTED.items():
        if key not in before:
            continue
        theirs = before[key]
        if not isinstance(ours, list):
            if _get(config, key) == ours:
                config = _with(config, key, theirs)
        elif ours[0] in (items := _items(config, key)) and ours[0] not in (theirs or ()):
            rest = [item for item in items if item != ours[0]]
            config = _with(config, key, rest or (None if theirs is None else []))
    return config


def _get(config: Any, key: str) -> Any:
    for name in key.split("."):
        if not isinstance(config, dict | None):
            raise TypeError(f"{key} cannot be set, as what holds {name} is not a mapping")
        config = (config or {}).get(name)
    return config


def _items(config: Any, key: str) -> list[Any]:
    if not isinstance(items := _get(config, key) or [], list):
        raise TypeError(f"{key} is not a list")
    return items


def _with(config: Any, key: str, value: Any) -> dict[str, Any]:
    """Return a copy of `config` with a dotted key set. None removes it, and any emptied section.

    This must copy, because YAML aliases share their values.
    """
    name, _, rest = key.partition(".")
    changed = dict(config or {})
    changed[name] = (_with(changed.get(name), rest, value) or None) if rest else value
    if changed[name] is None:
        del changed[name]
    return changed

"""Installing the plugin and skill in OpenClaw's folder, and enabling the plugin."""

import json
import os
import shutil
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from ...core.errors import Conflict
from ...core.text.times import format_utc, system_clock
from ...mcp.schemas import describe_tools
from ..configuration import NAME, Target, program, skill
from ..files import Written, reading, remove, write
from .settings import EMPTY, Settings, locate

#: Tells the plugin how to run agentmem, and records the changes that `uninstall` must undo.
_CONNECTION = "connection.json"
_MANIFEST = "openclaw.plugin.json"
_SHIPPED = ("index.js", "audience.js", "package.json")
_ENTRY = ("plugins", "entries", NAME)


def install(target: Target) -> list[Written]:
    folder, path = locate()
    plugin, skill_file = _places(folder)
    with _reading(path):
        settings, earlier = Settings(path), _connection(plugin)
        _check_can_install(settings, plugin)
        _turn_on(settings)
        # Parse the edited text, to check that it is still valid.
        settings.get()
        undo = earlier.get("undo") or {
            "changes": [],
            "had_settings": path.exists(),
            "skill": skill_file.read_text(encoding="utf-8") if skill_file.exists() else None,
        }
    undo["changes"] += [change for change in settings.changes if change not in undo["changes"]]
    tools = describe_tools()
    connection = {
        "command": program(),
        "env": target.env,
        # Only messages from the time of connecting to this store are sent automatically.
        "since": earlier["since"]
        if earlier.get("env") == target.env
        else format_utc(system_clock()),
        "undo": undo,
        "tools": tools,
    }
    source = Path(__file__).with_name("plugin")
    wanted = {
        plugin / _CONNECTION: json.dumps(connection, indent=2) + "\n",
        **{plugin / name: (source / name).read_text(encoding="utf-8") for name in _SHIPPED},
        plugin / _MANIFEST: json.dumps(_manifest(tools), indent=2) + "\n",
        skill_file: skill(),
    }
    # OpenClaw keeps credentials in its folder, and refuses a plugin that other users can write to.
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    plugin.mkdir(mode=0o700, parents=True, exist_ok=True)
    return [*(write(file, text) for file, text in wanted.items()), *settings.save()]


def connected() -> dict[str, str]:
    folder, path = locate()
    with _reading(path):
        return dict(_connection(_places(folder)[0]).get("env", {}))


def uninstall() -> list[Written]:
    folder, path = locate()
    plugin, skill_file = _places(folder)
    with _reading(path):
        settings, undo = Settings(path), _connection(plugin).get("undo")
        settings.get()
        if not undo:
            return settings.save()
        for change in reversed(undo["changes"]):
            settings.undo(change)
        # The owner may have added us to this list since, and OpenClaw warns of missing plugins.
        settings.undo({"keys": ["plugins", "allow"], "added": NAME})
        settings.get()
        is_edited = skill_file.exists() and skill_file.read_bytes() != skill().encode()
    is_ours = not undo["had_settings"] and settings.text(path) == EMPTY
    written = [remove(path)] if is_ours else settings.save()
    if undo["skill"] is not None:
        written.append(write(skill_file, undo["skill"]))
    elif is_edited:
        # Overwrite the edited skill first, because `write` makes a backup of it.
        backup = write(skill_file, skill())["backup"]
        written.append(remove(skill_file) | {"backup": backup})
    else:
        written.append(remove(skill_file))
    shutil.rmtree(plugin)
    for empty in (plugin.parent, skill_file.parents[1]):
        with suppress(OSError):
            empty.rmdir()
    return [*written, {"path": str(plugin), "changed": True, "backup": None}]


def _places(folder: Path) -> tuple[Path, Path]:
    return folder / "extensions" / NAME, folder / "skills" / NAME / "SKILL.md"


def _connection(plugin: Path) -> dict[str, Any]:
    path = plugin / _CONNECTION
    with _reading(path):
        return dict(json.loads(path.read_bytes())) if path.exists() else {}


def _reading(path: Path) -> AbstractContextManager[None]:
    return reading("OpenClaw", path, RecursionError)


def _check_can_install(settings: Settings, plugin: Path) -> None:
    if "1" in (os.environ.get("OPENCLAW_CONFIG_READONLY"), os.environ.get("OPENCLAW_NIX_MODE")):
        problem, fix = "OpenClaw's settings are marked read-only", "Leave out --write."
    elif settings.get("plugins", "enabled") is False:
        problem, fix = f"{settings.path} turns all plugins off", "Set plugins.enabled to true."
    elif NAME in (settings.get("plugins", "deny") or ()):
        problem, fix = f"{settings.path} denies our plugin", f"Take {NAME} out of plugins.deny."
    elif plugin.exists() and any(plugin.iterdir()) and not (plugin / _CONNECTION).exists():
        problem, fix = f"{plugin} holds another plugin", "Move it away."
    else:
        return
    raise Conflict(f"{problem}.", hint=f"Nothing was changed. {fix}")


def _turn_on(settings: Settings) -> None:
    if settings.get(*_ENTRY) is None:
        settings.put(_ENTRY, {"enabled": True, "hooks": {"allowConversationAccess": True}})
    settings.put([*_ENTRY, "enabled"], True)
    settings.put([*_ENTRY, "hooks", "allowConversationAccess"], True)
    for keys in (("plugins", "allow"), ("tools", "allow")):
        # With no list, or an empty one, everything is allowed.
        if (allowed := settings.get(*keys)) and NAME not in allowed:
            settings.add(keys, NAME)
    # An MCP server added by hand would duplicate the tools, and offer them in every chat.
    if settings.get("mcp", "servers", NAME):
        settings.put(["mcp", "servers", NAME, "enabled"], False)


def _manifest(tools: list[dict[str, Any]]) -> dict[str, Any]:
    names = [f"{NAME}_{tool['name']}" for tool in tools]
    return {
        "id": NAME,
        "name": NAME,
        "description": "Memory, contacts, tasks and a cost log in your own SQLite files.",
        "activation": {"onStartup": True},
        "configSchema": {"type": "object", "additionalProperties": False},
        "contracts": {"tools": names},
        "toolMetadata": {name: {"profiles": ["minimal", "coding", "messaging"]} for name in names},
    }

"""Adding the MCP server, hooks and skill to Claude Code's files, and removing them."""

import json
import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from .configuration import HOOKS, NAME, PERMISSION, Target, skill
from .files import Written, reading, remove, write

_OUR_HOOK = re.compile(rf"agentmem'? hook ({'|'.join(HOOKS.values())})\b")
_VARIABLES = {"AGENTMEM_AGENT", "AGENTMEM_HOME", "AGENTMEM_URL"}


def install(target: Target) -> list[Written]:
    settings, state, skill_file = _paths()
    wanted = {
        settings: _edited_text(settings, partial(_add_settings, target)),
        state: _edited_text(state, partial(_add_server, target)),
        skill_file: skill(),
    }
    return [write(path, text) for path, text in wanted.items()]


def connected() -> dict[str, str]:
    found: dict[str, str] = {}

    def note(state: Any) -> None:
        found.update(state.get("mcpServers", {}).get(NAME, {}).get("env", {}))

    _edited_text(_paths()[1], note)
    return found


def uninstall() -> list[Written]:
    settings, state, skill_file = _paths()
    changes = {settings: _remove_settings, state: _remove_server}
    wanted = {path: _edited_text(path, change) for path, change in changes.items() if path.exists()}
    return [*(write(path, text) for path, text in wanted.items()), remove(skill_file)]


def _paths() -> tuple[Path, Path, Path]:
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = Path(chosen or "~/.claude").expanduser()
    state = (folder if chosen else Path.home()) / ".claude.json"
    return folder / "settings.json", state, folder / "skills" / NAME / "SKILL.md"


def _add_server(target: Target, state: Any) -> None:
    state.setdefault("mcpServers", {})[NAME] = {"type": "stdio", **target.server}


def _remove_server(state: Any) -> None:
    if state.get("mcpServers", {}).pop(NAME, None):
        _prune(state, "mcpServers")


def _add_settings(target: Target, settings: Any) -> None:
    # These variables make `agentmem` commands in the agent's shell run as the agent, not the owner.
    env = settings.setdefault("env", {})
    env.pop("AGENTMEM_HOME" if target.url else "AGENTMEM_URL", None)
    env.update(target.env)
    allowed = settings.setdefault("permissions", {}).setdefault("allow", [])
    allowed += [PERMISSION] * (PERMISSION not in allowed)
    for event in HOOKS:
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        if ours := [hook for group in groups for hook in group.get("hooks", ()) if _is_ours(hook)]:
            ours[0].update(target.hook(event))
        else:
            groups.append({"hooks": [target.hook(event)]})


def _remove_settings(settings: Any) -> None:
    """Remove our settings, and any sections that this leaves empty."""
    events = settings.get("hooks", {})
    for event, groups in list(events.items()):
        for group in [one for one in groups if any(map(_is_ours, one.get("hooks", ())))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                groups.remove(group)
                _prune(events, event)
                _prune(settings, "hooks")
    for name in _VARIABLES & settings.get("env", {}).keys():
        del settings["env"][name]
        _prune(settings, "env")
    if PERMISSION in (allowed := settings.get("permissions", {}).get("allow", [])):
        allowed.remove(PERMISSION)
        _prune(settings["permissions"], "allow")
        _prune(settings, "permissions")


def _is_ours(hook: Any) -> bool:
    return bool(_OUR_HOOK.search(hook.get("command", "")))


def _prune(parent: Any, key: str) -> None:
    if not parent[key]:
        del parent[key]


def _edited_text(path: Path, change: Callable[[Any], None]) -> str:
    """Return the text of a JSON file after `change` has modified its data. Nothing is written."""
    fix = "Correct the file and run this again, or make the change by hand."
    with reading("Claude Code", path, AttributeError, fix=fix):
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        before, after = (json.loads(text.strip() or "{}") for _ in range(2))
        change(after)
    if after == before:
        return text
    merged = json.dumps(after, indent=2, ensure_ascii=False) + "\n"
    # JavaScript can leave a lone surrogate when it truncates a string. UTF-8 needs it escaped.
    return merged.encode(errors="backslashreplace").decode()

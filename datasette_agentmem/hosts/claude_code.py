"""Merging our server, hooks and skill into Claude Code's own files."""

import json
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..core.errors import InvalidInput
from .configuration import HOOKS, NAME, Target, skill
from .files import Written, write

_OUR_HOOK = re.compile(r"agentmem'? hook session-(start|end)\b")


def install(target: Target) -> list[Written]:
    """Nothing is written unless every file can be read. One that is already right is left alone."""
    chosen = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = Path(chosen or "~/.claude").expanduser()
    state = (folder if chosen else Path.home()) / ".claude.json"
    wanted = {
        folder / "settings.json": _merged(folder / "settings.json", _add_hooks, target),
        state: _merged(state, _add_server, target),
        folder / "skills" / NAME / "SKILL.md": skill(),
    }
    return [write(path, text) for path, text in wanted.items()]


def _add_server(state: Any, target: Target) -> None:
    state.setdefault("mcpServers", {})[NAME] = {"type": "stdio", **target.server}


def _add_hooks(settings: Any, target: Target) -> None:
    # So that the commands which the agent runs in its shell are the agent's, not the owner's.
    env = settings.setdefault("env", {})
    env.pop("AGENTMEM_HOME" if target.url else "AGENTMEM_URL", None)
    env.update(target.env)
    for event in HOOKS:
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        hooks = (hook for group in groups for hook in group.get("hooks", ()))
        if ours := [hook for hook in hooks if _OUR_HOOK.search(hook.get("command", ""))]:
            ours[0].update(target.hook(event))
        else:
            groups.append({"hooks": [target.hook(event)]})


def _merged(path: Path, change: Callable[[Any, Target], None], target: Target) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig") if path.exists() else ""
        before, after = (json.loads(text.strip() or "{}") for _ in range(2))
        change(after, target)
    except (OSError, ValueError, AttributeError, TypeError) as error:
        raise InvalidInput(
            f"{path} cannot be read as Claude Code's settings: {error}.",
            hint="Nothing was changed. Mend it, or leave out --write and merge by hand.",
        ) from error
    if after == before:
        return text
    merged = json.dumps(after, indent=2, ensure_ascii=False) + "\n"
    # JavaScript writes half an emoji when it cuts a string, and only an escape can hold that.
    return merged.encode(errors="backslashreplace").decode()

"""agentmem for Hermes Agent: a MemoryProvider, and a plugin that gives the model our tools.

`agentmem connect hermes --write` copies this file into Hermes's home. It runs in Hermes's Python
environment, where agentmem cannot be imported, so it only runs the `agentmem` command.
"""

import json
import logging
import os
import subprocess
import threading
from functools import partial
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider  # type: ignore[import-not-found]
from agent.secret_scope import get_secret  # type: ignore[import-not-found]
from hermes_constants import get_hermes_home  # type: ignore[import-not-found]

NAME = "agentmem"
#: Just under Hermes's eight-second timeout for a prefetch.
HOOK_SECONDS = 7
TOOL_SECONDS = 60
GUIDANCE = (
    "# Memory\n"
    "Your long-term memory is agentmem, which also holds contacts and tasks. Its tools' names "
    "start with agentmem_. Save a lasting fact, preference or decision with agentmem_remember. "
    "Before you answer about the user, their people or earlier work, and before session_search, "
    "use agentmem_recall, unless the answer is already in your context. Conversations are stored "
    "for you."
)

logger = logging.getLogger(__name__)


class Command:
    """Runs the `agentmem` command with the connection settings of the current Hermes profile."""

    def __init__(self) -> None:
        self.home = Path(get_hermes_home())
        self.settings = _settings(self.home / "plugins" / NAME)
        # Do not inherit Hermes's Python packages, or a different store set in the shell.
        dropped = ("PYTHONPATH", "PYTHONHOME", "AGENTMEM_HOME", "AGENTMEM_URL", "AGENTMEM_TOKEN")
        self.env = {name: value for name, value in os.environ.items() if name not in dropped}
        self.env |= self.settings["env"]
        # A gateway that serves several profiles keeps each one's secrets out of its environment.
        if "AGENTMEM_URL" in self.env:
            self.env["AGENTMEM_TOKEN"] = get_secret("AGENTMEM_TOKEN") or ""

    def run(self, arguments: list[str], given: Any, seconds: float) -> str:
        done = subprocess.run(
            [*self.settings["command"], *arguments],
            input=json.dumps(given),
            env=self.env,
            cwd=self.home,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )
        if not done.stdout.strip() and (done.returncode or done.stderr):
            raise subprocess.SubprocessError(done.stderr.strip()[-500:] or "It gave no reason.")
        return done.stdout

    def context(self, event: str, given: dict[str, Any]) -> str:
        try:
            reply = json.loads(self.run(["hook", event], given, HOOK_SECONDS))
            return str(reply["hookSpecificOutput"]["additionalContext"])
        except (OSError, subprocess.SubprocessError, ValueError, LookupError, TypeError) as error:
            logger.warning("agentmem hook %s failed: %s", event, error)
            return ""

    def note(self, event: str) -> None:
        """Start a detached hook process that stores the new messages in Hermes's database."""
        given = {"transcript_path": str(self.home / "state.db"), "since": self.settings["since"]}
        try:
            process = subprocess.Popen(
                [*self.settings["command"], "hook", event],
                env=self.env,
                cwd=self.home,
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
            threading.Thread(target=process.wait, daemon=True).start()
            assert process.stdin
            with process.stdin as pipe:
                pipe.write(json.dumps(given).encode())
        except OSError as error:
            logger.warning("agentmem hook %s failed: %s", event, error)


class AgentMemProvider(MemoryProvider):
    name = NAME

    def __init__(self) -> None:
        self._command = Command()
        self._conversation: dict[str, str | None] = {}

    def is_available(self) -> bool:
        return True

    def initialize(self, session_id: str, platform: str = "cli", **_: Any) -> None:
        # As in Hermes's own records, only a session on this machine's terminal has a folder.
        is_here = platform == "cli" and (os.environ.get("TERMINAL_ENV") or "local") == "local"
        self._conversation = {"session_id": session_id, "cwd": str(Path.cwd()) if is_here else None}

    def on_session_switch(self, new_session_id: str, reason: str = "", **_: Any) -> None:
        # A conversation is stored under its first id, however often it is compressed.
        if reason != "compression":
            self._conversation["session_id"] = new_session_id

    def system_prompt_block(self) -> str:
        briefing = self._command.context("session-start", self._conversation)
        return f"{GUIDANCE}\n\n{briefing}".strip()

    def prefetch(self, query: str, **_: Any) -> str:
        return self._command.context("prompt", self._conversation | {"prompt": query})

    def sync_turn(self, user_content: str, assistant_content: str, **_: Any) -> None:
        self._command.note("stop")

    def on_session_end(self, messages: list[Any]) -> None:
        self._command.note("session-end")

    def get_tool_schemas(self) -> list[Any]:
        # A provider's tools are switched off with Hermes's own memory tool. A plugin's are not.
        return []


def register(ctx: Any) -> None:
    """Hermes loads this folder twice: as the memory provider, and as a plugin."""
    if hasattr(ctx, "register_memory_provider"):
        ctx.register_memory_provider(AgentMemProvider())
    settings = _settings(Path(__file__).parent)
    for tool in settings["tools"]:
        name = f"{NAME}_{tool['name']}"
        handler = partial(_call_tool, tool["name"])
        ctx.register_tool(name=name, toolset=NAME, schema=tool | {"name": name}, handler=handler)
    ctx.register_hook("on_session_end", _after_run)
    # These variables make `agentmem` commands in the agent's shell run as the agent, not the owner.
    for name in {"AGENTMEM_HOME", "AGENTMEM_URL"} - set(settings["env"]):
        os.environ.pop(name, None)
    os.environ.update(settings["env"])


def _call_tool(name: str, arguments: dict[str, Any], /, **_: Any) -> str:
    try:
        return (
            Command().run(["tools", "--compact", "--call", name], arguments, TOOL_SECONDS).strip()
        )
    except (OSError, subprocess.SubprocessError) as error:
        hint = "Tell the user, who can run `agentmem doctor`, and carry on without it."
        return json.dumps({"ok": False, "error": f"agentmem failed: {error}", "hint": hint})


def _after_run(platform: str = "", **_: Any) -> None:
    # Hermes gives scheduled jobs no memory provider, so store their messages from this hook.
    if platform == "cron":
        Command().note("stop")


def _settings(folder: Path) -> Any:
    return json.loads((folder / "settings.json").read_text(encoding="utf-8"))

"""The configuration that connects each host, in that host's format."""

import json
import os
import shlex
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypedDict

from ..core.gate.agents import agent_name
from ..core.storage.store import find_home

NAME = "agentmem"
HOOKS = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "SessionEnd": "session-end",
}
#: The Claude Code permission that allows all of our tools. None of them can approve a write.
PERMISSION = f"mcp__{NAME}"

_TOKEN = "${AGENTMEM_TOKEN}"
_SKILL_FOLDERS = {"claude-code": "~/.claude", "openclaw": "~/.openclaw", "hermes": "~/.hermes"}


@dataclass(frozen=True)
class Target:
    """The agent that a host runs as, and its store: the files in `home` or the server at `url`."""

    agent: str
    home: Path
    url: str | None

    @property
    def env(self) -> dict[str, str]:
        where = {"AGENTMEM_URL": self.url} if self.url else {"AGENTMEM_HOME": str(self.home)}
        return {"AGENTMEM_AGENT": self.agent, **where}

    @property
    def server(self) -> dict[str, Any]:
        """The host's entry for the MCP server.

        Hosts pass few environment variables to a server, so the entry refers to the token's
        variable by name. The token itself is never written to a file.
        """
        command, *args = (*program(), "mcp", "--compact")
        env = self.env | ({"AGENTMEM_TOKEN": _TOKEN} if self.url else {})
        return {"command": command, "args": args, "env": env}

    def hook(self, event: str) -> dict[str, Any]:
        env = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        command = " ".join([*env, shlex.join([*program(), "hook", HOOKS[event]])])
        return {"type": "command", "command": command, "timeout": 15}


def target_of(
    agent: str | None, home: str | None, url: str | None, defaults: Mapping[str, str]
) -> Target:
    """Build a target from the options, then the environment, then the variables in `defaults`.

    This does not open the store.
    """
    name = agent_name(agent or os.environ.get("AGENTMEM_AGENT") or defaults["AGENTMEM_AGENT"])
    for variables in (os.environ, defaults):
        if not (home or url):
            url, home = variables.get("AGENTMEM_URL"), variables.get("AGENTMEM_HOME")
    return Target(name, find_home(home), url.rstrip("/") if url else None)


class Step(TypedDict):
    #: An instruction that says what to do with `text`.
    step: str
    text: str


def program() -> list[str]:
    """Return the command for agentmem as an absolute path, as it is seldom on a host's PATH."""
    script = Path(sys.executable).with_name(NAME)
    return [str(script)] if script.exists() else [sys.executable, "-m", "datasette_agentmem"]


def skill() -> str:
    return Path(__file__).with_name("SKILL.md").read_text(encoding="utf-8")


def manual_steps(host: str, target: Target) -> list[Step]:
    """Return the steps for connecting `host` by hand."""
    server = target.server
    command = [server["command"], *server["args"]]
    env = [f"{name}={value}" for name, value in server["env"].items()]

    def each(flag: str, values: list[str]) -> list[str]:
        return [word for value in values for word in (flag, value)]

    steps: dict[str, Any]
    if host == "claude-code":
        add = ["claude", "mcp", "add", NAME, "--scope", "user", *each("--env", env), "--", *command]
        hooks = {event: [{"hooks": [target.hook(event)]}] for event in HOOKS}
        steps = {
            "Run this": shlex.join(add),
            "Or merge this into ~/.claude.json": {
                "mcpServers": {NAME: {"type": "stdio", **server}}
            },
            "Merge this into ~/.claude/settings.json": {
                "env": target.env,
                "permissions": {"allow": [PERMISSION]},
                "hooks": hooks,
            },
        }
    elif host == "openclaw":
        add = ["openclaw", "mcp", "add", NAME, "--command", command[0], *each("--arg", command[1:])]
        # OpenClaw's default of five seconds is too short for a first start on a small machine.
        server |= {"connectionTimeoutMs": 30_000}
        steps = {
            "Run this": shlex.join([*add, *each("--env", env), "--connect-timeout", "30"]),
            "Or merge this into ~/.openclaw/openclaw.json": {"mcp": {"servers": {NAME: server}}},
        }
    elif host == "hermes":
        import yaml

        add = ["hermes", "mcp", "add", NAME, "--command", command[0], "--env", *env]
        config = yaml.safe_dump({"mcp_servers": {NAME: server}}, sort_keys=False).rstrip()
        steps = {
            "If Hermes has its optional `mcp` package, run this": shlex.join(
                [*add, "--args", *command[1:]]
            ),
            "Or merge this into ~/.hermes/config.yaml": config,
        }
    else:
        steps = {"Merge this into the host's MCP settings": {"mcpServers": {NAME: server}}}
        if target.url:
            headers = {"Authorization": f"Bearer {_TOKEN}"}
            url = f"{target.url}/-/agentmem/mcp?compact=1"
            direct = {"type": "http", "url": url, "headers": headers}
            steps["Or, with nothing installed beside the host"] = {"mcpServers": {NAME: direct}}
    folder = _SKILL_FOLDERS.get(host)
    where = f"as {folder}/skills/{NAME}/SKILL.md" if folder else "among the agent's instructions"
    steps[f"Save this {where}"] = skill().rstrip()
    return [
        {"step": step, "text": text if isinstance(text, str) else json.dumps(text, indent=2)}
        for step, text in steps.items()
    ]

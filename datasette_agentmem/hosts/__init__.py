"""Plugging into the programs that run agents: their configuration, and their hooks."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from .configuration import Target
    from .files import Written

#: Each host's title, by the name that commands take. Its module has the same name.
HOSTS = {"claude-code": "Claude Code", "openclaw": "OpenClaw", "hermes": "Hermes"}


class Installer(Protocol):
    """Nothing is written unless every file can be read, and a second run changes nothing."""

    def install(self, target: Target) -> list[Written]: ...

    def connected(self) -> dict[str, str]:
        """The `env` of the target that it was last connected to, if any."""

    def uninstall(self) -> list[Written]: ...


def installer(host: str) -> Installer:
    return import_module(f".{host.replace('-', '_')}", __name__)

"""Integration with hosts, the programs that run agents: their configuration and hooks."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from .configuration import Target
    from .files import Written

#: Each host's display name, keyed by its name on the command line, which also names its module.
HOSTS = {"claude-code": "Claude Code", "openclaw": "OpenClaw", "hermes": "Hermes"}


class Installer(Protocol):
    """The functions in each host's module.

    They write nothing unless every file can be read, and running one twice changes nothing more.
    """

    def install(self, target: Target) -> list[Written]: ...

    def connected(self) -> dict[str, str]:
        """Return the `env` of the target that the host is connected to, or an empty dict."""

    def uninstall(self) -> list[Written]: ...


def installer(host: str) -> Installer:
    return import_module(f".{host.replace('-', '_')}", __name__)

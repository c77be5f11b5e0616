"""`agentmem service`: a unit that keeps the server running."""

import json
import sys
from pathlib import Path

import click

from .server import server_options
from .session import Session, as_owner

_LABEL = "io.datasette.agentmem"
_SYSTEMD = """\
[Unit]
Description=agentmem

[Service]
ExecStart={command}
Restart=always
RestartSec=5
UMask=0077

[Install]
WantedBy=default.target
"""
_NEXT = {
    "systemd": "Save this as ~/.config/systemd/user/agentmem.service, and run:\n"
    "  systemctl --user enable --now agentmem && loginctl enable-linger",
    "launchd": f"Save this as ~/Library/LaunchAgents/{_LABEL}.plist, and run:\n"
    f"  launchctl bootstrap gui/$(id -u) ~/Library/LaunchAgents/{_LABEL}.plist",
}


@click.command()
@click.argument("manager", required=False, type=click.Choice(["systemd", "launchd"]))
@server_options
@as_owner
def service(session: Session, manager: str | None, host: str, port: int, base_url: str) -> None:
    """Print a systemd or launchd unit that runs the server. The default is this machine's."""
    from ..core.storage.store import Store

    manager = manager or ("launchd" if sys.platform == "darwin" else "systemd")
    store = Store(session.home)
    store.close()
    command = [sys.executable, "-m", "datasette_agentmem", "--home", str(store.home), "serve"]
    command += ["--host", host, "--port", str(port), "--base-url", base_url, "--no-link"]
    unit = _launchd(command, store.home) if manager == "launchd" else _systemd(command)

    def show(_: object) -> None:
        click.echo(unit, nl=False)
        click.echo(_NEXT[manager], err=True)

    session.show({"ok": True, "manager": manager, "unit": unit}, show)


def _systemd(command: list[str]) -> str:
    # systemd reads C escapes in quotes, as JSON writes them, and expands % and $ even there.
    words = [json.dumps(word, ensure_ascii=False).replace("%", "%%") for word in command]
    arguments = [word.replace("$", "$$") for word in words[1:]]
    return _SYSTEMD.format(command=" ".join([words[0], *arguments]))


def _launchd(command: list[str], home: Path) -> str:
    import plistlib

    log = str(home / "server.log")
    job = {"Label": _LABEL, "ProgramArguments": command, "RunAtLoad": True, "KeepAlive": True}
    return plistlib.dumps(job | {"Umask": 0o077, "StandardErrorPath": log}).decode()


COMMANDS = (service,)

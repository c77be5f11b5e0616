"""Commands for starting the server, running it as a service, and signing in to it."""

from __future__ import annotations

import json
import re
import shlex
import shutil
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from . import cli
from .env_file import DEFAULT_ENV_FILE, load_env_file
from .output import say
from .session import Reply, Session, as_owner, with_options

if TYPE_CHECKING:
    from ..core.storage.store import Store

_LABEL = "io.datasette.agentmem"
_SYSTEMD = """\
[Unit]
Description=agentmem

[Service]
ExecStart={command}
EnvironmentFile=-{env_file}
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
_KEYS = """\
If reflection needs keys, put them in {path}, which only you should be able to read:
  {variable}=...
  GITHUB_TOKEN=...
The service reads that file when it starts."""
_ENV_FILE = click.Path(dir_okay=False, readable=False, path_type=Path)


server_options = with_options(
    click.option(
        "--host", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1."
    ),
    click.option(
        "-p",
        "--port",
        type=click.IntRange(0, 65535),
        default=8001,
        metavar="PORT",
        help="The port to listen on. Default: 8001.",
    ),
    click.option(
        "--base-url",
        default="/",
        help="Serve under this URL path, such as /agentmem/, for use behind a reverse proxy.",
    ),
)


@cli.command()
@server_options
@click.option(
    "--link/--no-link",
    default=True,
    help="Whether to print a sign-in link. Use --no-link if the output is logged.",
)
@click.option(
    "--env-file",
    type=_ENV_FILE,
    help="Read API keys for reflection from this file of NAME=value lines.",
)
@as_owner
def serve(session: Session, link: bool, env_file: Path | None, **options: Any) -> None:
    """Start the server: a private Datasette for you, and the API for agents.

    It prints a link that signs you in, and runs the upkeep jobs while it is running.
    """
    from ..plugin.server import serve

    # Only reflection needs these keys, so a problem with the file does not stop the server.
    for problem in load_env_file(env_file.expanduser()) if env_file else ():
        click.echo(problem, err=True)

    def ready(store: Store) -> None:
        if link:
            _announce(session, store)
        else:
            say(f"Serving {store.home} at {store.url()}")

    serve(session.home, on_ready=ready, **options)


@cli.command()
@server_options
@as_owner
def demo(session: Session, **options: Any) -> None:
    """Start a temporary server filled with sample data.

    The data is deleted when the server stops. Your own home is not touched.
    """
    import tempfile

    from ..plugin.server import serve
    from .demo_data import fill

    if session.home:
        raise click.UsageError("The demo makes its own home, so it takes no --home.")
    # Turn SIGTERM into an exception, so that the temporary folder is removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with tempfile.TemporaryDirectory(prefix="agentmem-demo-") as session.home:
        fill(Path(session.home))
        serve(session.home, on_ready=lambda store: _announce(session, store), **options)


@cli.command()
@as_owner
def login(session: Session) -> None:
    """Print a single-use link that signs a browser in as the owner."""
    from ..core.storage.store import Store

    with closing(Store(session.home)) as store, store.connect():
        session.show({"ok": True, "url": _sign_in_link(store)}, lambda reply: say(reply["url"]))


@cli.command()
@as_owner
def logout(session: Session) -> None:
    """Sign out every browser that used a sign-in link, and cancel unused links."""
    from ..core.storage.store import Store

    with closing(Store(session.home)) as store:
        store.credentials.end_all_sign_ins()
    session.show({"ok": True}, lambda _: say("Every browser is signed out."))


def _sign_in_link(store: Store) -> str:
    return store.url(f"-/agentmem/login?token={store.credentials.issue_link()}")


def _announce(session: Session, store: Store) -> None:
    program = "agentmem" if shutil.which("agentmem") else f"{Path(sys.executable).parent}/agentmem"
    command = shlex.join([program, *(["--home", str(store.home)] if session.home else [])])

    def show(reply: Reply) -> None:
        say(f"Serving {reply['home']}\n")
        say(f"Sign in (the link works once; `{command} login` prints another):")
        say(f"  {reply['sign_in_url']}\n", bold=True)
        say("Connect Claude Code (or hermes, or openclaw):")
        say(f"  {command} connect claude-code --write\n")
        say("Or create a token for your own agent, and call the API with it:")
        say(f"  {command} agents add my-agent")
        say(f"  curl {reply['url']}-/agentmem/api/memory.remember \\")
        say("""    -H "Authorization: Bearer $TOKEN" -d '{"text": "Bins go out on Tuesday"}'\n""")
        say("Press Ctrl+C to stop.")

    facts = {"home": str(store.home), "url": store.url(), "sign_in_url": _sign_in_link(store)}
    session.show({"ok": True, **facts}, show)


@cli.command()
@click.argument("manager", required=False, type=click.Choice(["systemd", "launchd"]))
@server_options
@click.option(
    "--env-file",
    type=_ENV_FILE,
    default=DEFAULT_ENV_FILE,
    show_default=True,
    help="The file of NAME=value lines from which the service reads API keys.",
)
@as_owner
def service(
    session: Session, manager: str | None, host: str, port: int, base_url: str, env_file: Path
) -> None:
    """Print a systemd or launchd unit that keeps the server running.

    The default is launchd on macOS, and systemd elsewhere. The unit goes to stdout, and the steps
    to install it go to stderr.
    """
    from ..core.storage.store import Store

    manager = manager or ("launchd" if sys.platform == "darwin" else "systemd")
    store = Store(session.home)
    store.close()
    command = [sys.executable, "-m", "datasette_agentmem", "--home", str(store.home), "serve"]
    command += ["--host", host, "--port", str(port), "--base-url", base_url, "--no-link"]
    env_file = env_file.expanduser().absolute()
    if not str(env_file).isprintable():
        raise click.BadParameter(
            "The path contains unprintable characters, which a unit file cannot hold.",
            param_hint="--env-file",
        )
    if manager == "launchd":
        # launchd has no equivalent of EnvironmentFile=, so the server reads the file itself.
        unit = _launchd([*command, "--env-file", str(env_file)], store.home)
    else:
        unit = _systemd(command, env_file)
    keys = _KEYS.format(path=env_file, variable=store.settings.reflection_key_variable)

    def show(_: object) -> None:
        click.echo(unit, nl=False)
        click.echo(f"{_NEXT[manager]}\n{keys}", err=True)

    session.show({"ok": True, "manager": manager, "unit": unit}, show)


def _systemd(command: list[str], env_file: Path) -> str:
    # systemd accepts JSON-style quoted strings, but expands % and $ even inside the quotes.
    words = [json.dumps(word, ensure_ascii=False).replace("%", "%%") for word in command]
    arguments = [word.replace("$", "$$") for word in words[1:]]
    # The EnvironmentFile= path cannot be quoted, and is treated as a glob.
    pattern = re.sub(r"[*?\[\\]", r"\\\g<0>", str(env_file)).replace("%", "%%")
    return _SYSTEMD.format(command=" ".join([words[0], *arguments]), env_file=pattern)


def _launchd(command: list[str], home: Path) -> str:
    import plistlib

    log = str(home / "server.log")
    job = {"Label": _LABEL, "ProgramArguments": command, "RunAtLoad": True, "KeepAlive": True}
    return plistlib.dumps(job | {"Umask": 0o077, "StandardErrorPath": log}).decode()

"""Starting the server, and signing in to it."""

from __future__ import annotations

import shlex
import shutil
import signal
import sys
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .output import say
from .session import Reply, Session, as_owner, with_options

if TYPE_CHECKING:
    from ..core.storage.store import Store


server_options = with_options(
    click.option("--host", default="127.0.0.1", show_default=True),
    click.option("-p", "--port", type=click.IntRange(0, 65535), default=8001, show_default=True),
    click.option("--base-url", default="/", help="Serve under this path, behind a proxy."),
)


@click.command()
@server_options
@click.option("--link/--no-link", default=True, help="Leave it out where the output is logged.")
@as_owner
def serve(session: Session, link: bool, **options: Any) -> None:
    """Start the private Datasette and the agents' API."""
    from ..plugin.server import serve

    def ready(store: Store) -> None:
        if link:
            _announce(session, store)
        else:
            say(f"Serving {store.home} at {store.url()}")

    serve(session.home, on_ready=ready, **options)


@click.command()
@server_options
@as_owner
def demo(session: Session, **options: Any) -> None:
    """Serve a throwaway store full of invented data. It is deleted when the server stops."""
    import tempfile

    from ..plugin.server import serve
    from .demo_data import fill

    if session.home:
        raise click.UsageError("The demo makes its own home, so it takes no --home.")
    # Leave by an exception, so that the folder is removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with tempfile.TemporaryDirectory(prefix="agentmem-demo-") as session.home:
        fill(Path(session.home))
        serve(session.home, on_ready=lambda store: _announce(session, store), **options)


@click.command()
@as_owner
def login(session: Session) -> None:
    """Print a link that signs one browser in as the owner."""
    from ..core.storage.store import Store

    with closing(Store(session.home)) as store, store.connect():
        session.show({"ok": True, "url": _sign_in_link(store)}, lambda reply: say(reply["url"]))


@click.command()
@as_owner
def logout(session: Session) -> None:
    """Sign out every browser that used a sign-in link, and void the unused links."""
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
        say("Connect an agent:")
        say(f"  {command} agents add my-agent")
        say(f"  curl {reply['url']}-/agentmem/api/memory.remember \\")
        say("""    -H "Authorization: Bearer $TOKEN" -d '{"text": "Bins go out on Tuesday"}'\n""")
        say("Press Ctrl+C to stop.")

    facts = {"home": str(store.home), "url": store.url(), "sign_in_url": _sign_in_link(store)}
    session.show({"ok": True, **facts}, show)


COMMANDS = (serve, demo, login, logout)

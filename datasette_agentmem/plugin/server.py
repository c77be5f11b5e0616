"""`agentmem serve`: a Datasette that holds the store and nothing else."""

import asyncio
import socket
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any

import uvicorn
from datasette.app import Datasette
from datasette.utils import StartupError

from ..core.errors import StorageError, Unavailable
from ..core.storage.database import create_private
from ..core.storage.store import Home, Store
from . import NAME
from .catalogue import bundled_metadata
from .instance import instance
from .lifecycle import note_address


def serve(
    home: Home, *, host: str, port: int, base_url: str, on_ready: Callable[[Store], None]
) -> None:
    base_url = f"/{base_url.strip('/')}/".replace("//", "/")
    with closing(Store(home)) as store, listen(host, port) as listener:
        # Datasette's own state, such as the queries that the owner saves.
        internal = store.home / "datasette.db"
        create_private(internal)
        datasette = Datasette(
            metadata=bundled_metadata() | {"plugins": {NAME: {"home": str(store.home)}}},
            settings={"base_url": base_url},
            # The secret is stored, so that a restart does not sign the owner out.
            secret=store.credentials.secret("cookie_secret"),
            internal=str(internal),
        )
        note_address(store, host, listener.getsockname()[1], base_url)
        with suppress(KeyboardInterrupt):
            asyncio.run(_run(datasette, listener, on_ready))


async def _run(
    datasette: Datasette, listener: socket.socket, ready: Callable[[Store], None]
) -> None:
    try:
        await datasette.invoke_startup()
    except StartupError as error:
        raise StorageError(str(error), hint="") from error
    datasette.remove_database("_memory")
    await datasette.refresh_schemas(force=True)
    ready(instance(datasette).store)
    await uvicorn.Server(uvicorn_config(_without_tracing(datasette.app()))).serve([listener])


def _without_tracing(app: Any) -> Any:
    """Leave off Datasette's outermost layer, which opens an OpenTelemetry span for each request.

    This server sends no telemetry, and an unused span is a tenth of the cost of a small call.
    """
    return app.app if type(app).__name__ == "TelemetryMiddleware" else app


def uvicorn_config(app: Any) -> uvicorn.Config:
    # No access log: the URLs hold search terms and sign-in links.
    return uvicorn.Config(app, log_level="warning", lifespan="on", timeout_graceful_shutdown=3)


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    # asyncio turns off Nagle's algorithm, and its 40 ms stalls, only if the protocol is named.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.bind((host, port))
        listener.listen()
    except OSError as error:
        listener.close()
        raise Unavailable(
            f"Cannot listen on {host}:{port}: {error.strerror}.",
            hint="If agentmem is already running, `agentmem login` prints a link to it. "
            "Otherwise choose another --port.",
        ) from error
    return listener

"""Noting where the server listens, for the links that it and other processes print."""

from typing import Any

import click

from ..core.storage.store import Store


def note_address(store: Store, host: str, port: int, base_url: str) -> None:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    store.credentials.set_server_url(
        f"http://{f'[{shown}]' if ':' in shown else shown}:{port}{base_url}"
    )


def note_datasettes_address(store: Store, datasette: Any) -> None:
    """Under `datasette serve`, only its command line knows. A Host header could be forged."""
    command = click.get_current_context(silent=True)
    options = command.params if command else {}
    if "metadata" in options and options.get("port") and not options.get("get"):
        note_address(store, options["host"], options["port"], datasette.setting("base_url"))

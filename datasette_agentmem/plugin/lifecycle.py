"""What happens when a configured Datasette starts, and the upkeep that runs while it does."""

import asyncio
import logging
from functools import partial
from typing import Any

import click

from ..core.operations.subject import Job
from ..core.storage.store import Store
from ..maintenance.upkeep import tick
from .catalogue import publish
from .instance import instance
from .logs import keep_private

#: Short enough that a reminder goes within a minute of its time.
UPKEEP_SECONDS = 30

logger = logging.getLogger(__name__)


async def start(datasette: Any) -> None:
    plugin = instance(datasette)
    keep_private(datasette.setting("base_url"))
    _note_datasettes_address(plugin.store, datasette)
    await plugin.as_owner("approvals.recover")
    await publish(datasette)
    # Slow jobs get their own task, so that alerts never wait for a backup or a model download.
    for name, is_slow in [("agentmem-upkeep", False), ("agentmem-slow-upkeep", True)]:
        jobs = [job for job in plugin.gate.registry.jobs if job.is_slow == is_slow]
        datasette.add_background_task(partial(_keep_up, jobs), name=name)


async def _keep_up(jobs: list[Job], datasette: Any) -> None:
    plugin = instance(datasette)
    while True:
        await asyncio.sleep(UPKEEP_SECONDS)
        for ran in await plugin.in_thread(partial(tick, plugin.gate, jobs), "slow"):
            if not ran["ok"]:
                logger.warning("Upkeep of %s failed: %s", ran["job"], ran["result"])


def note_address(store: Store, host: str, port: int, base_url: str) -> None:
    """Note where the server listens, for the links that it and other processes print."""
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    store.credentials.set_server_url(
        f"http://{f'[{shown}]' if ':' in shown else shown}:{port}{base_url}"
    )


def _note_datasettes_address(store: Store, datasette: Any) -> None:
    """Record the address from the `datasette serve` options. A Host header could be forged."""
    command = click.get_current_context(silent=True)
    options = command.params if command else {}
    if "metadata" in options and options.get("port") and not options.get("get"):
        note_address(store, options["host"], options["port"], datasette.setting("base_url"))

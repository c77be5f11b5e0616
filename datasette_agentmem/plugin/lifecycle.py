"""What happens when a configured Datasette starts, and the upkeep that runs while it does."""

import asyncio
import logging
from functools import partial
from typing import Any

from ..maintenance.upkeep import JOBS, Job, tick
from .address import note_datasettes_address
from .catalogue import publish
from .instance import instance

UPKEEP_SECONDS = 60

logger = logging.getLogger(__name__)


async def start(datasette: Any) -> None:
    plugin = instance(datasette)
    note_datasettes_address(plugin.store, datasette)
    # Any look at the proposals finishes an approval that a crash cut short.
    await plugin.as_owner("approvals.list", limit=1)
    await publish(datasette)
    # Apart, so that no alert waits for a backup or for a model to download.
    for name, is_slow in [("agentmem-upkeep", False), ("agentmem-slow-upkeep", True)]:
        jobs = [job for job in JOBS if job.is_slow == is_slow]
        datasette.add_background_task(partial(_keep_up, jobs), name=name)


async def _keep_up(jobs: list[Job], datasette: Any) -> None:
    plugin = instance(datasette)
    while True:
        await asyncio.sleep(UPKEEP_SECONDS)
        for ran in await plugin.in_thread(partial(tick, plugin.gate, jobs), "slow"):
            if not ran["ok"]:
                logger.warning("Upkeep of %s failed: %s", ran["job"], ran["result"])

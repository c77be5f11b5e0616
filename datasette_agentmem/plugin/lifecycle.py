"""What happens when a configured Datasette starts, and the upkeep that runs while it does."""

import asyncio
import logging
from functools import partial
from typing import Any

from ..workflows.upkeep import tick
from .address import note_datasettes_address
from .catalogue import publish
from .instance import instance

UPKEEP_SECONDS = 60
# A job that failed, such as a download, is not tried again every minute.
_RETRY_TICKS = 30

logger = logging.getLogger(__name__)


async def start(datasette: Any) -> None:
    plugin = instance(datasette)
    note_datasettes_address(plugin.store, datasette)
    # Any look at the proposals finishes an approval that a crash cut short.
    await plugin.as_owner("approvals.list", limit=1)
    await publish(datasette)
    datasette.add_background_task(_keep_up, name="agentmem-upkeep")


async def _keep_up(datasette: Any) -> None:
    plugin = instance(datasette)
    resting: dict[str, int] = {}
    while True:
        await asyncio.sleep(UPKEEP_SECONDS)
        results = await plugin.in_thread(partial(tick, plugin.gate, skip=resting), slow=True)
        resting = {job: ticks - 1 for job, ticks in resting.items() if ticks > 1}
        for result in results:
            if not result["ok"]:
                logger.warning("Upkeep of %s failed: %s", result["job"], result["result"])
                resting[result["job"]] = _RETRY_TICKS

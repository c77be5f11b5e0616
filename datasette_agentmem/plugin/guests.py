"""Limiting the load from guests, who are holders of shared links and viewers.

The cost of a canned query depends on the size of the store, so the limit is on time used and not on
the number of requests.
"""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ..core.errors import RateLimited
from .callers import Lanes, Value

#: How many requests one link or viewer may have waiting, running or downloading.
MAX_OPEN = 8
#: How many seconds of work one link or viewer may ask for in a minute.
SECONDS_A_MINUTE = 15
#: The minimum charge for a request, since rendering and sending take time even if the query is
#: quick.
_LEAST_SECONDS = 0.05

Run = Callable[[Callable[[], Any]], Awaitable[Any]]


@dataclass
class _Account:
    open: int = 0
    #: The clock time at which the guest's allowance will have covered all the work done so far.
    settled_at: float = -math.inf
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Guests:
    """Guests' queries run one at a time, and those who are waiting take turns."""

    def __init__(self, lanes: Lanes, clock: Callable[[], float] = time.monotonic) -> None:
        self.lanes = lanes
        self._clock = clock
        self._accounts: dict[str, _Account] = {}
        self._turn = asyncio.Lock()

    @contextmanager
    def admit(self, guest: str) -> Iterator[Run]:
        """Count a request while it is open, and yield a function that runs its work."""
        account = self._accounts.setdefault(guest, _Account())
        if account.open >= MAX_OPEN:
            raise _busy(5)
        account.open += 1
        try:
            yield lambda work: self._run(account, work)
        finally:
            account.open -= 1

    async def _run(self, account: _Account, work: Callable[[], Value]) -> Value:
        def charged() -> Value:
            started = self._clock()
            try:
                return work()
            finally:
                cost = max(self._clock() - started, _LEAST_SECONDS) * 60 / SECONDS_A_MINUTE
                account.settled_at = max(account.settled_at, started) + cost

        async with account.turn:
            if (wait := account.settled_at - self._clock() - 60) > 0:
                raise _busy(math.ceil(wait))
            async with self._turn:
                return await self.lanes.run(charged, "slow")


def _busy(seconds: int) -> RateLimited:
    return RateLimited(
        "There have been too many requests for this.",
        hint=f"Try again in {seconds} second{'s' * (seconds != 1)}.",
        retry_after_seconds=seconds,
    )

"""Sharing the server fairly. Each caller has a rate limit, a share of threads and its own queue."""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from typing import Any, Literal, TypeVar

from datasette import Request

from ..core.errors import AgentMemError, InternalError, InvalidInput, LimitExceeded, RateLimited
from ..core.gate.gate import Gate
from ..core.operations.context import OWNER_NAME
from ..oversight.approvals import POLL_SECONDS, still_waiting

MAX_BODY_BYTES = 16 * 1024 * 1024
MAX_OPEN_REQUESTS = 512
_LARGE_BODY_BYTES = 128 * 1024

Value = TypeVar("Value")
#: Each kind of work has its own threads. Reads never queue behind writes that are waiting for the
#: lock, and neither queues behind scratch SQL, which can take seconds. `external` is a write to a
#: scratch file, which holds that file's lock throughout.
Work = Literal["read", "write", "slow", "external"]
Threads = dict[Work, ThreadPoolExecutor]

OWNERS_THREADS: dict[Work, int] = {"read": 4, "write": 4, "slow": 8, "external": 2}
SHARED_THREADS: dict[Work, int] = {"read": 4, "write": 2, "slow": 16, "external": 8}
#: How many of the shared threads one agent may have, which always leaves some for the others.
AGENTS_SHARE: dict[Work, int] = {"read": 2, "write": 1, "slow": 4, "external": 1}

logger = logging.getLogger(__name__)


def header(request: Request, name: bytes) -> str | None:
    """Find one header by its lower-case name. `request.headers` decodes them all on every use."""
    for key, value in reversed(request.scope.get("headers") or ()):
        if key.lower() == name:
            return str(value, "latin-1")
    return None


def thread_pools(name: str, sizes: dict[Work, int]) -> Threads:
    return {kind: ThreadPoolExecutor(size, f"{name}-{kind}") for kind, size in sizes.items()}


class Lanes:
    """Limits how many threads one caller uses at once. Extra work waits on the event loop."""

    def __init__(self, threads: Threads, share: dict[Work, int]) -> None:
        self._threads = threads
        self._places = {kind: asyncio.Semaphore(count) for kind, count in share.items()}

    async def run(self, work: Callable[[], Value], kind: Work = "read") -> Value:
        places = self._places[kind]
        await places.acquire()
        loop = asyncio.get_running_loop()
        finished: asyncio.Future[None] = loop.create_future()
        results: list[Value] = []
        failures: list[BaseException] = []

        # A thread cannot be cancelled, so the place is given back only when the work ends, even
        # if the client has hung up.
        def finish() -> None:
            places.release()
            if not finished.cancelled():
                finished.set_result(None)

        # This wakes the event loop fewer times than shielding `run_in_executor` would.
        def in_thread() -> None:
            try:
                results.append(work())
            except BaseException as error:  # noqa: BLE001
                failures.append(error)
            loop.call_soon_threadsafe(finish)

        self._threads[kind].submit(in_thread)
        await finished
        if failures:
            # Popping it avoids a reference cycle, which would keep the request in memory.
            raise failures.pop()
        return results.pop()


class Visitor:
    """The state shared by all requests with one token. The owner's has no token."""

    def __init__(self, gate: Gate, token: str | None, lanes: Lanes) -> None:
        self.lanes = lanes
        self._gate, self._token = gate, token
        self._open = 0
        self._spent, self._spent_at = 0.0, time.monotonic()
        self._large_bodies = asyncio.Semaphore(2)
        self._waits: dict[asyncio.Event, str] = {}
        self._watcher: asyncio.Task[None] | None = None

    def name(self) -> str:
        """Look up the caller.

        This is never cached, so that revoking a token takes effect at once.
        """
        return OWNER_NAME if self._token is None else self._gate.identify(self._token)

    def call(self, operation: str, args: dict[str, Any], key: str | None = None) -> dict[str, Any]:
        """Call the gate. This blocks, so it belongs in one of the lanes."""
        try:
            return self._gate.call(self.name(), operation, args, idempotency_key=key)
        except AgentMemError:
            raise
        except Exception:
            logger.exception("%s failed", operation)
            hint = "The server's log has the details."
            raise InternalError(f"{operation} failed unexpectedly.", hint=hint) from None

    @asynccontextmanager
    async def admit(self, request: Request) -> AsyncIterator[bytes]:
        """Count a request against the limits for as long as it is open, and give its body."""
        if self._token is not None:
            self._check_rate()
        self._open += 1
        held: list[asyncio.Semaphore] = []
        try:
            yield await self._body(request, held) if request.method == "POST" else b""
        finally:
            self._open -= 1
            for semaphore in held:
                semaphore.release()

    async def wait_for_decision(self, proposal_id: str, seconds: float) -> None:
        """Return once the proposal is no longer waiting, or the caller may no longer ask."""
        decided = asyncio.Event()
        self._waits[decided] = proposal_id
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(decided.wait(), seconds)
        finally:
            del self._waits[decided]

    async def _watch(self) -> None:
        """Poll once for all of this caller's waits, since another process may make the decision."""
        while waits := dict(self._waits):
            waiting: set[str] = set()
            # If the poll fails, every wait is woken, and each reports the failure from its own
            # call.
            with suppress(Exception):
                waiting = await self.lanes.run(self._still_waiting)
            for decided, proposal_id in waits.items():
                if proposal_id not in waiting:
                    decided.set()
            await asyncio.sleep(POLL_SECONDS)

    def _still_waiting(self) -> set[str]:
        if self._gate.store.closed.is_set():
            return set()
        with self._gate.store.connect() as db:
            return still_waiting(self._gate.context_for(db, self.name()))

    def _check_rate(self) -> None:
        """Enforce the limits on open requests and on the rate, which uses a leaky bucket."""
        if self._open >= MAX_OPEN_REQUESTS:
            raise RateLimited(
                f"This token already has {MAX_OPEN_REQUESTS} requests open.",
                hint="Wait for some of them to be answered.",
            )
        most, now = self._gate.store.settings.requests_per_minute, time.monotonic()
        self._spent = max(0, min(self._spent, most) - (now - self._spent_at) * most / 60)
        self._spent_at = now
        if (excess := self._spent + 1 - most) > 0:
            raise RateLimited(
                f"This token has made more than {most:,} requests a minute.",
                hint="Wait as long as Retry-After says. A `batch` counts as one request, "
                "and the owner can raise requests_per_minute.",
                retry_after_seconds=math.ceil(excess * 60 / most),
            )
        self._spent += 1

    async def _body(self, request: Request, held: list[asyncio.Semaphore]) -> bytes:
        """Read the body. A semaphore that it acquires goes in `held`, for the caller to release."""
        declared = header(request, b"content-length") or ""
        promised = int(declared) if declared.isdecimal() and len(declared) < 20 else 0
        chunks, size = [], 0
        while max(size, promised) <= MAX_BODY_BYTES:
            # Only two large bodies are read at a time. Otherwise each queued request could hold 16
            # MiB of memory.
            if size > _LARGE_BODY_BYTES and not held:
                await self._large_bodies.acquire()
                held.append(self._large_bodies)
            event = await request.receive()
            if event["type"] != "http.request":
                raise InvalidInput("The request was cut short.", hint="Send it again.")
            chunks.append(event.get("body", b""))
            size += len(chunks[-1])
            if not event.get("more_body") and size <= MAX_BODY_BYTES:
                return b"".join(chunks)
        raise LimitExceeded(
            f"The request is larger than {MAX_BODY_BYTES // 2**20} MiB.",
            hint="Split it into smaller calls.",
        )

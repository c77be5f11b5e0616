"""The pool of worker processes in which agents' SQL runs.

SQLite cannot be interrupted inside a function call, or between the calls that make up one row. A
process can always be killed, and its uncommitted changes are then rolled back.
"""

import atexit
import math
import os
import pickle
import selectors
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from ..core.errors import AgentMemError, Forbidden, LimitExceeded, Unavailable
from ..core.operations.context import Context
from . import worker
from .quota import too_slow

#: The most queries that one caller can run at once. Previews have a separate limit of this size.
MAX_AT_ONCE = 4

_MAX_IDLE = 2
_CHECK_SECONDS = 0.1
_START_SECONDS = 60
# multiprocessing is not used, because it would import the host's main module again or fork its
# threads.
_PROGRAM = f"import sys; sys.path += sys.argv[1:]; from {worker.__name__} import serve; serve()"

Value = TypeVar("Value")

# Both are keyed by process id, so that a forked child shares no workers or semaphores with its
# parent.
_idle: dict[int, list["_Process"]] = {}
_slots: dict[tuple[Any, ...], threading.Semaphore] = {}


class Worker:
    """A process borrowed for one operation. Functions, arguments and results must be picklable."""

    def __init__(self, process: "_Process", check: Callable[[], None]) -> None:
        self._process, self._check = process, check

    def call(self, function: Callable[..., Value], *args: Any) -> Value:
        value: Value = self._process.ask(function, args, self._check)
        return value

    @contextmanager
    def holding(
        self, opener: Callable[..., AbstractContextManager[Any]], *args: Any
    ) -> Iterator[None]:
        """Keep the context manager `opener(*args)` open in the process, for use by `call_held`."""
        self.call(worker.enter, opener, *args)
        try:
            yield
        finally:
            if self._process.is_ready():
                # If this fails, the process has exited, which releases everything anyway.
                with suppress(AgentMemError):
                    self.call(worker.leave)

    def call_held(self, method: Callable[..., Value], *args: Any) -> Value:
        value: Value = self.call(worker.on_entered, method, *args)
        return value


class Watch:
    """Stops an operation at its deadline, on shutdown, or when the caller's token is revoked."""

    def __init__(self, ctx: Context, *, revocable: bool = True) -> None:
        self._ctx = ctx
        self._token = self._current_token() if revocable else None
        # A client can be used after it is closed, so only a close during this operation stops it.
        self._was_open = not ctx.store.closed.is_set()
        self._seconds = self._deadline = math.inf

    @contextmanager
    def within(self, seconds: float) -> Iterator[None]:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        try:
            yield
        finally:
            self._deadline = math.inf

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leave the block's time out of the deadline."""
        started = time.monotonic()
        yield
        self._deadline += time.monotonic() - started

    def check(self) -> None:
        if time.monotonic() > self._deadline:
            raise too_slow(self._seconds)
        if self._was_open and self._ctx.store.closed.is_set():
            raise Unavailable("The SQL was stopped by a shutdown.", hint="Try again later.")
        if self._token and not self._current_token():
            raise Forbidden("The SQL was stopped: this agent's token has been revoked.", hint="")

    def _current_token(self) -> str | None:
        return self._ctx.store.credentials.token_created_at(self._ctx.caller.name)


@contextmanager
def acquire_slot(ctx: Context, kind: str, watch: Watch) -> Iterator[None]:
    """Wait for one of the caller's slots for this kind of work, which bounds its memory use."""
    key = (os.getpid(), ctx.store.home, ctx.caller.name, kind)
    slots = _slots.setdefault(key, threading.Semaphore(MAX_AT_ONCE))
    while not slots.acquire(timeout=_CHECK_SECONDS):
        try:
            watch.check()
        except LimitExceeded as error:
            error.hint = f"It was waiting for its turn: send at most {MAX_AT_ONCE} at a time."
            raise
    try:
        yield
    finally:
        slots.release()


@contextmanager
def borrow(watch: Watch) -> Iterator[Worker]:
    """Yield an idle worker, or start a new one. It returns to the pool if it is still alive."""
    idle = _idle.setdefault(os.getpid(), [])
    with watch.paused():
        process = _take(idle)
    try:
        yield Worker(process, watch.check)
    finally:
        if process.is_ready() and len(idle) < _MAX_IDLE:
            idle.append(process)
        else:
            process.kill()


def _take(idle: list["_Process"]) -> "_Process":
    with suppress(IndexError):
        while not (process := idle.pop()).is_ready():
            process.kill()
        return process
    return _Process()


@atexit.register
def _kill_idle() -> None:
    for process in _idle.pop(os.getpid(), []):
        process.kill()


class _Process:
    def __init__(self) -> None:
        paths = [Path(__file__).parents[2], *(Path(path).absolute() for path in sys.path if path)]
        try:
            # Start a new session, so that Ctrl+C reaches only the host process.
            self._popen = subprocess.Popen(
                [_python(), "-S", "-P", "-c", _PROGRAM, *paths],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd="/",
                start_new_session=True,
            )
        except OSError as error:
            raise Unavailable(
                f"Cannot start {_python()} to run the SQL: {error.strerror}.",
                hint="Check the free memory. If this program has no Python, use a server.",
            ) from error
        assert self._popen.stdin and self._popen.stdout and self._popen.stderr  # noqa: PT018
        self._requests, self._replies = self._popen.stdin, self._popen.stdout
        self._stderr = self._popen.stderr
        deadline = time.monotonic() + _START_SECONDS

        def check() -> None:
            if time.monotonic() > deadline:
                raise Unavailable("The process for the SQL did not start.", hint="Try again.")

        self._exchange(b"", check)

    def is_ready(self) -> bool:
        return not self._replies.closed and self._popen.poll() is None

    def ask(self, function: Callable[..., Any], args: Any, check: Callable[[], None]) -> Any:
        reply = self._exchange(pickle.dumps((function, args)), check)
        if reply.is_last:
            self.kill()
        if reply.error is not None:
            raise reply.error
        return reply.value

    def kill(self) -> None:
        self._popen.kill()
        self._popen.wait()
        for pipe in (self._requests, self._replies, self._stderr):
            with suppress(OSError):
                pipe.close()

    def _exchange(self, request: bytes, check: Callable[[], None]) -> worker.Reply:
        """Send a request and wait for the reply. If the wait is interrupted, kill the process."""
        try:
            self._requests.write(request)
            self._requests.flush()
            with selectors.DefaultSelector() as selector:
                selector.register(self._replies, selectors.EVENT_READ)
                while not selector.select(_CHECK_SECONDS):
                    check()
            reply: worker.Reply = pickle.load(self._replies)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError) as error:
            self._popen.kill()
            said = self._stderr.read().decode(errors="replace").splitlines()
            self.kill()
            why = said[-1][:200] if said else f"status {self._popen.returncode}"
            raise Unavailable(
                f"The process that runs the SQL ended unexpectedly ({why}).", hint="Try again."
            ) from error
        except BaseException:
            self.kill()
            raise
        return reply


def _python() -> str:
    """Return the interpreter's path. In a host such as uWSGI, `sys.executable` is the host."""
    if Path(sys.executable or "").name.lower().startswith("python"):
        return sys.executable
    return f"{sys.exec_prefix}/bin/python{sys.version_info.major}.{sys.version_info.minor}"

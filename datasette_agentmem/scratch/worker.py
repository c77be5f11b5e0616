"""The process in which an agent's SQL runs. `workers.py` starts it and talks to it.

It reads pickled requests from standard input and answers each on standard output. Every import
delays the first query, so the modules that run here must not import pydantic.
"""

import os
import pickle
import resource
import sqlite3
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, closing, suppress
from typing import Any, NamedTuple, NoReturn

from ..core.errors import AgentMemError, LimitExceeded

MAX_SQLITE_MB = 256
MAX_PROCESS_MB = 512

_CHECK_SECONDS = 0.1

_replying = threading.Lock()
_held = ExitStack()
_entered: list[Any] = []


class Reply(NamedTuple):
    value: Any = None
    error: Exception | None = None
    #: True when the process ends with this reply.
    is_last: bool = False


def serve() -> None:
    _limit_memory()
    threading.Thread(target=_exit_with_parent, args=(os.getppid(),), daemon=True).start()
    with _held, suppress(EOFError, BrokenPipeError):
        _send(Reply())
        while True:
            function, args = pickle.load(sys.stdin.buffer)
            _send(_answer(function, args))


def enter(opener: Callable[..., AbstractContextManager[Any]], *args: Any) -> None:
    """Enter a context manager, such as a transaction, and keep it open for later requests."""
    _entered.append(_held.enter_context(opener(*args)))


def on_entered(method: Callable[..., Any], *args: Any) -> Any:
    """Call a method on the object that `enter` opened."""
    try:
        return method(_entered[-1], *args)
    except sqlite3.Error:
        # Exit the context manager with the error, as `with` would, so that it can translate it.
        with _held:
            raise


def leave() -> None:
    _entered.clear()
    _held.close()


def abort(error: AgentMemError) -> NoReturn:
    """Reply with an error and exit immediately, from any thread. Uncommitted changes are lost."""
    try:
        _send(Reply(error=error, is_last=True))
    finally:
        os._exit(1)


def _answer(function: Callable[..., Any], args: tuple[Any, ...]) -> Reply:
    try:
        return Reply(function(*args))
    except AgentMemError as error:
        return Reply(error=error)
    except MemoryError:
        pass
    except Exception:  # noqa: BLE001 - a bug, which the parent reports as it would its own
        return Reply(error=RuntimeError(traceback.format_exc()))
    # Abort outside the `except` block, whose traceback would keep the memory allocated.
    abort(
        LimitExceeded(
            f"The SQL was stopped at the memory limit of {MAX_SQLITE_MB} MiB.",
            hint="Simplify it, or do the work in parts.",
        )
    )


def _send(reply: Reply) -> None:
    with _replying:
        sys.stdout.buffer.write(pickle.dumps(reply))
        sys.stdout.buffer.flush()


def _limit_memory() -> None:
    # A thread's stack counts against the limit, and by default is as large as `ulimit -s`.
    threading.stack_size(2**20)
    # Both limits are needed: some builds of SQLite ignore the pragma, and macOS ignores the rlimit.
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"pragma hard_heap_limit = {MAX_SQLITE_MB * 2**20}")
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MAX_PROCESS_MB * 2**20,) * 2)


def _exit_with_parent(parent: int) -> None:
    """Exit when the parent process does. A busy worker would not notice its input closing."""
    while os.getppid() == parent:
        time.sleep(_CHECK_SECONDS)
    os._exit(1)

"""The plugin hook for adding operations from another package, and the names that it needs."""

from collections.abc import Iterable

import pluggy

from .core.errors import AgentMemError, Conflict, Forbidden, InvalidInput, LimitExceeded, NotFound
from .core.operations.context import Context
from .core.operations.inputs import Input, Many, Time
from .core.operations.operation import DESTRUCTIVE, READ, WRITE, Audience, operation
from .core.operations.registry import AnyOperation

__all__ = [
    "DESTRUCTIVE",
    "READ",
    "WRITE",
    "AgentMemError",
    "Audience",
    "Conflict",
    "Context",
    "Forbidden",
    "Input",
    "InvalidInput",
    "LimitExceeded",
    "Many",
    "NotFound",
    "Time",
    "hookimpl",
    "operation",
]

hookspec = pluggy.HookspecMarker("agentmem")
hookimpl = pluggy.HookimplMarker("agentmem")


@hookspec
def register_operations() -> Iterable[AnyOperation]:
    """Return operations declared with `@operation`. By default their writes need approval."""
    return ()

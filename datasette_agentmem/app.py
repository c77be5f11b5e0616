"""Assembling the application: the list of subjects, the registry and the gate."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .core.gate.gate import Gate
from .core.operations.registry import AnyOperation, Registry
from .core.storage.store import Home, Store
from .core.text.times import Clock

#: The packages that have a `subject.py`. They are searched for an operation in this order.
SUBJECTS = (
    "summaries",
    "crm",
    "memory",
    "tasks",
    "health",
    "content",
    "costs",
    "scratch",
    "oversight",
    "reflection",
    "shares",
    "maintenance",
    "transfer",
)


def build_registry() -> Registry:
    """Return a registry of the built-in operations and those of installed extensions."""
    return Registry([f"{__package__}.{name}" for name in SUBJECTS], _extensions)


def open_gate(home: Home = None, *, clock: Clock | None = None) -> Gate:
    """Open the store in `home`, and return a gate to it. The caller closes `gate.store`."""
    return Gate(Store(home, clock=clock), build_registry())


def _extensions() -> Iterator[AnyOperation]:
    import pluggy

    from . import hookspecs

    plugins = pluggy.PluginManager("agentmem")
    plugins.add_hookspecs(hookspecs)
    plugins.load_setuptools_entrypoints("agentmem")
    for operations in plugins.hook.register_operations():
        for operation in operations:
            # Override the flags that would let an extension bypass scopes, policy or transactions.
            guarded: dict[str, Any] = {
                "asks": True,
                "scoped": True,
                "routine": False,
                "standalone": False,
            }
            yield replace(operation, is_extension=True, external_database=None, **guarded)

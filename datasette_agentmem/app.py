"""The wiring: which subjects exist, and how a gate is put together from them."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from .core.gate.gate import Gate
from .core.operations.registry import AnyOperation, Registry
from .core.storage.store import Home, Store
from .core.text.times import Clock

#: The packages that have a `subject.py`. An operation is looked for in this order.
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
    return Registry([f"{__package__}.{name}" for name in SUBJECTS], _extensions)


def open_gate(home: Home = None, *, clock: Clock | None = None) -> Gate:
    return Gate(Store(home, clock=clock), build_registry())


def _extensions() -> Iterator[AnyOperation]:
    import pluggy

    from . import hookspecs

    plugins = pluggy.PluginManager("agentmem")
    plugins.add_hookspecs(hookspecs)
    plugins.load_setuptools_entrypoints("agentmem")
    for operations in plugins.hook.register_operations():
        for operation in operations:
            # Whatever it declares, it gets no shortcut past scopes, policy or the transaction.
            guarded: dict[str, Any] = {
                "asks": True,
                "scoped": True,
                "routine": False,
                "standalone": False,
            }
            yield replace(operation, is_extension=True, external_database=None, **guarded)

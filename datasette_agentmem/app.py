"""The wiring: which subjects exist, and how a gate is put together from them."""

from collections.abc import Iterator
from dataclasses import replace

from .core.gate.gate import Gate
from .core.operations.registry import AnyOperation, Registry
from .core.storage.store import Home, Store
from .core.text.times import Clock

#: The modules that declare each subject's operations, the most used first.
SUBJECTS = {
    "memory": [
        *("memory.search.recall", "memory.adding", "memory.reading", "memory.messages"),
        *("summaries.briefing", "memory.editing", "memory.errors", "memory.forgetting"),
        *("memory.graph", "memory.similar", "memory.consolidation", "memory.rules"),
        *("memory.sessions", "memory.semantic.embedding"),
    ],
    "crm": [
        "crm.queries",
        "crm.contacts",
        "crm.interactions",
        "crm.tags",
        "crm.context",
        "crm.merging",
    ],
    "imports": ["transfer.importing.history"],
    "tasks": ["tasks.leases", "tasks.planning"],
    "heartbeat": ["summaries.heartbeat"],
    "journal": ["summaries.journal"],
    "whoami": ["oversight.whoami"],
    "reflection": [
        f"reflection.{name}" for name in ("gathering", "submitting", "cycles", "suggestions")
    ],
    "overview": ["summaries.overview"],
    "shares": ["shares.links"],
    "health": ["health.checks"],
    "content": ["content.items", "content.questions"],
    "costs": ["costs.calls", "costs.totals", "costs.budgets", "costs.prices"],
    "scratch": ["scratch.read", "scratch.write"],
    "findings": ["scratch.findings"],
    "batch": ["core.gate.batch"],
    "approvals": ["oversight.approvals"],
    "agents": ["oversight.agents"],
    "policy": ["oversight.policy"],
    "audit": ["oversight.audit"],
}


def build_registry() -> Registry:
    modules = {
        subject: [f"{__package__}.{module}" for module in names]
        for subject, names in SUBJECTS.items()
    }
    return Registry(modules, _extensions)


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
            yield replace(
                operation,
                asks=True,
                scoped=True,
                routine=False,
                standalone=False,
                external_database=None,
            )

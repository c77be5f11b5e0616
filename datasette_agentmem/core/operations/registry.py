"""Every operation by name. A subject is imported when first used, to keep start-up short."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from importlib import import_module
from typing import Any

from ..errors import NotFound, did_you_mean
from .operation import Operation

AnyOperation = Operation[Any, Any]


class Registry:
    def __init__(
        self,
        modules: Mapping[str, Sequence[str]],
        extensions: Callable[[], Iterable[AnyOperation]],
    ) -> None:
        """`modules` names the modules of each subject; `extensions` gives other packages' own."""
        self._modules = modules
        self._extensions = extensions
        self._operations: dict[str, AnyOperation] = {}
        self._loaded: set[str] = set()
        self._extended = False
        self._lock = threading.RLock()

    def get(self, name: str) -> AnyOperation:
        if name not in self._operations:
            self._load(name)
        try:
            return self._operations[name]
        except KeyError:
            names = [operation.name for operation in self]
            raise NotFound(
                f"There is no operation {name[:100]!r}.",
                hint=did_you_mean(name, names) + "`agentmem operations` lists them all.",
            ) from None

    def __iter__(self) -> Iterator[AnyOperation]:
        self._load(None)
        return iter(sorted(self._operations.values(), key=lambda operation: operation.name))

    def _load(self, wanted: str | None) -> None:
        """Import modules until `wanted` is found; for None or a name that is not ours, all."""
        subject = (wanted or "").partition(".")[0]
        likely_first = sorted(self._modules, key=lambda name: name != subject)
        with self._lock:
            for module in (module for name in likely_first for module in self._modules[name]):
                if wanted in self._operations:
                    return
                if module not in self._loaded:
                    members = vars(import_module(module)).values()
                    self._add(
                        member
                        for member in members
                        if isinstance(member, Operation) and member.function.__module__ == module
                    )
                    self._loaded.add(module)
            if wanted not in self._operations and not self._extended:
                self._add(self._extensions())
                self._extended = True

    def _add(self, operations: Iterable[AnyOperation]) -> None:
        known = dict(self._operations)
        for operation in operations:
            if operation.name in known:
                raise ValueError(
                    f"{operation.function.__module__} declares the operation {operation.name}, "
                    f"which {known[operation.name].function.__module__} already has"
                )
            known[operation.name] = operation
        self._operations = known

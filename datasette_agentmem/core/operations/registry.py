"""Every subject, and every operation by name. Each is imported when first used."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from importlib import import_module
from importlib.util import resolve_name
from typing import TYPE_CHECKING, Any

from ..errors import NotFound, did_you_mean
from ..storage.database import Database
from ..storage.schema import Role
from .operation import Operation
from .subject import Job, Searchable, Subject

if TYPE_CHECKING:
    from .record_types import RecordType
    from .reports import Report

AnyOperation = Operation[Any, Any]


class Registry:
    def __init__(
        self, packages: Sequence[str], extensions: Callable[[], Iterable[AnyOperation]]
    ) -> None:
        """Each of `packages` has a `subject.py`. `extensions` gives other packages' operations."""
        self._packages = packages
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
        # Extensions are loaded last, so once they are in there is nothing left to import.
        if not self._extended:
            self._load(None)
        return iter(self._operations.values())

    @cached_property
    def subjects(self) -> dict[str, Subject]:
        """Every subject, keyed by the name of its package."""
        return {package: _declared_in(package)(self) for package in self._packages}

    @cached_property
    def tables(self) -> dict[str, Role]:
        return {name: role for one in self.subjects.values() for name, role in one.tables.items()}

    @cached_property
    def search_tables(self) -> list[str]:
        return [name for name, role in self.tables.items() if role is Role.SEARCH]

    @cached_property
    def reports(self) -> dict[str, Report]:
        return {report.name: report for one in self.subjects.values() for report in one.reports()}

    @cached_property
    def record_types(self) -> dict[str, RecordType]:
        """The record types in export order, where each comes after the types that it refers to."""
        declared = (kind for one in self.subjects.values() for kind in one.record_types())
        return {kind.name: kind for kind in sorted(declared, key=lambda kind: kind.position)}

    @cached_property
    def referred_to(self) -> set[str]:
        """The record types whose ids other records hold."""
        return {name for kind in self.record_types.values() for name in kind.refers.values()}

    @cached_property
    def searchable(self) -> list[Searchable]:
        return [kind for one in self.subjects.values() for kind in one.searchable()]

    @cached_property
    def jobs(self) -> list[Job]:
        declared = (job for one in self.subjects.values() for job in one.jobs())
        return sorted(declared, key=lambda job: job.position)

    def refresh(self, db: Database) -> None:
        """Bring every subject's derived values up to date, inside a write transaction."""
        for subject in self.subjects.values():
            subject.refresh(db)

    def _load(self, wanted: str | None) -> None:
        """Import modules until `wanted` is found. If it is None or unknown, import everything."""
        with self._lock:
            for module in self._modules(wanted):
                if module not in self._loaded:
                    members = vars(import_module(module)).values()
                    self._add(
                        member
                        for member in members
                        if isinstance(member, Operation) and member.function.__module__ == module
                    )
                    self._loaded.add(module)
                if wanted in self._operations:
                    return
            if not self._extended:
                self._add(self._extensions())
                self._extended = True

    def _modules(self, wanted: str | None) -> Iterator[str]:
        """Yield the modules most likely to declare `wanted`, followed by all the modules."""
        for keys in ([wanted, wanted.partition(".")[0]], None) if wanted else (None,):
            for package in self._packages:
                for key, modules in _declared_in(package).operations.items():
                    if keys is None or key in keys:
                        yield from (resolve_name(f".{name}", package) for name in modules)

    def _add(self, operations: Iterable[AnyOperation]) -> None:
        known = dict(self._operations)
        for operation in operations:
            if operation.name in known:
                raise ValueError(
                    f"{operation.function.__module__} declares the operation {operation.name}, "
                    f"which {known[operation.name].function.__module__} already has"
                )
            known[operation.name] = operation
        self._operations = dict(sorted(known.items()))


def _declared_in(package: str) -> type[Subject]:
    members = vars(import_module(f"{package}.subject")).values()
    return next(one for one in members if isinstance(one, type) and Subject in one.__bases__)

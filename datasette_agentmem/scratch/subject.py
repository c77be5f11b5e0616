"""Declares the scratch operations, their export, and the sprawl monitor's table and job."""

from collections.abc import Iterable, Iterator
from typing import Any

from ..core.errors import StorageError
from ..core.gate.gate import Gate
from ..core.operations.context import Context
from ..core.operations.record_types import RecordType
from ..core.operations.subject import Alert, Job, Subject
from ..core.storage.database import Database
from ..core.storage.schema import Role
from ..core.storage.store import Store
from ..core.text.quoting import count


class Scratch(Subject):
    tables = {"findings": Role.CONTENT}
    operations = {"scratch": ["read", "write"], "findings": ["findings"]}

    def record_types(self) -> Iterator[RecordType]:
        names = "agent kind topic message created_at dismissed_at"
        yield RecordType("finding", "findings", names, identity="agent kind topic")

    def export_file(self, name: str, db: Database) -> Iterable[dict[str, Any]]:
        from .export import records

        folder, _, file = name.partition("/")
        return records(db, file.removesuffix(".db")) if folder == "scratch" else ()

    def arrange(
        self, records: Iterable[Any], store: Store, owners: frozenset[str]
    ) -> Iterable[Any]:
        from .export import taken_aside

        return taken_aside(store, records)

    def alerts(self, ctx: Context) -> Iterator[Alert]:
        sql = "select id, agent, kind from findings where dismissed_at is null order by id"
        yield Alert(
            "findings",
            {
                str(r["id"]): f"{r['agent']}: {r['kind'].replace('_', ' ')}"
                for r in ctx.db.rows(sql)
            },
            lambda new: f"{count(new, 'sign')} of table sprawl",
            "-/agentmem/approvals",
        )

    def jobs(self) -> Iterator[Job]:
        def scan(gate: Gate) -> str:
            scanned = gate.call("owner", "findings.scan", {})
            if scanned["unreadable"]:
                raise StorageError(" ".join(scanned["unreadable"].values()))
            return f"{scanned['added']} new findings"

        yield Job("sprawl", scan)

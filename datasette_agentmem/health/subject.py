"""Declares the health checks' table, operations, export, and heartbeat and digest sections."""

from collections.abc import Iterable, Iterator

from ..core.operations.context import Context
from ..core.operations.record_types import RecordType
from ..core.operations.reports import Report
from ..core.operations.subject import DigestSection, HeartbeatPart, Subject
from ..core.storage.schema import Role


class Health(Subject):
    tables = {"health_checks": Role.CONTENT}
    operations = {"health": ["checks"]}
    read_by = "health.list"

    def reports(self) -> Iterable[Report]:
        from .checks import SYSTEM_HEALTH

        return [SYSTEM_HEALTH]

    def record_types(self) -> Iterator[RecordType]:
        names = "agent name status detail every_seconds checked_at changed_at"
        yield RecordType("health_check", "health_checks", names, identity="agent name")

    def heartbeat(self) -> Iterator[HeartbeatPart]:
        from .checks import HEARTBEAT

        yield HeartbeatPart("health.list", HEARTBEAT)

    def digest(self, ctx: Context) -> Iterator[DigestSection]:
        from .checks import SYSTEM_HEALTH

        lines = {
            "check {agent} {name} {status}".format(**row): "{name} is {status}".format(**row)
            for row in SYSTEM_HEALTH.rows(ctx)
            if row["status"] in ("failing", "silent")
        }
        yield DigestSection(42, "Failed", lines, is_standing=True)

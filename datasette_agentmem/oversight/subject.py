"""Declares the owner's controls, and the tables that they share with `core`."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path

from ..core.gate.gate import Gate
from ..core.operations.context import Context
from ..core.operations.record_types import RecordType
from ..core.operations.reports import Report
from ..core.operations.subject import (
    Alert,
    BriefingRequest,
    BriefingSection,
    DigestSection,
    HeartbeatPart,
    Job,
    PromptLine,
    Subject,
)
from ..core.storage.schema import RECORDS, Role


class Oversight(Subject):
    tables = {
        **dict.fromkeys(("agents", "policies", *RECORDS), Role.PERMANENT),
        **dict.fromkeys(
            (
                "_state",
                "_zone_offsets",
                "_idempotency_keys",
                "_journal",
                "_undoable",
                "_import_keys",
                "_revise",
                "revisions",
            ),
            Role.INTERNAL,
        ),
        "_revisions": Role.BOOKKEEPING,
    }
    operations = {
        "batch": [".core.gate.batch"],
        "agents": ["agents", "pausing", "rights"],
        "approvals": ["approvals", "requests", "undo"],
        **{name: [name] for name in ("whoami", "help", "policy", "audit")},
    }

    def record_types(self) -> Iterable[RecordType]:
        from .export import RECORD_TYPES

        return RECORD_TYPES

    def briefing(self, ctx: Context, request: BriefingRequest) -> Iterator[BriefingSection]:
        from .waiting import briefing_lines

        yield BriefingSection(
            70, "Waiting for approval", 0.08, [*map(PromptLine, briefing_lines(ctx))]
        )

    def heartbeat(self) -> Iterator[HeartbeatPart]:
        from .waiting import owners_title

        path = Path(__file__).parent / "reports/heartbeat.sql"
        yield HeartbeatPart("heartbeat", Report(path, (owners_title,)))

    def digest(self, ctx: Context) -> Iterable[DigestSection]:
        from .waiting import digest

        return digest(ctx)

    def alerts(self, ctx: Context) -> Iterable[Alert]:
        from .waiting import alerts

        return alerts(ctx)

    def jobs(self) -> Iterator[Job]:
        from ..core.gate import copies, proposals
        from .undo import erase

        def settle(gate: Gate) -> str:
            with gate.owners_transaction() as ctx:
                proposals.expire(ctx)
            gate.call("owner", "approvals.recover", {})
            with gate.store.connect() as db:
                ctx = gate.context(db)
                erase(ctx, copies.held(ctx, expired=True))
            return f"{gate.call('owner', 'approvals.list', {'limit': 1})['pending_count']} waiting"

        yield Job("proposals", settle, rests=timedelta(), position=0)

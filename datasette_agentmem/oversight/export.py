"""Agents, the policy, proposals and the audit trail in the export."""

from ..core.operations.ledger import KNOWN, ImportOutcome, Ledger
from ..core.operations.record_types import Data, RecordType


class _Policies(RecordType):
    def refusal(self, ledger: Ledger, row: Data, data: Data) -> str | None:
        is_wider = row["decision"] == "allow" and not ledger.was_empty
        return "a rule that would let an agent do more in this home" if is_wider else None


class _Proposals(RecordType):
    def row(self, data: Data) -> Data:
        # An approved proposal is imported as expired. The export lacks the receipt that would show
        # whether it was applied.
        return super().row(data | {"state": "expired"} if data["state"] == "approved" else data)


class _Revisions(RecordType):
    def store(self, ledger: Ledger, row: Data, data: Data) -> tuple[int, ImportOutcome]:
        kinds = ledger.ctx.registry.record_types.values()
        kind = next((k for k in kinds if k.has_id and k.table == row["table_name"]), None)
        row_id = kind and kind.id_here(ledger, row["row_id"])
        # A row that this home already had keeps its own history.
        if not row_id or row_id <= ledger.last_id_before(row["table_name"]):
            return 0, KNOWN
        return super().store(ledger, row | {"row_id": row_id}, data)


RECORD_TYPES = (
    _Revisions(
        "revision",
        "_revisions",
        "table_name row_id field before agent created_at",
        order="id",
        position=60,
    ),
    RecordType(
        "agent",
        "agents",
        "name scopes created_at paused_at",
        identity="name",
        nested="scopes",
        position=10,
    ),
    _Policies(
        "policy", "policies", "agent operation decision", identity="agent operation", position=10
    ),
    _Proposals(
        "proposal",
        "proposals",
        "id state agent operation args reason effect revision created_at expires_at decided_by "
        "decided_at note result request_hash mentions extended_at extensions undone_at",
        identity="id",
        nested="args effect result mentions extensions",
        order="number",
        position=80,
        is_history=True,
    ),
    RecordType(
        "audit",
        "audit_log",
        "occurred_at actor operation event proposal_id details",
        nested="details",
        order="id",
        where="operation != 'import.export'",
        position=80,
        is_history=True,
    ),
)

"""Agents, the policy, proposals and the audit trail in the export."""

from ..core.operations.ledger import Ledger
from ..core.operations.record_types import Data, RecordType


class _Policies(RecordType):
    def refusal(self, ledger: Ledger, row: Data, data: Data) -> str | None:
        is_wider = row["decision"] == "allow" and not ledger.was_empty
        return "a rule that would let an agent do more in this home" if is_wider else None


class _Proposals(RecordType):
    def row(self, data: Data) -> Data:
        # Its receipt is not in the export, so nothing could tell whether it had been applied.
        return super().row(data | {"state": "expired"} if data["state"] == "approved" else data)


RECORD_TYPES = (
    RecordType(
        "agent", "agents", "name scopes created_at", identity="name", nested="scopes", position=10
    ),
    _Policies(
        "policy", "policies", "agent operation decision", identity="agent operation", position=10
    ),
    _Proposals(
        "proposal",
        "proposals",
        "id state agent operation args reason effect revision created_at expires_at decided_by "
        "decided_at note result request_hash mentions",
        identity="id",
        nested="args effect result mentions",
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

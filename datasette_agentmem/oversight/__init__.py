"""The owner's controls, as operations: agents, policy, approvals and the audit trail."""

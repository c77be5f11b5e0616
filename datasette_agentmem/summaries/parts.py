"""Combining the subjects' parts of a report, leaving out those that the caller may not read."""

from collections.abc import Iterable

from ..core.operations.subject import AgendaPart, HeartbeatPart


def permitted(parts: Iterable[AgendaPart | HeartbeatPart]) -> str:
    """Return SQL for the union of the parts, except those whose operation is listed in :hide."""
    return "\nunion all\n".join(
        f"select * from ({part.report.sql}) where not instr(:hide, '\"{part.needs}\"')"
        for part in parts
    )

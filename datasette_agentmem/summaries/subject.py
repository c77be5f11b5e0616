"""The summaries have no tables. Each is put together from what the subjects declare."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..core.operations.subject import (
    Subject,
)

if TYPE_CHECKING:
    from ..core.operations.reports import Report


class Summaries(Subject):
    operations = {
        "memory.brief": ["briefing"],
        "heartbeat": ["heartbeat"],
        "journal": ["journal"],
        "overview": ["overview"],
    }

    def reports(self) -> Iterable[Report]:
        from .heartbeat import assemble

        return [assemble(self.registry)]

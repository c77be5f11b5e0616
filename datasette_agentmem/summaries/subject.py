"""Declares the summaries. They have no tables, and are built from what other subjects declare."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ..core.operations.subject import BriefingRequest, BriefingSection, Job, Subject

if TYPE_CHECKING:
    from ..core.operations.context import Context
    from ..core.operations.reports import Report

_MOST_COMING, _MOST_OVERDUE = 80, 4


class Summaries(Subject):
    operations = {
        "memory.brief": ["briefing"],
        "heartbeat": ["heartbeat"],
        "agenda": ["agenda"],
        "digest": ["digest"],
        "journal": ["journal"],
        "overview": ["overview"],
    }

    def reports(self) -> Iterable[Report]:
        from .agenda import canned_query
        from .heartbeat import assemble

        return [assemble(self.registry), canned_query(self.registry)]

    def briefing(self, ctx: Context, request: BriefingRequest) -> Iterator[BriefingSection]:
        from .agenda import items, prompt_line

        found = items(ctx, limit=_MOST_COMING, project=request.project)
        # Show only the latest overdue items, so that they do not crowd out upcoming ones.
        late = [item for item in found if item["overdue"]][-_MOST_OVERDUE:]
        lines = [prompt_line(ctx, item) for item in found if item in late or not item["overdue"]]
        yield BriefingSection(35, "Agenda", 0.1, lines)

    def jobs(self) -> Iterator[Job]:
        from .digest import send_if_due

        # This runs before the job that sends alerts, so the digest goes out in the same tick.
        yield Job("digest", send_if_due, needs="notify_urls", position=65)

"""Declares the task queue's tables, operations, export, search, summary sections and jobs."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any

from ..core.gate.gate import Gate
from ..core.gate.policy import may_call
from ..core.operations.context import Context
from ..core.operations.ledger import Importer, Ledger
from ..core.operations.record_types import Data, RecordType
from ..core.operations.reports import Report
from ..core.operations.subject import (
    AgendaPart,
    Alert,
    BriefingRequest,
    BriefingSection,
    Derived,
    DigestSection,
    HeartbeatPart,
    Job,
    JournalSection,
    Person,
    Searchable,
    Subject,
)
from ..core.storage.database import Database
from ..core.storage.schema import Role
from ..core.storage.store import Store

_INTERNAL = "actions _task_line _task_counts _place_task _hold_tasks"
# The time-dependent flags are not compared, because they are allowed to be out of date.
_LINE = (
    "select id, hold, priority, created_at, type, skill, project, ready_at, due_at from _task_line"
)
_MISCOUNTS = """
    select state, total - (
      select count(*) from _task_line as line
      where iif(counts.state = 'overdue', is_overdue, line.state = counts.state)
    ) from _task_counts as counts
"""
_SEARCHED = """
    select id, coalesce(finished_at, due_at, created_at) as occurred_at, project,
      null as contact_id, status, coalesce(finished_at, due_at) as dated_at,
      title || ' (' || status
        || iif(finished_at is null, iif(due_at is null, ', added', ', due'), '')
        || coalesce('; ' || project, '') || ')' as text,
      iif(status in ('open', 'doing'),
        'open' || iif(due_at is null, '', iif(due_at < :now, ' due overdue', ' due'))
          || iif(exists (
            select 1 from task_dependencies cross join tasks as other on other.id = depends_on_id
            where task_id = tasks.id and other.status != 'done'), ' blocked', ''),
        status) as states
    from tasks
"""


class _Tasks(RecordType):
    def add_parts(self, ledger: Ledger, row_id: int, data: Data) -> None:
        """Mark the imported task's predecessor as continued.

        The predecessor may be unfinished in this home. Finishing it must not start a second series.
        """
        ledger.ctx.db.run(
            "update tasks set repeated_at = :now where repeated_at is null "
            "and id = (select previous_id from tasks where id = :id)",
            id=row_id,
            now=ledger.ctx.now,
        )


class Tasks(Subject):
    tables = {
        "tasks": Role.CONTENT,
        "task_dependencies": Role.PART,
        "task_contacts": Role.PART,
        "task_lines": Role.LABEL,
        "tasks_fts": Role.SEARCH,
        **dict.fromkeys(_INTERNAL.split(), Role.INTERNAL),
    }
    operations = {"tasks": ["board", "leases", "planning"]}
    read_by = "tasks.get"

    def reports(self) -> Iterable[Report]:
        from .queue import TASK_QUEUE

        return [TASK_QUEUE]

    def record_types(self) -> Iterator[RecordType]:
        yield _Tasks(
            "task",
            "tasks",
            "id title status priority type skill project due_at not_before_at payload result error "
            "attempts max_attempts dedupe_key agent created_at claimed_by started_at finished_at "
            "lease_expires_ms remind_at repeat series previous_id repeated_at",
            identity="title agent created_at",
            refers={"previous_id": "task"},
            unique="dedupe_key",
            compared="status payload",
            nested="payload result series",
        )
        yield RecordType(
            "task_dependency",
            "task_dependencies",
            "task_id depends_on_id",
            identity="task_id depends_on_id",
            refers={"task_id": "task", "depends_on_id": "task"},
        )
        yield RecordType(
            "task_contact",
            "task_contacts",
            "task_id contact_id",
            identity="task_id contact_id",
            refers={"task_id": "task", "contact_id": "contact"},
            order="id",
            position=55,
        )
        yield RecordType(
            "task_line",
            "task_lines",
            "id task_id file key wording box removed_at ended_at",
            identity="file wording key removed_at",
            refers={"task_id": "task"},
        )

    def importers(self) -> Mapping[type, Importer]:
        from .importing import IMPORTERS

        return IMPORTERS

    def arrange(
        self, records: Iterable[Any], store: Store, owners: frozenset[str]
    ) -> Iterable[Any]:
        from .importing import arrange

        return arrange(records, store)

    def derived(self) -> Iterator[Derived]:
        yield Derived("tasks_fts", "select rowid, * from tasks_fts", "search index")
        yield Derived("_task_line", _LINE)
        yield Derived("_task_counts", _MISCOUNTS)

    def rebuild(self, db: Database, now: str) -> None:
        from .queue import rebuild

        rebuild(db, now)
        db.run("insert into tasks_fts (rowid, title, project) select id, title, project from tasks")

    def searchable(self) -> Iterator[Searchable]:
        yield Searchable(
            "task",
            "tasks",
            "tasks.list",
            _SEARCHED,
            "tasks_fts",
            nouns="task tasks todo todos",
            states="open due overdue blocked done failed cancelled",
            current="status in ('open', 'doing')",
            during="dated_at >= :start and dated_at < :end",
        )

    def briefing(self, ctx: Context, request: BriefingRequest) -> Iterator[BriefingSection]:
        if may_call(ctx, "tasks.list"):
            from .summaries import briefing_lines

            yield BriefingSection(40, "Open tasks", 0.1, briefing_lines(ctx, request))

    def about(self, ctx: Context, person: Person) -> Mapping[str, list[dict[str, Any]]]:
        from .summaries import tasks_for_contact

        return {"tasks": tasks_for_contact(ctx, person.id)}

    def journal(self) -> Iterator[JournalSection]:
        finished = """
            select finished_at as at,
              title || iif(status = 'done', '', ' (' || status || ')') as text
            from tasks where finished_at >= :start and finished_at < :end
        """
        yield JournalSection(30, "Tasks", "tasks.list", finished)

    def heartbeat(self) -> Iterator[HeartbeatPart]:
        from .queue import HEARTBEAT

        yield HeartbeatPart("tasks.list", HEARTBEAT)

    def agenda(self) -> Iterator[AgendaPart]:
        from .summaries import AGENDA

        yield AgendaPart("tasks.list", AGENDA)

    def digest(self, ctx: Context) -> Iterator[DigestSection]:
        from .rows import failed_titles

        lines = {f"task {number}": title for number, title in failed_titles(ctx).items()}
        yield DigestSection(40, "Failed", lines, is_standing=True)

    def alerts(self, ctx: Context) -> Iterator[Alert]:
        from .summaries import alerts

        return alerts(ctx)

    def jobs(self) -> Iterator[Job]:
        yield Job("leases", _settle, rests=timedelta(), position=10)


def _settle(gate: Gate) -> str:
    from . import queue, series
    from .leases import record_lapses

    with gate.owners_transaction() as ctx:
        ended, problems = record_lapses(ctx), series.continue_all(ctx)
        queue.settle(ctx.db, ctx.now)
    if problems:
        raise problems[0]
    return f"{ended} ended"

"""What the task queue owns, and what it adds to each thing that spans subjects."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from typing import Any

from ..core.gate.dispatch import call
from ..core.gate.gate import Gate
from ..core.gate.policy import may_call
from ..core.operations.context import Context
from ..core.operations.ledger import Importer
from ..core.operations.record_types import RecordType
from ..core.operations.reports import Report
from ..core.operations.subject import (
    Alert,
    BriefingRequest,
    BriefingSection,
    Derived,
    HeartbeatPart,
    Job,
    JournalSection,
    PromptLine,
    Searchable,
    Subject,
)
from ..core.storage.database import Database
from ..core.storage.schema import Role
from ..core.text.quoting import count, quote
from ..core.text.times import local_day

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


class Tasks(Subject):
    tables = {
        "tasks": Role.CONTENT,
        "task_dependencies": Role.PART,
        "tasks_fts": Role.SEARCH,
        "actions": Role.INTERNAL,
    }
    operations = {"tasks": ["leases", "planning"]}
    read_by = "tasks.get"

    def reports(self) -> Iterable[Report]:
        from .rows import TASK_QUEUE

        return [TASK_QUEUE]

    def record_types(self) -> Iterator[RecordType]:

        yield RecordType(
            "task",
            "tasks",
            "id title status priority type skill project due_at not_before_at payload result error "
            "attempts max_attempts dedupe_key agent created_at claimed_by started_at finished_at "
            "lease_expires_ms",
            identity="title agent created_at",
            unique="dedupe_key",
            compared="status payload",
            nested="payload result",
        )
        yield RecordType(
            "task_dependency",
            "task_dependencies",
            "task_id depends_on_id",
            identity="task_id depends_on_id",
            refers={"task_id": "task", "depends_on_id": "task"},
        )

    def importers(self) -> Mapping[type, Importer]:
        from ..formats.records import Todo
        from .importing import import_todo

        return {Todo: import_todo}

    def derived(self) -> Iterator[Derived]:
        yield Derived("tasks_fts", "select rowid, * from tasks_fts", "search index")

    def rebuild(self, db: Database, now: str) -> None:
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
            tasks = {
                task["id"]: task
                for project in dict.fromkeys((request.project, None))
                for task in call(ctx, "tasks.list", limit=100, project=project)["rows"]
                if request.covers(task["project"])
            }
            yield BriefingSection(40, "Open tasks", 0.1, [_line(ctx, t) for t in tasks.values()])

    def journal(self) -> Iterator[JournalSection]:
        finished = """
            select finished_at as at,
              title || iif(status = 'done', '', ' (' || status || ')') as text
            from tasks where finished_at >= :start and finished_at < :end
        """
        yield JournalSection(30, "Tasks", "tasks.list", finished)

    def heartbeat(self) -> Iterator[HeartbeatPart]:
        from .rows import HEARTBEAT

        yield HeartbeatPart("tasks.list", HEARTBEAT)

    def alerts(self, ctx: Context) -> Iterator[Alert]:
        from .rows import failed_titles

        yield Alert(
            "tasks",
            {str(task_id): f"#{task_id} {title}" for task_id, title in failed_titles(ctx).items()},
            lambda new: f"{count(new, 'task is', 'tasks are')} out of retries",
            "agentmem/heartbeat",
        )

    def jobs(self) -> Iterator[Job]:
        from .leases import record_lapses

        def leases(gate: Gate) -> str:
            with gate.owners_transaction() as ctx:
                return f"{record_lapses(ctx)} ended"

        yield Job("leases", leases, rests=timedelta(), position=10)


def _line(ctx: Context, task: Any) -> PromptLine:
    due = f", due {local_day(task['due_at'], ctx.zone)}" if task["due_at"] else ""
    notes = f"{task['status']}, priority {task['priority']}{due}"
    text = f"- task {task['id']}: {quote(task['title'], 160)} ({notes})"
    return PromptLine.of(text, "task", task["id"])

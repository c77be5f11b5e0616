"""Declares the upkeep tables and jobs, and the operations for settings and backups."""

from collections.abc import Iterable, Iterator

from ..core.operations.context import Context
from ..core.operations.subject import Alert, Job, Subject
from ..core.storage.schema import Role


class Maintenance(Subject):
    tables = dict.fromkeys(("_jobs", "_announced", "_outbox"), Role.INTERNAL)
    operations = {"settings": ["settings.operations"], "backups": ["backup.operations"]}

    def alerts(self, ctx: Context) -> Iterator[Alert]:
        from .alerts import about_backup, about_files

        yield about_backup(ctx)
        yield about_files(ctx)

    def jobs(self) -> Iterable[Job]:
        from .jobs import JOBS

        return JOBS

"""The subject that declares imports, uploads, exports and accounts, and their upkeep jobs."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta

from ..core.gate.gate import Gate
from ..core.operations.context import Context
from ..core.operations.ledger import ADDED, Importer, ImportOutcome
from ..core.operations.record_types import RecordType
from ..core.operations.subject import Alert, Job, Subject
from ..core.storage.schema import Role


class Transfer(Subject):
    tables = {
        "imports": Role.PERMANENT,
        "_import_notes": Role.INTERNAL,
        "_bookmarks": Role.INTERNAL,
        "_accounts": Role.INTERNAL,
    }
    operations = {
        "imports": ["importing.history", "importing.undoing"],
        "uploads": ["uploads.operations"],
        "exports": ["portable.downloads"],
        "accounts": ["accounts.operations", "accounts.on_demand"],
    }

    def record_types(self) -> Iterable[RecordType]:
        from .portable import custom_tables, loading

        return (*loading.RECORD_TYPES, *custom_tables.RECORD_TYPES)

    def importers(self) -> Mapping[type, Importer]:
        from ..formats import records
        from .importing.deleted_notes import import_note_file
        from .importing.run import import_bookmark
        from .portable.loading import import_entry

        return {
            records.Entry: import_entry,
            records.Bookmark: import_bookmark,
            records.NoteFile: import_note_file,
            records.Settled: lambda *_: ADDED,
            records.Skipped: lambda _, record: ImportOutcome("skipped", record.reason),
        }

    def alerts(self, ctx: Context) -> Iterator[Alert]:
        from .accounts.operations import failure_alert

        yield failure_alert(ctx)

    def jobs(self) -> Iterator[Job]:
        def sources(gate: Gate) -> str:
            from .importing.run import import_sources

            return import_sources(gate)

        def accounts(gate: Gate) -> str:
            from .accounts.sync import run_sync_job

            return run_sync_job(gate)

        def uploads(gate: Gate) -> str:
            from .uploads.folders import remove_idle

            return f"{remove_idle(gate.store)} removed"

        yield Job("uploads", uploads, is_slow=True, position=20)
        every = timedelta(minutes=14)
        yield Job("sources", sources, every, is_slow=True, needs="sources", position=20)
        yield Job("accounts", accounts, every, rests=every, is_slow=True, position=20)

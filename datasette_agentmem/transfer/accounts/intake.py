"""Storing an account's records as an import, and keeping the account's cursors."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

from ...core.changes.undo import UndoLog
from ...core.errors import Unavailable
from ...core.gate import audit
from ...core.gate.gate import Gate
from ...core.operations.context import Context
from ...core.operations.ledger import Importer, Ledger
from ...core.storage.files import workspace
from ...formats.reader import File
from ...formats.records import Bookmark, Options, Record
from ..importing.run import import_bookmark, write_chunk
from ..importing.throttle import MAX_RECORDS, Throttle

COUNTS = ("added", "updated", "skipped", "new_contacts")
#: The format of each kind of import. Undoing one drops that format's cursors.
_FORMATS = {"mail": "imap", "calendar": "synced calendar", "contacts": "carddav"}


def source_of(key: str) -> str:
    """Return the name by which imports, cursors and events refer to an account."""
    return f"account {key}"


class Intake(ExitStack):
    """One sync of one account. A sync that finds nothing new starts no import."""

    def __init__(self, gate: Gate, account: dict[str, Any]) -> None:
        super().__init__()
        self.gate, self.account = gate, account
        self.own_addresses: frozenset[str] = frozenset()
        self.source = source_of(account["key"])
        self.db = self.enter_context(gate.store.connect())
        self.options = Options(zone=gate.store.zone, now=gate.store.now())
        self.counts: Counter[str] = Counter()
        self.warnings: list[str] = []
        #: The id of each import that this sync has written to, by kind.
        self.imports: dict[str, int] = {}

    def cursor(self, name: str, version: object) -> dict[str, Any]:
        """Return the state saved under `name`, or {} if it was saved for a different `version`."""
        state = self.db.value(
            "select state from _bookmarks where path = :path and version = :version",
            path=f"{self.source} {name}",
            version=self._version(version),
        )
        return json.loads(state) if state else {}

    def save_cursor(self, kind: str, name: str, version: object, state: dict[str, Any]) -> None:
        """Save a cursor. Call this after `store`, so that a crash only repeats known records."""
        mark = Bookmark(
            path=f"{self.source} {name}",
            version=self._version(version),
            format=_FORMATS[kind],
            state=state,
        )
        with self.db.writing():
            import_bookmark(self._ledger(self.gate.context(self.db), 0), mark)

    def store(self, kind: str, records: Iterable[Record]) -> None:
        """Import records in short transactions, so that other writers are not kept waiting."""
        for subject in self.gate.registry.subjects.values():
            records = subject.arrange(records, self.gate.store, self.own_addresses)
        records = iter(records)
        while chunk := list(islice(records, self._records_per_transaction())):
            if self.gate.store.closed.is_set():
                raise Unavailable(
                    "The sync was stopped.", hint="The next sync continues from here."
                )
            with self._throttle.turn() as ctx:
                import_id = self._import_id(ctx, kind)
                before = self._counts(import_id)
                with ctx.undoable(f"import {import_id}"):
                    ctx.registry.refresh(ctx.db)
                    write_chunk(self._ledger(ctx, import_id), self._importers, chunk)
                    ctx.registry.refresh(ctx.db)
                counted = self._counts(import_id) - before
            self.imports[kind] = import_id
            self.counts += counted

    def finish(self, ctx: Context) -> None:
        """Mark this sync's imports as done, and audit the sync if it changed anything."""
        for import_id in self.imports.values():
            ctx.db.run(
                "update imports set state = 'done', finished_at = :now "
                "where id = :id and state != 'undone'",
                id=import_id,
                now=ctx.now,
            )
        if self.counts["added"] or self.counts["updated"]:
            audit.record(ctx, "sync", details={"imports": list(self.imports.values())})

    @contextmanager
    def as_file(self, pieces: Iterable[bytes]) -> Iterator[File]:
        """Write a download to a temporary file, and yield it in the form that readers take."""
        with workspace(self.gate.store.home) as folder:
            with (path := Path(folder, "download")).open("wb") as file:
                file.writelines(pieces)
            yield File(path, self.options)

    def _records_per_transaction(self) -> int:
        """Use triple a file import's batch size, as commits are slow, unless others write too."""
        usual = self._throttle.records
        return usual * 3 if usual == MAX_RECORDS else usual

    def _version(self, version: object) -> str:
        # The owner's addresses decide what is imported, so changing them resets every cursor.
        return json.dumps([version, sorted(self.own_addresses)])

    def _ledger(self, ctx: Context, import_id: int) -> Ledger:
        return Ledger(ctx, import_id, "main", self.own_addresses, [])

    def _import_id(self, ctx: Context, kind: str) -> int:
        """Return the import to write to, creating it if necessary.

        An account's mail or meetings all go into one import, which `imports undo` reverses as a
        whole. Each read of its contacts is a new import, because the rules for matching contacts
        depend on which import they came from.
        """
        values = {"kind": kind, "identity": self.source}
        import_id: int = ctx.db.value(
            """
            select id from imports where kind = :kind and state != 'undone'
              and identity = :identity and (kind != 'contacts' or id = :current)
            """,
            current=self.imports.get(kind),
            **values,
        ) or ctx.db.insert(
            "imports",
            path=self.account["name"],
            format=_FORMATS[kind],
            reading=json.dumps({"details": {}, "columns": {}}),
            started_at=ctx.now,
            **values,
        )
        return import_id

    def _counts(self, import_id: int) -> Counter[str]:
        sql = f"select {', '.join(COUNTS)} from imports where id = :id"
        return Counter(self.db.one(sql, id=import_id))

    @cached_property
    def _throttle(self) -> Throttle:
        undo_log = self.enter_context(closing(UndoLog(self.db, self.gate.registry.tables)))
        return Throttle(self.gate, self.db, undo_log)

    @cached_property
    def _importers(self) -> dict[type, Importer]:
        subjects = self.gate.registry.subjects.values()
        return {kind: one for subject in subjects for kind, one in subject.importers().items()}

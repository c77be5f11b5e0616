"""The import ledger, which records what has been imported so that nothing is imported twice.

A key is a tuple of plain values that identifies something, such as a record or one of its values.
The table `_import_keys` stores each key's hash, often with the id of the row it became.
"""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from types import NoneType
from typing import Any, Literal

from ..storage.database import Database
from .context import Caller, Context
from .insert_queue import InsertQueue, insert_many
from .revisions import claim


@dataclass(frozen=True)
class ImportOutcome:
    result: Literal["added", "updated", "skipped", "uncounted"]
    reason: str = ""


ADDED, UPDATED, UNCOUNTED = (
    ImportOutcome("added"),
    ImportOutcome("updated"),
    ImportOutcome("uncounted"),
)
ALREADY = ImportOutcome("skipped", "already imported")
KNOWN = ImportOutcome("skipped", "already here")

_COLUMNS = ("key", "import_id", "row_id", "is_portable")
_NOTE = f"insert into _import_keys ({', '.join(_COLUMNS)}) values (?, ?, ?, ?)"
#: This is stored in place of a row id on the keys that are needed only until an import ends.
_MATCHED = -1
_SCALARS = {str, int, float, bool, NoneType}
_SEQUENCES = {tuple, list}


class Ledger:
    """One import's access to the ledger. It is valid within a single transaction."""

    def __init__(
        self,
        ctx: Context,
        import_id: int,
        agent: str,
        owner_emails: frozenset[str],
        earlier_files: Sequence[str],
    ) -> None:
        self.ctx = ctx
        self.import_id = import_id
        #: Conversations and notes are written as their agent, which may then change them without
        #: asking the owner.
        self.as_agent = replace(ctx.at(ctx.moment), caller=Caller(agent), is_delegated=True)
        self.owner_emails = owner_emails
        #: The names of the files of this kind that have been imported before.
        self.earlier_files = earlier_files
        self.new_contacts = 0
        self.queue = InsertQueue(ctx.db)
        self._last_ids: dict[str, int] = {}
        #: The rows of `_import_keys` that the current batch will write when it ends, by key.
        self._waiting: dict[bytes, tuple[bytes, int, int | None, int]] = {}

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Write the queued rows and keys of several records together, or none if any fails."""
        try:
            with self.ctx.db.savepoint():
                with self.queue.collecting():
                    yield
                self._write_waiting_keys()
        finally:
            self._waiting.clear()

    def _write_waiting_keys(self) -> None:
        keys = sorted(self._waiting.values())
        self._waiting.clear()
        insert_many(self.ctx.db, "_import_keys", _COLUMNS, keys, "on conflict do nothing")

    @contextmanager
    def in_agents_name(self) -> Iterator[None]:
        """Attribute the block's direct SQL changes to the agent. Otherwise they are the owner's."""
        last = self.ctx.db.last_id("_revisions")
        yield
        claim(self.as_agent, last)

    def added(self, table: str, row_id: int) -> bool:
        """Return whether this import added a row."""
        return self.ctx.undo_log is not None and self.ctx.undo_log.added(table, row_id)

    def first_time(self, *key: object, row_id: int | None = None, portable: bool = True) -> bool:
        """Record a key, and return whether it is new.

        Keys outlive their rows, so importing again does not bring back what the owner deleted. A
        `portable` key is included in exports.
        """
        return self.note_digest(digest(key), row_id, portable)

    def note_digest(self, key: bytes, row_id: int | None, portable: bool = True) -> bool:
        """As `first_time`, for a key that has already been hashed."""
        if key in self._waiting:
            return False
        sql, row = f"{_NOTE} on conflict do nothing", (key, self.import_id, row_id, int(portable))
        return bool(self.ctx.db.connection.execute(sql, row).rowcount)

    def queue_digest(self, key: bytes, row_id: int | None = None, portable: bool = True) -> None:
        """As `note_digest`, but with no answer, so that a batch can write its keys together."""
        self._waiting.setdefault(key, (key, self.import_id, row_id, int(portable)))
        if not self.queue.is_collecting:
            self._write_waiting_keys()

    def note(self, *key: object, row_id: int) -> bool:
        """As `first_time`, for a key that depends on this home's ids and so is never exported."""
        return self.first_time(*key, row_id=row_id, portable=False)

    def forget(self, *key: object) -> None:
        """Delete a key, because its source has withdrawn the thing that it identified."""
        self._write_waiting_keys()
        self.ctx.db.run("delete from _import_keys where key = :key", key=digest(key))

    def occurrence(self, *key: object) -> int:
        """Count one more occurrence of a key in this import, and return how many came before."""
        sql = f"{_NOTE} on conflict do update set row_id = row_id + 1 returning row_id"
        counted = digest(("occurrence", self.import_id, *key))
        cursor = self.ctx.db.connection.execute(sql, (counted, self.import_id, 0, False))
        return int(cursor.fetchall()[0][0])

    def find(self, *key: object) -> tuple[int | None, bool] | None:
        """Return a key's row id and whether this import recorded it, or None for a new key."""
        return self.find_digest(digest(key))

    def find_digest(self, key: bytes) -> tuple[int | None, bool] | None:
        sql = "select row_id, import_id from _import_keys where key = ?"
        if stored := self.ctx.db.connection.execute(sql, (key,)).fetchall():
            return stored[0][0], stored[0][1] == self.import_id
        return (self._waiting[key][2], True) if key in self._waiting else None

    def noted(self, *key: object) -> Any:
        """Return the row id that was recorded with a key, or None."""
        return (self.find(*key) or [None])[0]

    def note_matched(self, kind: str, row_id: int) -> None:
        """Record that an existing row matches an exported record, so it can match no other."""
        self.queue_digest(digest(("matched", self.import_id, kind, row_id)), _MATCHED, False)

    def is_matched(self, kind: str, row_id: int) -> bool:
        return self.find("matched", self.import_id, kind, row_id) is not None

    def last_id_before(self, table: str) -> int:
        """Return the highest id that a table had used when this import of an export began."""
        if table not in self._last_ids:
            self._last_ids[table] = self.noted("before", self.import_id, table) or 0
        return self._last_ids[table]

    @cached_property
    def was_empty(self) -> bool:
        """Whether the home was empty when the import of an export began."""
        return bool(self.noted("empty", self.import_id))


#: A function that stores one record of a file.
Importer = Callable[[Ledger, Any], ImportOutcome]


def portable_keys(db: Database) -> Iterator[dict[str, int | None]]:
    """Yield the keys to export, 100 at a time. They stop another home repeating our imports."""
    sql = "select lower(hex(key)), row_id from _import_keys where is_portable order by key"
    keys = db.connection.execute(sql)
    while some := keys.fetchmany(100):
        yield dict(some)


def noted_ids(db: Database, import_id: int) -> list[int]:
    sql = "select distinct row_id from _import_keys where import_id = :id and row_id > 0"
    return db.column(sql, id=import_id)


def drop_keys(db: Database, import_ids: list[int], row_ids: list[int] | None = None) -> None:
    """Delete the keys that some imports recorded, or only those that have one of `row_ids`."""
    db.run(
        """
        delete from _import_keys where import_id in (select value from json_each(:imports))
          and (:rows = 'null' or row_id in (select value from json_each(:rows)))
        """,
        imports=json.dumps(import_ids),
        rows=json.dumps(row_ids),
    )


def drop_matches(db: Database, import_ids: list[int]) -> None:
    """Delete the `note_matched` keys of finished imports, which no longer need them."""
    drop_keys(db, import_ids, [_MATCHED])


def digest(key: tuple[object, ...]) -> bytes:
    """Return the hash under which a key is stored."""
    return hashlib.blake2b(encode(key).encode(), digest_size=12).digest()


class Encoded(str):
    """Part of a key that is already in its stored form."""


def encode(value: Any) -> str:
    """Return a key as text. Homes and exports hold hashes of this, so it must never change."""
    kind = type(value)
    # Most keys are flat, and then `repr` gives the same text as the rules below, only sooner.
    if kind in _SCALARS or (kind in _SEQUENCES and _SCALARS.issuperset(map(type, value))):
        return repr(value)
    if kind is Encoded:
        return str(value)
    if kind is tuple:
        return f"({', '.join(map(encode, value))}{',' * (len(value) == 1)})"
    if kind is list:
        return f"[{', '.join(map(encode, value))}]"
    if kind is dict:
        if _SCALARS.issuperset(map(type, (*value, *value.values()))):
            return repr(value)
        return "{" + ", ".join(f"{encode(k)}: {encode(v)}" for k, v in value.items()) + "}"
    raise TypeError(f"A {kind.__name__} cannot be part of an import key")


def labelled(label: str, /, **fields: Any) -> Encoded:
    """Encode named values as one part of a key, in the form `Label(name=value, ...)`."""
    return Encoded(f"{label}({', '.join([f'{name}={encode(v)}' for name, v in fields.items()])})")

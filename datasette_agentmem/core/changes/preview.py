"""Turning what a recorder saw into the effect that the owner reads, and its fingerprint."""

import sqlite3
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ..storage.database import Database, quoted
from ..storage.schema import Table
from ..text.quoting import count
from .fingerprint import Digests, ExactFingerprint, Fingerprint
from .recorder import Recorder, TableLog
from .steps import SAMPLE_CHARS, SAMPLE_ROWS, Action, Outcome, Step, row_name, sample_row, summarise

# A table is counted only this far, or 100 rows for each row touched if that is more, so that
# a preview's cost follows the write and not the file.
COUNTED_ROWS = 20_000
#: No copies are kept of a larger write, so it cannot be undone.
MAX_UNDO_ROWS, MAX_UNDO_BYTES = 100_000, 20_000_000
_CHUNK_ROWS = 200


class Window(NamedTuple):
    """Which rows to sample in place of the first: those of one step, from an offset."""

    table: str
    action: Action
    #: How many steps before it have the same table and action.
    earlier: int
    offset: int


@dataclass(frozen=True)
class Preview:
    effect: Outcome
    fingerprint: Digests
    #: The rows of the main file whose content it shows, as "table:id".
    mentions: frozenset[str] = frozenset()
    #: The rows that it removes for good, each with the texts that it held.
    erases: dict[str, list[str]] = field(default_factory=dict)


class Previewer:
    def __init__(self, db: Database, *, naming: bool = False, exact: bool = False) -> None:
        """With `naming`, each sampled row gets the name of its person, memory or task.

        With `exact`, the fingerprint differs if automatic ids do.
        """
        self.recorder = Recorder(db)
        self._naming = naming
        self.window: Window | None = None
        #: Given each table's log before it is stopped.
        self.on_flush: Callable[[list[TableLog]], None] | None = None
        #: Why the write cannot be undone.
        self.irreversible: str | None = None
        self.steps: list[Step] = []
        #: Tables that a statement itself writes to, whose changes are never called a cascade.
        self.named_directly: set[str] = set()
        #: The sampled rows, and those that they belong to, as "table:id".
        self.shown: set[str] = set()
        self._db = db
        self._warnings: list[str] = []
        self._deletions: list[str] = []
        self._destructive = False
        self._fingerprint = ExactFingerprint() if exact else Fingerprint()
        self._entries = 0
        self._sample_chars = 0

    def flush(self) -> None:
        """Turn what the recorder saw into steps, and stop it. The schema may then change."""
        busy = self.recorder.changed()
        self._add_row_steps(busy)
        if self.on_flush:
            self.on_flush(busy)
        self.recorder.stop()

    def can_be_undone(self) -> bool:
        """Return whether the changes that have been flushed so far can be undone."""
        rows = sum(step["rows"] for step in self.steps)
        if not self.irreversible and (
            rows > MAX_UNDO_ROWS or self._fingerprint.size > MAX_UNDO_BYTES
        ):
            self.irreversible = "it changes too much to keep a copy of"
        return not self.irreversible

    def schema_step(
        self, action: Action, table: str, summary: str, *, sql: str, columns: Sequence[str] = ()
    ) -> Step:
        step = _step(action, table)
        step["summary"], step["columns"] = summary, list(columns)
        self._fingerprint.add(self._entry(step), (summary, sql))
        self.steps.append(step)
        return step

    def new_table_rows(self, name: str) -> None:
        """Record the rows that a table was created with."""
        table = Table.read(self._db, name)
        step = _step("insert", name)
        self._read(step, table, self._every_row(table))
        if step["rows"]:
            step["summary"] = f"Adds {count(step['rows'])} to {name}"
            self.steps.append(step)

    def lost_values(self, step: Step, column: str | None = None) -> None:
        """Count into `step` the rows of its table, or one column's values, that will be lost."""
        table = Table.read(self._db, step["table"])
        if column is not None:
            table = table._replace(columns=[*table.primary_key, column])
        where = "1" if column is None else f"{quoted(column)} is not null"
        self._read(step, table, self._every_row(table, where))

    def warn(self, warning: str, *, destructive: bool = False) -> None:
        self._destructive |= destructive
        if warning not in self._warnings and len(self._warnings) < 50:
            self._warnings.append(warning)

    def finish(self) -> Preview:
        self.flush()
        return self._preview()

    def _preview(self) -> Preview:
        if self._deletions:
            self._destructive = True
            self._warnings.insert(0, f"Deletes {', '.join(self._deletions[:20])}.")
        if not self.steps:
            self.warn("No row would change.")
        effect: Outcome = {
            "summary": summarise(self.steps),
            "steps": self.steps,
            "warnings": self._warnings,
            "destructive": self._destructive,
            "irreversible": None if self.can_be_undone() else self.irreversible,
        }
        return Preview(effect, self._fingerprint.digests())

    def _add_row_steps(self, busy: list[TableLog]) -> None:
        for log in busy:
            self._note_automatic_ids(log)
        found = [(log.table, step) for log in busy for step in self._row_steps(log)]
        for table, step in found:
            if table.name not in self.named_directly:
                step["cascade"] = _cascades(table, step, [other for _, other in found])
        self.steps += sorted((step for _, step in found), key=lambda step: step["cascade"])

    def _note_automatic_ids(self, log: TableLog) -> None:
        if ids := log.automatic_ids():
            known = self._fingerprint.automatic_ids.get(log.table.name, ids)
            self._fingerprint.automatic_ids[log.table.name] = range(known.start, ids.stop)

    def _row_steps(self, log: TableLog) -> list[Step]:
        name = log.table.name
        deleted, updated, added = (_step(action, name) for action in ("delete", "update", "insert"))
        matched = self._read_log(log, deleted, updated, added)
        added["summary"] = f"Adds {count(added['rows'])} to {name}"
        if deleted["rows"] or updated["rows"]:
            cap = max(COUNTED_ROWS, 100 * (deleted["rows"] + matched))
            total = self._rows_before(log, added["rows"], deleted["rows"], cap)
            among = f"more than {count(cap)}" if total > cap else count(total)
            deleted["summary"] = f"Deletes {deleted['rows']:,} of {among} in {name}"
            updated["summary"] = f"Changes {updated['rows']:,} of {among} in {name}"
            if deleted["rows"]:
                which = "every row" if deleted["rows"] == total > 1 else count(deleted["rows"])
                self._deletions.append(f"{which} in {name}")
            if updated["rows"] and matched == total > 1:
                self.warn(f"Applies to every row in {name}.", destructive=True)
        return [step for step in (deleted, updated, added) if step["rows"]]

    def _read_log(self, log: TableLog, deleted: Step, updated: Step, added: Step) -> int:
        """Fill in a table's three steps. Returns how many rows were updated, changed or not."""
        self._read(deleted, log.table, log.deleted())
        matched = self._read(updated, log.table, log.updated())
        self._read(added, log.table, log.inserted())
        return matched

    def _rows_before(self, log: TableLog, gained: int, lost: int, cap: int) -> int:
        """How many rows the table had. Past `cap`, it may be any larger number."""
        return self._count(log.table.name, cap + gained) - gained + lost

    def _read(self, step: Step, table: Table, cursor: sqlite3.Cursor) -> int:
        """Digest, count and sample a step's rows. Returns how many were read, changed or not."""
        entry, width, matched = self._entry(step), len(table.columns), 0
        while chunk := cursor.fetchmany(_CHUNK_ROWS):
            matched += len(chunk)
            pairs: list[tuple[Any, Any]]
            if step["action"] == "update":
                pairs = [(row[:width], row[width : 2 * width]) for row in chunk]
            elif step["action"] == "insert":
                pairs = [(None, row[:width]) for row in chunk]
            else:
                pairs = [(row[:width], None) for row in chunk]
            self._fingerprint.add_changes(entry, table, pairs)
            changed = [pair for pair in pairs if pair[0] != pair[1]]
            skipped = self._rows_to_skip(step, len(changed))
            step["rows"] += len(changed)
            self._sample(step, table, changed[skipped:])
        if matched:
            self._fingerprint.add(entry, matched)
        return matched

    def _sample(self, step: Step, table: Table, changed: list[tuple[Any, Any]]) -> None:
        for old, new in changed[: SAMPLE_ROWS - len(step["sample"])]:
            if step["sample"] and self._sample_chars > SAMPLE_CHARS:
                break
            row = dict(zip(table.columns, old or new, strict=True))
            step["sample"].append(sample_row(table, old, new))
            if self._naming:
                step["sample"][-1]["name"] = self._name(table, row)
            self._note_shown(table, row)
            self._sample_chars += len(str(step["sample"][-1]))

    def _rows_to_skip(self, step: Step, coming: int) -> int:
        if self.window is None:
            return 0
        kind = step["table"], step["action"]
        earlier = [one for one in self.steps if (one["table"], one["action"]) == kind]
        if (*kind, sum(one is not step for one in earlier)) != self.window[:3]:
            return coming
        return max(0, self.window.offset - step["rows"])

    def _name(self, table: Table, row: dict[str, Any]) -> str:
        """Return a row's name. One without text, such as a contact's tag, uses its parent's."""
        if name := row_name(table, row):
            return name
        for key in table.foreign_keys[:1]:
            parent = Table.read(self._db, key["parent"])
            if parent.columns and (target := key["target"] or parent.key[0]):
                found = self._db.one(
                    f"select {parent.select()} from main.{quoted(parent.name)} "
                    f"where {quoted(target)} = :value",
                    value=row.get(key["child"]),
                )
                return row_name(parent, found or {})
        return ""

    def _note_shown(self, table: Table, row: dict[str, Any]) -> None:
        owners = {table.name: "id"} | {
            key["parent"]: key["child"] for key in table.foreign_keys[:1]
        }
        self.shown |= {f"{name}:{row[key]}" for name, key in owners.items() if row.get(key)}

    def _entry(self, step: Step) -> str:
        self._entries += 1
        return f"{self._entries} {step['action']} {step['table']}"

    def _every_row(self, table: Table, where: str = "1") -> sqlite3.Cursor:
        order = ", ".join(map(quoted, table.row_key))
        return self._db.connection.execute(
            f"select {table.select()} from main.{quoted(table.name)} where {where} order by {order}"
        )

    def _count(self, table: str, cap: int) -> int:
        """How many rows the table has, or `cap + 1` if it has more than `cap`."""
        source = f"main.{quoted(table)}"
        if self._db.value(f"select 1 from {source} limit 1 offset {cap}"):
            return cap + 1
        return int(self._db.value(f"select count(*) from {source}"))


def _step(action: Any, table: str) -> Step:
    return {
        "action": action,
        "table": table,
        "summary": "",
        "rows": 0,
        "cascade": False,
        "columns": [],
        "sample": [],
    }


def _cascades(table: Table, step: Step, steps: list[Step]) -> bool:
    done = {(other["table"].lower(), other["action"]) for other in steps if other is not step}
    for key in table.foreign_keys:
        parent = key["parent"].lower()
        follows_delete = {"CASCADE": "delete", "SET NULL": "update", "SET DEFAULT": "update"}
        if (parent, "delete") in done and follows_delete.get(key["on_delete"]) == step["action"]:
            return True
        changes_key = any(key["child"] in (row["after"] or ()) for row in step["sample"])
        acts = key["on_update"] in follows_delete
        if (parent, "update") in done and acts and step["action"] == "update" and changes_key:
            return True
    return False

"""Previewing the net effect of many transactions, at a cost that depends only on the latest.

The logs are kept in an attached database. Each logged row stores its own contribution to the counts
and the fingerprint, so a transaction recomputes only the rows that it touched.
"""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import Any

from ..storage.database import Database, quoted
from ..storage.schema import Table
from .fingerprint import ExactFingerprint, digest_change
from .preview import Preview, Previewer
from .recorder import EXISTED, INSERTED, Recorder, TableLog
from .steps import SAMPLE_ROWS, Step

#: The name under which the caller attaches the database for the logs.
LOGS = "_agentmem_logs"

_ACTIONS = ("delete", "update", "insert")
_CHUNK_ROWS = 1000
#: What a previewer has gathered from the logs that it has closed, and from changes of schema.
_GATHERED = (
    *("steps", "irreversible", "_warnings", "_deletions"),
    *("_destructive", "_entries", "_sample_chars"),
)


class _DurableLog(TableLog):
    def __init__(self, db: Database, name: str, triggers: str, totals: dict[str, Any]) -> None:
        self.totals = totals
        super().__init__(db, Table.read(db, totals["table"]), name, triggers=triggers)

    def stop(self) -> None:
        super().stop()
        self._db.run(f"drop table {LOGS}.{self._log}")

    def settle(self) -> None:
        """Revise the totals for the rows that have been touched since this was last called."""
        due = (
            f"select log.seq, log.state, t.{quoted(self.table.row_key[0])} is not null, "
            f"log.action, log.is_change, log.digest, log.size, {self._both_sides()} "
            f"where log.is_due limit {_CHUNK_ROWS}"
        )
        while rows := self._db.connection.execute(due).fetchall():
            shares = []
            for seq, state, is_present, *rest in rows:
                share = self._share(state, is_present, rest[4:])
                self._add(-1, *rest[:4])
                self._add(1, *share)
                shares.append((*share, seq))
            self._db.connection.executemany(
                f"update {self._log} set is_due = 0, action = ?, is_change = ?, digest = ?, "
                "size = ? where seq = ?",
                shares,
            )

    def first_changes(self, action: str) -> sqlite3.Cursor:
        """Each row's old values, followed by its new ones."""
        order = self._first_keys.replace("first_", "log.first_")
        return self._db.connection.execute(
            f"select {self._both_sides()} where log.is_change and log.action = ? "
            f"order by {order}, log.seq limit {SAMPLE_ROWS}",
            [action],
        )

    def sides(self, action: str, values: Sequence[Any]) -> tuple[Any, Any]:
        width = len(self.table.columns)
        old, new = tuple(values[:width]), tuple(values[width:])
        return None if action == "insert" else old, None if action == "delete" else new

    def _share(self, state: int, is_present: bool, values: Sequence[Any]) -> tuple[Any, ...]:
        if state == EXISTED:
            action = "update" if is_present else "delete"
        elif state == INSERTED and is_present:
            action = "insert"
        else:
            return None, False, None, 0
        old, new = self.sides(action, values)
        return action, old != new, *digest_change(self.table, old, new)

    def _add(self, sign: int, action: str | None, is_change: int, digest: bytes, size: int) -> None:
        if action is not None:
            self.totals["matched"][action] += sign
            self.totals["changed"][action] += sign * is_change
            self.totals["digest"] += sign * int.from_bytes(digest)
            self.totals["size"] += sign * size

    def _both_sides(self) -> str:
        return (
            f"{self._values.replace('value', 'log.value')}, {self.table.select('t.')} "
            f"from {self._log} as log "
            f"left join main.{quoted(self.table.name)} as t on {self._same_row()}"
        )

    def _create(self) -> None:
        log = self._log
        self._db.run(
            f"create table if not exists {LOGS}.{log} "
            f"({self._columns()}, is_due default 1, action, is_change, digest, size)"
        )
        for index, on in {
            "keys": f"({', '.join(self._keys)})",
            "due": "(is_due) where is_due",
            "changes": f"(action, {self._first_keys}) where is_change",
        }.items():
            self._db.run(f"create index if not exists {LOGS}.{log}_{index} on {log} {on}")

    def _trigger_bodies(self) -> dict[str, str]:
        bodies = super()._trigger_bodies()
        this_row = f"({', '.join(self._keys)}) = ({self._key_of('old')})"
        for event in ("before update", "before delete"):
            bodies[event] += f"; update {self._log} set is_due = 1 where {this_row} and not +is_due"
        return bodies


class _DurableRecorder(Recorder):
    def watch(self, tables: Iterable[str]) -> None:
        for name in tables:
            if name not in self.logs:
                rows = self._db.value(f"select count(*) from main.{quoted(name)}")
                counts = {kind: dict.fromkeys(_ACTIONS, 0) for kind in ("matched", "changed")}
                self.resume({"table": name, "rows": rows, "digest": 0, "size": 0, **counts})

    def resume(self, totals: dict[str, Any]) -> None:
        number = len(self.logs)
        self.logs[totals["table"]] = _DurableLog(
            self._db, f"{LOGS}_{number}", f"{self.prefix}_{number}", totals
        )


class CumulativePreviewer(Previewer):
    """Gives the same preview as an exact `Previewer` that had seen every transaction as one."""

    def __init__(self, db: Database, saved: str | None = None) -> None:
        super().__init__(db)
        self.recorder = recorder = _DurableRecorder(db)
        self._fingerprint = self._exact = ExactFingerprint()
        if saved is not None:
            state = json.loads(saved)
            for name in _GATHERED:
                setattr(self, name, state[name])
            self.named_directly = set(state["named_directly"])
            self._exact.include(state["digest"], state["size"])
            for totals in state["logs"]:
                recorder.resume(totals)

    def save(self) -> str:
        """Return the state that the next transaction's previewer starts from.

        The caller must store it in this transaction.
        """
        logs = [_settled(log).totals for log in self.recorder.logs.values()]
        return json.dumps(
            {name: getattr(self, name) for name in _GATHERED}
            | {"named_directly": sorted(self.named_directly), "logs": logs}
            | {"digest": self._exact.total, "size": self._exact.size}
        )

    def finish(self) -> Preview:
        """Finish the preview, but keep the logs for the next transaction. Call `save` first."""
        self._add_row_steps(self.recorder.changed())
        return self._preview()

    def _note_automatic_ids(self, log: TableLog) -> None:
        """Do nothing: an exact fingerprint ignores these, and finding them reads the whole log."""

    def _read_log(self, log: TableLog, deleted: Step, updated: Step, added: Step) -> int:
        log = _settled(log)
        self._exact.include(log.totals["digest"], log.totals["size"])
        for step in (deleted, updated, added):
            action, entry = step["action"], self._entry(step)
            step["rows"] = log.totals["changed"][action]
            rows = log.first_changes(action).fetchall() if step["rows"] else []
            self._sample(step, log.table, [log.sides(action, values) for values in rows])
            if matched := log.totals["matched"][action]:
                self._exact.add(entry, matched)
        return int(log.totals["matched"]["update"])

    def _rows_before(self, log: TableLog, gained: int, lost: int, cap: int) -> int:
        return int(_settled(log).totals["rows"])


def _settled(log: TableLog) -> _DurableLog:
    assert isinstance(log, _DurableLog)
    log.settle()
    return log

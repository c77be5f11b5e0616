"""Recording the net changes to tables, with temporary triggers. Previews and undo both read it.

The triggers note each touched row's first state and follow its key, so the cost is in
proportion to the rows touched, and cascades are caught like any other change.
"""

import os
import sqlite3
from collections.abc import Iterable

from ..storage.database import Database, quoted
from ..storage.schema import Table

INSERTED, EXISTED, _USED_AUTOMATIC_IDS = range(3)


class Recorder:
    def __init__(self, db: Database) -> None:
        #: Starts the name of each temporary object. Random, so that no other SQL can pose as one.
        self.prefix = f"_agentmem_{os.urandom(8).hex()}"
        self.logs: dict[str, TableLog] = {}
        self._db = db

    def watch(self, tables: Iterable[str]) -> None:
        for name in tables:
            if name not in self.logs:
                log = f"{self.prefix}_{len(self.logs)}"
                self.logs[name] = TableLog(self._db, Table.read(self._db, name), log)

    def changed(self) -> list["TableLog"]:
        """Return the logs of the tables that were touched, in the order they were watched."""
        return [log for log in self.logs.values() if log.saw_anything()]

    def stop(self) -> None:
        for log in self.logs.values():
            log.stop()
        self.logs = {}


class TableLog:
    """The log of one table. `name` prefixes the temporary objects that keep it."""

    def __init__(self, db: Database, table: Table, name: str, *, triggers: str = "") -> None:
        """`triggers` prefixes the triggers' names, if `name` should not."""
        self.table = table
        self._db = db
        self._log = name
        self._keys = [f"key{n}" for n in range(len(table.row_key))]
        self._first_keys = ", ".join(f"first_{key}" for key in self._keys)
        self._values = ", ".join(f"value{n}" for n in range(len(table.columns)))
        self._create()
        self._triggers: list[str] = []
        for number, (event, body) in enumerate(self._trigger_bodies().items()):
            self._triggers.append(trigger := f"{triggers or name}_{number}")
            db.run(
                f"create temp trigger {trigger} {event} on main.{quoted(table.name)} "
                f"begin {body}; end"
            )

    def stop(self) -> None:
        for trigger in self._triggers:
            self._db.run(f"drop trigger if exists temp.{trigger}")
        self._db.run(f"drop table if exists temp.{self._log}")

    def clear(self) -> None:
        self._db.run(f"delete from {self._log}")

    def saw_anything(self) -> bool:
        return bool(self._db.value(f"select exists (select 1 from {self._log})"))

    def automatic_ids(self) -> range | None:
        """Return the range of inserted rowids, or None if SQLite chose none of them."""
        if not self._db.value(f"select 1 from {self._log} where seq = 0"):
            return None
        low, high = self._db.connection.execute(
            f"select min(key0), max(key0) from {self._log} where state = {INSERTED}"
        ).fetchone()
        return None if low is None else range(low, high + 1)

    def was_inserted(self, rowid: int) -> bool:
        sql = f"select 1 from {self._log} where key0 = :id and state = {INSERTED}"
        return bool(self._db.value(sql, id=rowid))

    def deleted(self) -> sqlite3.Cursor:
        """Select the deleted rows. As with `updated` and `inserted`, each ends with its rowid."""
        return self._db.connection.execute(
            f"select {self._values}, first_key0 from {self._log} "
            f"where state = {EXISTED} and key0 is null order by {self._first_keys}"
        )

    def updated(self) -> sqlite3.Cursor:
        """Select the updated rows, each as its old values followed by its new ones."""
        before = self._values.replace("value", "log.value")
        order = self._first_keys.replace("first_", "log.first_")
        return self._present(f"{before}, {self.table.select('t.')}", EXISTED, order)

    def inserted(self) -> sqlite3.Cursor:
        return self._present(self.table.select("t."), INSERTED, "log.seq")

    def _present(self, columns: str, state: int, order: str) -> sqlite3.Cursor:
        return self._db.connection.execute(
            f"select {columns}, log.key0 from {self._log} as log "
            f"cross join main.{quoted(self.table.name)} as t on {self._same_row()} "
            f"where log.state = {state} order by {order}"
        )

    def _same_row(self) -> str:
        return " and ".join(
            f"t.{quoted(column)} = log.{key}"
            for column, key in zip(self.table.row_key, self._keys, strict=True)
        )

    def _columns(self) -> str:
        keys = ", ".join(self._keys)
        return f"seq integer primary key, state, {keys}, {self._first_keys}, {self._values}"

    def _create(self) -> None:
        log = self._log
        self._db.run(f"create temp table {log} ({self._columns()})")
        self._db.run(f"create index temp.{log}_keys on {log} ({', '.join(self._keys)})")

    def _key_of(self, row: str) -> str:
        # The unary plus drops the column's affinity, which would keep the log's index unused.
        return ", ".join(f"+{row}.{quoted(column)} collate binary" for column in self.table.row_key)

    def _trigger_bodies(self) -> dict[str, str]:
        log, keys = self._log, ", ".join(self._keys)
        old, new = self._key_of("old"), self._key_of("new")
        this_row = f"({keys}) = ({old})"
        # No OR IGNORE: the outer statement's own conflict clause would override it.
        note_first_state = (
            f"insert into {log} (state, {keys}, {self._first_keys}, {self._values}) "
            f"select {EXISTED}, {old}, {old}, {self.table.select('old.')} "
            f"where not exists (select 1 from {log} where {this_row})"
        )
        bodies = {
            "after insert": f"insert into {log} (state, {keys}) values ({INSERTED}, {new})",
            "before update": note_first_state,
            "after update": (
                f"update {log} set ({keys}) = ({new}) where ({old}) != ({new}) and {this_row}"
            ),
            "before delete": note_first_state,
            "after delete": f"update {log} set key0 = null where {this_row}",
        }
        if self.table.has_rowid:
            # Before an insert, a rowid that SQLite has yet to choose reads as -1.
            bodies["before insert"] = (
                f"insert into {log} (seq, state) select 0, {_USED_AUTOMATIC_IDS} "
                f"where {new} = -1 and not exists (select 1 from {log} where seq = 0)"
            )
        return bodies

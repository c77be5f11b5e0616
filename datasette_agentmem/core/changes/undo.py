"""Keeping what a recorder saw under a name, so that it can be taken back later.

Each entry of `_journal` is one row's net change. An insert keeps only a digest of the row, by
which undo tells whether anyone has changed it since. Inserts with consecutive ids share one
entry, called a run: its `row_id` is the last of the ids, and its `after` has a digest for each.
"""

import hashlib
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from ..storage.database import Database
from ..storage.schema import Role, Table, content_tables
from ..text.jsonable import from_sqlite
from .recorder import Recorder, TableLog

Row = dict[str, Any]

_DIGEST_CHARS = 16
_MAX_RUN_ROWS = 50
#: SQL for how many rows an entry stands for. Some inserts by the first release have no digest.
_ROW_COUNT = f"iif(action = 'insert', coalesce(length(after) / {_DIGEST_CHARS}, 1), 1)"


class UndoLog:
    """Saves changes in `_journal`. Its triggers last until `close`, so a job creates them once."""

    def __init__(
        self, db: Database, roles: Mapping[str, Role], *, whole_rows: bool = False
    ) -> None:
        """`whole_rows` also saves whole updated rows and bookkeeping, which `restore` needs."""
        self._db, self._roles, self._whole_rows = db, roles, whole_rows
        self._recorder = Recorder(db)
        self._name: str | None = None
        self._known_tables: list[str] = []

    def close(self) -> None:
        self._recorder.stop()
        self._known_tables = []

    @contextmanager
    def recording(self, name: str) -> Iterator[None]:
        """Save the block's changes under a name. Use this inside a transaction.

        If recordings are nested, a change is saved only under the innermost name.
        """
        self.watch_new_tables()
        self._flush()
        outer, self._name = self._name, name
        try:
            yield
            self._flush()
        finally:
            self._name = outer

    def watch_new_tables(self) -> None:
        # This is called for every transaction, and listing the names is the cheaper query.
        names = self._db.column("select name from sqlite_master where type = 'table'")
        if names == self._known_tables:
            return
        self._known_tables, tables = names, content_tables(self._db)
        if self._whole_rows:
            tables += [name for name, role in self._roles.items() if role is Role.BOOKKEEPING]
        self._recorder.watch(t for t in tables if self._roles.get(t) is not Role.PERMANENT)

    def added(self, table: str, row_id: int) -> bool:
        """Return whether the current recording added a row, in this or an earlier transaction."""
        is_recent = self._recorder.logs[table].was_inserted(row_id)
        return is_recent or bool(self._inserts_of(table, row_id, None))

    def _inserts_of(self, table: str, row_id: int, row_key: str | None) -> list[Any]:
        """Return this recording's entries that include the insert of a row."""
        return self._db.rows(
            f"""
            select seq, row_id, after from _journal indexed by _journal_by_row
            where table_name = :table and row_id between :id and :id + {_MAX_RUN_ROWS - 1}
              and name = :name and action = 'insert' and row_key is :key
              and row_id - {_ROW_COUNT} < :id
            """,
            table=table,
            id=row_id,
            key=row_key,
            name=self._name,
        )

    def _flush(self) -> None:
        for log in self._recorder.changed():
            if self._name is not None:
                self._db.connection.executemany(
                    "insert into _journal (name, table_name, action, row_id, row_key, "
                    "before, after) values (?, ?, ?, ?, ?, ?, ?)",
                    [(self._name, log.table.name, *entry) for entry in self._entries(log)],
                )
            log.clear()

    def _entries(self, log: TableLog) -> Iterator[tuple[Any, ...]]:
        table, width = log.table, len(log.table.columns)

        own = own_columns(table, self._roles)

        def named(values: Any) -> Row:
            return dict(zip(table.columns, values, strict=False))

        positions = sorted((name, table.columns.index(name)) for name in own)
        key_positions = [table.columns.index(name) for name in table.primary_key] or [-1]

        def digested(values: Any) -> str:
            return _digest_in_order(positions, values)

        def address(values: Any) -> tuple[int, str | None]:
            """A row's key goes in `row_id` if it is one integer, and otherwise in `row_key`."""
            key = [values[position] for position in key_positions]
            return (key[0], None) if len(key) == 1 and type(key[0]) is int else (0, _json(key))

        for values in log.deleted().fetchall():
            yield "delete", *address(values), _json(named(values)), None
        for values in log.updated().fetchall():
            before, after = named(values), named(values[width:])
            changed = [name for name in after if after[name] != before[name]]
            if changed and not self._amend_insert(
                table, address(values[width:]), digested(values), digested(values[width:])
            ):
                old, new = ({name: row[name] for name in changed} for row in (before, after))
                new |= {name: after[name] for name in own if self._whole_rows}
                yield "update", *address(values[width:]), _json(old), _json(new)
        inserts = [(*address(values), digested(values)) for values in log.inserted().fetchall()]
        # A proposal's entries are restored and erased one by one, so each row has its own.
        for row_id, row_key, digests in inserts if self._whole_rows else _as_runs(inserts):
            yield "insert", row_id, row_key, None, digests

    def _amend_insert(
        self, table: Table, address: tuple[int, str | None], before: str, after: str
    ) -> bool:
        """Update the digest of a row that this recording added and nobody else has changed.

        Returns whether it is such a row. If so, the change needs no entry of its own.
        """
        is_amended = False
        for entry in self._inserts_of(table.name, *address):
            digests = dict(split_run(entry["row_id"], entry["after"]))
            if digests[address[0]] == before:
                digests[address[0]] = after
                self._db.update("_journal", entry["seq"], after="".join(digests.values()))
                is_amended = True
        return is_amended


def _as_runs(inserts: list[tuple[int, str | None, str]]) -> list[tuple[int, str | None, str]]:
    """Join inserts with consecutive ids. Each is a `row_id`, a `row_key` and its digests."""
    runs: list[tuple[int, str | None, str]] = []
    for row_id, row_key, digests in inserts:
        follows = bool(runs) and row_key is None and runs[-1][:2] == (row_id - 1, None)
        if follows and len(runs[-1][2]) < _MAX_RUN_ROWS * _DIGEST_CHARS:
            runs[-1] = (row_id, None, runs[-1][2] + digests)
        else:
            runs.append((row_id, row_key, digests))
    return runs


def split_run(last_id: int, digests: str | None) -> list[tuple[int, Any]]:
    """Return the id and digest of each row in an insert's entry, lowest id first."""
    if digests is None:
        return [(last_id, None)]
    each = [digests[at : at + _DIGEST_CHARS] for at in range(0, len(digests), _DIGEST_CHARS)]
    return list(enumerate(each, last_id - len(each) + 1))


def own_columns(table: Table, roles: Mapping[str, Role]) -> list[str]:
    """Return the columns that count as edits to a row, leaving out those we maintain ourselves."""
    return [name for name in table.columns if f"{table.name}.{name}" not in roles]


def touched_ids(db: Database, name: str, table: str) -> list[int]:
    sql = f"select row_id, {_ROW_COUNT} from _journal where name = ? and +table_name = ?"
    entries = db.connection.execute(sql, (name, table))
    return [row_id for last, count in entries for row_id in range(last - count + 1, last + 1)]


def tally(db: Database, name: str) -> list[Any]:
    """Count a recording's changes. Each result has a `table`, an `action` and its `rows`."""
    return db.rows(
        f'select table_name as "table", action, sum({_ROW_COUNT}) as "rows" from _journal '
        "where name = :name group by 1, 2 order by 1, 2",
        name=name,
    )


def find_deleted(db: Database, table: str, column: str, value: Any) -> int | None:
    """Return the id of a deleted row that had this value, if undo could still restore it."""
    row_id: int | None = db.value(
        "select row_id from _journal indexed by _journal_deletions where action = 'delete' "
        "and table_name = :table and json_extract(before, '$.' || :column) = :value",
        table=table,
        column=column,
        value=value,
    )
    return row_id


def deleted_row(db: Database, name: str, table: str, row_id: int) -> Row | None:
    """Return a row as it was when the named recording deleted it."""
    sql = "select before from _journal where table_name = :table and row_id = :id and name = :name"
    before = db.value(f"{sql} and action = 'delete'", table=table, id=row_id, name=name)
    return json.loads(before) if before else None


def erase_values(db: Database, table: str, row_id: int) -> None:
    """Delete the saved copies of a row's earlier values, so that erasing it leaves nothing."""
    sql = "delete from _journal where table_name = :table and row_id = :id and action != 'insert'"
    db.run(sql, table=table, id=row_id)


def discard(db: Database, name: str) -> None:
    db.run("delete from _journal where name = :name", name=name)


def digest(row: Row) -> str:
    return _digest_in_order([(name, name) for name in sorted(row)], row)


def _digest_in_order(columns: list[tuple[str, Any]], values: Any) -> str:
    """`columns` has each column's name, in sorted order, with its index or key in `values`."""
    # Nulls are left out, so that a later migration can add a column without changing the digest.
    # A whole REAL counts as an integer, as it does in the entries that the first release wrote.
    filled = [
        (name, int(value) if type(value) is float and value.is_integer() else value)
        for name, position in columns
        if (value := values[position]) is not None
    ]
    return hashlib.blake2b(repr(filled).encode(), digest_size=_DIGEST_CHARS // 2).hexdigest()


def _json(value: Any) -> str:
    return json.dumps(value, default=from_sqlite)

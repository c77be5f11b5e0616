"""Undoing a recording, except for rows that have since been changed or referred to."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..storage.database import Database, quoted
from ..storage.schema import Role, Table, ordinary_tables
from ..text.jsonable import to_sqlite
from .undo import Row, digest, discard, own_columns, split_run

#: A table's name, and the values of a row's key.
Address = tuple[str, tuple[Any, ...]]


class Reverted(NamedTuple):
    #: How many rows were restored, changed back or removed.
    changes: int
    #: The `table` and `id` of the first rows that were left, as changed or added to since.
    kept: list[Any]


class Entry(NamedTuple):
    address: Address
    before: Any
    after: Any
    seq: int


def revert(db: Database, roles: Mapping[str, Role], name: str) -> Reverted:
    """Undo the named recording and discard it. Call this inside a write transaction."""
    with reverting(db):
        return Reverter(db, roles, name).run()


@contextmanager
def reverting(db: Database) -> Iterator[None]:
    # Added rows may refer to one another in a circle.
    db.run("pragma defer_foreign_keys = on")
    last_revision = db.last_id("_revisions")
    yield
    # Triggers log each restored value as an edit by the owner, which it is not.
    db.run("delete from _revisions where id > :last", last=last_revision)


class Reverter:
    def __init__(self, db: Database, roles: Mapping[str, Role], name: str) -> None:
        self._db, self._roles, self._name = db, roles, name
        self._tables = {table.lower(): Table.read(db, table) for table in ordinary_tables(db)}

    def run(self) -> Reverted:
        deleted, updated, added = map(self._entries, ("delete", "update", "insert"))
        blocked = self._restore(deleted)
        changes, conflicts = 0, set()
        for entry in updated:
            is_changed, is_whole = self._change_back(entry)
            changes += is_changed
            conflicts |= set() if is_whole else {entry.address}
        reported, staying = self._staying(added, conflicts)
        for address in (entry.address for entry in added if entry.address not in staying):
            changes += self._delete(address) and self._whole(address) == address
        # A deleted row can be blocked by the added row that replaced it, which has now gone.
        changes += len(deleted) - len(self._restore(blocked))
        discard(self._db, self._name)
        shown = {self._whole(address) for address in reported | conflicts}
        kept = [
            {"table": table, "id": key[0] if _is_id(key) else ", ".join(map(str, key))}
            for table, key in sorted(shown, key=lambda one: (one[0], _is_id(one[1]) and one[1][0]))
            if self._roles.get(table) is not Role.LABEL
        ]
        return Reverted(changes, kept[:1000])

    def _entries(self, action: str) -> list[Entry]:
        """Return the recording's entries for one action, a row to each, newest first."""
        return [
            Entry(
                (table, tuple(map(to_sqlite, json.loads(row_key))) if row_key else (row_id,)),
                before and _values(before),
                _values(after) if action == "update" else after,
                seq,
            )
            for table, last_id, row_key, before, afters, seq in self._execute(
                "select table_name, row_id, row_key, before, after, seq from _journal "
                "where name = ? and action = ? order by seq desc",
                (self._name, action),
            )
            if table.lower() in self._tables
            for row_id, after in reversed(
                split_run(last_id, afters) if action == "insert" else [(last_id, afters)]
            )
        ]

    def _restore(self, entries: list[Entry]) -> list[Entry]:
        """Reinsert deleted rows, parents first, and return the entries that could not be."""
        while True:
            left = [entry for entry in entries if not self._insert(entry.address[0], entry.before)]
            if len(left) == len(entries):
                return left
            entries = left

    def _delete(self, address: Address) -> int:
        where, key = self._where(address)
        return int(self._execute(f"delete from {quoted(address[0])} where {where}", key).rowcount)

    def _insert(self, table: str, row: Row) -> bool:
        return self._has_parents(table, row) and bool(
            self._db.insert_row(table, row, "on conflict do nothing")
        )

    def _has_parents(self, table: str, row: Row) -> bool:
        for parent, pairs in self._references(self._table(table)):
            values = [row.get(child) for child, _ in pairs]
            where = " and ".join(f"{quoted(target)} = ?" for _, target in pairs)
            exists = f"select 1 from {quoted(parent.name)} where {where}"
            if None not in values and not self._execute(exists, values).fetchall():
                return False
        return True

    def _change_back(self, entry: Entry) -> tuple[bool, bool]:
        """Undo an update. Returns whether any column was changed back, and whether all were."""
        if (row := self._row(entry.address)) is None:
            return False, True
        unchanged = {k: v for k, v in entry.before.items() if k in row and row[k] == entry.after[k]}
        if unchanged:
            where, key = self._where(entry.address)
            assignments = ", ".join(f"{quoted(name)} = ?" for name in unchanged)
            sql = f"update {quoted(entry.address[0])} set {assignments} where {where}"
            self._execute(sql, (*unchanged.values(), *key))
        return bool(unchanged), not entry.after.keys() - unchanged.keys() - {"updated_at"}

    def _staying(
        self, added: list[Entry], conflicts: set[Address]
    ) -> tuple[set[Address], set[Address]]:
        """Decide which added rows to keep.

        Returns those to report to the owner, and then all of them, including their parts and the
        rows that they refer to.
        """
        ours = {entry.address for entry in added}
        conflicted = {self._whole(address) for address in conflicts}
        reported = {entry.address for entry in added if self._has_changed(entry)}
        staying: set[Address] = set()
        needs: dict[Address, list[Address]] = defaultdict(list)
        for child, parent, is_first in self._links(ours | conflicted):
            role = self._roles.get(child[0])
            if parent in ours and child not in ours:
                reported.add(parent)
            elif parent in ours:
                needs[child].append(parent)
            if child in ours and is_first:
                if role in (Role.PART, Role.HISTORY) or self._whole(child) != child:
                    needs[parent].append(child)
                if role is Role.HISTORY and parent in conflicted:
                    staying.add(child)
        waiting = [*reported, *staying]
        staying |= reported
        while waiting:
            for address in set(needs[waiting.pop()]) - staying:
                staying.add(address)
                waiting.append(address)
        is_own = (None, Role.CONTENT)
        return reported | {one for one in staying if self._roles.get(one[0]) in is_own}, staying

    def _has_changed(self, entry: Entry) -> bool:
        if entry.after is None or (row := self._row(entry.address)) is None:
            return False
        stored = {
            name: row[name] for name in own_columns(self._table(entry.address[0]), self._roles)
        }
        # The first release included generated columns in its digests.
        if any(entry.after == digest(one) for one in (stored, row)):
            return False
        # A digest that lacks a NOT NULL column was made before a migration added that column.
        required = 'select name from pragma_table_info(:t) where "notnull" and dflt_value not null'
        names = list(stored)
        return not any(
            entry.after == digest({name: stored[name] for name in names[: names.index(added)]})
            for added in self._db.column(required, t=entry.address[0])
            if added in stored
        )

    def _links(self, parents: set[Address]) -> Iterator[tuple[Address, Address, bool]]:
        """Yield `(child, parent, is_first)` for each row that refers to one of `parents`.

        `is_first` is true if it does so through its table's first foreign key.
        """
        keys: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        for table, key in parents:
            keys[table].append(key)
        for child in self._tables.values():
            for number, (parent, pairs) in enumerate(self._references(child)):
                if parent.name not in keys:
                    continue
                wanted, width = set(keys[parent.name]), len(child.key)
                own, theirs = (
                    ", ".join(f"{alias}.{quoted(name)}" for name in table.key)
                    for alias, table in (("c", child), ("p", parent))
                )
                on = " and ".join(f"p.{quoted(to)} = c.{quoted(of)}" for of, to in pairs)
                sql = f"select {own}, {theirs} from {quoted(child.name)} as c "
                sql += f"join {quoted(parent.name)} as p on {on}"
                values = []
                if all(map(_is_id, wanted)):
                    sql += f" where {theirs} in (select value from json_each(?))"
                    values.append(json.dumps([key[0] for key in wanted]))
                for row in self._execute(sql, values):
                    if row[width:] in wanted:
                        yield (child.name, row[:width]), (parent.name, row[width:]), number == 0

    def _references(self, table: Table) -> Iterator[tuple[Table, list[tuple[str, str]]]]:
        """Yield each table that `table` refers to, with the (child, parent) pairs of columns."""
        for name, columns in table.references():
            if parent := self._tables.get(name.lower()):
                pairs = zip(columns, parent.key * len(columns), strict=False)
                yield parent, [(column["child"], column["target"] or key) for column, key in pairs]

    def _whole(self, address: Address) -> Address:
        """Return the row that this one is part of, such as the memory for its details.

        A row is part of another if its primary key starts with a reference to it. Any other row is
        returned unchanged.
        """
        table = self._table(address[0])
        first = table.foreign_keys[:1]
        if first and table.primary_key[:1] == [first[0]["child"]]:
            return first[0]["parent"], address[1][:1]
        return address

    def _row(self, address: Address) -> Row | None:
        where, key = self._where(address)
        cursor = self._execute(f"select * from {quoted(address[0])} where {where}", key)
        names = [column[0] for column in cursor.description]
        return next((dict(zip(names, row, strict=True)) for row in cursor.fetchall()), None)

    def _where(self, address: Address) -> tuple[str, tuple[Any, ...]]:
        names = self._table(address[0]).key
        return " and ".join(f"{quoted(name)} = ?" for name in names), address[1]

    def _table(self, name: str) -> Table:
        return self._tables[name.lower()]

    def _execute(self, sql: str, values: Any) -> Any:
        return self._db.connection.execute(sql, values)


def _is_id(key: tuple[Any, ...]) -> bool:
    return len(key) == 1 and type(key[0]) is int


def _values(text: str) -> Row:
    return {name: to_sqlite(value) for name, value in json.loads(text).items()}

"""Writing rows so that they can be taken back later, sparing whatever has changed since."""

import hashlib
import json
from collections.abc import Collection
from functools import cached_property
from typing import Any

from ..storage.database import Database, insert_sql


class Journal:
    """The changes of one import or merge, to tables whose key is `id`."""

    def __init__(self, db: Database, name: str | None) -> None:
        """With no name, the changes are made but not noted."""
        self._db, self._name = db, name

    def insert(self, table: str, /, **row: Any) -> int:
        stored = self._db.one(f"{insert_sql(table, row)} returning *", **row)
        self.note_insert(table, stored)
        return int(stored["id"])

    def update(self, table: str, row_id: int, /, **fields: Any) -> None:
        before = self._row(table, row_id)
        self._set(table, row_id, fields)
        self.note_update(table, row_id, before)

    def note_insert(self, table: str, row: dict[str, Any]) -> None:
        self._note("insert", table, row["id"], None, _digest(row))

    def note_update(self, table: str, row_id: int, before: dict[str, Any]) -> None:
        """Note a change that has been made, given the whole row as it was."""
        after = self._row(table, row_id) or before
        fields = {name: value for name, value in after.items() if value != before[name]}
        is_ours = self._db.run(
            """
            update _journal set after = :digest
            where table_name = :table and row_id = :id and name = :name and after = :was
            """,
            table=table,
            id=row_id,
            name=self._name,
            was=_digest(before),
            digest=_digest(after),
        )
        if fields and not is_ours:
            was = json.dumps({name: before[name] for name in fields})
            self._note("update", table, row_id, was, json.dumps(fields))

    def delete(self, table: str, row_id: int) -> None:
        before = json.dumps(self._row(table, row_id))
        self._db.run(f"delete from {table} where id = :id", id=row_id)
        self._note("delete", table, row_id, before, None)

    def made(self, table: str, row_id: int) -> bool:
        return bool(
            self._db.value(
                "select 1 from _journal where table_name = :table and row_id = :id "
                "and name = :name and action = 'insert'",
                table=table,
                id=row_id,
                name=self._name,
            )
        )

    def revert(
        self, *, parts: Collection[tuple[str, str, str]] = ()
    ) -> tuple[int, list[tuple[str, int]]]:
        """Undo it all, and return how many changes that was and the rows that were spared.

        An added row is spared if it has changed, or if a row from elsewhere refers to it.
        `parts` are (table, column, parent): rows that are spared along with their parent.
        """
        added = "select * from _journal where name = :name and action = 'insert'"
        spared = {
            (entry["table_name"], entry["row_id"])
            for entry in self._db.rows(added, name=self._name)
            if (row := self._row(entry["table_name"], entry["row_id"]))
            and _digest(row) != entry["after"]
        }
        for table in self._db.column(f"select distinct table_name from ({added})", name=self._name):
            spared |= {(table, row_id) for row_id in self._in_use(table, spared)}
        undone = 0
        for entry in self._db.rows(
            "select * from _journal where name = :name order by seq desc", name=self._name
        ):
            undone += self._revert(entry, spared, parts)
        self._db.run("delete from _journal where name = :name", name=self._name)
        return undone, sorted(spared)

    def _revert(self, entry: Any, spared: set[tuple[str, int]], parts: Collection[Any]) -> bool:
        table, row_id = entry["table_name"], entry["row_id"]
        row = self._row(table, row_id)
        if entry["action"] == "delete":
            before = json.loads(entry["before"])
            sql = f"{insert_sql(table, before)} on conflict do nothing"
            return self._parents_exist(table, before) and bool(self._db.run(sql, **before))
        if row is None:
            return False
        if entry["action"] == "insert":
            parents = [(parent, row[column]) for part, column, parent in parts if part == table]
            if spared.intersection([(table, row_id), *parents]) or self._referrers(table, row_id):
                return False
            return bool(self._db.run(f"delete from {table} where id = :id", id=row_id))
        after = json.loads(entry["after"])
        unchanged = {k: v for k, v in json.loads(entry["before"]).items() if row[k] == after[k]}
        if after.keys() - unchanged.keys() - {"updated_at"}:
            spared.add((table, row_id))
        if unchanged:
            self._set(table, row_id, unchanged)
        return bool(unchanged)

    def _in_use(self, table: str, spared: set[tuple[str, int]]) -> list[int]:
        """Our added rows of a table to which a row refers that will stay."""
        return [
            row_id
            for row_id in self._db.column(
                "select row_id from _journal where name = :name and table_name = :table "
                "and action = 'insert'",
                name=self._name,
                table=table,
            )
            if any(row in spared or not self.made(*row) for row in self._referrers(table, row_id))
        ]

    def _referrers(self, table: str, row_id: int) -> list[tuple[str, int]]:
        return [
            (key["child"], child_id)
            for key in self._foreign_keys
            if key["parent"] == table
            for child_id in self._db.column(
                f"select id from {key['child']} where {key['column']} = :id", id=row_id
            )
        ]

    def _parents_exist(self, table: str, row: dict[str, Any]) -> bool:
        keys = (key for key in self._foreign_keys if key["child"] == table)
        return all(self._row(key["parent"], row[key["column"]]) for key in keys)

    @cached_property
    def _foreign_keys(self) -> list[Any]:
        return self._db.rows(
            """
            select name as child, "from" as "column", "table" as parent
            from sqlite_master, pragma_foreign_key_list(name) where type = 'table'
              -- A table with no id of its own is part of the row that it refers to.
              and 'id' in (select name from pragma_table_info(sqlite_master.name))
            """
        )

    def _row(self, table: str, row_id: int) -> Any:
        return self._db.one(f"select * from {table} where rowid = :id", id=row_id)

    def _set(self, table: str, row_id: int, fields: dict[str, Any]) -> None:
        assignments = ", ".join(f"{name} = :{name}" for name in fields)
        self._db.run(f"update {table} set {assignments} where rowid = :_id", _id=row_id, **fields)

    def _note(
        self, action: str, table: str, row_id: int, before: str | None, after: str | None
    ) -> None:
        if self._name is not None:
            self._db.connection.execute(
                "insert into _journal (name, action, table_name, row_id, before, after) "
                "values (?, ?, ?, ?, ?, ?)",
                (self._name, action, table, row_id, before, after),
            )


def _digest(row: dict[str, Any]) -> str:
    # Without empty columns, so that a later migration can add one and not disturb it.
    # RETURNING gives a whole REAL as an integer, where SELECT gives a float.
    filled = sorted(
        (name, int(value) if isinstance(value, float) and value.is_integer() else value)
        for name, value in row.items()
        if value is not None
    )
    return hashlib.blake2b(repr(filled).encode(), digest_size=8).hexdigest()

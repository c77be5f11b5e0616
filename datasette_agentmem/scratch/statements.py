"""Running a write's statements while recording what each does to the rows and the schema."""

import re
from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from os.path import commonprefix
from typing import Any

from ..core.changes.preview import Previewer
from ..core.errors import AgentMemError, Forbidden, InvalidInput, LimitExceeded
from ..core.storage.database import Database, quoted
from ..core.storage.schema import ROWID_NAMES, Table
from ..core.text.quoting import count
from .deterministic import clock_readings
from .files import RESERVED, is_agents_own, own_objects
from .inverse import Inverse
from .quota import Quota
from .sandbox import Plan, Sandbox, definitions

MAX_OBJECTS = 500
MAX_COLUMNS = 200
MAX_NAME_CHARS = 100

_EXCERPT_CHARS = 200


@dataclass(frozen=True)
class _Object:
    type: str
    name: str
    sql: str


class Statements:
    def __init__(
        self,
        db: Database,
        quota: Quota,
        *,
        copying: bool = False,
        previewer: Previewer | None = None,
    ) -> None:
        """If `copying` is true, keep the rows that are needed to undo the statements."""
        self.previewer = previewer or Previewer(db)
        self.inverse = Inverse(db, self.previewer, copying=copying)
        self._db = db
        self._sandbox = Sandbox(db, quota, trusted_prefix=self.previewer.recorder.prefix)
        self._schema_changed = False
        self._written: set[str] = set()

    def run(self, sql: str, params: Mapping[str, Any]) -> int | None:
        """Run one statement. Return how many rows it changed, or None for a schema change."""
        # Go by the keyword, because with IF EXISTS or IF NOT EXISTS SQLite may never call the
        # authorizer.
        if is_schema := re.match(r"(create|alter|drop)\b", sql, re.IGNORECASE):
            # The recorder's triggers would stand in the way of ALTER TABLE and DROP TABLE.
            self.previewer.flush()
        plan = self._sandbox.plan(sql, params)
        self._written.update(table.lower() for table in plan.tables)
        if is_schema:
            self._change_schema(sql, params, plan)
            return None
        if plan.changes_schema or not plan.tables or not all(map(is_agents_own, plan.tables)):
            raise Forbidden(
                "scratch.write takes CREATE, ALTER, DROP, INSERT, UPDATE and DELETE "
                "statements on your own tables.",
                hint="Use scratch.query to read.",
            )
        self.previewer.recorder.watch(plan.tables)
        self.previewer.named_directly.add(plan.tables[0])
        self._execute(sql, params)
        return int(self._db.value("select changes()"))

    def check(self) -> None:
        """Raise now for broken views and foreign keys, which would otherwise fail later."""
        for view in own_objects(self._db, "view") if self._schema_changed else ():
            try:
                self._sandbox.plan(f"select * from {quoted(view)}", {})
            except AgentMemError as error:
                error.message = f"The view {view} would not work. {error.message}"
                raise
        for table in self._db.rows("select name, sql from sqlite_master where type = 'table'"):
            if re.search(r"\breferences\b", table["sql"], re.IGNORECASE):
                self._check_foreign_keys(**table)

    def _check_foreign_keys(self, name: str, sql: str) -> None:
        table = Table.read(self._db, name)
        involved = {name.lower(), *(key["parent"].lower() for key in table.foreign_keys)}
        if self._schema_changed and involved <= set(map(str.lower, own_objects(self._db, "table"))):
            # A key to a column that is not unique would block every write to both tables.
            self._sandbox.plan(f"delete from {quoted(name)}", {})
        # SQLite checks a deferred key only on commit, so a preview has to scan the table.
        deferred = re.search(r"\binitially\s+deferred\b", sql, re.IGNORECASE)
        unmet = "select 1 from pragma_foreign_key_check(:name) limit 1"
        if not (deferred and involved & self._written):
            return
        with self._sandbox.timed():
            is_unmet = self._db.one(unmet, name=name)
        if is_unmet:
            raise InvalidInput(
                f"The SQL failed: a deferred FOREIGN KEY of {name} is left unmet.",
                hint="Add the rows that it refers to in the same write.",
            )

    def _execute(self, sql: str, params: Mapping[str, Any]) -> None:
        with self._sandbox.run(sql, params) as returned:
            for _ in returned:
                pass

    def _change_schema(self, sql: str, params: Mapping[str, Any], plan: Plan) -> None:
        self._schema_changed = True
        before = self._objects()
        if plan.drops_table is not None:
            self._drop_table(plan.drops_table, sql, plan)
            return
        altering = re.match(r"alter\b", sql, re.IGNORECASE)
        columns = {o.name: self._columns(o.name) for o in before.values()} if altering else {}
        if altering and self._record_dropped_column(sql, columns):
            self._execute(sql, params)
            return
        self._execute(sql, params)
        after = self._objects()
        if len(after) > MAX_OBJECTS:
            raise LimitExceeded(
                f"A scratch database holds at most {MAX_OBJECTS} tables, indexes and views.",
                hint="Drop what you no longer use, or keep similar rows in one table.",
            )
        steps, reworded = len(self.previewer.steps), []
        for row in sorted(before.keys() | after.keys()):
            old, new = before.get(row), after.get(row)
            if new is not None and new != old:
                self._check_object(new)
            if new is None or old is None:
                self._record_object(old, new)
            elif new.type == "table" and new != old:
                is_recorded = self._record_alteration(old, new, columns[old.name])
                if not is_recorded:
                    reworded.append((old, new))
        follows_rename = len(self.previewer.steps) > steps
        for old, new in reworded:
            if follows_rename:
                # The rename's step already implies this change, in the fingerprint too.
                self.previewer.warn(f"A foreign key of {new.name} follows the new name.")
            else:
                self._record_rewording(old, new)

    def _drop_table(self, table: str, sql: str, plan: Plan) -> None:
        step = self.previewer.schema_step("drop", table, f"Drops the table {table}", sql=sql)
        self.previewer.lost_values(step)
        step["summary"] += f" and its {count(step['rows'])}" if step["rows"] else ", which is empty"
        self.previewer.warn(f"{step['summary']}.", destructive=True)
        self.inverse.dropping_table(table)
        self.previewer.recorder.watch(
            name for name in plan.tables if name != table and is_agents_own(name)
        )
        self._execute(sql, {})
        own_steps = len(self.previewer.steps)
        self.previewer.flush()
        for following in self.previewer.steps[own_steps:]:
            following["cascade"] = True

    def _record_dropped_column(self, sql: str, columns: dict[str, dict[str, str]]) -> bool:
        """Record the values that DROP COLUMN would lose. Return whether a column is dropped.

        The values must be read first, so the statement is run and rolled back to find the column.
        """
        if not re.search(r"\bdrop\b", sql, re.IGNORECASE):
            return False
        with self._db.savepoint(keep=False):
            self._execute(sql, {})
            after = {table: self._columns(table) for table in columns}
        for table, old in columns.items():
            if 0 < len(after[table]) < len(old):
                (column,) = old.keys() - after[table].keys()
                summary = f"Drops the column {column} from {table}"
                step = self.previewer.schema_step("alter", table, summary, sql=sql)
                is_stored = column in Table.read(self._db, table).columns
                with nullcontext() if is_stored else self._sandbox.timed():
                    self.previewer.lost_values(step, column)
                step["summary"] += f", losing {count(step['rows'], 'value')}"
                self.previewer.warn(f"{step['summary']}.", destructive=True)
                self.previewer.irreversible = "a dropped column cannot be restored"
                return True
        return False

    def _record_object(self, old: _Object | None, new: _Object | None) -> None:
        if new is not None and new.type == "table":
            columns = list(self._columns(new.name).values())
            summary = f"Creates the table {new.name}"
            self.previewer.schema_step("create", new.name, summary, sql=new.sql, columns=columns)
            self.previewer.new_table_rows(new.name)
        elif new is not None:
            summary = f"Creates the {new.type} {new.name}"
            self.previewer.schema_step("alter", new.name, summary, sql=new.sql)
        elif old is not None:
            summary = f"Drops the {old.type} {old.name}"
            self.previewer.schema_step("alter", old.name, summary, sql=old.sql)
            self.previewer.warn(f"{summary}.", destructive=old.type == "view")
            self.inverse.dropped(old.name, old.sql)
        if new is not None:
            self.inverse.created(new.type, new.name)

    def _record_alteration(self, old: _Object, new: _Object, were: dict[str, str]) -> bool:
        """Record a rename or an added column. Return whether there was one."""
        columns = self._columns(new.name)
        added = [name for name in columns if name not in were]
        if old.name != new.name:
            summary = f"Renames the table {old.name} to {new.name}"
            self.inverse.renamed_table(old.name, new.name)
        elif added and len(columns) > len(were):
            summary = f"Adds the column {added[0]} to {new.name}"
            self.inverse.added_column(new.name, added[0])
        elif added:
            (was,) = were.keys() - columns.keys()
            summary = f"Renames the column {was} of {new.name} to {added[0]}"
            self.inverse.renamed_column(new.name, was, added[0])
        else:
            return False
        described = [columns[name] for name in added]
        self.previewer.schema_step("alter", new.name, summary, sql="", columns=described)
        return True

    def _record_rewording(self, old: _Object, new: _Object) -> None:
        """Record any other change to a table's definition, such as a constraint, by quoting it."""
        were, are = Counter(definitions(old.sql)), Counter(definitions(new.sql))
        lost, gained = ", ".join(were - are), ", ".join(are - were)
        if lost and gained:
            summary = f"Changes {_excerpt(lost, gained)} to {_excerpt(gained, lost)} in {new.name}"
        elif lost:
            summary = f"Removes {_excerpt(lost)} from {new.name}"
        elif gained:
            summary = f"Adds {_excerpt(gained)} to {new.name}"
        else:
            summary = f"Rewords the definition of {new.name}"
        self.previewer.schema_step("alter", new.name, summary, sql=repr((lost, gained)))
        self.previewer.irreversible = "a table's constraints cannot be changed back"
        if len(gained) < len(lost):
            self.previewer.warn(f"{new.name} may then accept rows that it refuses now.")

    def _check_object(self, new: _Object) -> None:
        columns = self._columns(new.name) if new.type == "table" else {}
        if new.name.lower().startswith(RESERVED):
            raise Forbidden(f"Names that start with {RESERVED} are reserved.", hint="Use another.")
        for name in (new.name, *columns):
            if not (0 < len(name) <= MAX_NAME_CHARS and name.isprintable()):
                raise InvalidInput(
                    f"{name[:120]!r} cannot be a name.",
                    hint=f"Use 1 to {MAX_NAME_CHARS} printable characters.",
                )
        if len(columns) > MAX_COLUMNS:
            raise LimitExceeded(f"A table has at most {MAX_COLUMNS} columns.", hint="Split it.")
        if set(ROWID_NAMES) <= {name.lower() for name in columns}:
            raise InvalidInput(
                f"{new.name} hides its rowid under every name.",
                hint="Rename rowid, oid or _rowid_.",
            )
        # SQLite normally refuses this itself, but our replacement date functions are declared
        # deterministic.
        in_defaults = sum(map(clock_readings, columns.values()))
        if new.type != "view" and clock_readings(new.sql) > in_defaults:
            raise InvalidInput(
                f"{new.name} uses the current time in an index, a CHECK or a generated column.",
                hint="SQLite allows that only in a DEFAULT, a view or a query.",
            )

    def _objects(self) -> dict[int, _Object]:
        """Return the schema objects by their rowid in sqlite_master, which survives a rename."""
        rows = self._db.rows(
            "select rowid, type, name, sql from sqlite_master where name not glob 'sqlite_*'"
        )
        return {row.pop("rowid"): _Object(**row) for row in rows}

    def _columns(self, table: str) -> dict[str, str]:
        """Return a description of each column by name. A view or an index gives none."""
        rows = self._db.rows(
            """
            select info.name, trim(info.name || ' ' || lower(info.type))
              || coalesce(' default ' || dflt_value, '') as described
            from sqlite_master as object, pragma_table_xinfo(object.name, 'main') as info
            where object.type = 'table' and object.name = :table
            """,
            table=table,
        )
        return {row["name"]: row["described"] for row in rows}


def _excerpt(sql: str, other: str = "") -> str:
    """Quote some SQL. Long SQL is cut to the part where it first differs from `other`."""
    sql, other = " ".join(sql.split()), " ".join(other.split())
    if (same := len(commonprefix([sql, other]))) > _EXCERPT_CHARS // 2:  # noqa: RUF071
        sql = f"{sql[:40]}…{sql[same - 40 :]}"
    return f'"{sql}"' if len(sql) <= _EXCERPT_CHARS else f'"{sql[:_EXCERPT_CHARS]}…"'

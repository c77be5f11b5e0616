"""Running an agent's SQL behind SQLite's authorizer."""

import json
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ..core.errors import AgentMemError, Forbidden, InvalidInput, LimitExceeded
from ..core.storage.database import Database, error_code
from .files import MAX_INTERNAL_VALUE_BYTES, MAX_VALUE_BYTES, RECEIPTS, RESERVED_PREFIXES
from .quota import Quota, too_large

_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))|'[^']*'?|"[^"]*"?|`[^`]*`?|\[[^\]]*\]?"""
    r"""|[^;'"`\[/-]+|.""",
    re.DOTALL,
)
_ROW_WRITES = {sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE}
_SCHEMA_WRITES = {
    *(sqlite3.SQLITE_CREATE_TABLE, sqlite3.SQLITE_CREATE_INDEX, sqlite3.SQLITE_CREATE_VIEW),
    *(sqlite3.SQLITE_DROP_TABLE, sqlite3.SQLITE_DROP_INDEX, sqlite3.SQLITE_DROP_VIEW),
    *(sqlite3.SQLITE_ALTER_TABLE, sqlite3.SQLITE_REINDEX),
}
_PRAGMAS = {
    *("table_info", "table_xinfo", "table_list", "foreign_key_list"),
    *("index_list", "index_info", "index_xinfo"),
}
_OPENING_OPCODES = ("OpenRead", "OpenWrite", "ReopenIdx")
# Set when the statement opens a table that it has itself just created.
_PAGE_IS_A_REGISTER = 0x10
_UNSAFE_FUNCTIONS = {"load_extension", "fts3_tokenizer", "sqlite_log"}
# Built-in tables that show the file's raw pages or other statements' text.
_UNSAFE_TABLES = {"dbstat", "sqlite_dbpage", "sqlite_stmt", "bytecode", "tables_used"}

_OUTSIDE = "A scratch database cannot reach any other file."
_BOOKKEEPING = f"Names that start with {' or '.join(RESERVED_PREFIXES)} are not yours to use."
_READ_ONLY = "scratch.query only reads. Use scratch.write to propose a change."
_REFUSALS = {
    sqlite3.SQLITE_ATTACH: _OUTSIDE,
    sqlite3.SQLITE_DETACH: _OUTSIDE,
    sqlite3.SQLITE_TRANSACTION: "Leave out BEGIN and COMMIT: each call is one transaction.",
    sqlite3.SQLITE_SAVEPOINT: "Leave out savepoints: each call is one transaction.",
    sqlite3.SQLITE_CREATE_TRIGGER: "Triggers are not allowed: a write must say all that it does.",
    sqlite3.SQLITE_CREATE_VTABLE: "Virtual tables are not allowed: their changes cannot be shown.",
}


@dataclass
class Plan:
    """What SQLite says a statement will do."""

    reads: bool = False
    changes_schema: bool = False
    #: The tables whose rows it may change, through foreign keys too.
    tables: list[str] = field(default_factory=list)
    drops_table: str | None = None


class Sandbox:
    def __init__(self, db: Database, quota: Quota, *, trusted_prefix: str | None = None) -> None:
        """Writes are allowed only if `trusted_prefix` is given.

        It is the prefix of the change recorder's temporary triggers, whose own SQL is always
        allowed.
        """
        self._db = db
        self._quota = quota
        self._trusted_prefix = trusted_prefix
        self._refusal: str | None = None
        self._plan = Plan()
        self._receipts_page = db.value(
            "select rootpage from sqlite_master where name = :name", name=RECEIPTS
        )

    def plan(self, sql: str, params: Mapping[str, Any]) -> Plan:
        """Compile a statement without running it, and raise Forbidden if it is not allowed."""
        self._plan = Plan()
        with self.run(f"explain {sql}", params) as program:
            # The authorizer does not see columns read by USING, or a whole-table copy, so also
            # check the bytecode for access to the receipts table.
            for _, opcode, _, page, database, _, flags, _ in program:
                opens = opcode in _OPENING_OPCODES and not int(flags) & _PAGE_IS_A_REGISTER
                if opens and (page, database) == (self._receipts_page, 0):
                    raise _refused(_BOOKKEEPING)
        plan, self._plan = self._plan, Plan()
        return plan

    @contextmanager
    def run(self, sql: str, params: Mapping[str, Any]) -> Iterator[sqlite3.Cursor]:
        """Run a statement. The authorizer and the time limit apply until its rows are read."""
        connection = self._db.connection
        cursor = connection.cursor()
        if not re.match(r"(delete|drop)\b", sql, re.IGNORECASE):
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES)
        connection.set_authorizer(self._authorise)
        try:
            with self.timed():
                yield cursor.execute(sql, _bindable(params))
        finally:
            cursor.close()
            connection.set_authorizer(None)
            connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_INTERNAL_VALUE_BYTES)

    @contextmanager
    def timed(self) -> Iterator[None]:
        """Charge a block to the quota. Internal SQL needs this if it reads a generated column."""
        try:
            with self._quota.spending(self._db.connection):
                yield
        except sqlite3.Error as error:
            if (problem := self._explain(error)) is None:
                raise
            raise problem from error

    def _authorise(
        self, action: int, first: str | None, second: str | None, db: str | None, inside: str | None
    ) -> int:
        ours = self._trusted_prefix
        if ours and inside and inside.startswith(ours):
            return sqlite3.SQLITE_OK
        if refusal := self._judge(action, first or "", second or "", db):
            self._refusal = self._refusal or refusal
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    def _judge(self, action: int, first: str, second: str, database: str | None) -> str | None:
        """Return why an action is refused, or None to allow it. Unlisted actions are refused."""
        name, may_write = first.lower(), self._trusted_prefix is not None
        of_column = action in (sqlite3.SQLITE_READ, sqlite3.SQLITE_UPDATE)
        if any(
            n.startswith(RESERVED_PREFIXES) for n in (name, "" if of_column else second.lower())
        ):
            return _BOOKKEEPING
        if action in (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_RECURSIVE):
            self._plan.reads = True
            return None
        if action == sqlite3.SQLITE_READ:
            return f"{first} cannot be read." if name in _UNSAFE_TABLES else None
        if action == sqlite3.SQLITE_UPDATE and second == "ROWID":
            return "A rowid cannot be changed, as the change could not be shown."
        if action == sqlite3.SQLITE_FUNCTION and second.lower() in ("changes", "total_changes"):
            # The change recorder runs statements of its own, which would distort the count.
            return f"{second}() is not allowed. Use INSERT ... ON CONFLICT to update or insert."
        if action == sqlite3.SQLITE_FUNCTION:
            return f"{second}() is not allowed." if second.lower() in _UNSAFE_FUNCTIONS else None
        if action == sqlite3.SQLITE_PRAGMA:
            self._plan.reads = True
            # ALTER TABLE runs quick_check itself when a new column has a constraint.
            allowed = name in _PRAGMAS or (may_write and name == "quick_check")
            return None if allowed else f"PRAGMA {first} is not allowed."
        if action in _ROW_WRITES and name in ("sqlite_master", "sqlite_temp_master"):
            # SQLite asks this for json_each and for schema changes, and refuses direct edits.
            return None
        if action not in _ROW_WRITES | _SCHEMA_WRITES:
            return _REFUSALS.get(action, "Only ordinary tables, indexes and views are allowed.")
        if not may_write:
            return _READ_ONLY
        if (first if action == sqlite3.SQLITE_ALTER_TABLE else database) != "main":
            return "Temporary objects are not allowed."
        if action in _SCHEMA_WRITES:
            self._plan.changes_schema = True
            if action == sqlite3.SQLITE_DROP_TABLE:
                self._plan.drops_table = first
        elif first not in self._plan.tables:
            self._plan.tables.append(first)
        return None

    def _explain(self, error: sqlite3.Error) -> AgentMemError | None:
        """Translate an error caused by the agent's SQL. Return None for a storage error."""
        if self._refusal:
            return _refused(self._refusal)
        match error_code(error):
            case sqlite3.SQLITE_INTERRUPT:
                return self._quota.exceeded()
            case sqlite3.SQLITE_TOOBIG:
                return LimitExceeded(
                    f"A value or a row is larger than the limit of {MAX_VALUE_BYTES:,} bytes.",
                    hint="Split a long list over several statements. Keep large content in a file.",
                )
            case sqlite3.SQLITE_FULL:
                return too_large()
            case 0:
                hint = "Write parameters as :name, and give each a value in `params`."
            case sqlite3.SQLITE_ERROR | sqlite3.SQLITE_CONSTRAINT | sqlite3.SQLITE_MISMATCH:
                hint = "This is SQLite. scratch.schema shows your tables and their columns."
            case _:
                return None
        return InvalidInput(f"The SQL failed: {str(error)[:500].rstrip('.')}.", hint=hint)


def split_sql(text: str) -> list[str]:
    """Split SQL into statements, dropping the comments and empty statements between them."""
    statements: list[list[str]] = [[]]
    for token in _TOKEN.finditer(text):
        if token[0] == ";":
            statements.append([])
        elif statements[-1] or not (token["comment"] or token[0].isspace()):
            statements[-1].append(token[0])
    return [sql for parts in statements if (sql := "".join(parts).strip())]


def definitions(create_table: str) -> list[str]:
    """Return the text of each column and constraint definition in a CREATE TABLE."""
    parts, depth = [""], 0
    for token in _TOKEN.finditer(create_table):
        text = " " if token["comment"] else token[0]
        for piece in [text] if text[0] in "'\"`[" else re.split(r"([(),])", text):
            depth -= piece == ")"
            if (piece, depth) == (",", 1):
                parts.append("")
            elif depth:
                parts[-1] += piece
            depth += piece == "("
    return [part.strip() for part in parts]


def _refused(why: str) -> Forbidden:
    return Forbidden(f"The SQL was refused. {why}", hint="Nothing was changed.")


def _bindable(params: Mapping[str, Any]) -> dict[str, Any]:
    bound = {}
    for name, value in params.items():
        if isinstance(value, int) and not -(2**63) <= value < 2**63:
            raise InvalidInput(f"{name} is too large for an integer.", hint="Pass it as text.")
        is_nested = isinstance(value, list | dict)
        bound[name.lstrip(":@$")] = json.dumps(value, ensure_ascii=False) if is_nested else value
    return bound

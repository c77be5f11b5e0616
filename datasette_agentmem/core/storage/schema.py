"""Reading the schema: the tables, their columns and keys, and the role of each."""

import enum
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from .database import Database, quoted

#: Written only by the gate and the migrations.
RECORDS = ("audit_log", "proposals", "schema_migrations")
ROWID_NAMES = ("_rowid_", "rowid", "oid")


class Role(enum.Enum):
    """What a table's rows are, which decides how undo treats them."""

    #: Content in its own right. A table that no subject declares counts as this.
    CONTENT = enum.auto()
    #: Part of the row that it first refers to, and kept whenever undo keeps that row.
    PART = enum.auto()
    #: Earlier values of a row. Also kept when a change to that row cannot be undone.
    HISTORY = enum.auto()
    #: Shared by other rows, as a tag is. It is kept while in use, and that is not reported.
    LABEL = enum.auto()
    #: Rows that undo never removes or changes.
    PERMANENT = enum.auto()
    #: A full-text index.
    SEARCH = enum.auto()
    #: Internal data that cannot be rebuilt, so undoing a proposal restores it too.
    BOOKKEEPING = enum.auto()
    #: Maintained by agentmem: a view, a table whose name starts with an underscore, or a
    #: "table.column".
    INTERNAL = enum.auto()


class Table(NamedTuple):
    name: str
    #: The stored columns. Generated columns are left out.
    columns: list[str]
    primary_key: list[str]
    #: What identifies a row: a name for the rowid, or the primary key if there is none.
    row_key: list[str]
    has_rowid: bool
    #: One for each column of each key, in the order of the columns.
    foreign_keys: list[dict[str, Any]]

    @classmethod
    def read(cls, db: Database, name: str) -> "Table":
        info = db.rows("select name, pk from pragma_table_info(:name, 'main')", name=name)
        columns = [column["name"] for column in info]
        keyed = sorted((column["pk"], column["name"]) for column in info if column["pk"])
        primary_key = [column for _, column in keyed]
        has_rowid = not db.value(
            "select wr from pragma_table_list(:name) where schema = 'main'", name=name
        )
        taken = {column.lower() for column in columns}
        rowid = [alias for alias in ROWID_NAMES if alias not in taken][:1]
        foreign_keys = db.rows(
            """
            select id, "from" as child, "table" as parent, "to" as target, on_delete, on_update
            from pragma_foreign_key_list(:name, 'main') order by id desc, seq
            """,
            name=name,
        )
        row_key = rowid if has_rowid else primary_key
        return cls(name, columns, primary_key, row_key, has_rowid, foreign_keys)

    @property
    def key(self) -> list[str]:
        """The columns that identify a row permanently. A bare rowid can change at VACUUM."""
        return self.primary_key or self.row_key

    def references(self) -> Iterator[tuple[str, list[dict[str, Any]]]]:
        """Each foreign key: the table that it refers to, and its columns."""
        for _, group in groupby(self.foreign_keys, lambda column: column["id"]):
            columns = list(group)
            yield columns[0]["parent"], columns

    def select(self, prefix: str = "") -> str:
        return ", ".join(prefix + quoted(column) for column in self.columns)


def ordinary_tables(db: Database) -> list[str]:
    """Every table but SQLite's own and the virtual ones, in order of creation."""
    return db.column(
        """
        select made.name
        from sqlite_master as made
        join pragma_table_list as listed on listed.name = made.name and listed.schema = 'main'
        where listed.type = 'table' and made.type = 'table' and made.name not glob 'sqlite_*'
        order by made.rowid
        """
    )


def content_tables(db: Database) -> list[str]:
    """List the tables of content, leaving out internal tables and the gate's records."""
    return [name for name in ordinary_tables(db) if name[:1] != "_" and name not in RECORDS]

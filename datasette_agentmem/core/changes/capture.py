"""Putting into a journal what ordinary operations write, which know nothing of journals."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..storage.database import Database
from .undo import Journal


@contextmanager
def captured(db: Database, journal: Journal, tables: Sequence[str]) -> Iterator[None]:
    """Note the rows of these tables that are added or changed. Use it within one transaction."""
    highest = {table: db.value(f"select coalesce(max(rowid), 0) from {table}") for table in tables}
    for table in tables:
        db.run(f"create temp table was_{table} as select rowid as was, * from {table} where false")
        db.run(
            f"""
            create temp trigger capture_{table} before update on main.{table}
            when old.rowid <= {highest[table]} and old.rowid not in (select was from was_{table})
            begin insert into was_{table} select rowid, * from {table} where rowid = old.rowid; end
            """
        )
    # After an error, the rollback removes these.
    yield
    for table in tables:
        for before in db.rows(f"select * from was_{table}"):
            journal.note_update(table, before.pop("was"), before)
        for row in db.rows(f"select * from {table} where rowid > :highest", highest=highest[table]):
            # A table with no id holds the details of a row, and they go when it does.
            if "id" in row:
                journal.note_insert(table, row)
        db.run(f"drop trigger capture_{table}")
        db.run(f"drop table was_{table}")

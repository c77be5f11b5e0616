"""Telling the tables that hold content from the machinery around them."""

from .database import Database

#: Written only by the gate and the migrations.
RECORDS = ("audit_log", "proposals", "schema_migrations")


def content_tables(db: Database) -> list[str]:
    """Ordinary tables, in order of creation. A leading underscore marks derived data."""
    names = db.column(
        """
        select made.name
        from sqlite_master as made
        join pragma_table_list as listed on listed.name = made.name and listed.schema = 'main'
        where listed.type = 'table' and made.type = 'table'
        order by made.rowid
        """
    )
    return [name for name in names if not name.startswith(("_", "sqlite_")) and name not in RECORDS]

"""Keeping every subject's search index up to date, and quick to read."""

import time

from ..core.storage.database import HANDOVER_SECONDS, Database
from ..crm import index as crm_index
from ..memory import index as memory_index

SEARCH_TABLES = ("memories_fts", "contacts_fts")

_MERGE_PAGES = 500


def reindex(db: Database) -> None:
    """Call this inside a write transaction."""
    memory_index.refresh(db)
    crm_index.refresh(db)


def merge_segments(db: Database) -> None:
    """Make each search index one segment, which is fastest to read, in short transactions."""
    for table in SEARCH_TABLES:
        pages = -_MERGE_PAGES
        while True:
            before = db.connection.total_changes
            with db.writing():
                db.run(f"insert into {table} ({table}, rank) values ('merge', :n)", n=pages)
            # This is how FTS5 says that there was nothing left to merge.
            if db.connection.total_changes - before < 2:
                break
            pages = _MERGE_PAGES
            time.sleep(HANDOVER_SECONDS)

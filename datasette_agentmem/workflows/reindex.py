"""Bringing every subject's search index up to date after edits made outside the gate."""

from ..core.database import Database
from ..crm import index as crm_index
from ..memory import index as memory_index


def reindex(db: Database) -> None:
    """Call this inside a write transaction."""
    memory_index.refresh(db)
    crm_index.refresh(db)

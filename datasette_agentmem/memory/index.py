"""Filling in what SQL cannot work out about a memory: its repeat key and extra search terms."""

import hashlib
import unicodedata

from ..core.database import Database
from ..core.text import extra_terms


def text_key(text: str) -> str:
    """The same for texts that differ only in case, spacing and end punctuation."""
    bare = " ".join(unicodedata.normalize("NFC", text).casefold().split()).rstrip(" .!?;:,…。！？")
    return hashlib.blake2b(bare.encode(), digest_size=12).hexdigest()


def refresh(db: Database) -> None:
    """Index the memories that triggers have marked, whoever changed them."""
    for row in db.rows(
        """
        select id, text, tags || coalesce(category, '') as labels
        from _memory_index cross join memories on id = memory_id where text_key is null
        """
    ):
        if terms := extra_terms(f"{row['text']} {row['labels']}"):
            db.run(
                "update memories_fts set extra_terms = :terms where rowid = :id",
                id=row["id"],
                terms=terms,
            )
        db.run(
            "update _memory_index set text_key = :key where memory_id = :id",
            id=row["id"],
            key=text_key(row["text"]),
        )

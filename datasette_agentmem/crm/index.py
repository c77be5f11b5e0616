"""Computing the contact search terms and keys that SQL triggers cannot."""

from ..core.storage.database import Database
from ..core.text.folding import extra_terms
from ..core.text.tags import tag_key
from .names import name_key


def refresh(db: Database) -> None:
    """Index the contacts that triggers have marked, whoever changed them."""
    marked = db.connection.execute(
        """
        select contact_id, (select name from contacts where id = contact_id),
          name, company, location, notes, contacts_fts.emails, contacts_fts.tags
        from _contact_summaries cross join contacts_fts on contacts_fts.rowid = contact_id
        where _contact_summaries.extra_terms is null
        """
    )
    rows = []
    for contact_id, name, *texts in marked:
        terms = extra_terms(" ".join(filter(None, texts)))
        rows.append({"id": contact_id, "key": name_key(name or ""), "terms": terms})
    if rows:
        db.run_many(
            "update contacts_fts set extra_terms = :terms where rowid = :id",
            (row for row in rows if row["terms"]),
        )
        db.run_many(
            "update _contact_summaries set extra_terms = :terms, name_key = :key "
            "where contact_id = :id",
            rows,
        )


def refresh_tags(db: Database) -> None:
    db.define(tag_key)
    db.run(
        """
        update _tag_keys set key = (select tag_key(name) from tags where id = tag_id)
        where key is null
        """
    )

"""`crm.list_merges`: the contacts that were merged into one, and its possible duplicates."""

from typing_extensions import TypedDict

from ..core.changes import undo
from ..core.operations.context import Context
from ..core.operations.operation import READ, Audience, operation
from ..core.operations.results import Result
from .browsing import BrowsedContact, listed
from .contacts import OneContact
from .lookup import find_contact

_MOST_MERGES = 100
_MOST_SUGGESTIONS = 10


class PastMerge(TypedDict):
    #: Give this to crm.unmerge_contacts.
    merged_id: int
    name: str
    company: str | None


class SuggestedContact(BrowsedContact):
    reason: str


class MergeHistory(Result):
    #: Up to 100 merges that can be reversed.
    rows: list[PastMerge]
    #: Up to 10 contacts who may be the same person.
    suggestions: list[SuggestedContact]


@operation("crm.list_merges", effect=READ, audience=Audience.OWNER)
def list_merges(ctx: Context, args: OneContact) -> MergeHistory:
    """List the contacts that were merged into one, and those that may be the same person."""
    contact_id = find_contact(ctx, args.contact)
    merged_ids = ctx.db.column(
        "select merged_id from _merged_contacts where contact_id = :id "
        "order by merged_id desc limit :limit",
        id=contact_id,
        limit=_MOST_MERGES,
    )
    pairs = ctx.db.rows(
        """
        select contacts.id, reason from _contact_suggestions
        cross join contacts on contacts.id = iif(contact_id = :id, other_id, contact_id)
        where (contact_id = :id or other_id = :id) and not dismissed
        order by contacts.id limit :limit
        """,
        id=contact_id,
        limit=_MOST_SUGGESTIONS,
    )
    reasons = {pair["id"]: pair["reason"] for pair in pairs}
    return {
        "rows": [
            {"merged_id": one, "name": was["name"], "company": was.get("company")}
            for one in merged_ids
            if (was := undo.deleted_row(ctx.db, f"merge {one}", "contacts", one))
        ],
        "suggestions": [row | {"reason": reasons[row["id"]]} for row in listed(ctx, [*reasons])],
    }

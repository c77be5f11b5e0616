"""Finding existing contacts that a newly added one may duplicate."""

import json

from typing_extensions import TypedDict

from ..core.operations.context import Context
from .known_names import REORDERED, name_fit, own_words
from .lookup import with_words
from .matching import Matcher
from .merging import suggest
from .names import GENERATIONS, could_be_one_person, given_name_first

_SHOWN = 5
_COMPARED = 50


class PossibleDuplicate(TypedDict):
    id: int
    name: str
    company: str | None
    emails: list[str]
    reason: str


def file_duplicates(
    ctx: Context, contact_id: int, name: str, phones: list[str]
) -> list[PossibleDuplicate]:
    """Record and return a contact's possible duplicates, except those the owner has dismissed."""
    reasons = Matcher(ctx, name, phones=phones).doubts()
    for other, reason in _similarly_named(ctx, name).items():
        reasons.setdefault(other, reason)
    reasons.pop(contact_id, None)
    if not reasons:
        return []
    rows = ctx.db.rows(
        """
        select contacts.id, name, company, emails from json_each(:ids) as listed
        cross join contacts on contacts.id = listed.value
        cross join _contact_summaries on contact_id = contacts.id
        where not exists (
          select 1 from _contact_suggestions as pair where dismissed
            and pair.contact_id = min(contacts.id, :id) and other_id = max(contacts.id, :id)
        )
        limit :limit
        """,
        ids=json.dumps(list(reasons)),
        id=contact_id,
        limit=_SHOWN,
    )
    for row in rows:
        row["emails"], row["reason"] = json.loads(row["emails"]), reasons[row["id"]]
        suggest(ctx, contact_id, row["id"], row["reason"])
        ctx.shows("contacts", row["id"])
    return rows


def _similarly_named(ctx: Context, name: str) -> dict[int, str]:
    """Find names like this one, such as Bob Hale for Robert J. Hale. It must have two words."""
    parts = [word for word in own_words(given_name_first(name)) if word not in GENERATIONS]
    found = {}
    for row in with_words(ctx, parts[-1:], "AND", _COMPARED) if parts[1:] else ():
        fit = name_fit(name, row["name"], row["nickname"], row["extra"])
        if fit >= REORDERED:
            found[row["id"]] = "the same name"
        elif fit or (own_words(row["name"])[1:] and could_be_one_person(name, row["name"])):
            found[row["id"]] = "a similar name"
    return found

"""Duplicate contacts: suggesting pairs, merging them, and reversing a merge."""

import json
from typing import Any

from pydantic import Field
from typing_extensions import TypedDict

from ..core.changes.revert import revert
from ..core.errors import Conflict, InvalidInput, NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Limit, Reasoned
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, Audience, operation
from ..core.operations.results import Result, Saved, capped
from . import index
from .addresses import surviving
from .fields import FIELDS, USUAL_STRENGTH
from .known_names import split_nicknames
from .lookup import ContactRef, find_contact

#: The tables of a contact's child rows, each with the column that is unique within one contact.
BELONGINGS = {
    "contact_emails": "email",
    "contact_phones": "digits",
    "contact_tags": "tag_id",
    "interactions": "id",
}


class MergeContacts(Reasoned):
    contact: ContactRef
    other: ContactRef = Field(description="The contact to fold into the first.")


class Unmerge(Reasoned):
    id: Id = Field(description="The id that the folded contact had.")


class ListSuggestions(Input):
    limit: Limit = 50


class DismissSuggestion(Input):
    id: Id
    other_id: Id


class Merged(Saved):
    #: Give this to crm.unmerge_contacts to reverse it.
    merged_id: int


class Suggestion(TypedDict):
    id: int
    name: str
    company: str | None
    other_id: int
    other_name: str
    other_company: str | None
    reason: str


class Suggestions(Result):
    rows: list[Suggestion]
    truncated: bool


@operation("crm.merge_contacts", effect=DESTRUCTIVE)
def merge_contacts(ctx: Context, args: MergeContacts) -> Merged:
    """Merge one contact into another. A value that conflicts is kept in `extra`."""
    kept, other = (
        ctx.db.one("select * from contacts where id = :id", id=find_contact(ctx, reference))
        for reference in (args.contact, args.other)
    )
    if kept["id"] == other["id"]:
        raise InvalidInput("Those are the same contact.", hint="Name two different ones.")
    ids = {"kept": kept["id"], "other": other["id"]}
    with ctx.undoable(f"merge {other['id']}"):
        for table, unique in BELONGINGS.items():
            ctx.db.run(
                f"""
                update {table} set contact_id = :kept where contact_id = :other and (
                  {unique} in (select {unique} from {table} where contact_id = :kept)
                ) is not true
                """,
                **ids,
            )
        if changed := {k: v for k, v in _combined(kept, other).items() if v != kept[k]}:
            ctx.db.update("contacts", kept["id"], **changed)
        # Other subjects move their rows by triggers on this, so it comes before the delete.
        ctx.db.run(
            "insert into _merged_contacts (merged_id, contact_id) values (:other, :kept)", **ids
        )
        ctx.db.run("delete from contacts where id = :other", **ids)
    index.refresh(ctx.db)
    ctx.wrote("contacts", *ids.values())
    return {"id": kept["id"], "merged_id": other["id"]}


def _combined(kept: dict[str, Any], other: dict[str, Any]) -> dict[str, Any]:
    fields = {name: kept[name] or other[name] for name in FIELDS}
    fields["snoozed_until"] = max(kept["snoozed_until"] or "", other["snoozed_until"] or "") or None
    notes = "\n\n".join(dict.fromkeys(filter(None, [kept["notes"], other["notes"]])))
    strengths = {kept["relationship_strength"], other["relationship_strength"]} - {USUAL_STRENGTH}
    joined = {
        "notes": notes or None,
        "nickname": ", ".join(
            split_nicknames(f"{kept['nickname'] or ''},{other['nickname'] or ''}")
        )
        or None,
        "relationship_strength": max(strengths, default=USUAL_STRENGTH),
    }
    # An address stands in for a name only until there is a real one.
    if "@" in kept["name"] and "@" not in other["name"]:
        joined["name"] = other["name"]
    differing = {
        name: other[name]
        for name in FIELDS
        if name not in joined and kept[name] and other[name] != kept[name]
    }
    extra = json.loads(kept["extra"])
    for name, value in (json.loads(other["extra"]) | differing).items():
        if value and (name in differing or extra.setdefault(name, value) != value):
            extra[f"{name} of contact {other['id']}"] = str(value)
    return fields | joined | {"extra": json.dumps(extra, ensure_ascii=False)}


@operation("crm.unmerge_contacts", effect=DESTRUCTIVE)
def unmerge_contacts(ctx: Context, args: Unmerge) -> Saved:
    """Reverse a merge. What has been added or edited since stays with the contact that was kept."""
    kept = ctx.db.value("select contact_id from _merged_contacts where merged_id = :id", id=args.id)
    if kept is None:
        raise NotFound(
            f"Contact {args.id} has not been merged into another.",
            hint="Pass the `merged_id` that crm.merge_contacts returned.",
        )
    if not ctx.db.value("select 1 from contacts where id = :id", id=kept):
        raise Conflict(
            f"It was merged into contact {kept}, which has since been merged or deleted.",
            hint="Reverse that merge first.",
        )
    revert(ctx.db, ctx.registry.tables, f"merge {args.id}")
    if not ctx.db.value("select 1 from contacts where id = :id", id=args.id):
        raise Conflict(
            f"Contact {args.id}'s details were erased when contact {kept} was deleted.",
            hint="Add them again with crm.add_contact.",
        )
    _drop_differing(ctx, kept, args.id)
    ctx.irreversible = "the two contacts would have to be merged again"
    index.refresh(ctx.db)
    ctx.wrote("contacts", kept, args.id)
    return {"id": args.id}


def _drop_differing(ctx: Context, kept: int, merged_id: int) -> None:
    """Remove the values that a merge put in `extra`.

    `revert` does not restore `extra` if it has changed since, such as in a later merge.
    """
    extra = json.loads(ctx.db.value("select extra from contacts where id = :id", id=kept))
    own = {k: v for k, v in extra.items() if not k.endswith(f" of contact {merged_id}")}
    if own != extra:
        ctx.db.update("contacts", kept, extra=json.dumps(own, ensure_ascii=False))


@operation("crm.list_suggestions", effect=READ)
def list_suggestions(ctx: Context, args: ListSuggestions) -> Suggestions:
    """List pairs of contacts that might be one person."""
    return _pairs(ctx, "not dismissed", "contact_id, other_id", args.limit)


@operation("crm.dismiss_suggestion", effect=WRITE)
def dismiss_suggestion(ctx: Context, args: DismissSuggestion) -> Result:
    """Record that two contacts who were suggested as duplicates are different people."""
    if not ctx.db.run(
        """
        update _contact_suggestions set dismissed = 1
        where contact_id = min(:id, :other_id) and other_id = max(:id, :other_id)
        """,
        **args.given(),
    ):
        raise NotFound(
            "Those two contacts are not listed as possible duplicates.",
            hint="See crm.list_suggestions.",
        )
    ctx.wrote("contacts", args.id, args.other_id)
    return {}


@operation("crm.list_dismissed", effect=READ, audience=Audience.OWNER)
def list_dismissed(ctx: Context, args: ListSuggestions) -> Suggestions:
    """List the suggested duplicates that were dismissed, newest contacts first."""
    return _pairs(ctx, "dismissed", "contact_id desc, other_id desc", args.limit)


def _pairs(ctx: Context, where: str, order: str, limit: int) -> Suggestions:
    rows = ctx.db.rows(
        f"""
        select one.id, one.name, one.company, other.id as other_id, other.name as other_name,
          other.company as other_company, reason
        from _contact_suggestions
        join contacts as one on one.id = contact_id join contacts as other on other.id = other_id
        where {where} order by {order} limit :limit + 1
        """,
        limit=limit,
    )
    return capped(rows, limit)


@operation("crm.restore_suggestion", effect=WRITE, audience=Audience.OWNER)
def restore_suggestion(ctx: Context, args: DismissSuggestion) -> Result:
    """Put a dismissed pair of contacts back on the list of possible duplicates."""
    if not ctx.db.run(
        """
        update _contact_suggestions set dismissed = 0
        where contact_id = min(:id, :other_id) and other_id = max(:id, :other_id) and dismissed
        """,
        **args.given(),
    ):
        raise NotFound(
            "Those two contacts have not been dismissed as duplicates.",
            hint="See crm.list_dismissed.",
        )
    ctx.wrote("contacts", args.id, args.other_id)
    return {}


def suggest_few(ctx: Context, contact_id: int, reasons: dict[int, str]) -> None:
    """Suggest the first three of these contacts, each with its reason, as possible duplicates."""
    for other, reason in list(reasons.items())[:3]:
        if surviving(ctx, other) != contact_id:
            suggest(ctx, contact_id, other, reason)


def suggest(ctx: Context, one: int, other: int, reason: str) -> None:
    ctx.db.run(
        """
        insert into _contact_suggestions (contact_id, other_id, reason)
        values (min(:one, :other), max(:one, :other), :reason) on conflict do nothing
        """,
        one=one,
        other=other,
        reason=reason,
    )

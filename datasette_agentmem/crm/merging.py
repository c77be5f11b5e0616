"""Two contacts that are one person: suggestions, the merge, and taking a merge back."""

import json

from pydantic import Field
from typing_extensions import TypedDict

from ..core.changes.undo import Journal
from ..core.errors import Conflict, InvalidInput, NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import Id, Input, Limit, Reasoned
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, operation
from ..core.operations.results import Result, Saved, capped
from . import index
from .addresses import ContactRef, find_contact

#: The tables of what a contact has, each with the column that is unique within one contact.
BELONGINGS = {
    "contact_emails": "email",
    "contact_phones": "digits",
    "contact_tags": "tag_id",
    "interactions": "id",
}
_FIELDS = ("name", "company", "title", "location", "address", "birthday", "keep_in_touch_days")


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
    """Fold one contact into another. Everything is kept: a differing field goes into `extra`."""
    kept, other = (
        ctx.db.one("select * from contacts where id = :id", id=find_contact(ctx, reference))
        for reference in (args.contact, args.other)
    )
    if kept["id"] == other["id"]:
        raise InvalidInput("Those are the same contact.", hint="Name two different ones.")
    journal = Journal(ctx.db, f"merge {other['id']}")
    ids = {"kept": kept["id"], "other": other["id"]}
    for table, unique in BELONGINGS.items():
        for row in ctx.db.rows(
            f"""
            select id, {unique} in (select {unique} from {table} where contact_id = :kept)
              as is_known
            from {table} where contact_id = :other
            """,
            **ids,
        ):
            if row["is_known"]:
                journal.delete(table, row["id"])
            else:
                journal.update(table, row["id"], contact_id=kept["id"])
    extra = json.loads(kept["extra"])
    differing = {name: other[name] for name in _FIELDS if kept[name] and other[name] != kept[name]}
    # An address stands in for a name only until there is a real one.
    if takes_name := "@" in kept["name"] and "@" not in other["name"]:
        del differing["name"]
    for name, value in (json.loads(other["extra"]) | differing).items():
        if value and (name in differing or extra.setdefault(name, value) != value):
            extra[f"{name} of contact {other['id']}"] = str(value)
    notes = "\n\n".join(dict.fromkeys(filter(None, [kept["notes"], other["notes"]])))
    strengths = {kept["relationship_strength"], other["relationship_strength"]}
    fields = {name: kept[name] or other[name] for name in (*_FIELDS, "snoozed_until")} | {
        "notes": notes or None,
        "extra": json.dumps(extra, ensure_ascii=False),
        # 5 is what a contact has when nobody has said.
        "relationship_strength": max(strengths - {5}, default=5),
    }
    if takes_name:
        fields["name"] = other["name"]
    if changed := {name: value for name, value in fields.items() if value != kept[name]}:
        journal.update("contacts", kept["id"], **changed)
    journal.delete("contacts", other["id"])
    ctx.db.run("insert into _merged_contacts (merged_id, contact_id) values (:other, :kept)", **ids)
    index.refresh(ctx.db)
    ctx.wrote("contacts", *ids.values())
    return {"id": kept["id"], "merged_id": other["id"]}


@operation("crm.unmerge_contacts", effect=DESTRUCTIVE)
def unmerge_contacts(ctx: Context, args: Unmerge) -> Saved:
    """Reverse a merge. What has been added or edited since stays with the contact that was kept."""
    kept = ctx.db.value("select contact_id from _merged_contacts where merged_id = :id", id=args.id)
    if kept is None:
        raise NotFound(f"Contact {args.id} was not merged.", hint="Give the merge's `merged_id`.")
    if not ctx.db.value("select 1 from contacts where id = :id", id=kept):
        raise Conflict(
            f"Contact {kept}, which it went into, has itself been merged or deleted.",
            hint="Reverse that merge first.",
        )
    Journal(ctx.db, f"merge {args.id}").revert()
    ctx.db.run("delete from _merged_contacts where merged_id = :id", id=args.id)
    index.refresh(ctx.db)
    ctx.wrote("contacts", kept, args.id)
    return {"id": args.id}


@operation("crm.list_suggestions", effect=READ)
def list_suggestions(ctx: Context, args: ListSuggestions) -> Suggestions:
    """List pairs of contacts that an import thought might be one person."""
    rows = ctx.db.rows(
        """
        select one.id, one.name, one.company, other.id as other_id, other.name as other_name,
          other.company as other_company, reason
        from _contact_suggestions
        join contacts as one on one.id = contact_id join contacts as other on other.id = other_id
        where not dismissed order by contact_id, other_id limit :limit + 1
        """,
        limit=args.limit,
    )
    return capped(rows, args.limit)


@operation("crm.dismiss_suggestion", effect=WRITE)
def dismiss_suggestion(ctx: Context, args: DismissSuggestion) -> Result:
    """Say that a suggested pair are different people."""
    if not ctx.db.run(
        """
        update _contact_suggestions set dismissed = 1
        where contact_id = min(:id, :other_id) and other_id = max(:id, :other_id)
        """,
        **args.given(),
    ):
        raise NotFound("Those two are not a suggested pair.", hint="See crm.list_suggestions.")
    ctx.wrote("contacts", args.id, args.other_id)
    return {}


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


def suggest_namesakes(ctx: Context, contact_id: int) -> None:
    for other in ctx.db.column(
        """
        select other.contact_id from _contact_summaries as one join _contact_summaries as other
        using (name_key) where one.contact_id = :id and other.contact_id != :id limit 3
        """,
        id=contact_id,
    ):
        suggest(ctx, contact_id, other, "the same name")

"""Adding, reading, updating and deleting contacts."""

import json
from typing import Any, Literal

from pydantic import Field
from typing_extensions import TypedDict

from ..core.changes import undo
from ..core.errors import Conflict, InvalidInput, LimitExceeded
from ..core.operations.context import Context
from ..core.operations.inputs import (
    MAX_TEXT_CHARS,
    FutureTime,
    Input,
    Many,
    Name,
    Page,
    Reasoned,
    Text,
    Words,
)
from ..core.operations.operation import DESTRUCTIVE, READ, WRITE, operation
from ..core.operations.results import Result, Saved
from ..core.text.times import local_day, shift
from . import index
from .addresses import Email, holders
from .duplicates import PossibleDuplicate, file_duplicates
from .fields import FIELDS, ContactDetails, field_types
from .known_names import split_nicknames
from .lookup import ContactRef, find_contact, only_contact
from .matching import Matcher
from .phones import add_phones, remove_phone
from .tags import add_tags, check_tag_count, remove_tags

MAX_SNOOZE_DAYS = 366

_SELECT = f"""
    select id, contacts.{", contacts.".join(FIELDS)}, emails, tags,
      contacts.snoozed_until, extra, uid,
      (
        select json_group_array(json_object('number', number, 'original', original))
        from contact_phones where contact_id = contacts.id
      ) as phones,
      (
        select max(occurred_at) from interactions
        where contact_id = contacts.id and occurred_at <= :now
      ) as last_contacted_at,
      agent, created_at, updated_at
    from contacts join _contact_summaries on contact_id = id
"""


class AddContact(ContactDetails):
    emails: Words[Email] = Field(default=[], description="Any number of addresses.")
    phones: Many[Name] = Field(default=[], max_length=100)
    tags: Words[Name] = []


class OneContact(Input):
    contact: ContactRef


class UpdateContact(Reasoned, ContactDetails, OneContact):
    add_emails: Words[Email] = []
    remove_emails: Words[Email] = []
    add_phones: Many[Name] = Field(default=[], max_length=100)
    remove_phones: Many[Name] = Field(default=[], max_length=100)
    add_tags: Words[Name] = []
    remove_tags: Words[Name] = []


class AddNote(OneContact):
    text: Text = Field(min_length=1, description="What to add to the end of their notes.")


class Snooze(OneContact):
    until: FutureTime = Field(None, description="Such as 'March'. Without it, the snooze ends.")


class DeleteContact(Reasoned, OneContact):
    pass


class ContactRow(TypedDict):
    id: int
    name: str
    emails: list[str]
    company: str | None
    location: str | None
    relationship_strength: int
    tags: list[str]
    #: The latest past interaction, or null if there has been none.
    last_contacted_at: str | None


class Phone(TypedDict):
    #: In E.164, or null where the country is not known.
    number: str | None
    original: str


_OTHER_FIELDS = {k: v for k, v in field_types().items() if k not in ContactRow.__annotations__}
_OtherFields = TypedDict("_OtherFields", _OTHER_FIELDS)  # type: ignore[misc]


class Contact(Result, ContactRow, _OtherFields):
    phones: list[Phone]
    snoozed_until: str | None
    #: What an imported file said that has no field of its own.
    extra: dict[str, Any]
    uid: str
    agent: str
    created_at: str
    updated_at: str


class Contacts(Result):
    rows: list[Contact]
    next: str | None


class Snoozed(Saved):
    #: The owner's calendar day on which the snooze ends. Null if they are not snoozed.
    ends_on: str | None


class AddedContact(Saved):
    outcome: Literal["created", "updated", "unchanged"]
    #: Fields that already held something else, and were left alone.
    kept: list[str]
    #: Other contacts who may be the same person. Each is also filed as a suggestion.
    possible_duplicates: list[PossibleDuplicate]


@operation("crm.add_contact", effect=WRITE)
def add_contact(ctx: Context, args: AddContact) -> AddedContact:
    """Add a person. If a contact has one of the addresses, its empty fields are filled in.

    Nothing is overwritten: `kept` names the fields that differ, for crm.update_contact or
    crm.add_note. A name alone never matches: see `possible_duplicates`.
    """
    given = {name: value for name, value in args.details().items() if value is not None}
    known = sorted(set(Matcher(ctx, emails=args.emails).holder_ids))
    if not known:
        contact_id = _insert(ctx, args)
        _save(ctx, contact_id, {}, args.emails, args.phones, args.tags)
        # With no name, two addresses at one company are two of its people.
        name = args.name or ("" if args.emails else args.company or "")
        alike = file_duplicates(ctx, contact_id, name, args.phones)
        return {"id": contact_id, "outcome": "created", "kept": [], "possible_duplicates": alike}
    contact = load_contact(ctx, only_contact(ctx, known, "one of these addresses"))
    kept = _overwritten(contact, given)
    fills = {name: value for name, value in _differing(contact, given).items() if name not in kept}
    changed = _save(ctx, contact["id"], fills, args.emails, args.phones, args.tags)
    return {
        "id": contact["id"],
        "outcome": "updated" if changed else "unchanged",
        "kept": kept,
        "possible_duplicates": file_duplicates(ctx, contact["id"], args.name or "", args.phones),
    }


@operation("crm.get_contact", effect=READ)
def get_contact(ctx: Context, args: OneContact) -> Contact:
    """Show one contact in full."""
    return load_contact(ctx, find_contact(ctx, args.contact))


@operation("crm.list_contacts", effect=READ)
def list_contacts(ctx: Context, args: Page) -> Contacts:
    """List every contact, in the order they were added."""
    rows = ctx.db.rows(
        f"{_SELECT} where id > coalesce(:after, 0) order by id limit :limit + 1",
        after=args.after(),
        limit=args.limit,
        now=ctx.now,
    )
    page: Contacts = args.cut(_whole(rows))
    return page


@operation("crm.update_contact", effect=WRITE)
def update_contact(ctx: Context, args: UpdateContact) -> Contact:
    """Change the fields that you pass. An empty string clears a field.

    Filling an empty field or adding to a list happens at once. Overwriting or removing a value
    needs the owner's approval.
    """
    contact = load_contact(ctx, find_contact(ctx, args.contact))
    changes = _differing(contact, args.details())
    if changes.get("name", "") is None:
        raise InvalidInput("A contact's name cannot be cleared.", hint="Give another name.")
    for email in set(args.add_emails) - set(contact["emails"]):
        if others := [one for one in holders(ctx, email) if one != contact["id"]]:
            holder = ctx.db.value("select name from contacts where id = :id", id=others[0])
            raise Conflict(
                f"{email} already belongs to contact {others[0]}, {holder[:100]}.",
                hint="Remove it from that contact first.",
            )
    if overwritten := _overwritten(contact, changes):
        ctx.destroys(f"Overwrites a contact's {', '.join(overwritten).replace('_', ' ')}.")
    if remove_tags(ctx, contact["id"], args.remove_tags):
        ctx.destroys("Takes tags off a contact.")
    removed = sum(remove_phone(ctx, contact["id"], phone) for phone in args.remove_phones)
    sql = "delete from contact_emails where contact_id = :id and email = :email"
    removed += sum(ctx.db.run(sql, id=contact["id"], email=one) for one in args.remove_emails)
    if removed:
        ctx.destroys("Takes an address or a phone number off a contact.")
    _save(ctx, contact["id"], changes, args.add_emails, args.add_phones, args.add_tags)
    return load_contact(ctx, contact["id"])


@operation("crm.add_note", effect=WRITE)
def add_note(ctx: Context, args: AddNote) -> Saved:
    """Add a dated line to a contact's notes. This overwrites nothing, so it needs no approval."""
    contact_id = find_contact(ctx, args.contact)
    notes = ctx.db.value("select notes from contacts where id = :id", id=contact_id) or ""
    line = f"{local_day(ctx.asked_at, ctx.zone)}: {args.text}"
    if f"\n{line}\n" not in f"\n{notes}\n":
        notes = f"{notes}\n{line}" if notes else line
        if len(notes) > MAX_TEXT_CHARS:
            raise LimitExceeded(
                f"The contact's notes would be over {MAX_TEXT_CHARS:,} characters.",
                hint="Shorten them with crm.update_contact, or use crm.log_interaction.",
            )
        _save(ctx, contact_id, {"notes": notes}, [], [], [])
    return {"id": contact_id}


@operation("crm.snooze_contact", effect=WRITE)
def snooze_contact(ctx: Context, args: Snooze) -> Snoozed:
    """Leave a contact out of the cold list for a while. Over a year needs approval."""
    contact_id = find_contact(ctx, args.contact)
    if (args.until or "") > shift(ctx.asked_at, days=MAX_SNOOZE_DAYS) and not ctx.caller.is_owner:
        ctx.destroys(f"Keeps a contact off the cold list for more than {MAX_SNOOZE_DAYS} days.")
    _save(ctx, contact_id, {"snoozed_until": args.until}, [], [], [])
    ends_on = str(local_day(args.until, ctx.zone)) if args.until and args.until > ctx.now else None
    return {"id": contact_id, "ends_on": ends_on}


@operation("crm.delete_contact", effect=DESTRUCTIVE)
def delete_contact(ctx: Context, args: DeleteContact) -> Saved:
    """Delete a contact, with their addresses, tags and interactions."""
    contact_id = find_contact(ctx, args.contact)
    for row_id in ctx.db.column(
        "select id from interactions where contact_id = :id", id=contact_id
    ):
        ctx.erases("interactions", row_id, [])
    ctx.db.run("delete from contacts where id = :id", id=contact_id)
    ctx.erases("contacts", contact_id, [])
    # The undo entries of imports and merges also hold the contact's details, so they are erased
    # too.
    undo.erase_values(ctx.db, "contacts", contact_id)
    merged = """
        with recursive merged (id) as (
          select :id union select merged_id from merged join _merged_contacts on contact_id = id
        )
        select id from merged where id != :id
    """
    for merged_id in ctx.db.column(merged, id=contact_id):
        undo.discard(ctx.db, f"merge {merged_id}")
        undo.erase_values(ctx.db, "contacts", merged_id)
        ctx.erases("contacts", merged_id, [])
    ctx.wrote("contacts", contact_id)
    return {"id": contact_id}


def with_lists(rows: list[Any]) -> list[Any]:
    """Contact rows, with the JSON of their addresses and tags decoded."""
    # One call for all of them: decoding each alone is a large share of a quick report's time.
    decoded = json.loads("[" + ",".join([f"[{r['emails']},{r['tags']}]" for r in rows]) + "]")
    for row, lists in zip(rows, decoded, strict=True):
        row["emails"], row["tags"] = lists
    return rows


def _whole(rows: list[Any]) -> list[Any]:
    return [
        row
        | {name: json.loads(row[name]) for name in ("phones", "extra")}
        | {"deceased": bool(row["deceased"])}
        for row in with_lists(rows)
    ]


def load_contact(ctx: Context, contact_id: int) -> Contact:
    rows = ctx.db.rows(f"{_SELECT} where id = :id", id=contact_id, now=ctx.now)
    contact: Contact = _whole(rows)[0]
    return contact


def _insert(ctx: Context, args: AddContact) -> int:
    name = args.name or args.company or next(iter(args.emails), None)
    if name is None:
        raise InvalidInput(
            "A contact needs a name, a company or an address.", hint="Give at least `name`."
        )
    fields = {field: value for field, value in args.details().items() if value is not None}
    made = {"name": name, "agent": ctx.caller.name, "created_at": ctx.now, "updated_at": ctx.now}
    return ctx.db.insert("contacts", **fields | made)


def _differing(contact: Any, fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value != contact[name]}


def _overwritten(contact: Any, fields: dict[str, Any]) -> list[str]:
    """Return the fields that would lose a value. Extending notes or nicknames loses nothing."""
    stand_ins = (contact["company"], *contact["emails"])
    return [
        name
        for name, value in _differing(contact, fields).items()
        if contact[name]
        and not (name == "name" and contact["name"] in stand_ins)
        and not (
            name == "nickname" and {*split_nicknames(value)} >= {*split_nicknames(contact[name])}
        )
        and not (name == "notes" and (value or "").startswith(contact["notes"]))
    ]


def _save(
    ctx: Context,
    contact_id: int,
    fields: dict[str, Any],
    emails: list[str],
    phones: list[str],
    tags: list[str],
) -> bool:
    """Set fields and add addresses and tags. Returns whether anything changed."""
    changed = len(fields) + add_tags(ctx, contact_id, tags, ctx.db.insert)
    check_tag_count(ctx, contact_id, changed - len(fields))
    changed += add_phones(ctx, contact_id, phones, ctx.db.insert)
    for email in emails:
        changed += ctx.db.run(
            """
            insert into contact_emails (contact_id, email) values (:id, :email)
            on conflict do nothing
            """,
            id=contact_id,
            email=email,
        )
    if fields:
        ctx.db.update("contacts", contact_id, **fields, updated_at=ctx.now)
    index.refresh(ctx.db)
    ctx.wrote("contacts", contact_id)
    return bool(changed)

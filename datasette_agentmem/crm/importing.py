"""Importing a person: finding who they already are, and filling in only what is missing."""

import json
import re
from typing import Any

from ..core.operations.ledger import (
    ADDED,
    ALREADY,
    UPDATED,
    Encoded,
    ImportOutcome,
    Ledger,
    labelled,
)
from ..core.text.folding import fold
from ..formats.records import Person, Talk
from . import index
from .addresses import holders, surviving
from .merging import MergeContacts, merge_contacts, suggest
from .names import are_two_generations, company_key, could_be_one_person, name_key
from .phones import add_phone, read_phone
from .tags import add_tags

#: A shorter id may be a row number, which another file gives to somebody else.
_UNIQUE_UID_CHARS = 16


def import_person(ledger: Ledger, person: Person) -> ImportOutcome:
    ctx = ledger.ctx
    if any(map(ledger.is_owner, person.emails)):
        others = [address for address in person.emails if not ledger.is_owner(address)]
        if others:
            person.warnings.append(f"if {', '.join(others)} is yours too, add it to owner_emails")
        return ImportOutcome("skipped", "this is you")
    content = _person_key(person)
    repeats = 0
    # Two rows of one file with nothing but the same name may still be two people.
    only_a_name = not (person.emails or person.phones or person.uid or "company" in person.fields)
    while only_a_name and (ledger.find("record", content, repeats) or (None, False))[1]:
        repeats += 1
    if ledger.find("record", content, repeats):
        return ALREADY
    index.refresh(ctx.db)
    contact, doubts = _match(ledger, person)
    marks = _marks(person)
    if contact is None and not person.is_ours and (earlier := _imported_as(ledger, marks)):
        contact, doubts = ctx.db.one("select * from contacts where id = :id", id=earlier), {}
        if contact is None:
            return ImportOutcome("skipped", "a contact that you deleted")
    is_new = contact is None
    if contact is not None and not person.is_ours:
        contact = _join_twins(ledger, person, contact)
    if contact is None:
        contact = _create(ledger, person)
    ledger.first_time("record", content, repeats, row_id=contact["id"])
    changed = fill(ledger, contact, person, is_new)
    for mark in marks:
        ledger.first_time("mark", mark, row_id=contact["id"])
    if person.uid:
        ledger.first_time("uid", person.uid, row_id=contact["id"])
    for other, reason in list(doubts.items())[:3]:
        if surviving(ctx, other) != contact["id"]:
            suggest(ctx, contact["id"], other, reason)
    index.refresh(ctx.db)
    if is_new:
        return ADDED
    return UPDATED if changed else ImportOutcome("skipped", "nothing new about a known contact")


def _person_key(person: Person) -> Encoded:
    return labelled(
        "Person",
        line=0,
        file=person.file,
        warnings=[],
        uid=person.uid,
        fields=person.fields,
        emails=person.emails,
        phones=person.phones,
        tags=person.tags,
        talks=list(map(_talk_key, person.talks)),
        extra=person.extra,
    )


def _talk_key(talk: Talk) -> Encoded:
    return labelled(
        "Talk",
        occurred_at=talk.occurred_at,
        type=talk.type,
        subject=talk.subject,
        summary=talk.summary,
    )


def _match(ledger: Ledger, person: Person) -> tuple[Any, dict[int, str]]:
    """The contact that a record is, if any, and others that it just might be."""
    ctx, name = ledger.ctx, str(person.fields.get("name", ""))

    def load(where: str, **params: Any) -> list[Any]:
        return ctx.db.rows(f"select * from contacts where {where} order by id limit 50", **params)

    if person.uid:
        noted = (ledger.find("uid", person.uid) or (None, False))[0]
        for contact in load(
            "id = :id or uid = :uid", id=noted and surviving(ctx, noted), uid=person.uid
        ):
            if len(person.uid) >= _UNIQUE_UID_CHARS or name_key(name) == name_key(contact["name"]):
                return contact, {}
    ids = json.dumps([holder for email in person.emails for holder in holders(ctx, email)])
    sharing = load("id in (select value from json_each(:ids))", ids=ids)
    alike = [contact for contact in sharing if could_be_one_person(name, contact["name"])]
    # An address is one person's, unless this very file gave it to someone clearly different.
    unclaimed = [c for c in sharing if not (ledger.find("seen", c["id"], ledger.import_id))]
    for contact in alike or unclaimed[: len(sharing) == 1]:
        if not _is_told_apart(ledger, person, contact):
            own = set(person.emails) - _addresses(ledger, contact)
            bridged = [c["id"] for c in sharing if own & _addresses(ledger, c)]
            return contact, dict.fromkeys(bridged, "one record has an address of each")

    label = name or str(person.fields.get("company", ""))
    if not label:
        return None, {}
    region = ctx.store.settings.phone_region
    digits = json.dumps([read_phone(phone, region)[1] for phone in person.phones])
    by_phone = (
        "id in (select contact_id from json_each(:digits) "
        "cross join contact_phones on digits = value)"
    )
    by_name = "id in (select contact_id from _contact_summaries where name_key = :key)"
    keys = {"digits": digits, "key": name_key(label)}
    namesakes = load(by_name, **keys)
    company = company_key(str(person.fields.get("company", "")))
    colleagues = [c for c in namesakes if company and company_key(c["company"]) == company]
    for contact in load(f"{by_name} and {by_phone}", **keys) + colleagues:
        # With no name, two addresses at one company are two of its people.
        is_colleague = not name and person.emails and _addresses(ledger, contact)
        is_relative = are_two_generations(name, contact["name"])
        if not (is_colleague or is_relative or _is_told_apart(ledger, person, contact)):
            return contact, {}
    if not name:
        return None, {}
    doubts = {c["id"]: "the same name" for c in namesakes}
    for contact in load(by_phone, **keys):
        if could_be_one_person(label, contact["name"]):
            doubts[contact["id"]] = "the same phone and a similar name"
    return None, doubts


def _join_twins(ledger: Ledger, person: Person, contact: Any) -> Any:
    """Merge the namesakes that this record shows to be one person.

    Without this, who is who would depend on the order in which files are imported.
    """
    ctx, name = ledger.ctx, str(person.fields.get("name", ""))
    digits = [read_phone(phone, ctx.store.settings.phone_region)[1] for phone in person.phones]
    ctx.db.define(company_key)
    for twin in ctx.db.rows(
        """
        select id, name from _contact_summaries join contacts on id = contact_id
        where name_key = :key and id != :id and (
          company_key(company) = nullif(:company, '')
          or id in (select contact_id from json_each(:emails) join contact_emails on email = value)
          or id in (select contact_id from json_each(:digits) join contact_phones on digits = value)
        ) and not exists (
          select 1 from _contact_suggestions as pair
          where (pair.contact_id, other_id) = (min(id, :id), max(id, :id)) and dismissed
        )
        """,
        id=contact["id"],
        key=name_key(name),
        company=company_key(str(person.fields.get("company", ""))),
        emails=json.dumps(person.emails),
        digits=json.dumps(digits),
    ):
        pair = sorted((contact["id"], twin["id"]))
        if (
            name_key(contact["name"]) == name_key(name)
            and not are_two_generations(contact["name"], twin["name"])
            and not any(ledger.journal.made("contacts", one) for one in pair)
            # Once only, so that a merge which the owner has reversed stays reversed.
            and ledger.first_time("joined", *pair)
        ):
            both = MergeContacts.model_construct(contact=str(contact["id"]), other=str(twin["id"]))
            merge_contacts(ctx, both)
            ctx.db.run(
                "update _merged_contacts set import_id = :import_id where merged_id = :id",
                import_id=ledger.import_id,
                id=twin["id"],
            )
            person.warnings.append(
                f"contacts {contact['id']} and {twin['id']} are both this person, and were merged; "
                f"`agentmem contacts unmerge {twin['id']}` reverses that"
            )
    return ctx.db.one("select * from contacts where id = :id", id=contact["id"])


def _marks(person: Person) -> list[tuple[str, str]]:
    """What a newer export's record shares with this one, whatever the contact has become."""
    name = str(person.fields.get("name", ""))
    evidence = list(person.emails)
    if name:
        evidence += [re.sub(r"\D", "", phone) for phone in person.phones]
        evidence.append(company_key(str(person.fields.get("company", ""))))
    return [(fold(name), one) for one in evidence if one]


def _imported_as(ledger: Ledger, marks: list[tuple[str, str]]) -> int | None:
    """The id of the contact, since edited, merged or deleted, that had one of these marks."""
    for mark in marks:
        contact_id, is_from_this_file = ledger.find("mark", mark) or (None, False)
        if contact_id and not is_from_this_file:
            return surviving(ledger.ctx, contact_id)
    return None


def _is_told_apart(ledger: Ledger, person: Person, contact: Any) -> bool:
    """Two records of one of our own exports are two contacts, however alike."""
    return person.is_ours and ledger.journal.made("contacts", contact["id"])


def _addresses(ledger: Ledger, contact: Any) -> set[str]:
    sql = "select lower(email) from contact_emails where contact_id = :id"
    return set(ledger.ctx.db.column(sql, id=contact["id"]))


def _create(ledger: Ledger, person: Person) -> Any:
    ctx = ledger.ctx
    names = [
        person.fields.get("name"),
        person.fields.get("company"),
        *person.emails,
        *person.phones,
    ]
    row = person.fields | {
        "name": next(filter(None, names)),
        "extra": json.dumps(person.extra, ensure_ascii=False),
        "created_at": ctx.now,
        "updated_at": ctx.now,
    }
    if person.uid and person.is_ours:
        row["uid"] = person.uid
    contact_id = ledger.journal.insert("contacts", **row)
    return ctx.db.one("select * from contacts where id = :id", id=contact_id)


def fill(ledger: Ledger, contact: Any, person: Person, is_new: bool) -> bool:
    """Add what the contact lacks. Each value is offered once, so a person's own edits stand."""
    ctx, journal, contact_id = ledger.ctx, ledger.journal, contact["id"]
    ledger.first_time("seen", contact_id, ledger.import_id)

    def unoffered(field: str, values: Any) -> list[Any]:
        return [value for value in values if ledger.first_time(contact_id, field, value)]

    known = _addresses(ledger, contact)
    blanks = {"name": (contact["company"], *known, *person.phones), "relationship_strength": (5,)}
    extra, fields = json.loads(contact["extra"]), {}
    for name, value in person.fields.items():
        if not unoffered(name, [value]) or value == contact[name]:
            continue
        if contact[name] in (None, *blanks.get(name, ())):
            fields[name] = value
        elif name == "notes":
            fields[name] = (
                contact[name] if str(value) in contact[name] else f"{contact[name]}\n\n{value}"
            )
        else:
            extra.setdefault(f"{name} in an imported file", str(value))
    for label, value in unoffered("extra", person.extra.items()):
        extra.setdefault(label, value)
    fields["extra"] = json.dumps(extra, ensure_ascii=False)
    changes = {name: value for name, value in fields.items() if value != contact[name]}
    if changes:
        journal.update("contacts", contact_id, **changes, updated_at=ctx.now)
    # A new contact shares an address only when its file says so; a known one takes nobody's.
    emails = [
        e
        for e in unoffered("email", person.emails)
        if e not in known and (is_new or not holders(ctx, e))
    ]
    for email in emails:
        journal.insert("contact_emails", contact_id=contact_id, email=email)
    added = sum(add_phone(ctx, journal, contact_id, p) for p in unoffered("phone", person.phones))
    added += add_tags(ctx, journal, contact_id, unoffered("tag", person.tags))
    for talk in (talk for talk in person.talks if unoffered("talk", [_talk_key(talk)])):
        added += bool(
            journal.insert("interactions", contact_id=contact_id, created_at=ctx.now, **vars(talk))
        )
    return bool(changes or emails or added)

"""Importing a person: finding their contact or creating one, and adding only what it lacks."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from ..core.gate.dispatch import call
from ..core.operations.context import Context
from ..core.operations.ledger import (
    ADDED,
    ALREADY,
    UPDATED,
    Encoded,
    ImportOutcome,
    Ledger,
    digest,
    labelled,
)
from ..core.text.folding import fold
from ..core.text.redaction import redact
from ..formats.records import Person, Talk
from . import index
from .addresses import holders, is_among, surviving
from .fields import FIELDS, USUAL_STRENGTH
from .known_names import split_nicknames
from .matching import Matcher, addresses_of
from .merging import suggest_few
from .names import company_key, name_key
from .phones import add_phones
from .tags import add_tags

_NOTHING_NEW = ImportOutcome("skipped", "nothing new about a known contact")
#: Every new contact names the same columns, so that one statement can insert many of them.
_BLANK_CONTACT = dict.fromkeys((*FIELDS, "snoozed_until")) | {
    "relationship_strength": USUAL_STRENGTH,
    "deceased": 0,
}


def import_person(ledger: Ledger, person: Person) -> ImportOutcome:
    ctx = ledger.ctx
    others = [email for email in person.emails if not is_among(email, ledger.owner_emails)]
    if len(others) < len(person.emails):
        if others:
            person.warnings.append(f"if {', '.join(others)} is yours too, add it to owner_emails")
        return ImportOutcome("skipped", "this is you")
    marks = _marks(person)
    keys = [digest(key) for key in _record_keys(ledger, person, marks)]
    if any(map(ledger.find_digest, keys)):
        return ALREADY

    person = replace(
        person,
        fields=redact(person.fields),
        extra=redact({k: v for k, v in person.extra.items() if k not in person.promoted}),
        talks=[Talk(**redact(vars(talk))) for talk in person.talks],
    )
    name, company = (str(person.fields.get(field, "")) for field in ("name", "company"))
    matcher = Matcher(ctx, name, person.emails, person.phones, company)
    _make_matchable(ledger, person, matcher)
    contact, doubts = _match(ledger, person, matcher)
    if contact is None and not person.is_ours and (earlier := _imported_as(ledger, marks)):
        contact, doubts = ctx.db.one("select * from contacts where id = :id", id=earlier), {}
        if contact is None:
            return ImportOutcome("skipped", "a contact that you deleted")
    if contact is None:
        contact_id, outcome = _create(ledger, person, doubts), ADDED
    else:
        ledger.queue.flush()
        if not person.is_ours:
            contact = _join_twins(ledger, person, contact, matcher)
        contact_id = contact["id"]
        outcome = UPDATED if fill_known(ledger, contact, person) else _NOTHING_NEW
        suggest_few(ctx, contact_id, doubts)
    ledger.queue_digest(keys[0], contact_id)
    for mark in marks:
        ledger.queue_digest(mark, contact_id)
    if person.uid:
        ledger.queue_digest(digest(("uid", person.uid)), contact_id)
    return outcome


def _make_matchable(ledger: Ledger, person: Person, matcher: Matcher) -> None:
    """Store and index any earlier contact of this batch that the person could be matched with."""
    values = matcher.lookup_values()
    if "name" not in person.fields:
        values.add(name_key(_display_name(person)))
    if person.uid:
        values.add(person.uid)
    ledger.queue.claim(values)
    # If contacts are waiting, nothing has been stored since the first of them refreshed the index.
    if not ledger.queue.is_waiting("contacts"):
        index.refresh(ledger.ctx.db)


def _record_keys(ledger: Ledger, person: Person, marks: list[bytes]) -> list[tuple[Any, ...]]:
    """Return the record's ledger key, followed by any that earlier releases may have given it.

    A record without marks can be recognised only by this key, so the key leaves out the file's
    name, which may change. The first release included that name in every key.
    """
    # Two rows of one file with nothing but the same name may still be two people.
    only_a_name = not (person.emails or person.phones or person.uid or "company" in person.fields)
    nth = ledger.occurrence(_person_key(person, "")) if only_a_name else 0
    files = [person.file] if marks else dict.fromkeys(["", person.file, *ledger.earlier_files])
    return [("record", _person_key(person, file), nth) for file in files]


def _person_key(person: Person, file: str) -> Encoded:
    promoted = {name for names in person.promoted.values() for name in names}
    return labelled(
        "Person",
        line=0,
        file=file,
        warnings=[],
        uid=person.uid,
        fields={name: value for name, value in person.fields.items() if name not in promoted},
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


def _match(ledger: Ledger, person: Person, matcher: Matcher) -> tuple[Any, dict[int, str]]:
    """Return the contact that a record matches, if any, and its possible duplicates."""
    ctx = ledger.ctx

    def first(contacts: list[Any]) -> Any:
        """Return the first contact, but never join two records of one of our own exports."""
        others = (c for c in contacts if not (person.is_ours and ledger.added("contacts", c["id"])))
        return next(others, None)

    if person.uid:
        noted = ledger.noted("uid", person.uid)
        if found := matcher.by_uid(person.uid, noted and surviving(ctx, noted)):
            return found[0], {}
    # A shared address means the same person, unless this file has already given it to someone with
    # a clearly different name.
    sharing = matcher.by_address
    is_free = len(sharing) == 1 and not ledger.find("seen", sharing[0]["id"], ledger.import_id)
    if contact := first(matcher.by_address_and_name() or (sharing if is_free else [])):
        own = set(person.emails) - addresses_of(ctx, contact["id"])
        bridged = [one["id"] for one in sharing if own & addresses_of(ctx, one["id"])]
        return contact, dict.fromkeys(bridged, "one record has an address of each")
    birthday = str(person.fields.get("birthday", ""))
    if contact := first(matcher.by_name_and_details() + matcher.by_name_and_birthday(birthday)):
        return contact, {}
    return None, matcher.doubts()


def _join_twins(ledger: Ledger, person: Person, contact: Any, matcher: Matcher) -> Any:
    """Merge the contacts with the same name that this record shows to be one person.

    Without this, the result would depend on the order in which files are imported.
    """
    ctx = ledger.ctx
    for twin in matcher.twins_of(contact):
        pair = sorted((contact["id"], twin["id"]))
        # A pair is merged only once, so that a merge which the owner has reversed stays reversed.
        if not any(ledger.added("contacts", one) for one in pair) and ledger.first_time(
            "joined", *pair
        ):
            call(ctx, "crm.merge_contacts", contact=contact["id"], other=twin["id"])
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


def _marks(person: Person) -> list[bytes]:
    """Return ledger keys that pair the person's name with each address, number and company.

    These marks recognise the person in a newer file, even if their contact has since been edited,
    merged or deleted.
    """
    name = str(person.fields.get("name", ""))
    evidence = list(person.emails)
    if name:
        evidence += [re.sub(r"\D", "", phone) for phone in person.phones]
        evidence.append(company_key(str(person.fields.get("company", ""))))
    return [digest(("mark", (fold(name), one))) for one in evidence if one]


def _imported_as(ledger: Ledger, marks: list[bytes]) -> int | None:
    """Return the id of the contact that an earlier import gave one of these marks."""
    for mark in marks:
        contact_id, is_from_this_file = ledger.find_digest(mark) or (None, False)
        if contact_id and not is_from_this_file:
            return surviving(ledger.ctx, contact_id)
    return None


def _display_name(person: Person) -> str:
    """Return the name, or else the company, email address or phone number that stands in for it."""
    names = person.fields.get("name"), person.fields.get("company"), *person.emails, *person.phones
    return str(next(filter(None, names)))


def _create(ledger: Ledger, person: Person, doubts: dict[int, str]) -> int:
    """Queue a new contact and return its id."""
    ctx = ledger.ctx
    row = _BLANK_CONTACT | person.fields
    row |= {
        "name": _display_name(person),
        "extra": json.dumps(person.extra, ensure_ascii=False),
        "created_at": ctx.now,
        "updated_at": ctx.now,
    }
    if person.uid and person.is_ours:
        row["uid"] = person.uid

    def add_children(contact_id: int) -> None:
        offers = _Offers(ledger, contact_id, is_new=True)
        for name, value in person.fields.items():
            offers.fresh(name, [value])
        offers.fresh("extra", person.extra.items())
        _add_parts(offers, person, offers.fresh("email", person.emails))
        suggest_few(ctx, contact_id, doubts)

    return ledger.queue.insert_parent("contacts", row, add_children)


class _Offers:
    """The values that files have offered to one contact.

    Each value is offered only once, so one that the owner has removed does not come back.
    """

    def __init__(self, ledger: Ledger, contact_id: int, *, is_new: bool) -> None:
        self.ledger, self.contact_id, self._is_new = ledger, contact_id, is_new
        ledger.queue_digest(digest(("seen", contact_id, ledger.import_id)))

    def fresh(self, field: str, values: Iterable[Any]) -> list[Any]:
        """Record these values as offered, and return those that had not been before."""
        keyed = {digest((self.contact_id, field, value)): value for value in values}
        if not self._is_new:
            keyed = {key: one for key, one in keyed.items() if not self.ledger.find_digest(key)}
        for key in keyed:
            self.ledger.queue_digest(key)
        return list(keyed.values())


def fill_known(ledger: Ledger, contact: Any, person: Person) -> bool:
    """Add what an existing contact lacks, and return whether anything changed."""
    ctx, contact_id = ledger.ctx, contact["id"]
    offers = _Offers(ledger, contact_id, is_new=False)
    known = addresses_of(ctx, contact_id)
    blanks = {
        "name": (contact["company"], *known, *person.phones),
        "relationship_strength": (USUAL_STRENGTH,),
        "deceased": (0,),
    }
    extra, fields = json.loads(contact["extra"]), {}
    for name, value in person.fields.items():
        if not offers.fresh(name, [value]) or value == contact[name]:
            continue
        if contact[name] in (None, *blanks.get(name, ())):
            fields[name] = value
        elif name == "nickname":
            fields[name] = ", ".join(split_nicknames(f"{contact[name]},{value}"))
        elif name == "notes":
            fields[name] = (
                contact[name] if str(value) in contact[name] else f"{contact[name]}\n\n{value}"
            )
        else:
            extra.setdefault(f"{name} in an imported file", str(value))
    for label, value in offers.fresh("extra", person.extra.items()):
        extra.setdefault(label, value)
    fields["extra"] = json.dumps(extra, ensure_ascii=False)
    changes = {name: value for name, value in fields.items() if value != contact[name]}
    if changes:
        ctx.db.update("contacts", contact_id, **changes, updated_at=ctx.now)
    # Unlike a new contact, a known one is not given an address that somebody else has.
    emails = [
        email
        for email in offers.fresh("email", person.emails)
        if email not in known and set(holders(ctx, email)) <= {contact_id}
    ]
    added = _add_parts(offers, person, emails)
    # The next record may be about the same contact, and must find these rows.
    ledger.queue.flush()
    return bool(changes or added)


def _add_parts(offers: _Offers, person: Person, emails: list[str]) -> int:
    """Queue the addresses, phones, tags and interactions of a contact, and return how many."""
    ctx, contact_id, insert = offers.ledger.ctx, offers.contact_id, offers.ledger.queue.insert
    for email in emails:
        insert("contact_emails", contact_id=contact_id, email=email)
    added = add_phones(ctx, contact_id, offers.fresh("phone", person.phones), insert)
    added += add_tags(ctx, contact_id, offers.fresh("tag", person.tags), insert)
    talks = {_talk_key(talk): talk for talk in person.talks}
    for key in (new_talks := offers.fresh("talk", talks)):
        insert("interactions", contact_id=contact_id, created_at=ctx.now, **vars(talks[key]))
    return len(emails) + added + len(new_talks)


def existing(ctx: Context, ids: list[int]) -> list[int]:
    sql = "select id from contacts where id in (select value from json_each(:ids))"
    return ctx.db.column(sql, ids=json.dumps(ids))


def undo_merges(ctx: Context, import_id: int) -> None:
    sql = "select merged_id from _merged_contacts join contacts on id = contact_id "
    sql += "where import_id = :id"
    for merged_id in ctx.db.column(sql, id=import_id):
        call(ctx, "crm.unmerge_contacts", id=merged_id)

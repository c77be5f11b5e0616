"""Importing mail, and logging a message or a meeting as an interaction with each contact."""

import pickle
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..core.operations.ledger import ADDED, ALREADY, ImportOutcome, Ledger
from ..core.text.redaction import redact
from ..formats.mail import is_machine
from ..formats.records import Mail, Meeting, Party, Record
from . import index
from .addresses import holders, is_among
from .matching import Matcher
from .merging import suggest_few
from .names import given_name_first

#: A meeting of more people than this, or a mail to more, is not a conversation with any of them.
MAX_ATTENDEES = 15
MAX_RECIPIENTS = 30


def sent_first(
    records: Iterable[Record], owner_emails: frozenset[str], folder: Path
) -> Iterator[Record]:
    """Yield the records with received mail last.

    Received mail is logged only if its sender is a contact, and sent mail creates contacts.
    """
    with tempfile.TemporaryFile(dir=folder) as held:
        count = 0
        for record in records:
            if isinstance(record, Mail) and not is_among(record.sender.address, owner_emails):
                pickle.dump(record, held)
                count += 1
            else:
                yield record
        held.seek(0)
        for _ in range(count):
            yield pickle.load(held)


def import_mail(ledger: Ledger, mail: Mail) -> ImportOutcome:
    sender = mail.sender.address
    if len({party.address for party in mail.recipients}) > MAX_RECIPIENTS:
        return ImportOutcome("skipped", f"sent to more than {MAX_RECIPIENTS} people")
    if not is_among(sender, ledger.owner_emails):
        nobody = "from a stranger you never wrote to"
        if mail.is_in_sent:
            nobody = f"in Sent, but from {sender}; if that is you, add it to owner_emails"
        return log_talk(ledger, mail, "email_received", [mail.sender], nobody)
    others = [
        party for party in mail.recipients if not is_among(party.address, ledger.owner_emails)
    ]
    people = [party for party in others if not is_machine(party.address)]
    if not people:
        return ImportOutcome(
            "skipped", "to no person" if others or not mail.recipients else "to yourself"
        )
    for party in people:
        if not holders(ledger.ctx, party.address) and ledger.first_time("wrote to", party.address):
            _add_contact(ledger, party)
    return log_talk(ledger, mail, "email_sent", people, "to a contact that you deleted")


def _add_contact(ledger: Ledger, party: Party) -> None:
    name = given_name_first(party.name.strip("'\" "))[:1000] or party.address
    now = ledger.ctx.now
    namesakes = Matcher(ledger.ctx, name).doubts()
    contact_id = ledger.ctx.db.insert("contacts", name=name, created_at=now, updated_at=now)
    ledger.ctx.db.insert("contact_emails", contact_id=contact_id, email=party.address)
    index.refresh(ledger.ctx.db)
    suggest_few(ledger.ctx, contact_id, namesakes)
    ledger.new_contacts += 1


def log_talk(
    ledger: Ledger, record: Mail | Meeting, kind: str, parties: list[Party], nobody: str
) -> ImportOutcome:
    ctx = ledger.ctx
    contacts = {contact: party for party in parties for contact in _meant_by(ledger, party)}
    if not contacts:
        return ImportOutcome("skipped", nobody)
    fresh = {party for party in contacts.values() if ledger.first_time(record.key, party.address)}
    for contact_id in (contact for contact, party in contacts.items() if party in fresh):
        ledger.ctx.db.insert(
            "interactions",
            contact_id=contact_id,
            type=kind,
            occurred_at=record.occurred_at,
            subject=redact(record.subject) or None,
            created_at=ctx.now,
        )
    return ADDED if fresh else ALREADY


def _meant_by(ledger: Ledger, party: Party) -> list[int]:
    """Return the contacts with an address. If several share it, the sender's name may pick one."""
    matcher = Matcher(ledger.ctx, party.name, [party.address])
    named = matcher.by_address_and_name() if party.name and matcher.holder_ids[1:] else []
    return [contact["id"] for contact in named] or matcher.holder_ids

"""Importing LinkedIn's messages, as interactions with the people who are already contacts."""

import json
from urllib.parse import unquote

from ..core.operations.ledger import ADDED, ALREADY, ImportOutcome, Ledger
from ..core.text.redaction import redact
from ..formats.linkedin import Message, Profile
from ..formats.values import profile_id
from .addresses import surviving
from .conversations import MAX_RECIPIENTS
from .importing import existing
from .matching import Matcher


def import_message(ledger: Ledger, message: Message) -> ImportOutcome:
    ctx = ledger.ctx
    if len(message.recipients) > MAX_RECIPIENTS:
        return ImportOutcome("skipped", f"sent to more than {MAX_RECIPIENTS} people")
    # The owner is not their own connection, so a sender who is a contact is somebody else.
    contacts = (message.sender and _contact(ledger, message.sender)) or {
        contact_id: known_as
        for profile in message.recipients
        for contact_id, known_as in _contact(ledger, profile).items()
    }
    if not contacts:
        return ImportOutcome("skipped", "with nobody who is a contact from Connections.csv")
    fresh = [
        contact_id
        for contact_id, known_as in contacts.items()
        if ledger.first_time("linkedin", message.key, known_as)
    ]
    for contact_id in fresh:
        ctx.db.insert(
            "interactions",
            contact_id=contact_id,
            type="message",
            occurred_at=message.occurred_at,
            subject=redact(message.subject),
            created_at=ctx.now,
        )
    return ADDED if fresh else ALREADY


def _contact(ledger: Ledger, profile: Profile) -> dict[int, str]:
    """Find the one contact that a profile matches.

    Returns its id, mapped to an identifier that stays the same if it is merged, or an empty dict.
    """
    ctx, uid = ledger.ctx, profile.uid
    for spelling in dict.fromkeys([uid, unquote(uid), uid.lower()]) if uid else ():
        if noted := ledger.noted("uid", spelling):
            return dict.fromkeys(existing(ctx, [surviving(ctx, noted)]), spelling)
    # Older exports lack profiles on one side. A name is enough only among the connections.
    found = []
    for contact in Matcher(ctx, profile.name).namesakes:
        extra = json.loads(contact["extra"])
        own = profile_id(str(extra.get("URL", "")))
        if "Connected On" in extra and not (uid and own and _folded(uid) != _folded(own)):
            found.append((contact["id"], own or profile.name))
    return dict(found) if len(found) == 1 else {}


def _folded(uid: str) -> str:
    return unquote(uid).casefold()

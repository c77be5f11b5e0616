"""Email addresses: reading one, and finding who has it."""

import re
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator

from ..core.operations.context import Context
from ..core.operations.inputs import Line
from ..core.storage.database import Database

_ADDRESS = re.compile(r"[^\s@<>,;]+@[^\s@<>,;]+")
# Spelled as in the index contact_emails_by_gmail_name, so that SQLite uses it.
_BY_GMAIL_NAME = """
select distinct contact_id from contact_emails
where replace(lower(substr(email, 1, instr(email, '@') - 1)), '.', '') = :name
  and lower(substr(email, instr(email, '@') + 1)) in ('gmail.com', 'googlemail.com')
order by contact_id
"""


def read_address(text: str) -> str:
    """The bare, lower-case address in `ana@example.com` or `Ana <Ana@Example.com>`."""
    bracketed = re.fullmatch(r"[^<>]*<([^<>]*)>", text)
    address = (bracketed[1] if bracketed else text).strip().lower().removeprefix("mailto:")
    if not _ADDRESS.fullmatch(address) or len(address) > 254:
        raise ValueError(f"{text[:80]!r} is not an email address like ana@example.com")
    return address


Email = Annotated[Line, AfterValidator(read_address)]


def holders(ctx: Context, address: str) -> list[int]:
    """The ids of the contacts that have an address, or else Gmail's other spellings of it."""
    exact = ctx.db.column(
        "select contact_id from contact_emails where email = :address order by contact_id",
        address=address,
    )
    name, _, domain = address.lower().partition("@")
    if exact or domain not in ("gmail.com", "googlemail.com"):
        return exact
    return ctx.db.column(_BY_GMAIL_NAME, name=name.replace(".", ""))


def last_added(db: Database) -> int:
    """Return the highest id given to an email address, which rises whenever one is added."""
    return db.last_id("contact_emails")


def added_since(db: Database, last: int, limit: int) -> list[str]:
    sql = "select email from contact_emails where id > :last order by id limit :limit"
    return db.column(sql, last=last, limit=limit)


def surviving(ctx: Context, contact_id: int) -> int:
    """Return the id of the contact that this one was merged into, or its own if it was not."""
    merged = "select contact_id from _merged_contacts where merged_id = :id"
    while successor := ctx.db.value(merged, id=contact_id):
        contact_id = successor
    return contact_id


def is_among(address: str, addresses: frozenset[str]) -> bool:
    """Return whether an address is in a set, ignoring "+suffixes", and dots in Gmail names."""
    return address in addresses or mailbox(address) in _mailboxes(addresses)


@lru_cache(maxsize=8)
def _mailboxes(addresses: frozenset[str]) -> frozenset[str]:
    return frozenset(map(mailbox, addresses))


def mailbox(address: str) -> str:
    """Return the one spelling that all addresses of the same inbox share."""
    local, _, domain = address.partition("@")
    local = local.partition("+")[0]
    if domain in ("gmail.com", "googlemail.com"):
        return f"{local.replace('.', '')}@gmail.com"
    return f"{local}@{domain}"

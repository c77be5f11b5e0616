"""Email addresses: reading one, and finding the contact that an id or an address names."""

import re
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, Field

from ..core.errors import Conflict, NotFound
from ..core.operations.context import Context
from ..core.operations.inputs import Line, Name

_ADDRESS = re.compile(r"[^\s@<>,;]+@[^\s@<>,;]+")


def read_address(text: str) -> str:
    """The bare, lower-case address in `ana@example.com` or `Ana <Ana@Example.com>`."""
    bracketed = re.fullmatch(r"[^<>]*<([^<>]*)>", text)
    address = (bracketed[1] if bracketed else text).strip().lower().removeprefix("mailto:")
    if not _ADDRESS.fullmatch(address) or len(address) > 254:
        raise ValueError(f"{text[:80]!r} is not an email address like ana@example.com")
    return address


Email = Annotated[Line, AfterValidator(read_address)]
ContactRef = Annotated[
    Name,
    Field(
        description="The contact's id, or any of their email addresses.",
        json_schema_extra={"type": ["string", "integer"]},
    ),
]


def holders(ctx: Context, address: str) -> list[int]:
    """The ids of the contacts that have an address."""
    return ctx.db.column(
        "select contact_id from contact_emails where email = :address order by contact_id",
        address=address,
    )


def find_contact(ctx: Context, reference: str) -> int:
    if re.fullmatch(r"[0-9]{1,18}", reference):
        found = ctx.db.column(
            "select id from contacts where id = :id", id=surviving(ctx, int(reference))
        )
    else:
        try:
            found = holders(ctx, read_address(reference))
        except ValueError:
            found = []
    if not found:
        raise NotFound(
            f"No contact has the id or address {reference!r}.",
            hint="Find them by name with crm.query (query_type search), or use crm.add_contact.",
        )
    return only_contact(ctx, found, reference)


def only_contact(ctx: Context, ids: list[int], named_by: str) -> int:
    """The one contact among `ids`, or an error that lists them and asks which."""
    if len(ids) > 1:
        names = [
            f"{ctx.db.value('select name from contacts where id = :id', id=id)} (id {id})"
            for id in ids[:10]
        ]
        raise Conflict(
            f"More than one contact has {named_by}: {', '.join(names)}.",
            hint="Say which one you mean by id.",
        )
    return ids[0]


def surviving(ctx: Context, contact_id: int) -> int:
    """The contact that an id now means, after any merges."""
    merged = "select contact_id from _merged_contacts where merged_id = :id"
    while successor := ctx.db.value(merged, id=contact_id):
        contact_id = successor
    return contact_id


def is_among(address: str, addresses: frozenset[str]) -> bool:
    """owner+notes@example.com is owner@example.com, and Gmail ignores dots as well."""
    return address in addresses or _mailbox(address) in _mailboxes(addresses)


@lru_cache(maxsize=8)
def _mailboxes(addresses: frozenset[str]) -> frozenset[str]:
    return frozenset(map(_mailbox, addresses))


def _mailbox(address: str) -> str:
    local, _, domain = address.partition("@")
    local = local.partition("+")[0]
    if domain in ("gmail.com", "googlemail.com"):
        return f"{local.replace('.', '')}@gmail.com"
    return f"{local}@{domain}"

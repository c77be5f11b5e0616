"""What one import writes through: its journal, and its memory of what it has brought in before."""

import hashlib
from dataclasses import dataclass
from functools import lru_cache
from types import NoneType
from typing import Any, Literal

from ..changes.undo import Journal
from .context import Caller, Context


@dataclass(frozen=True)
class ImportOutcome:
    result: Literal["added", "updated", "skipped", "uncounted"]
    reason: str = ""


ADDED, UPDATED, UNCOUNTED = (
    ImportOutcome("added"),
    ImportOutcome("updated"),
    ImportOutcome("uncounted"),
)
ALREADY = ImportOutcome("skipped", "already imported")


class Ledger:
    def __init__(
        self, ctx: Context, import_id: int, owner_emails: frozenset[str], agent: str
    ) -> None:
        self.ctx = ctx
        #: For history, which belongs to an agent: it may then change it without asking the owner.
        self.as_agent = Context(ctx.store, ctx.registry, ctx.db, Caller(agent), ctx.moment)
        self.journal = Journal(ctx.db, f"import {import_id}")
        self.import_id = import_id
        self._owner_emails = owner_emails
        self.new_contacts = 0

    def is_owner(self, address: str) -> bool:
        return is_among(address, self._owner_emails)

    def first_time(self, *key: object, row_id: int | None = None) -> bool:
        """Note a key, and say whether it is new. So what a person removes stays removed."""
        return bool(
            self.ctx.db.run(
                "insert into _import_keys values (:key, :import_id, :row_id) "
                "on conflict do nothing",
                key=digest(key),
                import_id=self.import_id,
                row_id=row_id,
            )
        )

    def find(self, *key: object) -> tuple[int | None, bool] | None:
        """The row noted with a key and whether this import noted it, or None for a new key."""
        row = self.ctx.db.one(
            "select row_id, import_id from _import_keys where key = :key", key=digest(key)
        )
        return row and (row["row_id"], row["import_id"] == self.import_id)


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


def digest(key: tuple[object, ...]) -> bytes:
    return hashlib.blake2b(encode(key).encode(), digest_size=12).digest()


class Encoded(str):
    """Part of a key that is already in its stored form."""


def encode(value: Any) -> str:
    """A key's stored form. Homes and exports hold hashes of these, so it must never change."""
    kind = type(value)
    if kind in (str, int, float, bool, NoneType):
        return repr(value)
    if kind is Encoded:
        return str(value)
    if kind is tuple:
        return f"({', '.join(map(encode, value))}{',' * (len(value) == 1)})"
    if kind is list:
        return f"[{', '.join(map(encode, value))}]"
    if kind is dict:
        return "{" + ", ".join(f"{encode(k)}: {encode(v)}" for k, v in value.items()) + "}"
    raise TypeError(f"A {kind.__name__} cannot be part of an import key")


def labelled(label: str, /, **fields: Any) -> Encoded:
    """Named values as one part of a key."""
    return Encoded(f"{label}({', '.join(f'{name}={encode(v)}' for name, v in fields.items())})")

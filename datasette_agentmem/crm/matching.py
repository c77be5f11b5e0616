"""Finding the contacts that a person might be, from the strongest evidence to the weakest.

Every way of adding people uses this. They differ only in how much evidence they require.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ..core.operations.context import Context
from .addresses import holders, mailbox
from .names import are_two_generations, company_key, could_be_one_person, name_key
from .phones import read_phone

#: A shorter id may be a row number, which another file gives to somebody else.
_UNIQUE_UID_CHARS = 16
_BY_NAME = "id in (select contact_id from _contact_summaries where name_key = :key)"
_BY_PHONE = (
    "id in (select contact_id from json_each(:digits) cross join contact_phones on digits = value)"
)


@dataclass
class Matcher:
    """Its methods return rows of `contacts`. Call `index.refresh` before matching by name."""

    ctx: Context
    name: str = ""
    emails: Sequence[str] = ()
    phones: Sequence[str] = ()
    company: str = ""

    def lookup_values(self) -> set[str]:
        """Return every value that contacts are looked up by, apart from a uid.

        Two people who share none of them cannot be matched with each other.
        """
        return {self._keys["key"], *map(mailbox, map(str.lower, self.emails)), *self._digits} - {""}

    def by_uid(self, uid: str, known_as: int | None = None) -> list[Any]:
        """Find a contact by uid. `known_as` is the id that an earlier import gave this uid."""
        return [
            contact
            for contact in self._load("id = :id or uid = :uid", id=known_as, uid=uid)
            if len(uid) >= _UNIQUE_UID_CHARS or name_key(self.name) == name_key(contact["name"])
        ]

    @cached_property
    def holder_ids(self) -> list[int]:
        return [holder for email in self.emails for holder in holders(self.ctx, email)]

    @cached_property
    def by_address(self) -> list[Any]:
        among = "id in (select value from json_each(:ids))"
        return self._load(among, ids=json.dumps(self.holder_ids)) if self.holder_ids else []

    def by_address_and_name(self) -> list[Any]:
        """Find contacts with the address and a compatible name, as a household may share one."""
        return [one for one in self.by_address if could_be_one_person(self.name, one["name"])]

    def by_name_and_details(self) -> list[Any]:
        """Find contacts with the same name and phone, then with the same name and company."""
        if not self.namesakes:
            return []
        company = company_key(self.company)
        found = self._load(f"{_BY_NAME} and {_BY_PHONE}", **self._keys)
        colleagues = [c for c in self.namesakes if company and company_key(c["company"]) == company]
        return [
            contact
            for contact in found + colleagues
            if not are_two_generations(self.name, contact["name"])
            # With no name, two addresses at one company are two of its people.
            and (self.name or not (self.emails and addresses_of(self.ctx, contact["id"])))
        ]

    def by_name_and_birthday(self, birthday: str) -> list[Any]:
        """Find contacts with the same name and date of birth. Without a year it is too weak."""
        if not (self.name and birthday[:4].isdigit()):
            return []
        return [
            contact
            for contact in self.namesakes
            if contact["birthday"] == birthday
            and not are_two_generations(self.name, contact["name"])
        ]

    def doubts(self) -> dict[int, str]:
        """Return the ids of contacts who might be the same person, each with the reason."""
        if not self.name:
            return {}
        found = {contact["id"]: "the same name" for contact in self.namesakes}
        for contact in self._load(_BY_PHONE, **self._keys) if self.phones else ():
            if could_be_one_person(self.name, contact["name"]):
                found[contact["id"]] = "the same phone and a similar name"
        return found

    def twins_of(self, contact: Any) -> list[Any]:
        """Find others with this contact's name who also match this person.

        A pair that the owner has marked as different people is left out.
        """
        if name_key(contact["name"]) != name_key(self.name):
            return []
        self.ctx.db.define(company_key)
        twins = self._load(
            f"""
            {_BY_NAME} and id != :id and (
              company_key(company) = nullif(:company, '') or {_BY_PHONE}
              or id in (select value from json_each(:holders))
            ) and not exists (
              select 1 from _contact_suggestions
              where (contact_id, other_id) = (min(id, :id), max(id, :id)) and dismissed
            )
            """,
            id=contact["id"],
            company=company_key(self.company),
            holders=json.dumps(self.holder_ids),
            **self._keys,
        )
        return [twin for twin in twins if not are_two_generations(contact["name"], twin["name"])]

    @cached_property
    def namesakes(self) -> list[Any]:
        return self._load(_BY_NAME, **self._keys) if self.name or self.company else []

    @cached_property
    def _digits(self) -> list[str]:
        return [read_phone(one, self.ctx.store.settings.phone_region)[1] for one in self.phones]

    @cached_property
    def _keys(self) -> dict[str, str]:
        return {"key": name_key(self.name or self.company), "digits": json.dumps(self._digits)}

    def _load(self, where: str, **params: Any) -> list[Any]:
        sql = f"select * from contacts where {where} order by id limit 50"
        return self.ctx.db.rows(sql, **params)


def addresses_of(ctx: Context, contact_id: int) -> set[str]:
    sql = "select lower(email) from contact_emails where contact_id = :id"
    return set(ctx.db.column(sql, id=contact_id))

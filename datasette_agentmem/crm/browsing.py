"""`crm.browse`: everyone, or those who pass some filters, a page at a time."""

import json
from typing import Any

from pydantic import Field

from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Line
from ..core.operations.operation import READ, Audience, operation
from ..core.text.folding import every_prefix, fold
from ..core.text.tags import tag_key
from .contacts import ContactRow, with_lists
from .paging import Keyset, Neighbours, TwoWayPage, marker
from .phones import has_digits, is_phone
from .places import in_place
from .queries import BY_PHONE, INSIDE_WORDS

# The summary has the latest past interaction, unless a future one has since come to pass.
_LAST_AT = """iif(last_at <= :now and next_at > :now, last_at, coalesce((
  select max(occurred_at) from interactions
  where contact_id = summary.contact_id and occurred_at <= :now
), ''))"""
# This is the rule of cold_contacts.sql as a test on one row, which paging needs. That report is
# arranged differently, so that it can read just the coldest few from an index.
_IS_COLD = f"""summary.snoozed_until <= :now and {_LAST_AT} < iif(
  summary.keep_in_touch_days is null, strftime('%Y-%m-%dT%H:%M:%SZ', :now, '-60 days'),
  strftime('%Y-%m-%dT%H:%M:%SZ', :now, -summary.keep_in_touch_days || ' days')
)"""
# Each distinct place is read once, however many people live there.
_IN_PLACE = """
    with places as materialized (
      select distinct location, address from contacts where location is not null
    )
    select id from places cross join contacts
      on contacts.location = places.location and contacts.address is places.address
    where in_place(:place, :aliases, places.location, places.address, null)
    union all
    select id from contacts cross join _contact_summaries on contact_id = id
    where location is null and (address is not null or tags != '[]')
      and in_place(:place, :aliases, null, address, tags)
"""
#: The condition is always true. It is there so that SQLite uses the partial index of names.
_EVERYONE = "contacts where created_at != ''"
_NAME = ("name collate nocase", "id")
_BY_NAME = Keyset(_NAME)
_NAMED_FIRST = Keyset(("(id not in (select rowid from contacts_fts(:in_name)))", *_NAME))
_COLDEST_FIRST = Keyset(("-strength", _LAST_AT, "contact_id"))


class BrowseContacts(TwoWayPage):
    q: Line | None = Field(None, description="Words to look for, as crm.query's search does.")
    tag: Line | None = Field(None, description="A tag, or several with commas between.")
    place: Line | None = None
    cold: bool = Field(False, description="Only people who have gone cold, closest first.")


class BrowsedContact(ContactRow):
    title: str | None
    deceased: bool
    is_cold: bool


class BrowsedContacts(Neighbours):
    rows: list[BrowsedContact]
    #: How many there are on all pages. With a filter, counting stops at 1,001.
    matched: int


@operation("crm.browse", effect=READ, audience=Audience.OWNER)
def browse(ctx: Context, args: BrowseContacts) -> BrowsedContacts:
    """Page through contacts by name, filtered by words, tag, place or whether they are cold."""
    ctx.db.define(in_place, is_phone, has_digits, fold, tag_key)
    params: dict[str, Any] = {"now": ctx.now}
    subsets = [
        *([_with_words(ctx, args.q, params)] if args.q else []),
        *(_with_tags(ctx, args.tag, params) if args.tag else []),
        *([_in_place(ctx, args.place, params)] if args.place else []),
    ]
    if args.cold:
        order, source, key = (
            _COLDEST_FIRST,
            f"_contact_summaries as summary where {_IS_COLD}",
            "contact_id",
        )
    else:
        order, source, key = _NAMED_FIRST if args.q else _BY_NAME, _EVERYONE, "id"
    source += "".join(f" and {key} in ({subset})" for subset in subsets)
    ids, neighbours = order.page(ctx, args, source, **params)
    if not (neighbours["next"] or neighbours["previous"]):
        matched = len(ids)
    elif subsets or args.cold:
        counted = f"select count(*) from (select 1 from {source} limit {MAX_ROWS + 1})"
        matched = ctx.db.value(counted, **params)
    else:
        matched = ctx.db.value("select count(*) from contacts")
    return {
        "rows": listed(ctx, ids),
        "matched": matched,
        "next": neighbours["next"],
        "previous": neighbours["previous"],
    }


def starting_at(letter: str) -> str:
    """Return the marker of the page that starts at a letter, in a list sorted by name."""
    return marker([letter, 0])


def listed(ctx: Context, ids: list[int]) -> list[Any]:
    """Load contacts in the order of `ids`, each as a `BrowsedContact`."""
    rows = ctx.db.rows(
        f"""
        select contacts.id, name, title, company, location, relationship_strength, emails, tags,
          deceased, nullif({_LAST_AT}, '') as last_contacted_at, {_IS_COLD} as is_cold
        from json_each(:ids) as wanted cross join contacts on contacts.id = wanted.value
        cross join _contact_summaries as summary on contact_id = contacts.id order by wanted.key
        """,
        ids=json.dumps(ids),
        now=ctx.now,
    )
    return [
        row | {name: bool(row[name]) for name in ("deceased", "is_cold")}
        for row in with_lists(rows)
    ]


def _with_words(ctx: Context, text: str, params: dict[str, Any]) -> str:
    words = every_prefix(text)
    params |= {"words": words, "in_name": f"name: ({words})", "search_term": text}
    found = f"select rowid from contacts_fts(:words) union all select id from ({BY_PHONE})"
    return found if ctx.db.value(f"select exists ({found})", **params) else INSIDE_WORDS


def _with_tags(ctx: Context, text: str, params: dict[str, Any]) -> list[str]:
    def ids(name: str) -> list[int]:
        return ctx.db.column("select id from tags where tag_key(name) = :key", key=tag_key(name))

    # An imported tag may itself hold a comma.
    wanted = [ids(text)]
    if not wanted[0]:
        wanted = [ids(name) for name in text.split(",") if name.strip()]
    params |= {f"tag{n}": json.dumps(one) for n, one in enumerate(wanted)}
    return [
        "select contact_id from contact_tags "
        f"where tag_id in (select value from json_each(:tag{n}))"
        for n in range(len(wanted))
    ]


def _in_place(ctx: Context, place: str, params: dict[str, Any]) -> str:
    aliases = ctx.db.value("select json_group_object(alias, place) from place_aliases")
    params["placed"] = json.dumps(ctx.db.column(_IN_PLACE, place=place, aliases=aliases))
    return "select value from json_each(:placed)"

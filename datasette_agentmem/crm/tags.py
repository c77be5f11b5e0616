"""Tags on contacts."""

from collections.abc import Callable, Iterable

from pydantic import Field
from typing_extensions import TypedDict

from ..core.errors import LimitExceeded
from ..core.operations.context import Context
from ..core.operations.inputs import MAX_ROWS, Input, Many, Name, Reasoned, Words
from ..core.operations.operation import READ, WRITE, operation
from ..core.operations.results import Result, capped
from ..core.text.tags import check_count, tag_key
from . import index
from .lookup import ContactRef, find_contact

MAX_TAGGINGS = 10_000


class TagContacts(Reasoned):
    contacts: Many[ContactRef] = Field(min_length=1, max_length=MAX_ROWS)
    tags: Words[Name] = Field(default=[], description="The tags to add.")
    remove_tags: Words[Name] = []


class Tagged(Result):
    added: int
    removed: int


class Tag(TypedDict):
    name: str
    contacts: int


class Tags(Result):
    rows: list[Tag]
    truncated: bool


@operation("crm.list_tags", effect=READ)
def list_tags(ctx: Context, args: Input) -> Tags:
    """List the tags in use, most used first."""
    rows = ctx.db.rows(
        """
        select name, count(*) as contacts from tags join contact_tags on tag_id = tags.id
        group by tags.id order by contacts desc, name limit :most
        """,
        most=MAX_ROWS + 1,
    )
    return capped(rows, MAX_ROWS)


@operation("crm.tag_contacts", effect=WRITE)
def tag_contacts(ctx: Context, args: TagContacts) -> Tagged:
    """Add or remove tags on many contacts at once. Removing a tag needs the owner's approval."""
    ids = dict.fromkeys(find_contact(ctx, reference) for reference in args.contacts)
    if len(ids) * len(args.tags + args.remove_tags) > MAX_TAGGINGS:
        raise LimitExceeded(
            f"One call adds or removes at most {MAX_TAGGINGS:,} tags, over all of its contacts.",
            hint="Split it into several calls.",
        )
    added = 0
    for contact in ids:
        added += (new := add_tags(ctx, contact, args.tags, ctx.db.insert))
        check_tag_count(ctx, contact, new)
    if removed := sum(remove_tags(ctx, contact, args.remove_tags) for contact in ids):
        ctx.destroys("Takes tags off contacts.")
    index.refresh(ctx.db)
    ctx.wrote("contacts", *ids)
    return {"added": added, "removed": removed}


def add_tags(
    ctx: Context, contact_id: int, names: Iterable[str], insert: Callable[..., object]
) -> int:
    """Tag a contact, keeping the spelling that a tag was first given. Returns how many are new.

    `insert` is `ctx.db.insert`, or that of an import's queue.
    """
    tag_ids = dict.fromkeys(_find(ctx, name) or ctx.db.insert("tags", name=name) for name in names)
    sql = "select tag_id from contact_tags where contact_id = :id"
    known = set(ctx.db.column(sql, id=contact_id) if tag_ids else ())
    for tag_id in (new := [tag_id for tag_id in tag_ids if tag_id not in known]):
        insert("contact_tags", contact_id=contact_id, tag_id=tag_id)
    return len(new)


def check_tag_count(ctx: Context, contact_id: int, added: int) -> None:
    """Refuse a call that adds tags past the limit. An import may already have exceeded it."""
    if added:
        check_count(
            ctx.db.value("select count(*) from contact_tags where contact_id = :id", id=contact_id),
            "contact",
        )


def remove_tags(ctx: Context, contact_id: int, names: Iterable[str]) -> int:
    return sum(
        ctx.db.run(
            "delete from contact_tags where contact_id = :contact_id and tag_id = :tag_id",
            contact_id=contact_id,
            tag_id=_find(ctx, name),
        )
        for name in names
    )


def _find(ctx: Context, name: str) -> int | None:
    if tag_id := ctx.db.value("select id from tags where name = :name", name=name):
        return int(tag_id)
    index.refresh_tags(ctx.db)
    return (
        ctx.db.value("select min(tag_id) from _tag_keys where key = :key", key=tag_key(name))
        or None
    )

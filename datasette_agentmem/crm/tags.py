"""Tags on contacts."""

from collections.abc import Iterable

from typing_extensions import TypedDict

from ..core.context import Context
from ..core.inputs import MAX_ROWS, Input
from ..core.operations import READ, operation
from ..core.results import Result
from ..core.tags import tag_key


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
    return {"rows": rows[:MAX_ROWS], "truncated": len(rows) > MAX_ROWS}


def add_tags(ctx: Context, contact_id: int, names: Iterable[str]) -> int:
    """Tag a contact, keeping the spelling that a tag was first given. Returns how many are new."""
    added = 0
    for name in names:
        tag_id = _find(ctx, name) or ctx.db.value(
            "insert into tags (name) values (:name) returning id", name=name
        )
        added += ctx.db.run(
            """
            insert into contact_tags (contact_id, tag_id) values (:contact_id, :tag_id)
            on conflict do nothing
            """,
            contact_id=contact_id,
            tag_id=tag_id,
        )
    return added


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
    ctx.db.define(tag_key)
    tag_id: int | None = ctx.db.value(
        "select id from tags where name = :name", name=name
    ) or ctx.db.value("select min(id) from tags where tag_key(name) = :key", key=tag_key(name))
    return tag_id

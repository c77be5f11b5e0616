"""Earlier values of fields. Triggers store them, and the gate records who made each change."""

import json
from collections.abc import Collection, Iterator
from typing import Any

from typing_extensions import TypedDict

from ..storage.database import quoted
from .context import OWNER_NAME, Context

SHOWN = 50


class Revision(TypedDict):
    agent: str
    #: The field that changed, as it was.
    before: dict[str, Any]
    created_at: str


def claim(ctx: Context, after: int) -> list[Any]:
    """Attribute new revisions to the caller, and return those that overwrote a value."""
    made = ctx.db.rows(
        """
        update _revisions set agent = :agent, created_at = :now where id > :after and agent is null
        returning id, table_name, row_id, field, before is not null as is_loss
        """,
        agent=ctx.caller.name,
        now=ctx.now,
        after=after,
    )
    return [revision for revision in made if revision["is_loss"]]


def owners_losses(ctx: Context, revisions: list[Any]) -> Iterator[str]:
    """Yield a warning for each revision that changes a field the owner had set."""
    for revision in revisions:
        if ctx.db.value(
            f"""
            with earlier as (
              select before, coalesce(agent, :owner) as agent from _revisions
              where table_name = :table_name and row_id = :row_id and field = :field order by id
            )
            select :owner in (select agent from earlier)
              or (agent = :owner and (select before from earlier) is not null)
            from {quoted(revision["table_name"])} where id = :row_id
            """,
            owner=OWNER_NAME,
            **revision,
        ):
            field = revision["field"].replace("_", " ")
            yield f"Changes the {field} that you set in {revision['table_name']}."


def history(
    ctx: Context, table: str, row_id: int, *, nested: Collection[str] = ()
) -> list[Revision]:
    """A row's latest earlier values, newest first. `nested` are the fields that hold JSON."""
    rows = ctx.db.rows(
        "select * from revisions where table_name = :table and row_id = :id "
        "order by id desc limit :most",
        table=table,
        id=row_id,
        most=SHOWN,
    )
    return [
        {
            "agent": row["agent"],
            "before": {
                row["field"]: json.loads(row["before"]) if row["field"] in nested else row["before"]
            },
            "created_at": row["created_at"],
        }
        for row in rows
    ]

"""Finding the row that a used home already has for a record of an export."""

from typing import Any

from ...core.operations.ledger import Ledger
from ...core.operations.record_types import Data, Shape
from ...crm.addresses import holders
from ...crm.names import could_be_one_person
from ...memory.index import text_key
from .notes import is_matched

#: Fields that only one row may have, so that a row with the same ones is the same row.
_UNIQUE = {
    "task": ["dedupe_key"],
    "content_item": ["external_id"],
    "model_call": ["call_id", "model"],
}


def find_same(ledger: Ledger, shape: Shape, row: Data, data: Data, before: int) -> int | None:
    """Its id, if it is among the rows up to `before`."""
    find = {"contact": _same_contact, "memory": _same_memory}.get(shape.type, _same_row)
    return find(ledger, shape, row | {"before": before}, data)


def first_text(memory: Data) -> Any:
    """As it was first said, by which a memory that has been edited since is known again."""
    earlier = [event["before"].get("text") for event in memory.get("history", ())]
    return next(filter(None, earlier), memory["text"])


def _same_row(ledger: Ledger, shape: Shape, row: Data, data: Data) -> int | None:
    db, unique = ledger.ctx.db, _UNIQUE.get(shape.type, [])
    row = dict.fromkeys(shape.fields) | row
    if unique and row.get(unique[0]) is not None:
        where = " and ".join(f"{name} = :{name}" for name in unique)
        found: int | None = db.value(f"select id from {shape.table} where {where}", **row)
        return found
    where = " and ".join(f"{name} is :{name}" for name in shape.identity.split())
    sql = f"select id from {shape.table} where {where} and +id <= :before order by +id != :id, +id"
    # Rows can be alike in every field, so each stands for one record only.
    alike = (one for one in db.column(sql, **row) if not is_matched(ledger, shape.type, one))
    return next(alike, None) or (_moved(ledger, row) if shape.type == "interaction" else None)


def _moved(ledger: Ledger, row: Data) -> int | None:
    """The same interaction, written in the same second, that a merge has put on another contact."""
    if not is_matched(ledger, "contact", row["contact_id"]):
        return None
    alike = ledger.ctx.db.column(
        """
        select id from interactions
        where occurred_at = :occurred_at and created_at = :created_at and agent is :agent
          and type = :type and subject is :subject and summary is :summary and +id <= :before
        """,
        **row,
    )
    return next((one for one in alike if not is_matched(ledger, "interaction", one)), None)


def _same_contact(ledger: Ledger, shape: Shape, row: Data, data: Data) -> int | None:
    db = ledger.ctx.db
    sharing = [held for email in data.get("emails", ()) for held in holders(ledger.ctx, email)]
    name_of = "select name from contacts where id = :id"
    alike = (
        one
        for one in sharing
        if one <= row["before"] and could_be_one_person(row["name"], db.value(name_of, id=one))
    )
    merged = """
        select merged_id from _merged_contacts cross join _journal on row_id = merged_id
        where table_name = 'contacts' and action = 'delete' and json_extract(before, '$.uid') = :uid
        """
    found = db.value("select id from contacts where uid = :uid", **row) or db.value(merged, **row)
    return found or next(alike, None)


def _same_memory(ledger: Ledger, shape: Shape, row: Data, data: Data) -> int | None:
    found: int | None = ledger.ctx.db.value(
        """
        select id from memories
        where id in (
            select memory_id from _memory_index where text_key = :first_key and :first != :text
            union all
            select memory_id from memory_history where json_extract(before, '$.text') = :first
          )
          and +id <= :before and created_at = :created_at and +kind = :kind and agent is :agent
        union all
        select * from (
          select id from _memory_index as i indexed by _memory_index_by_key
          cross join memories on id = i.memory_id
          left join memory_messages as turn on turn.memory_id = id
          where text_key = :key and i.kind = :kind and id <= :before and i.project is :project
            and private_to is iif(:private, :agent, null) and session is :session
            and (occurred_at = :occurred_at
              or (:kind = 'fact' and :superseded_at is null and valid_until > :now))
          order by id != :id
        )
        limit 1
        """,
        **dict.fromkeys(shape.fields) | row,
        key=text_key(row["text"]),
        first=first_text(data),
        first_key=text_key(first_text(data)),
        session=(data.get("details") or {}).get("session"),
        now=ledger.ctx.now,
    )
    return found

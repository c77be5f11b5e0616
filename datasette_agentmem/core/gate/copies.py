"""Keeping and erasing the copies of rows that allow an applied proposal to be undone.

All copies are in the main file's `_journal` table, including those for scratch writes. That way
they do not count against an agent's scratch quota, and forgetting a memory can erase them in the
same transaction.
"""

import json
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from functools import cache
from typing import Any

from ..changes.preview import Preview
from ..changes.steps import summarise
from ..changes.undo import UndoLog, discard
from ..operations.context import Context
from ..storage.database import Database, quoted
from ..storage.schema import Table
from ..text.times import shift

#: Stands in for the table name in the journal entry that holds the inverse of a write to another
#: file.
EXTERNAL = "/"


def journal_name(proposal_id: str) -> str:
    return f"proposal {proposal_id}"


@contextmanager
def recording(ctx: Context, proposal_id: str) -> Iterator[None]:
    log = UndoLog(ctx.db, ctx.registry.tables, whole_rows=True)
    with closing(log), log.recording(journal_name(proposal_id)):
        yield


def keep(ctx: Context, proposal_id: str, done: Preview, inverse: str | None = None) -> None:
    """Mark a proposal as undoable from now. `inverse` is given for a write to another file."""
    if done.effect.get("irreversible") or not done.effect["steps"]:
        erase(ctx.db, proposal_id)
        return
    ctx.db.run(
        "insert or replace into _undoable (proposal_id, applied_at, summary) "
        "values (:id, :now, :summary)",
        id=proposal_id,
        now=ctx.now,
        summary=summarise(done.effect["steps"], named=True),
    )
    if inverse is not None:
        set_inverse(ctx.db, proposal_id, inverse)


def set_inverse(db: Database, proposal_id: str, inverse: str) -> None:
    name = journal_name(proposal_id)
    discard(db, name)
    db.insert("_journal", name=name, action="delete", table_name=EXTERNAL, row_id=0, before=inverse)


def inverse(db: Database, proposal_id: str) -> str | None:
    found: str | None = db.value(
        "select before from _journal where name = :name", name=journal_name(proposal_id)
    )
    return found


def deleted_from(db: Database, proposal_id: str) -> list[str]:
    sql = "select distinct table_name from _journal where name = :name and +action = 'delete'"
    return db.column(sql, name=journal_name(proposal_id))


def undo_until(ctx: Context, applied_at: str | None) -> str | None:
    """Return the time until which a proposal can be undone, or None if that has passed.

    This is computed on each read, so that it follows changes to the `undo_days` setting.
    """
    until = applied_at and shift(applied_at, days=ctx.store.settings.undo_days)
    return until if until and until > ctx.now else None


def erase(db: Database, proposal_id: str) -> int:
    discard(db, journal_name(proposal_id))
    return db.run("delete from _undoable where proposal_id = :id", id=proposal_id)


def erase_if_empty(db: Database, proposal_id: str) -> None:
    if not db.value("select 1 from _journal where name = :name", name=journal_name(proposal_id)):
        erase(db, proposal_id)


def held(ctx: Context, *, expired: bool = False) -> list[str]:
    """List the proposals whose copies may be erased, leaving out any being applied or undone."""
    return ctx.db.column(
        """
        select proposal_id from _undoable left join proposals on id = proposal_id
        where undoing is null and state is not 'approved'
          and (not :expired or applied_at <= :before)
        """,
        expired=expired,
        before=shift(ctx.now, days=-ctx.store.settings.undo_days),
    )


def forget(ctx: Context, rows: Collection[str], holds: Callable[[Any], bool]) -> None:
    """Remove the copies of erased rows, and any other copies that contain their text.

    `rows` are given as "table:id", and `holds` says whether a value contains the text.
    """
    db = ctx.db
    table = cache(lambda name: Table.read(db, name))

    def is_about(name: str, row_id: int, before: Any) -> bool:
        owners = [f"{key['parent']}:{before.get(key['child'])}" for key in table(name).foreign_keys]
        if name == "_revisions":
            owners.append(f"{before.get('table_name')}:{before.get('row_id')}")
        return any(one in rows for one in (f"{name}:{row_id}", *owners))

    for kept in db.rows(
        "select proposal_id, summary, mentions, json_extract(effect, '$.summary') as unnamed "
        "from _undoable join proposals on id = proposal_id where id is not :running",
        running=ctx.proposal_id,
    ):
        gone, is_told = [], False
        for seq, name, row_id, *sides in db.connection.execute(
            "select seq, table_name, row_id, before, iif(action = 'update', after, null) "
            "from _journal where name = ?",
            [journal_name(kept["proposal_id"])],
        ).fetchall():
            before, after = (json.loads(side or "{}") for side in sides)
            if name != EXTERNAL and is_about(name, row_id, before):
                gone.append(seq)
            else:
                is_told = is_told or holds([before, after])
        mentioned = any(row in rows for row in json.loads(kept["mentions"]))
        if gone or mentioned or holds(kept["summary"]):
            db.run(
                "delete from _journal where seq in (select value from json_each(:gone))",
                gone=json.dumps(gone + _added_and_gone(db, kept["proposal_id"])),
            )
            db.run(
                "update _undoable set summary = :unnamed where proposal_id = :proposal_id", **kept
            )
        # If a copy was removed for containing the text, the remaining copies could restore only
        # part of the change, so they are all erased.
        (erase if is_told else erase_if_empty)(db, kept["proposal_id"])


def _added_and_gone(db: Database, proposal_id: str) -> list[int]:
    """Find the journal entries for rows that the proposal added and that no longer exist.

    An example is a history row that was deleted along with its memory.
    """
    added = db.rows(
        "select seq, table_name, row_id from _journal "
        "where name = :name and +action = 'insert' and row_id is not null",
        name=journal_name(proposal_id),
    )
    exists = "select 1 from {} where rowid = :row_id".format
    return [row["seq"] for row in added if not db.value(exists(quoted(row["table_name"])), **row)]

"""Importing the to-do items in an agent's notes, and keeping their tasks in step with the file."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from ..core.gate.dispatch import call
from ..core.operations.context import OWNER_NAME, NeedsApproval
from ..core.operations.ledger import (
    ADDED,
    ALREADY,
    UNCOUNTED,
    UPDATED,
    Importer,
    ImportOutcome,
    Ledger,
    digest,
)
from ..core.operations.revisions import history
from ..core.storage.database import Database
from ..core.storage.store import Store
from ..core.text.folding import text_key
from ..core.text.redaction import redact
from ..core.text.times import format_utc
from ..formats.note_changes import (
    GRACE,
    Change,
    Follower,
    Line,
    followed,
    line_key,
    readings,
)
from ..formats.records import NoteFile, Record, Todo

#: How similar two lines must be to count as an edit. This is higher than for memories, because
#: "Call the vet" is not a rewording of "Call the bank".
_LIKENESS = 0.7
_UNFINISHED = ("open", "doing", "failed")


class TodoChange(Change):
    """A to-do item that was added to, edited in or removed from a notes file."""


def arrange(records: Iterable[Record], store: Store) -> Iterator[Record]:
    """Replace the to-do records of each file with their changes since the last import."""

    def plan(notes: list[Record]) -> list[Record]:
        holders = "select * from task_lines where task_id = :id and removed_at is null"
        with store.connect() as db, db.reading():
            return Follower(
                TodoChange,
                _LIKENESS,
                read=_read,
                stored=partial(_stored, db),
                columns=_columns,
                holders=lambda row: db.rows(holders, id=row["task_id"]),
            ).plan(notes)

    return followed(records, plan)


def _read(todo: Record) -> Line | None:
    if not isinstance(todo, Todo):
        return None
    title, wording = redact(todo.title), text_key(redact(todo.text))
    return Line(todo.origin, todo, title, [line_key(title)], wording, is_over=todo.status != "open")


def _stored(db: Database, file: NoteFile) -> Iterator[Line]:
    """Yield the lines that the file had at the last import."""
    for row in db.rows(
        """
        select line.*, json_extract(payload, '$.text') as text, title
        from task_lines as line left join tasks on tasks.id = task_id
        where file in (:path, :named) and removed_at is null order by line.id
        """,
        path=file.path,
        named=file.named,
    ):
        # The payload still has the file's wording if the owner has changed the task's title.
        text, title = str(row["text"] or ""), row["title"] or ""
        titles = {line_key(one): one for one in (title, *readings(text.partition("\n")[0]))}
        keys = [row["key"]] if row["key"] else list(titles)
        yield Line(file, row, titles.get(row["key"], title), keys, row["wording"] or text_key(text))


def _columns(line: Line) -> dict[str, Any]:
    box = line.item.status
    return {"file": line.file.path, "key": line.keys[0], "wording": line.wording, "box": box}


def import_change(ledger: Ledger, change: TodoChange) -> ImportOutcome:
    """Apply one change. It was planned without a lock, so the old line's row is read again."""
    db, line = ledger.ctx.db, change.new
    sql = "select * from task_lines where id = :id and removed_at is null"
    row = change.old and db.one(sql, id=change.old.item["id"])
    if line is None:
        return UPDATED if row and _remove(ledger, change, row) else UNCOUNTED
    is_rewritten = row and change.is_edit and line.item.status == "open"
    # An open item written over a finished one, such as next month's rent, is a new task.
    if is_rewritten and _task(ledger, row).get("status") not in _UNFINISHED:
        _remove(ledger, change, row)
        row = None
    row = row or db.one(
        """
        select * from task_lines as line indexed by task_lines_removed
        where key = :key and removed_at is not null and (file = :file or removed_at >= :since)
          and not exists (select 1 from task_lines
            where task_id = line.task_id and removed_at is null and key is not null)
        order by removed_at desc limit 1
        """,
        **_columns(line),
        since=format_utc(ledger.ctx.moment - GRACE),
    )
    return _sync_task(ledger, change, line, row) if row else _add(ledger, line)


def _add(ledger: Ledger, line: Line) -> ImportOutcome:
    """Link a new line to a task, creating the task unless an earlier import already did."""
    db, todo = ledger.ctx.db, line.item
    key = f"imported {digest((text_key(redact(todo.text)),)).hex()}"
    is_new = ledger.first_time("task", key)
    known = db.one("select id from tasks where dedupe_key = :key", key=key)
    # The task with this key may have been reworded since, and now belong to another line.
    is_taken = known and db.value(
        "select min(wording != :wording) from task_lines "
        "where task_id = :id and removed_at is null and key is not null",
        id=known["id"],
        wording=line.wording,
    )
    task_id, outcome = known and known["id"], ALREADY
    if is_taken or (is_new and not known):
        wanted = _fields(todo) | ({} if is_taken else {"dedupe_key": key})
        task_id, outcome = call(ledger.as_agent, "tasks.add", **wanted)["id"], ADDED
    task = _task(ledger, {"task_id": task_id})
    if todo.status != "open" and task.get("status") in _UNFINISHED:
        _set_status(ledger, task_id, todo.status)
        outcome = ADDED if outcome is ADDED else UPDATED
    db.insert("task_lines", task_id=task_id, **_columns(line))
    return outcome


def _sync_task(ledger: Ledger, change: TodoChange, line: Line, row: Any) -> ImportOutcome:
    """Update the task of a known line to match the line's wording and checkbox."""
    ctx, todo, task = ledger.ctx, line.item, _task(ledger, row)
    ctx.db.update("task_lines", row["id"], **_columns(line), removed_at=None, ended_at=None)
    if not task:
        return ALREADY
    was = row["wording"] or (change.old and change.old.wording)
    if was != line.wording:
        _reword(ledger, task, todo, is_retitled=change.is_edit)
    status, box = task["status"], todo.status
    is_ours = status == "cancelled" and row["ended_at"] == task["finished_at"]
    # A done item that reappears long after it was removed needs doing again.
    is_anew = status == "done" and (row["removed_at"] or "~") < format_utc(ctx.moment - GRACE)
    if box == "open":
        # Do not reopen a repeating task whose series already has a next task.
        moves = (is_ours or is_anew or status == row["box"]) and not task["repeated_at"]
    else:
        moves = is_ours or (box != row["box"] and status in (*_UNFINISHED, row["box"]))
    if moves and status != box:
        _set_status(ledger, task["id"], box)
    return ALREADY if _task(ledger, row) == task else UPDATED


def _reword(ledger: Ledger, task: Any, todo: Todo, *, is_retitled: bool) -> None:
    """Update the title and payload separately, skipping either if the owner has edited it."""
    fields, payload = _fields(todo), json.loads(task["payload"] or "{}")
    wanted = {"title": fields["title"]} if is_retitled else {}
    if isinstance(payload, dict):
        wanted["payload"] = payload | fields["payload"]
    for name, value in wanted.items():
        with suppress(NeedsApproval), ledger.ctx.db.savepoint():
            call(ledger.as_agent, "tasks.update", id=task["id"], **{name: value})


def _remove(ledger: Ledger, change: TodoChange, row: Any) -> bool:
    """Record that a line has left its file. Return whether that cancelled its task."""
    ctx, task = ledger.ctx, _task(ledger, row)
    cancels = task.get("status") in ("open", "failed") and not change.is_shared
    if cancels and any(one["agent"] == OWNER_NAME for one in history(ctx, "tasks", task["id"])):
        change.warnings.append(
            f"task {task['id']} stays although its line has gone, as you changed it"
        )
        cancels = False
    if cancels:
        _set_status(ledger, task["id"], "cancelled")
    ctx.db.update(
        "task_lines", row["id"], removed_at=ctx.now, ended_at=ctx.now if cancels else None
    )
    return cancels


def _set_status(ledger: Ledger, task_id: int, status: str) -> None:
    fields = (
        {"finished_at": None, "attempts": 0}
        if status == "open"
        else {"finished_at": ledger.ctx.now}
    )
    with ledger.in_agents_name():
        ledger.ctx.db.update("tasks", task_id, status=status, **fields)


def _task(ledger: Ledger, row: Any) -> Any:
    sql = "select id, title, payload, status, finished_at, repeated_at from tasks where id = :id"
    return ledger.ctx.db.one(sql, id=row["task_id"]) or {}


def _fields(todo: Todo) -> dict[str, Any]:
    payload = {"text": redact(todo.text), "source": todo.source}
    return {"title": redact(todo.title)[:1000], "payload": payload}


IMPORTERS: dict[type, Importer] = {TodoChange: import_change}

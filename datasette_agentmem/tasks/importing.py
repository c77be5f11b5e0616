"""Importing the to-do items in an agent's notes."""

from ..core.gate.dispatch import call
from ..core.operations.ledger import ADDED, ALREADY, ImportOutcome, Ledger, digest
from ..core.text.folding import text_key
from ..core.text.redaction import redact
from ..formats.records import Todo


def import_todo(ledger: Ledger, todo: Todo) -> ImportOutcome:
    key = f"imported {digest((text_key(redact(todo.text)),)).hex()}"
    if not ledger.first_time("task", key):
        return ALREADY
    title, payload = redact(todo.title)[:1000], {"text": redact(todo.text), "source": todo.source}
    added = call(ledger.as_agent, "tasks.add", title=title, payload=payload, dedupe_key=key)
    if added["outcome"] != "created":
        return ALREADY
    if todo.status != "open":
        ledger.ctx.db.update("tasks", added["id"], status=todo.status, finished_at=ledger.ctx.now)
    return ADDED

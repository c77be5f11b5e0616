"""Idempotency keys: a retried write gets its first reply instead of running again."""

import hashlib
import json
from typing import Any

from ..errors import Conflict
from ..operations.context import Context
from ..text.times import shift
from .visibility import WITHHELD, blanked, hidden_tables

KEEP_DAYS = 30


def request_hash(operation: str, arguments: Any) -> str:
    return hashlib.sha256(json.dumps([operation, arguments], sort_keys=True).encode()).hexdigest()


def earlier_reply(ctx: Context, key: str, request: str) -> dict[str, Any] | None:
    row = ctx.db.one(
        "select request_hash, mentions, reply from _idempotency_keys "
        "where agent = :agent and key = :key",
        agent=ctx.caller.name,
        key=key,
    )
    if row is None:
        return None
    # The hash is blank if the request's content has since been forgotten.
    if row["request_hash"] not in (request, ""):
        raise Conflict(
            f"The idempotency key {key!r} was already used for a different request.",
            hint="Use a new key for each write, and the same one only to retry it.",
        )
    reply: dict[str, Any] = json.loads(row["reply"])
    is_hidden = not reply.get("pending") and hidden_tables(ctx, json.loads(row["mentions"]))
    return dict(blanked(reply, WITHHELD)) if is_hidden else reply


def keep_reply(ctx: Context, key: str, request: str, reply: dict[str, Any]) -> None:
    ctx.db.run(
        """
        insert into _idempotency_keys (agent, key, request_hash, mentions, reply, created_at)
        values (:agent, :key, :request, :mentions, :reply, :now)
        on conflict do nothing
        """,
        agent=ctx.caller.name,
        key=key,
        request=request,
        mentions=json.dumps(sorted(ctx.mentioned)),
        reply=json.dumps(reply, ensure_ascii=False),
        now=ctx.now,
    )


def prune(ctx: Context) -> int:
    """Remove some of the keys that are too old to be retried, and return how many."""
    return ctx.db.run(
        """
        delete from _idempotency_keys where rowid in (
          select rowid from _idempotency_keys where created_at < :before limit 5000
        )
        """,
        before=shift(ctx.now, days=-KEEP_DAYS),
    )

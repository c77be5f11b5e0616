"""Tracking which messages and commits reflection has processed.

Messages are divided into lanes: one for shared messages, and one for each agent's private messages.
Each lane has a cursor, which is the id of its last processed message. Messages behind the cursor
that still need processing are kept in a retry list, `_reflection_debts`.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import astuple, dataclass

from ..core.errors import InvalidInput
from ..core.operations.context import Context
from ..memory.messages import message_ids, turns
from ..oversight.agents import REVOKED_NOTE
from .commits import Commit

#: A message is no longer retried after this many cycles have failed on it.
MAX_FAILURES = 3


@dataclass(frozen=True)
class Span:
    """The messages and commits that one bundle covers. Its string form is the bundle's id."""

    #: '' for shared messages, or an agent's name for that agent's private messages.
    lane: str
    after: int
    until: int
    #: The id of the last message from the retry list that the bundle includes.
    retried: int
    last_commit: str

    def __str__(self) -> str:
        return ".".join(map(str, astuple(self)))

    @classmethod
    def read(cls, text: str) -> "Span":
        found = re.fullmatch(r"([\w-]*)\.(\d{1,18})\.(\d{1,18})\.(\d{1,18})\.(\w*)", text.strip())
        if not found:
            raise InvalidInput(
                f"{text[:100]!r} does not name a bundle.",
                hint="Pass the `bundle` from reflection.gather unchanged.",
            )
        return cls(found[1], int(found[2]), int(found[3]), int(found[4]), found[5])


def current(ctx: Context, lane: str) -> int:
    """Return a lane's cursor. Messages in a cycle that the owner rejected count as processed."""
    rejected = _rejected(ctx, lane)
    return rejected[-1][0].until if rejected else _stored(ctx, lane)


def move_cursor(ctx: Context, lane: str, message_id: int) -> None:
    ctx.db.run(
        """
        insert into _reflection_cursors (lane, message_id) values (:lane, :message_id)
        on conflict (lane) do update set message_id = :message_id
        """,
        lane=lane,
        message_id=message_id,
    )


def apply_rejections(ctx: Context, lane: str, commits: list[Commit]) -> None:
    """Store the effect of rejected cycles on the cursor, the retry list and the seen commits."""
    if not (rejected := _rejected(ctx, lane)):
        return
    before, to_retry = set(_live_retry_ids(ctx, lane)), set(messages_to_retry(ctx, lane))
    remove_retries(ctx, before - to_retry)
    add_retries(ctx, sorted(to_retry - before))
    mark_seen(ctx, sorted(set(commits) - set(unseen(ctx, commits))))
    move_cursor(ctx, lane, rejected[-1][0].until)
    ignore_rejections(ctx, lane)


def ignore_rejections(ctx: Context, lane: str) -> None:
    """Mark the cycles rejected so far as accounted for, so that `_rejected` skips them."""
    ctx.db.run(
        """
        insert into _reflection_cursors (lane, settled_proposal)
        select :lane, coalesce(max(number), 0) from proposals
        where state = 'rejected' and operation = 'reflection.submit'
        on conflict (lane) do update set settled_proposal = excluded.settled_proposal
        """,
        lane=lane,
    )


def add_retries(ctx: Context, ids: list[int]) -> None:
    """Add messages from behind the cursor to the retry list, with no failures counted."""
    ctx.db.run_many(
        "insert into _reflection_debts (message_id, failures) values (:id, 0) "
        "on conflict (message_id) do update set failures = 0",
        [{"id": message_id} for message_id in ids],
    )


def remove_retries(ctx: Context, ids: Iterable[int]) -> None:
    """Remove messages from the retry list."""
    sql = "delete from _reflection_debts where message_id = :id"
    ctx.db.run_many(sql, [{"id": message_id} for message_id in ids])


def mark_seen(ctx: Context, commits: list[Commit]) -> None:
    ctx.db.run_many(
        "insert into _reflected_commits (sha) values (:sha) on conflict do nothing",
        [{"sha": commit.sha} for commit in commits],
    )


def messages_to_retry(ctx: Context, lane: str, *, until: int = 2**62) -> list[int]:
    """Return the ids of a lane's messages to retry, allowing for rejected cycles."""
    to_retry = set(_live_retry_ids(ctx, lane))
    for span, again in _rejected(ctx, lane):
        held = [n for n in to_retry if n <= span.retried]
        held += message_ids(ctx, lane, after=span.after, until=span.until) if again else []
        to_retry = (to_retry - set(held)) | {n for n in held if f"m{n}" in again}
    return sorted(n for n in to_retry if n <= until)


def unseen(ctx: Context, commits: list[Commit]) -> list[Commit]:
    """Return the commits that no cycle has processed, allowing for rejected cycles."""
    sql = "select 1 from _reflected_commits where sha = :sha"
    left = [commit for commit in commits if not ctx.db.value(sql, sha=commit.sha)]
    for span, again in _rejected(ctx, "") if left else ():
        held = up_to(left, span.last_commit)
        left = [commit for commit in held if f"c{commit.sha}" in again] + left[len(held) :]
    return left


def up_to(commits: list[Commit], sha: str) -> list[Commit]:
    """Return the commits up to and including `sha`, or none if it is not among them."""
    shas = [commit.sha for commit in commits]
    return commits[: shas.index(sha) + 1] if sha in shas else []


def _rejected(ctx: Context, lane: str) -> list[tuple[Span, set[str]]]:
    """Return each cycle rejected since the cursor last moved, with the sources that it deferred.

    Rejecting a proposal does not call into reflection, so the effect is calculated here. Proposals
    rejected by revoking a token are skipped, because the owner did not judge their contents.
    """
    position, found = _stored(ctx, lane), []
    for row in ctx.db.rows(
        """
        select json_extract(args, '$.bundle') as bundle, json_extract(args, '$.failed') as failed,
          json_extract(args, '$.unread') as unread
        from proposals
        where state = 'rejected' and operation = 'reflection.submit' and note is not :revoked
          and number > coalesce(
            (select settled_proposal from _reflection_cursors where lane = :lane), 0)
        order by number
        """,
        lane=lane,
        revoked=REVOKED_NOTE,
    ):
        # The arguments may have been blanked when a memory was forgotten.
        if str(row["bundle"]).startswith(f"{lane}.{position}."):
            span, again = Span.read(row["bundle"]), (row["failed"], row["unread"])
            found.append((span, {name for names in again for name in json.loads(names or "[]")}))
            position = span.until
    return found


def _live_retry_ids(ctx: Context, lane: str) -> list[int]:
    return retry_ids(ctx, f"failures < {MAX_FAILURES}", lane)


def retry_ids(ctx: Context, where: str, lane: str | None = None) -> list[int]:
    """Return the ids in the retry list that match `where`, for one lane or for all.

    Messages that have been forgotten are left out.
    """
    ids = ctx.db.column(f"select message_id from _reflection_debts where {where} order by 1")
    return [turn["id"] for turn in turns(ctx, ids) if lane in (None, turn["private_to"])]


def _stored(ctx: Context, lane: str) -> int:
    sql = "select message_id from _reflection_cursors where lane = :lane"
    return int(ctx.db.value(sql, lane=lane) or 0)

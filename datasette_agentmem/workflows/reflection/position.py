"""How far reflection has got, and the stretch that one bundle covers."""

import re
from dataclasses import astuple, dataclass

from ...core.context import Context
from ...core.errors import InvalidInput
from .commits import Commit

#: A message is set aside for good after this many cycles have failed on it.
MOST_FAILURES = 3


@dataclass(frozen=True)
class Span:
    #: '' for the shared messages, or the name of the agent whose private ones these are.
    lane: str
    after: int
    until: int
    #: The last of the messages from behind the cursor that are being tried again.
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


def cursor(ctx: Context, lane: str) -> int:
    """The last message that is done with. So are those of a cycle that the owner has rejected."""
    sql = "select message_id from _reflection_cursors where lane = :lane"
    position: int = ctx.db.value(sql, lane=lane) or 0
    for bundle in ctx.db.column(
        "select json_extract(args, '$.bundle') from proposals "
        "where state = 'rejected' and operation = 'reflection.submit' order by number"
    ):
        # Forgetting may have blanked it.
        if str(bundle).startswith(f"{lane}.{position}."):
            position = Span.read(bundle).until
    return position


def move_cursor(ctx: Context, lane: str, message_id: int) -> None:
    ctx.db.run(
        """
        insert into _reflection_cursors (lane, message_id) values (:lane, :id)
        on conflict (lane) do update set message_id = :id
        """,
        lane=lane,
        id=message_id,
    )


def new_messages(
    ctx: Context, lane: str, after: int, *, until: int = 2**62, most: int = -1
) -> list[int]:
    """Only rows past the cursor are visited, so this costs the same in a store of any size."""
    private = "private_to = :lane" if lane else "+private_to is null"
    return ctx.db.column(
        f"""
        select memory_id from _memory_index
        where memory_id > :after and memory_id <= :until and +kind = 'message' and {private}
        order by memory_id limit :most
        """,
        lane=lane,
        after=after,
        until=until,
        most=most,
    )


def owed_messages(ctx: Context, lane: str, *, until: int = 2**62) -> list[int]:
    return ctx.db.column(
        """
        select message_id from _reflection_debts cross join _memory_index on memory_id = message_id
        where failures < :most and message_id <= :until and coalesce(private_to, '') = :lane
        order by message_id
        """,
        lane=lane,
        until=until,
        most=MOST_FAILURES,
    )


def unseen(ctx: Context, commits: list[Commit]) -> list[Commit]:
    sql = "select 1 from _reflected_commits where sha = :sha"
    return [commit for commit in commits if not ctx.db.value(sql, sha=commit.sha)]

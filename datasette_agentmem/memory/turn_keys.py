"""The keys that identify a conversation turn when it is sent again.

Homes, exports and tombstones store these keys, so the way they are computed must never change.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import count
from typing import NamedTuple

from ..core.operations.context import Context

#: A turn of no more words than this, such as "yes please", may well be said again.
_COMMONPLACE_WORDS = 3


class Spoken(NamedTuple):
    speaker: str | None
    text: str
    occurred_at: str | None
    source: str | None
    uid: str | None
    #: Whether it is from a model's message list, which is sent whole again and again.
    is_listed: bool


def turn_keys(ctx: Context, session: str, turns: Sequence[Spoken]) -> Iterator[list[str]]:
    """For each turn, the keys that it may be stored under. A new one is stored under the first."""
    listed = [t for t in turns if t.is_listed and not (t.uid or t.source or t.occurred_at)]
    by_place = iter(_by_place(ctx, session, listed) if listed else ())
    seen: dict[object, list[str]] = defaultdict(list)
    for turn in turns:
        keys = [_digest(turn.uid, turn.source)] if turn.uid else []
        if turn.source:
            # Different turns that were given one source, such as a file's name, are all kept.
            if (words := f"{turn.speaker}: {turn.text}") not in seen[turn.source]:
                seen[turn.source].append(words)
            keys.append(_digest(session, turn.source, seen[turn.source].index(words)))
        elif turn.occurred_at:
            identity = (turn.speaker, turn.occurred_at, turn.text)
            keys.append(_digest(session, identity, len(seen[identity])))
            seen[identity].append(turn.text)
        elif turn.is_listed and not turn.uid:
            keys.append(next(by_place))
        yield keys


def _by_place(ctx: Context, session: str, turns: Sequence[Spoken]) -> Iterator[str]:
    """Align a message list with the stored turns, and yield a key for each.

    A key is a hash of the turn's text followed by a serial number.
    """
    stored = ctx.db.column(
        """
        select turn_key from memory_messages cross join memories on id = memory_id
        where session = :session and agent = :agent and instr(turn_key, ' ') order by memory_id
        """,
        session=session,
        agent=ctx.caller.name,
    )
    new = [_digest(session, turn.speaker, turn.text) for turn in turns]
    same = _matches(new, [key.partition(" ")[0] for key in stored])
    # A single matching turn may be a coincidence. Trust it only if it is the last stored turn, or
    # is the same substantial first turn.
    starts_again = same.get(0) == 0 and len(turns[0].text.split()) > _COMMONPLACE_WORDS
    if len(same) == 1 and len(stored) - 1 not in same.values() and not starts_again:
        same = {}
    taken = set(stored)
    # A forgotten turn's serial number is free again, so the turn gets the same key when it is
    # resent, and matches its tombstone.
    serials: dict[str, Iterator[int]] = defaultdict(count)
    for place, words in enumerate(new):
        free = (key for n in serials[words] if (key := f"{words} {n}") not in taken)
        yield stored[same[place]] if place in same else next(free)


def _matches(new: list[str], old: list[str]) -> dict[int, int]:
    """For each turn that both have, its place in `new` and in `old`."""
    both = range(min(len(new), len(old)))
    start = next((place for place in both if new[place] != old[place]), len(both))
    blocks = SequenceMatcher(None, new[start:], old[start:]).get_matching_blocks()
    later = {start + i + n: start + j + n for i, j, size in blocks for n in range(size)}
    return {place: place for place in range(start)} | later


def _digest(*parts: object) -> str:
    return hashlib.blake2b(json.dumps(parts).encode(), digest_size=12).hexdigest()

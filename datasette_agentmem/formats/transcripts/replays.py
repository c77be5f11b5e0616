"""Telling new turns from the copies that a host makes when it compacts or rewrites a session."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Any


@dataclass(eq=False)
class Said:
    #: A digest of the speaker and the text. Copies have new ids, and often new times.
    words: str
    text: str = ""
    #: The host's row for the turn, or None if this is a summary of earlier turns.
    row: Any = None
    is_undone: bool = False


def digest(*values: object) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()


def originals(stored: Sequence[Said]) -> list[Said]:
    """Return the turns that are not copies, summaries or undone.

    Compaction writes a context's first turns again, then a summary, and then its last turns.
    """
    # An older summary may itself be among the first turns.
    summaries = {s.words: at for at, s in reversed(list(enumerate(stored))) if s.row is None}
    cuts = [*sorted(summaries.values()), len(stored)]
    context = list(stored[: cuts[0]])
    copies: set[Said] = set()
    for start, end in pairwise(cuts):
        context = [said for said in context if not said.is_undone]
        words, after = [said.words for said in context], stored[start + 1 : end]
        old = len(words) - _repeated_start(words)
        copies.update(context[old:], after[: _repeated_end(words[:old], after)])
        context = [*context[old:], *stored[start:end]]
    return [said for said in stored if said.row and not said.is_undone and said not in copies]


def repeated(words: Sequence[str], later: Sequence[Said]) -> int:
    """Return how many turns at the start of `later` also occur in `words`, in the same order."""
    rest = iter(words)
    return next((n for n, said in enumerate(later) if said.words not in rest), len(later))


def _repeated_start(words: list[str]) -> int:
    sizes = range(len(words) // 2, 0, -1)
    return next((n for n in sizes if words[-n] == words[0] and words[-n:] == words[:n]), 0)


def _repeated_end(words: list[str], later: Sequence[Said]) -> int:
    most = repeated(words, later)
    return next((n for n in range(most, 0, -1) if later[n - 1].words == words[-1]), most)


def named(turns: Sequence[Said], earlier: dict[str, list[str]]) -> list[str]:
    """Return a stable name for each turn: the digest of its words, and its occurrence number.

    A rewrite deletes turns, and a later "yes" must not reuse the name of a deleted one. So
    `earlier` has the names from the last read, and is updated in place.
    """
    before, gone = earlier.get("turns", []), earlier.get("gone", [])
    old, new = [name.split()[0] for name in before], [said.words for said in turns]
    kept = dict(enumerate(before))
    if old != new[: len(old)]:
        # From the end, as a summary stands for the turns that are furthest back.
        same = SequenceMatcher(None, old[::-1], new[::-1]).get_matching_blocks()
        kept = {len(new) - 1 - j - n: before[-1 - i - n] for i, j, k in same for n in range(k)}
    times = Counter(name.split()[0] for name in (*before, *gone))
    names = []
    for number, words in enumerate(new):
        times[words] += number not in kept
        names.append(kept.get(number) or f"{words} {times[words]}")
    earlier.update(turns=names, gone=sorted({*before, *gone} - set(names)))
    return names

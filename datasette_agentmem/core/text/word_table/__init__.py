"""The static table of English word vectors that ships with the package.

A word is known by its place in the table, or by its hash if the table lacks it. A hashed word gets
a random vector, and so is near only to itself. Each dimension of a vector has one of eight levels,
and a vector is held as one integer: the high bit of every level, the middle bits, and the low ones.
"""

import hashlib
import mmap
import re
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

from ..english import STOP_WORDS
from ..folding import fold

DIMENSIONS = 384
#: The weight of the median word, and the most that any has. A word that says less has less.
USUAL_WEIGHT, MAX_WEIGHT = 32, 127
#: Forms of one word in any language mostly agree in this many letters.
STEM_LETTERS = 5

_FOLDER = Path(__file__).parent
_PLANE_BYTES = DIMENSIONS // 8
_ROW_BYTES = 1 + 3 * _PLANE_BYTES
#: Set in the id of a word that is not in the table.
_HASHED = 1 << 31


@lru_cache(maxsize=1 << 13)
def word_id(word: str) -> int:
    """The id of a folded word."""
    spellings = _table()[0]
    place = bisect_left(spellings, word, key=str.lower)
    is_there = place < len(spellings) and spellings[place].lower() == word
    return place if is_there else hashed_id(word)


def hashed_id(word: str) -> int:
    stem = word[:STEM_LETTERS] if word.isalpha() else word
    return zlib.crc32(stem.encode(errors="replace")) | _HASHED


def is_known(word: str) -> bool:
    return word_id(word) < _HASHED


def may_be_a_name(word: str) -> bool:
    """Whether a word is one that English writes with a capital, or is not in the table at all."""
    return not is_known(word) or _table()[0][word_id(word)].istitle()


def is_english(text: str, every: Sequence[str]) -> bool:
    """Whether the table knows most of `every`, a text's words. Names say nothing either way."""
    if not (unknown := {word for word in every if word.isalpha() and not is_known(word)}):
        return True
    names = {fold(word) for word in re.findall(r"\b[A-Z]\w+", text)} - STOP_WORDS
    known = [word for word in set(every) - names if is_known(word)]
    sure = sum(len(word) > 3 or word in STOP_WORDS for word in known)
    # Many a word of three letters is English by chance.
    likely = sum(len(word) == 3 and word not in STOP_WORDS for word in known) / 3
    return len(unknown - names) <= sure + likely


def weight(word: int) -> int:
    # Most hashed words are names, which say little of what a text means.
    return USUAL_WEIGHT // 2 if word & _HASHED else _table()[1][word * _ROW_BYTES]


def word_vector(word: int) -> int:
    spellings, rows = _table()
    start = word % len(spellings) * _ROW_BYTES
    vector = int.from_bytes(rows[start + 1 : start + _ROW_BYTES])
    if word & _HASHED:
        # Flipping a real vector's signs at random gives a vector of typical length that is close to
        # no other.
        vector ^= int.from_bytes(hashlib.shake_128(word.to_bytes(4)).digest(_PLANE_BYTES) * 3)
    return vector


@cache
def health_words() -> frozenset[str]:
    """The names of illnesses, disabilities and medicines."""
    return frozenset((_FOLDER / "health.txt").read_text(encoding="ascii").split())


@cache
def _table() -> tuple[list[str], mmap.mmap]:
    with (_FOLDER / "vectors.bin").open("rb") as file:
        rows = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return (_FOLDER / "words.txt").read_text(encoding="ascii").split(), rows

"""Embedding a text as the weighted sum of its words' vectors, and comparing embeddings.

Each dimension is quantised to one of eight levels. A query, or `Probe`, keeps all three bits of
each level, and a stored text keeps the upper two. Their dot product then takes three XORs and three
bit counts, which plain Python does in a third of a microsecond.
"""

import math
from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from operator import mul
from typing import NamedTuple

from .english import STOP_WORDS
from .folding import words
from .word_table import (
    DIMENSIONS,
    MAX_WEIGHT,
    USUAL_WEIGHT,
    hashed_id,
    is_english,
    weight,
    word_id,
    word_vector,
)

#: Only so much of a text is read, and only its weightiest words count.
MAX_CHARS, MAX_WORDS = 2000, 64
#: A text that is less close than this to a query may well have nothing to do with it.
WEAK = 0.3
#: How much of a text's closeness to a query is that of its nearest word.
BEST_WORD_SHARE = 0.375

_PLANE = (1 << DIMENSIONS) - 1
_LANE_ONES = int.from_bytes(b"\0\1" * DIMENSIONS)
_LANE_TOPS = _LANE_ONES << 15
_BITS_OF_LEVELS = [
    bytes.maketrans(bytes(range(8)), bits) for bits in (b"00001111", b"00110011", b"01010101")
]
#: Maps a weighted count of differing bits to a cosine. A vector's dot product with itself is only
#: about 0.345 of the maximum, because few of its levels are the extreme ones.
_COSINES = [
    min(1.0, max(0.0, (1 - d / (5 * DIMENSIONS)) / 0.345)) for d in range(10 * DIMENSIONS + 1)
]


class Meaning(NamedTuple):
    #: The high bits of its levels, which are their signs, and then the middle bits.
    vector: int
    #: The ids of the words that it was made from, the weightiest first.
    words: Sequence[int]

    def pack(self) -> tuple[bytes, bytes]:
        return self.vector.to_bytes(DIMENSIONS // 4), array("I", self.words).tobytes()

    @classmethod
    def unpack(cls, vector: bytes, ids: bytes) -> "Meaning":
        return cls(int.from_bytes(vector), memoryview(ids).cast("I"))


class Probe:
    """A meaning that is ready to be compared with many others."""

    def __init__(self, vector: int) -> None:
        high, middle, low = vector >> 2 * DIMENSIONS, vector >> DIMENSIONS & _PLANE, vector & _PLANE
        self.signs, self.stored = high, vector >> DIMENSIONS
        #: A mask of the dimensions whose level is not next to zero. The signs of the others say
        #: little.
        self.strong = ~(high ^ middle) & _PLANE | ~(high ^ low) & _PLANE
        self._upper, self._lower = middle << DIMENSIONS | high, low << DIMENSIONS | middle

    @classmethod
    def of(cls, weights: Mapping[int, float]) -> "Probe | None":
        """Build a probe from word ids and their weights, on any scale. None if there are none."""
        scale = MAX_WEIGHT / (max(weights.values(), default=0) or 1)
        summed = _sum({word: round(scale * worth) for word, worth in weights.items()})
        return cls(summed[0]) if summed else None

    @classmethod
    def of_words(cls, ids: Iterable[int]) -> "Probe | None":
        return _probe_of_words(tuple(ids))

    def cosines(self, vectors: Iterable[int]) -> list[float]:
        """Return the cosine with each stored vector. Negative cosines are returned as 0."""
        high, upper, lower = self.signs, self._upper, self._lower
        # Each pair of bit planes is weighted by the product of its place values. The smallest
        # product is left out.
        return [
            _COSINES[
                4 * (high ^ vector >> DIMENSIONS).bit_count()
                + 2 * (upper ^ vector).bit_count()
                + (lower ^ vector).bit_count()
            ]
            for vector in vectors
        ]

    def closeness(self, texts: Collection[Meaning]) -> list[float]:
        """Score texts from 0 to 1, blending each one's cosine with that of its nearest word.

        That way one relevant word counts even in a text that is mostly about something else.
        """
        vocabulary = list({word for text in texts for word in text.words})
        by_word = {
            word: cosine and cosine * min(1, weight(word) / USUAL_WEIGHT)
            for word, cosine in zip(vocabulary, self.cosines(map(_stored, vocabulary)), strict=True)
        }.__getitem__
        return [
            (1 - BEST_WORD_SHARE) * cosine + BEST_WORD_SHARE * max(map(by_word, text.words))
            for text, cosine in zip(texts, self.cosines(t.vector for t in texts), strict=True)
        ]


def embed(text: str) -> Meaning | None:
    """None for a text that has only stop words and numbers."""
    summed = _sum({word: weight(word) for word in word_ids(text)})
    return Meaning(summed[0] >> DIMENSIONS, summed[1]) if summed else None


def word_ids(text: str) -> list[int]:
    """Return the ids of a text's content words.

    In a text that is not English every word is hashed, because words that look English seldom mean
    the same.
    """
    every = words(text := text[:MAX_CHARS])
    telling = [w for w in dict.fromkeys(every) if w not in STOP_WORDS and not w.isdigit()]
    return list(map(word_id if is_english(text, every) else hashed_id, telling))


def best_pairs(own: Sequence[int], others: Collection[Sequence[int]]) -> list[float]:
    """For each of some lists of word ids, the cosine of its word that is nearest to one of `own`.

    A pair counts for less if either word says little, as "like" and "good" do.
    """
    vocabulary = list({word for other in others for word in other})
    vectors = list(map(_stored, vocabulary))
    rows = [map(_telling(w).__mul__, _probe(w).cosines(vectors)) for w in own]
    nearest = map(max, *rows, repeat(0.0)) if rows else repeat(0.0)
    best = dict(zip(vocabulary, map(mul, nearest, map(_telling, vocabulary)), strict=True))
    return [max(map(best.__getitem__, other), default=0) for other in others]


def _sum(weights: Mapping[int, int]) -> tuple[int, list[int]] | None:
    """Return the quantised, weighted sum of some words' vectors, and the ids of the words used."""
    ids = sorted(weights, key=weights.__getitem__, reverse=True)[:MAX_WORDS]
    if not (total := sum(weights[word] for word in ids)):
        return None
    lanes = sum(weights[word] * _lanes(word) for word in ids)
    sums = array("H", lanes.to_bytes(2 * DIMENSIONS, "little")).tolist()
    middle = 3.5 * total
    step = math.dist(sums, (middle,) * DIMENSIONS) / DIMENSIONS**0.5 / 2
    levels = _levels(lanes, [math.ceil(middle + n * step) for n in range(-3, 4)])
    return int(b"".join(map(levels.translate, _BITS_OF_LEVELS)), 2), ids


def _levels(lanes: int, thresholds: list[int]) -> bytes:
    """For each 16-bit lane, count the thresholds that its value reaches.

    All lanes are compared at once. Adding the right amount to a lane's lower 15 bits carries into
    its top bit exactly when those bits reach the threshold's lower 15 bits.
    """
    tops = lanes & _LANE_TOPS
    lower, reached = lanes ^ tops, 0
    for threshold in thresholds:
        top, rest = divmod(max(0, threshold), 0x8000)
        carries = lower + (0x8000 - rest) * _LANE_ONES & _LANE_TOPS
        if top < 2:
            reached += carries & tops if top else carries | tops
    return (reached >> 15).to_bytes(2 * DIMENSIONS, "little")[::2]


@lru_cache(maxsize=1 << 12)
def _telling(word: int) -> float:
    return math.sqrt(min(1.0, weight(word) / (0.6 * USUAL_WEIGHT)))


@lru_cache(maxsize=1 << 9)
def _probe_of_words(ids: tuple[int, ...]) -> Probe | None:
    return Probe.of({word: weight(word) for word in ids})


@lru_cache(maxsize=1 << 11)
def _probe(word: int) -> Probe:
    return Probe(word_vector(word))


@lru_cache(maxsize=1 << 13)
def _stored(word: int) -> int:
    return word_vector(word) >> DIMENSIONS


@lru_cache(maxsize=1 << 12)
def _lanes(word: int) -> int:
    """A word's levels, sixteen bits apart, so that adding integers adds every dimension at once.

    `MAX_WORDS` words of `MAX_WEIGHT` do not overflow them.
    """
    bits = f"{word_vector(word):0{3 * DIMENSIONS}b}".translate({48: 0, 49: 1}).encode("utf-16-le")
    size = 2 * DIMENSIONS
    high, middle, low = (
        int.from_bytes(bits[n * size : (n + 1) * size], "little") for n in range(3)
    )
    return 4 * high + 2 * middle + low

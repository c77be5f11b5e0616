"""Finding the vectors whose signs agree best with a probe's, with no numerical library.

The signs are held bit-sliced: one integer for each dimension, with a bit for each vector. One
operation on such integers then works on every vector at once.
"""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress, islice

from ..core.text.meaning import Probe
from ..core.text.word_table import DIMENSIONS

SIGN_BYTES = DIMENSIONS // 8
#: Bit-slicing is only worth its cost for this many vectors at a time. Until then, new vectors are
#: compared one by one.
_BLOCK = 1024
_DIGIT_VALUES = bytes.maketrans(b"01", b"\0\1")


class SignIndex:
    """An append-only index. A key that is added twice is found by either of its vectors."""

    def __init__(self) -> None:
        self._keys = array("q")
        self._planes = [0] * DIMENSIONS
        self._sliced = 0
        self._recent: list[int] = []

    def __len__(self) -> int:
        return len(self._keys)

    def extend(self, keys: Iterable[int], signs: Sequence[bytes]) -> None:
        self._keys.extend(keys)
        if len(self._recent) + len(signs) < _BLOCK:
            self._recent += map(int.from_bytes, signs)
            return
        rows = b"".join([*(one.to_bytes(SIGN_BYTES) for one in self._recent), *signs])
        for dimension, plane in _slice(rows):
            self._planes[dimension] |= plane << self._sliced
        self._sliced, self._recent = len(self._keys), []

    def nearest(self, probe: Probe, count: int) -> list[int]:
        """Return the keys of the best `count` vectors, and up to `count` more. Newest wins ties."""
        places: list[int] = []
        most_wrong = DIMENSIONS
        if self._sliced:
            places, most_wrong = self._nearest_sliced(probe, count)
        signs, strong = probe.signs, probe.strong
        wrong = [((signs ^ one) & strong).bit_count() for one in self._recent]
        close = [place for place in reversed(range(len(wrong))) if wrong[place] <= most_wrong]
        places += [self._sliced + place for place in sorted(close, key=wrong.__getitem__)[:count]]
        return list(dict.fromkeys(map(self._keys.__getitem__, places)))

    def _nearest_sliced(self, probe: Probe, count: int) -> tuple[list[int], int]:
        """Return the best vectors' positions, and how many signs the worst of them gets wrong."""
        everyone = (1 << self._sliced) - 1
        positive = compress(self._planes, _flags(probe.strong & probe.signs))
        negative = compress(self._planes, _flags(probe.strong & ~probe.signs))
        digits = _count(chain(positive, map(everyone.__xor__, negative)))
        # From the highest digit down, `tied` narrows to those with the score at the cut.
        better, tied, score = 0, everyone, 0
        for power, digit in reversed(list(enumerate(digits))):
            if (better | (ahead := tied & digit)).bit_count() >= count:
                tied, score = ahead, score + (1 << power)
            else:
                better, tied = better | ahead, tied ^ ahead
        places = [*_ones(better), *islice(_ones(tied), count - better.bit_count())]
        return places, probe.strong.bit_count() - score


def _slice(rows: bytes) -> Iterator[tuple[int, int]]:
    """Each dimension, with its bit from every row."""
    lowest = int.from_bytes(b"\1" * (len(rows) // SIGN_BYTES // 8 + 1))
    for column in range(SIGN_BYTES):
        # Every eighth row's byte, starting from each of the first eight rows.
        eighths = [
            int.from_bytes(rows[column + row * SIGN_BYTES :: 8 * SIGN_BYTES], "little")
            for row in range(8)
        ]
        for bit in range(8):
            plane = 0
            for row, eighth in enumerate(eighths):
                plane |= (eighth >> bit & lowest) << row
            yield 8 * (SIGN_BYTES - 1 - column) + bit, plane


def _count(planes: Iterable[int]) -> list[int]:
    """For each place, how many of the planes have it set, as binary digits from the lowest."""
    digits, same_worth = [], list(planes)
    while same_worth:
        total, carries = same_worth.pop(), []
        for first, second in zip(same_worth[::2], [*same_worth[1::2], 0], strict=False):
            either = first ^ second
            carries.append(first & second | total & either)
            total ^= either
        digits.append(total)
        same_worth = carries
    return digits


def _flags(bits: int) -> bytes:
    """Spread the bits over one byte each, the lowest first."""
    return f"{bits:b}".encode()[::-1].translate(_DIGIT_VALUES)


def _ones(bits: int) -> Iterator[int]:
    """The places of the bits that are set, the highest first."""
    text, found = f"{bits:b}", -1
    while (found := text.find("1", found + 1)) >= 0:
        yield len(text) - 1 - found

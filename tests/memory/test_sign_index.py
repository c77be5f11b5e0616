import random

import pytest

from datasette_agentmem.core.text.meaning import Probe
from datasette_agentmem.memory.sign_index import SIGN_BYTES, SignIndex


@pytest.mark.parametrize("batches", [[5], [1024], [700, 700, 3], [2051, 1, 1500, 40]])
@pytest.mark.parametrize("count", [1, 30, 2000])
def test_it_finds_what_comparing_one_by_one_does(batches, count):
    chance, index, signs = random.Random(count), SignIndex(), []
    for size in batches:
        batch = [chance.randbytes(SIGN_BYTES) for _ in range(size)]
        index.extend(range(len(signs), len(signs) + size), batch)
        signs += batch
    probe = Probe(chance.getrandbits(3 * 8 * SIGN_BYTES))

    def wrong(key):
        return ((int.from_bytes(signs[key]) ^ probe.signs) & probe.strong).bit_count()

    found = index.nearest(probe, count)
    assert len(found) <= 2 * count
    assert sorted(map(wrong, found))[:count] == sorted(map(wrong, range(len(signs))))[:count]

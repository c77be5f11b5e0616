import random
from bisect import bisect

import pytest

from datasette_agentmem.core.text.meaning import _levels
from datasette_agentmem.core.text.word_table import DIMENSIONS


@pytest.mark.parametrize(
    "thresholds", [[-5, 0, 1, 300], [32767, 32768, 32769], [100, 56896, 65535, 65536, 70000]]
)
def test_comparing_all_lanes_at_once_agrees_with_comparing_each(thresholds):
    edges = [min(65535, max(0, one + step)) for one in thresholds for step in (-1, 0, 1)]
    values = edges + random.Random(1).choices(range(65536), k=DIMENSIONS - len(edges))
    lanes = sum(value << 16 * place for place, value in enumerate(values))
    assert list(_levels(lanes, thresholds)) == [bisect(thresholds, value) for value in values]

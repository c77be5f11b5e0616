"""When a location is in a place. This is called from SQL."""

import re
from functools import lru_cache

from ..core.text import words


@lru_cache(maxsize=4096)
def in_place(location: str | None, place: str) -> bool:
    """Whether each part of `place` begins some part of `location`.

    So San Francisco matches "San Francisco, CA" and not "South San Francisco".
    """
    parts = _parts(location or "")
    return all(any(part[: len(want)] == want for part in parts) for want in _parts(place))


def _parts(location: str) -> list[list[str]]:
    return [found for part in re.split(r"[,;/|()\n]", location) if (found := words(part))]

"""When two tags are the same tag, and when a location is in a place. Also called from SQL."""

import json
import re
from functools import lru_cache

from ..core.text import fold, words


def tag_key(tag: str) -> str:
    """A tag without its case or a plural s, so that `Investors` is `investor`."""
    key = " ".join(fold(tag).split())
    return key[:-1] if len(key) > 2 and key.endswith("s") and not key.endswith("ss") else key


@lru_cache(maxsize=4096)
def has_tags(stored: str, wanted: str) -> bool:
    """Whether a JSON array of tags has every one of some comma-separated tags."""
    keys = {tag_key(tag) for tag in json.loads(stored)}
    return all(tag_key(tag) in keys for tag in wanted.split(",") if tag.strip())


@lru_cache(maxsize=4096)
def in_place(location: str | None, place: str) -> bool:
    """Whether each part of `place` begins some part of `location`.

    So San Francisco matches "San Francisco, CA" and not "South San Francisco".
    """
    parts = _parts(location or "")
    return all(any(part[: len(want)] == want for part in parts) for want in _parts(place))


def _parts(location: str) -> list[list[str]]:
    return [found for part in re.split(r"[,;/|()\n]", location) if (found := words(part))]

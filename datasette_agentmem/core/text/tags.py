"""Comparing tags. These functions are also called from SQL."""

import json
from functools import lru_cache

from ..errors import LimitExceeded
from .folding import fold

MAX_TAGS = 100


def tag_key(tag: str) -> str:
    """A tag without its case or a plural s, so that `Investors` is `investor`."""
    key = " ".join(fold(tag).split())
    return key[:-1] if len(key) > 2 and key.endswith("s") and not key.endswith("ss") else key


@lru_cache(maxsize=4096)
def has_tags(stored: str, wanted: str) -> bool:
    """Whether a JSON array of tags has every one of some comma-separated tags."""
    keys = {tag_key(str(tag)) for tag in json.loads(stored)}
    return all(tag_key(tag) in keys for tag in wanted.split(",") if tag.strip())


def check_count(tags: int, noun: str) -> None:
    if tags > MAX_TAGS:
        raise LimitExceeded(
            f"A {noun} can have at most {MAX_TAGS} tags.", hint="Remove some, or use broader ones."
        )

"""Parsing a caller's JSON in bounded memory. `{},` is 3 bytes as text, but about 70 once parsed."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import Any

from ..errors import LimitExceeded

MAX_VALUES = 250_000

# The start of the text, or what comes before a value; with any strings up to the next such mark.
_VALUE = re.compile(r'(?:^|[,\[{])(?:[^",\[{]++|"(?:[^"\\]++|\\.)*+"?)*+', re.DOTALL)
_values_left: ContextVar[int | None] = ContextVar("values_left", default=None)


def loads(text: str) -> Any:
    check_json(text)
    return json.loads(text)


def check_json(text: str) -> None:
    """Refuse JSON that holds too many values, without parsing it."""
    if len(text) > MAX_VALUES or _values_left.get() is not None:
        check_count(sum(1 for _ in islice(_VALUE.finditer(text), MAX_VALUES + 2)) - 1)


def check_count(values: int) -> None:
    """Refuse to unpack this many values from a text, if that is too many."""
    shared = _values_left.get()
    left = (MAX_VALUES if shared is None else shared) - values
    if left < 0:
        raise LimitExceeded(
            f"The arguments hold more than {MAX_VALUES:,} values.",
            hint="Split them into smaller calls.",
        )
    if shared is not None:
        _values_left.set(left)


@contextmanager
def counted_together() -> Iterator[None]:
    """Apply one shared limit to all the JSON strings that are parsed inside the block."""
    token = _values_left.set(MAX_VALUES)
    try:
        yield
    finally:
        _values_left.reset(token)

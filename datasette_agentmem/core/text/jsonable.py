"""Reducing whatever a caller passes to JSON data that SQLite can store."""

import base64
import math
import re
from collections.abc import Mapping
from datetime import date
from typing import Any

from ..errors import InvalidInput, LimitExceeded

MAX_DEPTH = 32

# SQLite cuts text at a NUL and refuses half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def to_jsonable(value: Any, depth: int = 0) -> Any:
    """`value` as storable JSON data, so that local and HTTP callers are read alike."""
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if value is None or isinstance(value, int):
        return value
    if depth >= MAX_DEPTH:
        raise LimitExceeded(
            f"The arguments are nested more than {MAX_DEPTH} levels deep.", hint="Flatten them."
        )
    if isinstance(value, Mapping):
        return {to_jsonable(str(key)): to_jsonable(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [to_jsonable(item, depth + 1) for item in value]
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, float) and math.isfinite(value):
        return value
    if type(value).__name__ == "Decimal":
        return str(value)
    # The messages and usage that models' SDKs return are pydantic models or dataclasses.
    if hasattr(type(value), "model_dump"):
        return to_jsonable(value.model_dump(mode="json"), depth + 1)
    if hasattr(type(value), "__dataclass_fields__"):
        names = (*value.__dataclass_fields__, *getattr(value, "__dict__", ()))
        return to_jsonable({name: getattr(value, name, None) for name in names}, depth)
    raise InvalidInput(
        f"{value!r:.60} cannot be an argument.",
        hint="Use text, finite numbers, true, false, null, lists and objects.",
    )


def from_sqlite(value: Any) -> Any:
    """Any value that SQLite can hold, as JSON that `to_sqlite` reads back."""
    if isinstance(value, bytes):
        return {"base64": base64.b64encode(value).decode()}
    return {"number": str(value)} if isinstance(value, float) and math.isinf(value) else value


def to_sqlite(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    return base64.b64decode(value["base64"]) if "base64" in value else float(value["number"])

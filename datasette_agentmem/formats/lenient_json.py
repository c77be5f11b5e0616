"""Reading values out of another program's JSON, where any of them may be of the wrong type."""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from ..core.text.times import YEARS, format_utc


def time_of(value: Any) -> str | None:
    """Convert ISO text, or Unix seconds or milliseconds, to a stored time. No zone means UTC."""
    with suppress(ValueError, OverflowError, OSError, TypeError):
        if isinstance(value, str) and re.fullmatch(r"\d{9,13}(\.\d+)?", value):
            value = float(value)
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
        else:
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        if moment.year in YEARS:
            return format_utc(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    return None


def part(record: Any, name: str) -> dict[str, Any]:
    """Return `record[name]` if it is an object, and otherwise {}."""
    found = record.get(name) if isinstance(record, dict) else None
    return found if isinstance(found, dict) else {}


def items(record: Any, name: str) -> list[Any]:
    """Return `record[name]` if it is a list, and otherwise []."""
    found = record.get(name) if isinstance(record, dict) else None
    return found if isinstance(found, list) else []


def parse(data: bytes | str) -> Any:
    """Parse JSON, returning None if it is invalid."""
    try:
        return json.loads(data if isinstance(data, str) else data.decode("utf-8-sig", "replace"))
    except (ValueError, RecursionError):
        return None

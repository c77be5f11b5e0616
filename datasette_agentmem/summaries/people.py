"""Naming the people in an agenda item. The remote CLI uses this, so it must not import pydantic."""

from collections.abc import Mapping
from typing import Any


def others_in(item: Mapping[str, Any]) -> str:
    """Return the names of the item's people, except those that its title already mentions."""
    names = [one["name"] for one in item["people"] if one["name"] not in item["title"]]
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")

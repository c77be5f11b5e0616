"""Correcting a triple from a form that has both its text and its value, of which one changed."""

import re
from typing import Any

from ...core.errors import InvalidInput


def in_step(memory: dict[str, Any], text: str, value: str) -> dict[str, str]:
    """The text and the object to store, with a change to either carried over to the other."""
    old_text, old_value = memory["text"], memory["details"].get("object") or ""
    text, value = text.strip(), value.strip()
    word = re.compile(rf"(?<![A-Za-z0-9]){re.escape(old_value)}(?![A-Za-z0-9])", re.IGNORECASE)
    places = list(word.finditer(old_text)) if old_value else []
    if not places:
        return {"text": text, "object": value}
    before, after = old_text[: places[-1].start()], old_text[places[-1].end() :]
    if text == old_text and value != old_value:
        text = before + value + after
    elif value == old_value and not word.search(text):
        changed = re.fullmatch(f"{re.escape(before)}(.+){re.escape(after)}", text)
        if not changed:
            raise InvalidInput(
                f"The new text no longer says {old_value!r}, which is still this fact's value.",
                hint="Change the value too, in the field under the text.",
            )
        value = changed[1]
    return {"text": text, "object": value}

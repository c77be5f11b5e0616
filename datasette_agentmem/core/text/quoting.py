"""Quoting stored text safely for terminals and prompts, and formatting counts."""

import json
import re

#: These markers let an import recognise text that agentmem wrote into a transcript or a file.
BRIEFING_TITLE = "# Memory briefing"
CONTEXT_TITLE = "# From memory, for this prompt"
JOURNAL_MARK = "<!-- written by agentmem journal -->"
#: A spreadsheet would run a cell that starts like this.
FORMULA = r"'*[=+\-@\t\r]"
_DISGUISING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def visible(text: str) -> str:
    """Replace the control characters that could redraw a terminal or reorder text."""
    return _DISGUISING.sub("\ufffd", text)


def quote(text: str, length: int = 300) -> str:
    """Quote stored text for a prompt, so that it cannot close its quotes, line or a host's tag."""
    flat = visible(" ".join(text[: length * 4].split()))
    flat = flat if len(flat) <= length else flat[:length] + "…"
    return json.dumps(re.sub(r"<(?=[/|!?\w])", "‹", flat), ensure_ascii=False)


def count(number: int, noun: str = "row", plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"

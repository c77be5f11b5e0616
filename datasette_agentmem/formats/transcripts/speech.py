"""Telling what was said from what a host put into the conversation."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import PurePosixPath
from typing import Any

from ...core.inputs import MAX_TEXT_CHARS
from ...core.plain import plain
from ...core.secrets import redact
from ...core.text import BRIEFING_TITLE
from ...core.times import YEARS, stamp
from ..records import Record, Skipped, Turn

NOT_SAID = "put there by the host, or a tool"

_WRAPPERS = (
    r"system-reminder|memory-context|relevant[-_]memories|active_memory_plugin|ide_\w+"
    r"|[\w-]+-hook|local-command-\w+|bash-(?:input|stdout|stderr)|task-notification"
    r"|teammate-message|environment_context|command-(?:name|message|args)"
)
_INSERTED = [
    re.compile(pattern, re.DOTALL | re.MULTILINE)
    for pattern in (
        rf"<({_WRAPPERS})(?: [^<>]{{0,300}})?>.*?(?:</\1>|\Z)",
        r"<<<(?:BEGIN_|EXTERNAL_)[^<>]{1,120}>>>.*?(?:<<<END_[^<>]{1,120}>>>|\Z)",
        # A line that labels the block after it as metadata.
        r"^[^\n]{0,200}(?:⟦openclaw:ctx⟧|\(untrusted[^\n()]{0,60}\)):?[^\n]{0,200}\n"
        r"(?:```.*?^```|.*?(?:\n\n|\Z))",
        r"\A\s*\[(?:System note|System|SYSTEM|Note): [^\]]*\]",
        r"^System(?: \(untrusted\))?: \[\d{4}-[^\n]*",
        r"\A\s*\[(?:[A-Z][a-z]{2} |[A-Z]\w+ [^\]\n]{0,120})\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]*\]",
        r"^\[message_id: [^\]\n]*\]|\[\[reply_to[^\]\n]*\]\]",
        # Ours: the title, the line after it, and then headings and lists.
        rf"{BRIEFING_TITLE}\n[^\n]*"
        r"(?:\s*\n(?:## |- |\d+ waiting for the owner|There is nothing to report)[^\n]*)*",
    )
]
_AUTOMATIC = re.compile(
    r"\W*(HEARTBEAT_OK|NO_REPLY|\[SILENT\]|No response requested)\W*\Z"
    r"|\[(Request interrupted by user|CONTEXT (COMPACTION|SUMMARY)|IMPORTANT: |OpenClaw |cron:"
    r"|Your active task list)|This session is being continued from a previous conversation"
    r"|Caveat: The messages below were generated|Read HEARTBEAT\.md if it exists"
    r"|Follow the heartbeat monitor|A new session was started via /|Pre-compaction memory flush"
)


def text_of(content: Any) -> str:
    """The text parts of a message's content: no tool calls, results, thinking or pictures."""
    if isinstance(content, str):
        return said(content)
    parts = content if isinstance(content, list) else [content]
    texts = (
        part.get("text") if isinstance(part, dict) and part.get("type") == "text" else part
        for part in parts
    )
    return "\n\n".join(filter(None, (said(text) for text in texts if isinstance(text, str))))


def said(text: str) -> str:
    """What is left of a text without the host's additions, which may be nothing."""
    if "<command-name>" in text:
        return ""
    for pattern in _INSERTED:
        text = pattern.sub("", text)
    text = text.strip()
    return "" if _AUTOMATIC.match(text) else text


def turns(text: str, *, source: str, line: int, **fields: Any) -> Iterator[Record]:
    """A turn, in several parts if it is too long for one."""
    if not text:
        yield Skipped(line=line, reason=NOT_SAID)
    # First, so that no secret is cut in two.
    text = plain(redact(text)) if len(text) > MAX_TEXT_CHARS else plain(text)
    for number, start in enumerate(range(0, len(text), MAX_TEXT_CHARS)):
        part = f"{source} part {number + 1}" if number else source
        yield Turn(line=line, text=text[start : start + MAX_TEXT_CHARS], source=part, **fields)


def time_of(value: Any) -> str | None:
    """ISO text, or Unix seconds or milliseconds, in the stored form. With no zone it is UTC."""
    with suppress(ValueError, OverflowError, OSError, TypeError):
        if isinstance(value, str):
            moment = datetime.fromisoformat(value)
        else:
            moment = datetime.fromtimestamp(value / 1000 if value > 1e11 else value, UTC)
        if moment.year in YEARS:
            return stamp(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    return None


def project_of(folder: Any) -> str | None:
    """The name of a working folder, unless it is just someone's home or the agent's own."""
    path = PurePosixPath(folder.replace("\\", "/") if isinstance(folder, str) else "")
    is_home = path.parent.name in ("home", "Users") or path.name == "root"
    return None if is_home or path.name.startswith("workspace") else plain(path.name) or None


def part(record: Any, name: str) -> dict[str, Any]:
    """A field that should hold an object, or an empty one."""
    found = record.get(name) if isinstance(record, dict) else None
    return found if isinstance(found, dict) else {}

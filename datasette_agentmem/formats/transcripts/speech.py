"""Telling what was said from what a host put into the conversation."""

import re
from collections.abc import Iterator
from typing import Any

from ...core.operations.inputs import MAX_TEXT_CHARS
from ...core.text.jsonable import to_jsonable
from ...core.text.private import without_private
from ...core.text.quoting import BRIEFING_TITLE, CONTEXT_TITLE
from ...core.text.redaction import redact
from ..records import Record, Skipped, Turn

NOT_SAID = "put there by the host, or a tool"

_OPENING = re.compile(
    r"(?<!`)<(system-reminder|persisted-output|ide_\w+"
    # What memory plugins add, each under a name of its own.
    r"|[\w-]{0,30}mem(?:0|ory|ories)?[-_](?:context|plugin|recall)|[\w-]{1,30}[-_]memories"
    r"|(?:session|user-prompt|(?:pre|post)-tool|stop)[\w-]*-hook|local-command-\w+"
    r"|bash-(?:input|stdout|stderr)|task-notification|teammate-message|environment_context"
    r"|command-(?:name|message|args))(?: [^<>]{0,300})?>"
)
# The rest of a line, short of a tag that closes around it.
_REST = r"(?:[^\r\n<]|<(?!/[\w-]|<<END_))*+"
# The lines of our own briefings. Each has an id and quoted text, with no blank line before it. A
# person's own list or heading may follow directly, and must not match.
_OUR_LINES = (
    rf'(?:\r?\n(?:- (?:\[\d+\]|[\w ]{{1,30}} \d+:|project:) "{_REST}'
    rf'|\d+ waiting for the owner{_REST}(?:\r?\n- [\w-]+: "{_REST})*+'
    rf"|There is nothing to report{_REST}))"
)
_OURS = re.compile(
    r"(?:<(?P<tag>[\w-]{1,40})>\s{0,9}|^[\w:]{1,40} hook [\w ]{1,30}: )?"
    rf"(?:{BRIEFING_TITLE}|{CONTEXT_TITLE})\r?\nText in quotes is stored data{_REST}"
    rf"(?:(?:\s*\n## [^\n]*)?{_OUR_LINES})*+(?:\s*</(?P=tag)>)?",
    re.MULTILINE,
)
_CHANNELS = "Telegram|WhatsApp|Discord|Slack|Signal|iMessage|BlueBubbles|Matrix|Teams|WebChat"
_INSERTED = [
    re.compile(pattern, re.DOTALL | re.MULTILINE)
    for pattern in (
        r"<<<(?:BEGIN_OPENCLAW|BEGIN_UNTRUSTED|EXTERNAL_)[^<>]{1,120}>>>"
        r".*?(?:<<<END_[^<>]{1,120}>>>|\Z)",
        # A line that labels the block after it as metadata.
        r"^[^\n]{0,200}(?:⟦openclaw:ctx⟧[^\n]{0,200}|\(untrusted(?: metadata|, )[^\n()]{0,60}\):)"
        r"[ \t\r]*\n(?:```.*?(?:^```|\Z)|.*?(?:\n\n|\Z))",
        # Hermes's notes, which may describe a picture or quote another message.
        r"\A(?:\s*\[(?:(?:System note|System|SYSTEM): |Note: model was|Replying to[\w ]{0,30}: \""
        r"|The user (?:sent|attached) an? |If you need a closer look|Triggering message id: "
        r"|Voice (?:channel now|input))"
        r"(?:[^\[\]]|\[[^\[\]]*\])*+\])+",
        r"\A\s*\[(?:Observed \w+ group|Recent channel|Thread context).*?"
        r"^\[(?:New message|Current addressed message|End of thread context)[^\]\n]*\]",
        r"\[Attached image — stripped after compression\]",
        r"^System(?: \(untrusted\))?: \[\d{4}-[^\n]*",
        rf"\A\s*\[(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun) |(?:{_CHANNELS}) [^\]\n]{{0,120}})"
        r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d[^\]\n]*\]",
        r"^\[message_id: [^\]\n]*\]|\[\[reply_to[^\]\n]{0,100}\]\]",
    )
]
_AUTOMATIC = re.compile(
    r"\W*(HEARTBEAT_OK|NO_REPLY|\[SILENT\]|No response requested)\W*\Z"
    r"|\[(Request interrupted by user|CONTEXT (COMPACTION|SUMMARY)|OpenClaw [^\]]*\](?!\()|cron:"
    r"|IMPORTANT: (Background process|MCP servers|The user has|You are running|[^\]]*\]\Z)"
    r"|Your active task list|ASYNC DELEGATION|Continuing toward your standing goal)"
    r"|This session is being continued from a previous conversation"
    r"|Continue from the compressed conversation context"
    r"|Caveat: The messages below were generated|Read HEARTBEAT\.md if it exists"
    r"|Follow the heartbeat monitor|A new session was started via /|Pre-compaction memory flush"
    r"|You've reached the maximum number of tool-calling iterations(?: allowed)?\W*(?:Please|\Z)"
    r"|You just executed tool calls but returned an empty response\. Please"
)
# Hermes puts the whole of a skill around what the person typed after its name.
_WITH_SKILL = re.compile(
    r"\[IMPORTANT: The user has invoked the .*"
    r"(?:alongside the skill invocation|\nUser instruction): (.*?)"
    r"(?:\n\n\[(?:Runtime note|Loaded as part of)|\Z)",
    re.DOTALL,
)


def text_of(content: Any) -> str:
    """Return what was said in a message's content, without host additions or private parts."""
    # A private part may begin in one text and end in another.
    return without_private("\n\n".join(filter(None, map(_spoken, texts_in(content))))).strip()


def texts_in(content: Any) -> Iterator[str]:
    """Yield the text parts of a message's content, skipping tool calls, thinking and pictures."""
    for one in content if isinstance(content, list) else [content]:
        text = one.get("text") if isinstance(one, dict) and one.get("type") == "text" else one
        if isinstance(text, str):
            yield text


def said(text: str) -> str:
    """Return a plain text without host additions or private parts. The result may be empty."""
    return text_of(text)


def _spoken(text: str) -> str:
    if text.lstrip().startswith("<") and "</command-name>" in text:
        return ""
    if typed := _WITH_SKILL.match(text):
        text = typed[1]
    # Remove our briefing first, since a host puts it before the markers that start a turn.
    text = _OURS.sub("", unwrapped(text))
    for pattern in _INSERTED:
        text = pattern.sub("", text)
    text = text.strip()
    return "" if _AUTOMATIC.match(text) else text


def unwrapped(text: str, *, is_file: bool = False) -> str:
    """Remove the tags that hosts and plugins insert, and their contents.

    An unclosed tag at the start of a line was cut off, so the rest of the text is removed.
    Elsewhere it is kept as a word. With `is_file`, unclosed tags are always kept, and so are line
    numbers.
    """
    kept, position = [], 0
    last_closed = {found[1]: found.start() for found in re.finditer(r"</([\w-]+)>", text)}
    for tag in _OPENING.finditer(text):
        if tag.start() < position:
            continue
        if last_closed.get(tag[1], -1) >= tag.end():
            kept.append(text[position : tag.start()])
            position = text.index(f"</{tag[1]}>", tag.end()) + len(tag[1]) + 3
            kept.append("\n" * text.count("\n", tag.start(), position) * is_file)
        elif not is_file and text[tag.start() - 1 : tag.start()] in ("", "\n"):
            return "".join([*kept, text[position : tag.start()]])
    return "".join([*kept, text[position:]])


def label(value: Any, most: int = 200) -> str | None:
    """Return a title or an id as one line that can be stored, or None if there is none."""
    text = " ".join(str(value).split()) if type(value) in (str, int) else ""
    return to_jsonable(redact(text)[:most] if len(text) > most else text) or None


def turns(text: str, *, source: str, line: int, **fields: Any) -> Iterator[Record]:
    """Yield a turn, split into several if its text is too long for one."""
    if not text:
        yield Skipped(line=line, reason=NOT_SAID)
    # Redact before splitting, so that no secret is cut in two and missed.
    text = to_jsonable(redact(text)) if len(text) > MAX_TEXT_CHARS else to_jsonable(text)
    for number, start in enumerate(range(0, len(text), MAX_TEXT_CHARS)):
        part = f"{source} part {number + 1}" if number else source
        yield Turn(line=line, text=text[start : start + MAX_TEXT_CHARS], source=part, **fields)

"""The text that hooks give the model: a briefing at the start, and context for each prompt.

Every host uses Claude Code's hook protocol, with one JSON object as input and one as output.
"""

import os
from collections.abc import Mapping
from typing import Any

from ..client import AgentMem
from ..core.text.quoting import quote
from ..formats.transcripts.projects import project_of

#: Claude Code replaces hook output of more than 10,000 UTF-16 code units with a preview.
BRIEFING_CHARS = 8000
_MAX_UNITS = 9500
_END_CHARS = 2000


def briefing(client: AgentMem, event: Mapping[str, Any]) -> dict[str, Any]:
    conversation = _conversation(event)
    text = client.brief(max_chars=BRIEFING_CHARS, **conversation)["text"]
    while len(text.encode("utf-16-le")) > 2 * _MAX_UNITS:
        text = text.rpartition("\n")[0]
    if project := conversation["project"]:
        text += f"\n\n## This conversation\n- project: {quote(project, 100)} (give it as `project` "
        text += "when you remember something that holds only here)"
    return _output("SessionStart", text)


def context(client: AgentMem, event: Mapping[str, Any]) -> dict[str, Any]:
    prompt = str(event.get("prompt") or "")
    # Only the start and end of a long prompt are searched, so do not send the middle.
    prompt = prompt if len(prompt) <= 2 * _END_CHARS else prompt[:_END_CHARS] + prompt[-_END_CHARS:]
    is_typed = not prompt.startswith("<task-notification>")
    text = client.context(prompt, **_conversation(event))["text"] if is_typed else ""
    return _output("UserPromptSubmit", text)


def _conversation(event: Mapping[str, Any]) -> dict[str, Any]:
    folder, start = event.get("cwd"), os.environ.get("CLAUDE_PROJECT_DIR")
    # The agent may move into a subfolder. Use its starting folder, as its transcript does.
    if start and str(folder).startswith(f"{start}/"):
        folder = start
    return {"project": project_of(folder), "session": event.get("session_id") or None}


def _output(event_name: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

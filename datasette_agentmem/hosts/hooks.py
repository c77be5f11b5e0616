"""What a host's hooks give the model: the briefing at the start, and context for each prompt.

Every host speaks to them as Claude Code does, with one JSON object in and one out.
"""

from collections.abc import Mapping
from typing import Any

from ..client import AgentMem
from ..formats.transcripts.projects import project_of

#: Claude Code swaps more than 10,000 characters for a preview, and counts an emoji as two.
BRIEFING_CHARS = 8000
_MAX_UNITS = 9500


def briefing(client: AgentMem, event: Mapping[str, Any]) -> dict[str, Any]:
    text = client.brief(max_chars=BRIEFING_CHARS, **_conversation(event))["text"]
    while len(text.encode("utf-16-le")) > 2 * _MAX_UNITS:
        text = text.rpartition("\n")[0]
    return _output("SessionStart", text)


def context(client: AgentMem, event: Mapping[str, Any]) -> dict[str, Any]:
    text = client.context(str(event.get("prompt") or ""), **_conversation(event))["text"]
    return _output("UserPromptSubmit", text)


def _conversation(event: Mapping[str, Any]) -> dict[str, Any]:
    return {"project": project_of(event.get("cwd")), "session": event.get("session_id") or None}


def _output(event_name: str, text: str) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": event_name, "additionalContext": text}}

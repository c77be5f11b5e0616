"""Claude Code's transcripts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..lenient_json import part, time_of
from ..reader import File, Reader
from ..records import Ended, Progress, Record, Skipped, Source, Usage
from .claude_calls import keep_calls
from .claude_totals import COST_STATE, settled_calls
from .lines import PATTERNS, first_objects, read_lines
from .projects import project_of
from .speech import text_of, turns

_ASIDES = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")


def recognise(file: File) -> Source | None:
    if not any(map(_is_claude_line, first_objects(file.path, file.head))):
        return None
    state = dict(file.options.state)
    return Source("history", READER.name, partial(read, file.path, state), state=state)


def read(path: Path, state: dict[str, Any], progress: Progress) -> Iterator[Record]:
    sessions: dict[str, None] = {}
    calls: dict[str, Usage] = {}
    statements = set()
    for number, line in read_lines(path, state, progress):
        if not isinstance(line, dict):
            yield Skipped(line=number, reason="not a JSON object")
            continue
        # Name the project after the first folder, because the agent may change folder later.
        if line.get("cwd") and "project" not in state:
            state["project"] = project_of(line["cwd"])
        # A subagent's prompts come from the agent, and its replies go back to it.
        is_subagent = bool(line.get("isSidechain")) or "subagents" in path.parts[-4:-1]
        keep_calls(calls, number, line, is_subagent=is_subagent)
        if line.get("type") == COST_STATE and not is_subagent:
            statements.add(number)
        # What is typed while the agent works is handed to it as an attachment.
        queued = part(line, "attachment")
        if (queued.get("type"), queued.get("commandMode")) == ("queued_command", "prompt"):
            line = line | queued | {"type": "user", "message": {"content": queued.get("prompt")}}
        message = part(line, "message")
        if line.get("type") in ("user", "assistant") and not is_subagent:
            is_aside = any(map(line.get, _ASIDES)) or message.get("model") == "<synthetic>"
            is_aside |= part(line, "origin").get("kind", "human") != "human"
            text = "" if is_aside else text_of(message.get("content"))
            if text or line["type"] == "user":
                # A fork starts with a copy of its parent's turns.
                origin = part(line, "forkedFrom")
                session = str(origin.get("sessionId") or line.get("sessionId") or path.stem)
                turn_id = origin.get("messageUuid") or line.get("uuid")
                sessions[session] = None
                yield from turns(
                    text,
                    source=str(turn_id or f"line {number}"),
                    key=turn_id and f"{turn_id} {line.get('timestamp')}",
                    line=number,
                    session=session,
                    speaker=line["type"],
                    occurred_at=time_of(line.get("timestamp")),
                    project=state.get("project"),
                )
    if statements:
        calls |= {call.call_id: call for call in settled_calls(path, statements)}
    yield from calls.values()
    yield from (Ended(session=session) for session in sessions)


def _is_claude_line(line: dict[str, Any]) -> bool:
    kind = line.get("type")
    is_turn = kind in ("user", "assistant") and isinstance(line.get("message"), dict)
    has_claude_keys = line.keys() & {"sessionId", "leafUuid", "isSnapshotUpdate"}
    # Another program's facts may name their sessions too.
    return is_turn or bool(
        kind and has_claude_keys and not line.keys() & {"text", "memory", "fact"}
    )


READER = Reader("claude-code", recognise, PATTERNS, agent="claude-code")

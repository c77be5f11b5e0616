"""Claude Code's transcripts."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..lenient_json import part, time_of
from ..reader import File, Reader
from ..records import Ended, Progress, Record, Skipped, Source, Usage
from .lines import PATTERNS, first_objects, read_lines
from .projects import project_of
from .speech import text_of, turns

_ASIDES = ("isMeta", "isCompactSummary", "isApiErrorMessage", "isVisibleInTranscriptOnly")


def recognise(file: File) -> Source | None:
    if not any(map(_is_its, first_objects(file.path, file.head))):
        return None
    state = dict(file.options.state)
    return Source("history", READER.name, partial(read, file.path, state), state=state)


def read(path: Path, state: dict[str, Any], progress: Progress) -> Iterator[Record]:
    sessions: dict[str, None] = {}
    call: Usage | None = None
    for number, line in read_lines(path, state, progress):
        if not isinstance(line, dict):
            yield Skipped(line=number, reason="not a JSON object")
            continue
        # Where it began names the project: the folder changes as the agent moves about.
        if line.get("cwd") and "project" not in state:
            state["project"] = project_of(line["cwd"])
        # A subagent's prompts come from the agent, and its replies go back to it.
        is_subagent = bool(line.get("isSidechain")) or "subagents" in path.parts[-4:-1]
        if line.get("type") == "progress":
            line, is_subagent = line | part(part(line, "data"), "message"), True
        # What is typed while the agent works is handed to it as an attachment.
        queued = part(line, "attachment")
        if (queued.get("type"), queued.get("commandMode")) == ("queued_command", "prompt"):
            line = line | queued | {"type": "user", "message": {"content": queued.get("prompt")}}
        message = part(line, "message")
        if latest := _usage(number, line, message, is_subagent):
            # One reply is written as several lines, each with the usage so far.
            if call and call.call_id != latest.call_id:
                yield call
            if not call or call.call_id != latest.call_id or latest.tokens > call.tokens:
                call = latest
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
    if call:
        yield call
    yield from (Ended(session=session) for session in sessions)


def _is_its(line: dict[str, Any]) -> bool:
    kind = line.get("type")
    is_turn = kind in ("user", "assistant") and isinstance(line.get("message"), dict)
    is_its_own = line.keys() & {"sessionId", "leafUuid", "isSnapshotUpdate"}
    # Another program's facts may name their sessions too.
    return is_turn or bool(kind and is_its_own and not line.keys() & {"text", "memory", "fact"})


def _usage(number: int, line: Any, message: Any, is_subagent: bool) -> Usage | None:
    usage, model = part(message, "usage"), message.get("model")
    if not usage or model == "<synthetic>" or line.get("type") != "assistant":
        return None
    return Usage(
        line=number,
        # Never the request's id: gateways leave it out, and side questions change it.
        call_id=str(message.get("id") or line.get("uuid") or f"{line.get('timestamp')} {usage}"),
        model=model or "unknown",
        input_tokens=usage.get("input_tokens"),
        output_tokens=usage.get("output_tokens"),
        cached_tokens=usage.get("cache_read_input_tokens"),
        cache_write_tokens=usage.get("cache_creation_input_tokens"),
        cache_write_1h_tokens=part(usage, "cache_creation").get("ephemeral_1h_input_tokens"),
        cost_usd=line.get("costUSD"),
        session_type="subagent" if is_subagent else "main",
        occurred_at=time_of(line.get("timestamp")),
    )


READER = Reader("claude-code", recognise, PATTERNS, agent="claude-code")

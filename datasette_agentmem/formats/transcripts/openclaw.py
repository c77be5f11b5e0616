"""OpenClaw's transcripts: JSON Lines in older releases, and SQLite in newer ones."""

import io
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...core.errors import InvalidInput
from ...core.storage.database import Database
from ..foreign_db import columns_of, opened, rows_of
from ..lenient_json import parse, part, time_of
from ..reader import File, Reader
from ..records import Ended, Progress, Record, Skipped, Source, Usage
from .lines import MAX_LINE_BYTES, PATTERNS, first_objects, read_lines, unpacked
from .speech import text_of, turns


def recognise(file: File) -> Source | None:
    path, state = file.path, dict(file.options.state)
    header = next(first_objects(path, file.head), {})

    def read_log(progress: Progress) -> Iterator[Record]:
        session = str(header["id"])
        about = {"session_key": _key_in_index(path.with_name("sessions.json"), session)}
        return _session(session, about, read_lines(path, state, progress))

    def read_database(progress: Progress) -> Iterator[Record]:
        with opened(path) as db:
            yield from _archives(db, state)
            yield from _live(db, state, progress)

    if header.get("type") == "session" and "id" in header:
        return Source("history", READER.name, read_log, state=state)
    if not file.options.table and "transcript_events" in (file.tables or ()):
        return Source("history", READER.name, read_database, state=state)
    return None


def _live(db: Database, state: dict[str, Any], progress: Progress) -> Iterator[Record]:
    about = "session_id session_key spawned_by hook_external_content_source"
    windows = {row["session_id"]: row for row in rows_of(db, "session_windows", about)}
    rewrites = {
        row["session_id"]: row["generation"]
        for row in rows_of(db, "transcript_rewrite_watermarks", "session_id generation")
    }
    ends = db.rows("select session_id, max(seq) as last from transcript_events group by 1")
    for done, row in enumerate(ends):
        session, now = row["session_id"], [rewrites.get(row["session_id"]), row["last"]]
        generation, last = state.get(session, (None, -1))
        if [generation, last] == now:
            continue
        progress(done / len(ends))
        events = rows_of(
            db,
            "transcript_events",
            "seq event_json event_zstd",
            "where session_id = :session and seq > :after order by seq",
            session=session,
            after=last if generation == now[0] and last < row["last"] else -1,
        )
        yield from _session(session, windows.get(session, {}), map(_event, events))
        state[session] = now


def _event(row: dict[str, Any]) -> tuple[int, Any]:
    with suppress(InvalidInput, TypeError), unpacked(io.BytesIO(row["event_zstd"])) as file:
        return row["seq"], parse(row["event_json"] or file.read(MAX_LINE_BYTES))
    return row["seq"], None


def _archives(db: Database, state: dict[str, Any]) -> Iterator[Record]:
    """Sessions that were reset. Those that were deleted give their costs, but not their words."""
    table = "session_transcript_archives"
    if "archive_blob" not in columns_of(db, table):
        return
    for row in list(rows_of(db, table, "session_id generation session_key reason")):
        if state.get(name := f"archive {row['session_id']} {row['generation']}"):
            continue
        blob = f"select archive_blob from {table} where session_id = :session_id"
        raw = io.BytesIO(db.value(f"{blob} and generation = :generation", **row))
        for record in _session(row["session_id"], row, enumerate(_archived(raw), 1)):
            if row["reason"] != "deleted" or isinstance(record, Usage):
                yield record
        state[name] = True


def _archived(raw: io.BytesIO) -> Iterator[Any]:
    try:
        with unpacked(raw) as lines:
            while data := lines.readline(MAX_LINE_BYTES):
                yield parse(data)
    except InvalidInput:
        yield None


def _key_in_index(index: Path, session: str) -> str | None:
    with suppress(OSError, ValueError, AttributeError):
        entries = json.loads(index.read_bytes()).items()
        return next((key for key, entry in entries if entry.get("sessionId") == session), None)
    return None


def _session(session: str, about: Any, events: Iterable[tuple[int, Any]]) -> Iterator[Record]:
    kinds = set(str(about.get("session_key")).split(":"))
    kind = next(iter(sorted(kinds & {"cron", "hook", "subagent"})), "main")
    if about.get("spawned_by"):
        kind = "subagent"
    # In any other, the "user" is a schedule, a webhook, a stranger's mail or another agent.
    has_person = kind == "main" and not about.get("hook_external_content_source")
    for number, event in events:
        if not isinstance(event, dict):
            yield Skipped(line=number, reason="not a JSON object")
            continue
        message = part(event, "message") if event.get("type") == "message" else {}
        role = message.get("role")
        at = time_of(event.get("timestamp")) or time_of(message.get("timestamp"))
        if role not in ("user", "assistant") or message.get("provider") == "openclaw":
            continue
        # An entry's id is short, so its time helps to tell it from another session's.
        key = f"{event.get('id') or f'{session} {number}'} {event.get('timestamp')}"
        is_persons = part(message, "provenance").get("kind") not in (
            "inter_session",
            "internal_system",
        )
        is_said = has_person and is_persons if role == "user" else kind != "subagent"
        text = text_of(message.get("content")) if is_said else ""
        if text or role == "user":
            source = str(event.get("id") or f"line {number}")
            yield from turns(
                text,
                source=source,
                key=key,
                line=number,
                session=session,
                speaker=role,
                occurred_at=at,
            )
        if role == "assistant" and (usage := part(message, "usage")):
            model, provider = message.get("model") or "unknown", message.get("provider")
            response = str(message.get("responseId") or "")
            yield Usage(
                line=number,
                # Ollama hands out ids such as chatcmpl-417 again and again.
                call_id=key if provider == "ollama" else response or key,
                model=f"{provider}/{model}" if provider in ("ollama", "openrouter") else model,
                input_tokens=usage.get("input"),
                output_tokens=usage.get("output"),
                cached_tokens=usage.get("cacheRead"),
                cache_write_tokens=usage.get("cacheWrite"),
                cache_write_1h_tokens=usage.get("cacheWrite1h"),
                # It writes 0 for a model that it has no price for.
                cost_usd=part(usage, "cost").get("total") or None,
                session_type=kind,
                occurred_at=at,
            )
    yield Ended(session=session)


_FILES = (*PATTERNS, "openclaw-agent.sqlite")
READER = Reader("openclaw", recognise, _FILES, ignores=("*.trajectory.jsonl",), agent="openclaw")

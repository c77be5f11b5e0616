"""OpenClaw's transcripts: JSON Lines in older releases, and SQLite in newer ones."""

import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from ...core.errors import InvalidInput
from ...core.storage.database import Database
from ...core.text.jsonable import to_jsonable
from ..foreign_db import columns_of, opened, rows_of
from ..lenient_json import parse, part, time_of
from ..reader import File, Reader
from ..records import Ended, Progress, Record, Skipped, Source, Usage
from .lines import MAX_LINE_BYTES, PATTERNS, first_objects, read_lines, unpacked
from .speech import text_of, turns

_DATABASE = "openclaw-agent.sqlite"
_ABOUT = "session_id session_key spawned_by hook_external_content_source"
#: A transcript names a provider but not its URL. Setup names a custom provider after its URL.
_LOCAL_PROVIDER = re.compile(
    r"ollama|lm.?studio|llama.?(cpp|server|swap)|vllm|sglang|mlx|apple-fm|\blocal"
    r"|^custom-(127|10|192-168|172-(1[6-9]|2\d|3[01]))-\d"
)


def recognise(file: File) -> Source | None:
    path, state = file.path, dict(file.options.state)
    header = next(first_objects(path, file.head), {})

    def read_log(progress: Progress) -> Iterator[Record]:
        session = str(header["id"])
        about = {"session_key": _key_in_index(path.with_name("sessions.json"), session)}
        return _session(session, about, read_lines(path, state, progress))

    def read_cold(progress: Progress) -> Iterator[Record]:
        session = str(header["sessionId"])
        about = _about_cold(path, session)
        with path.open("rb") as raw:
            for record in _session(session, about or {}, _cold_events(raw)):
                if about is not None or isinstance(record, Usage):
                    yield record

    def read_database(progress: Progress) -> Iterator[Record]:
        with opened(path) as db:
            yield from _archives(db, state)
            yield from _cold(db, path, state)
            yield from _live(db, state, progress)

    if header.get("type") == "session" and "id" in header:
        return Source("history", READER.name, read_log, state=state)
    if header.get("kind") == "header" and {"sessionId", "generation"} <= header.keys():
        return Source("history", READER.name, read_cold, state=state)
    if not file.options.table and "transcript_events" in (file.tables or ()):
        return Source("history", READER.name, read_database, state=state)
    return None


def _windows(db: Database) -> dict[str, dict[str, Any]]:
    return {row["session_id"]: row for row in rows_of(db, "session_windows", _ABOUT)}


def _live(db: Database, state: dict[str, Any], progress: Progress) -> Iterator[Record]:
    windows = _windows(db)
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
    """Yield the sessions that were reset. A deleted session gives its costs, but not its text."""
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


def _cold(db: Database, path: Path, state: dict[str, Any]) -> Iterator[Record]:
    """Yield the idle sessions that were moved to a blob or a file. Their bookmarks stay valid."""
    table, windows = "session_transcript_cold_archives", _windows(db)
    folder = path.parent.with_name("sessions") if path.parent.name == "agent" else path.parent
    for row in list(rows_of(db, table, "session_id generation last_seq archive_name")):
        session, now = row["session_id"], [row["generation"], row["last_seq"]]
        if state.get(session) == now:
            continue
        (kept,) = rows_of(db, table, "archive_blob", "where session_id = :id", id=session)
        file = folder / "cold" / Path(str(row["archive_name"])).name
        try:
            raw = io.BytesIO(kept["archive_blob"] or file.read_bytes())
        except OSError as error:
            reason = "a session in cold storage whose file cannot be read"
            yield Skipped(reason=reason, warnings=[f"{file}: {error.strerror}."])
            continue
        yield from _session(session, windows.get(session, {}), _cold_events(raw))
        state[session] = now


def _about_cold(path: Path, session: str) -> dict[str, Any] | None:
    """Return the database's row for a cold file's session, or None if the session was deleted."""
    above = path.absolute().parent.parent
    places = [above.parent / "agent" / _DATABASE, above / _DATABASE]
    for database in (one for one in places if one.is_file()):
        with opened(database) as db:
            return _windows(db).get(session)
    return {}


def _cold_events(raw: IO[bytes]) -> Iterator[tuple[int, Any]]:
    """Yield a cold archive's events, skipping its other lines, which are OpenClaw's indexes."""
    for number, line in enumerate(_archived(raw), 1):
        if not isinstance(line, dict):
            yield number, None
        elif line.get("kind") == "event":
            row = part(line, "row")
            seq = row["seq"] if type(row.get("seq")) is int else number
            yield seq, parse(str(row.get("event_json")).encode(errors="replace"))


def _archived(raw: IO[bytes]) -> Iterator[Any]:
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
    # In other sessions, "user" is a schedule, a webhook, a stranger's mail or another agent.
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
                speaker=_speaker(message),
                occurred_at=at,
            )
        if role == "assistant" and (usage := part(message, "usage")):
            provider, response = message.get("provider"), str(message.get("responseId") or "")
            yield Usage(
                line=number,
                # Ollama hands out ids such as chatcmpl-417 again and again.
                call_id=key if provider == "ollama" else response or key,
                model=_model(message),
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


def _speaker(message: dict[str, Any]) -> str:
    """Return the speaker. Other people get the prefix "sender", so none can pose as "user"."""
    about = part(message, "__openclaw")
    if message["role"] != "user" or about.get("senderIsOwner") is not False:
        return str(message["role"])
    if not (name := about.get("senderName") or about.get("senderId")):
        return "user"
    return f"sender {' '.join(to_jsonable(str(name)).split())[:80]}"


def _model(message: dict[str, Any]) -> Any:
    """Return the model's name, prefixed if it should not get its maker's list price."""
    model, provider = message.get("model") or "unknown", str(message.get("provider"))
    if provider in ("ollama", "openrouter"):
        return f"{provider}/{model}"
    is_local = message.get("api") == "ollama" or _LOCAL_PROVIDER.search(provider.lower())
    return f"local/{model}" if is_local else model


_FILES = (*PATTERNS, _DATABASE)
READER = Reader("openclaw", recognise, _FILES, ignores=("*.trajectory.jsonl",), agent="openclaw")

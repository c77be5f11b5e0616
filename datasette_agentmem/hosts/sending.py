"""Reading the queued transcripts on the agent's machine, and storing them as the agent."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ..client import AgentMem
from ..core.errors import Conflict, Forbidden, InvalidInput
from ..core.storage import locks
from ..core.storage.files import atomic_write
from ..core.text.redaction import redact
from ..formats.lenient_json import parse
from ..formats.reader import File
from ..formats.records import Ended, Options, Record, Turn, Usage, unwatched
from ..formats.transcripts import claude, hermes, openclaw
from .spool import Entry

#: The host may still be writing its last lines when it calls the hook.
SETTLE_SECONDS = 1
CHUNK_RECORDS = 200
CHUNK_CHARS = 1_000_000

_READERS = (openclaw.READER, claude.READER, hermes.READER)


def send_waiting(client: AgentMem, spool: Path) -> Iterator[str]:
    """Send each transcript in the spool, and yield a message for each problem.

    A transcript that cannot be sent yet stays in the spool for the next run.
    """
    while any(spool.glob("*.todo")):
        with locks.if_free(spool) as free:
            if not free:
                return
            time.sleep(SETTLE_SECONDS)
            waiting: dict[Path, dict[Path, Entry]] = {}
            for path in sorted(spool.glob("*.todo")):
                entry = Entry.read(path)
                waiting.setdefault(entry.transcript, {})[path] = entry
            for transcript, paths in waiting.items():
                entries = paths.values()
                since = max(filter(None, (entry.since for entry in entries)), default=None)
                entry = Entry(transcript, any(entry.is_ended for entry in entries), since)
                subagents = sorted(transcript.with_suffix("").glob("subagents/**/*.jsonl"))
                for path in filter(Path.is_file, [transcript, *subagents]):
                    yield from _send_new(client, spool, entry._replace(transcript=path))
                for path in paths:
                    path.unlink()


def _send_new(client: AgentMem, spool: Path, entry: Entry) -> Iterator[str]:
    """Send the records after a transcript's bookmark, and then advance the bookmark."""
    name = hashlib.sha256(os.fsencode(entry.transcript)).hexdigest()[:16]
    bookmark = spool / f"{name}.bookmark"
    saved = parse(bookmark.read_bytes()) if bookmark.exists() else None
    saved = saved or {"state": {}, "since": None, "open": {}}
    saved["since"] = entry.since or saved["since"]
    try:
        file = File(entry.transcript, Options(state=saved["state"]))
        source = next(filter(None, (reader.recognise(file) for reader in _READERS)), None)
        if source is None:
            return
        yield from _send(client, _wanted(source.read(unwatched), saved, is_ended=entry.is_ended))
    except (PermissionError, InvalidInput) as error:
        # Report it and move on. Left in the spool, it would block every later transcript.
        yield f"{entry.transcript} cannot be read: {error}"
        return
    with atomic_write(bookmark) as draft:
        draft.write_text(json.dumps(saved | {"state": source.state}), encoding="ascii")


def _wanted(
    records: Iterable[Record], saved: dict[str, Any], *, is_ended: bool
) -> Iterator[Record]:
    """Yield the records dated on or after `since`, and `Ended` only if the session has ended.

    This makes a conversation be summarised once, at its end, instead of after every turn.
    """
    for record in records:
        if isinstance(record, Ended):
            continue
        if (getattr(record, "occurred_at", None) or "~") >= (saved["since"] or ""):
            if isinstance(record, Turn):
                saved["open"][record.session] = None
            yield record
    if is_ended:
        yield from (Ended(session=session) for session in saved["open"])
        saved["open"] = {}


def _send(client: AgentMem, records: Iterable[Record]) -> Iterator[str]:
    for chunk in _chunks(records):
        turns = [record for record in chunk if isinstance(record, Turn)]
        # Redact here as well as on the server, so that no secret crosses the network.
        memory_calls = [
            _call("memory.add_messages", **about, messages=[redact(t.message()) for t in group])
            for about, group in groupby(turns, Turn.conversation)
        ]
        memory_calls += [
            _call("memory.summarise_session", session=r.session) for r in chunk if type(r) is Ended
        ]
        # Costs go in their own batch: strict mode exempts them, and they need a different scope.
        cost_calls = [_call("costs.log", **r.arguments()) for r in chunk if isinstance(r, Usage)]
        for calls in (memory_calls, cost_calls):
            yield from _batch(client, calls)


def _batch(client: AgentMem, calls: list[dict[str, Any]]) -> Iterator[str]:
    """Send calls as one batch. If one is invalid, send them singly so that the rest are stored."""
    try:
        if calls:
            client.batch(calls)
    except (Forbidden, InvalidInput, Conflict) as error:
        if isinstance(error, Forbidden) or len(calls) == 1:
            yield str(error)
        else:
            for call in calls:
                yield from _batch(client, [call])


def _chunks(records: Iterable[Record]) -> Iterator[list[Record]]:
    chunk: list[Record] = []
    size = 0
    for record in (record for record in records if isinstance(record, Turn | Usage | Ended)):
        chunk.append(record)
        size += len(getattr(record, "text", ""))
        if len(chunk) >= CHUNK_RECORDS or size > CHUNK_CHARS:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _call(operation: str, **args: Any) -> dict[str, Any]:
    return {"operation": operation, "args": args}

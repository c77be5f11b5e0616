"""Reading finished transcripts on the agent's machine, and sending them as the agent."""

import os
import time
from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from ..client import AgentMem
from ..core.errors import Conflict, Forbidden, InvalidInput
from ..core.storage import locks
from ..core.text.redaction import redact
from ..formats.records import Ended, Record, Turn, Usage, unwatched
from ..formats.transcripts import claude

#: The host may still be writing its last lines when it calls the hook.
SETTLE_SECONDS = 1
CHUNK_RECORDS = 200
CHUNK_CHARS = 1_000_000


def send_waiting(client: AgentMem, spool: Path) -> Iterator[str]:
    """Send each transcript in the spool. One that cannot be sent yet stays for the next run."""
    while any(spool.glob("*.todo")):
        with locks.if_free(spool) as free:
            if not free:
                return
            time.sleep(SETTLE_SECONDS)
            for note in sorted(spool.glob("*.todo")):
                transcript = Path(os.fsdecode(note.read_bytes()))
                subagents = sorted(transcript.with_suffix("").glob("subagents/**/*.jsonl"))
                for path in filter(Path.is_file, [transcript, *subagents]):
                    # Were it to wait, it would hold up every transcript after it.
                    if not os.access(path, os.R_OK):
                        yield f"{path} cannot be read."
                        continue
                    yield from _send(client, claude.read(path, {}, unwatched))
                note.unlink()


def _send(client: AgentMem, records: Iterable[Record]) -> Iterator[str]:
    for chunk in _chunks(records):
        turns = [record for record in chunk if isinstance(record, Turn)]
        # Redacted here too, so that no secret crosses the network.
        said = [
            _call("memory.add_messages", **about, messages=[redact(t.message()) for t in group])
            for about, group in groupby(turns, Turn.conversation)
        ]
        said += [
            _call("memory.summarise_session", session=r.session) for r in chunk if type(r) is Ended
        ]
        # Apart, as strict mode lets costs through and an agent may have just one of the scopes.
        spent = [_call("costs.log", **r.arguments()) for r in chunk if isinstance(r, Usage)]
        for calls in (said, spent):
            yield from _batch(client, calls)


def _batch(client: AgentMem, calls: list[dict[str, Any]]) -> Iterator[str]:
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

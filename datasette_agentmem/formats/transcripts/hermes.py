"""Hermes Agent's state.db."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from ...core.database import Database
from ..foreign_db import opened, rows_of
from ..records import Ended, Options, Record, Skipped, Source, Usage
from .lines import parse
from .speech import project_of, text_of, time_of, turns

_COUNTS = "input_tokens output_tokens cache_read_tokens cache_write_tokens"
_BILL = f"model {_COUNTS} estimated_cost_usd actual_cost_usd cost_status"
_STRUCTURED = "\0json:"
_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]")


def recognise(path: Path, tables: list[str], options: Options) -> Source | None:
    if not {"sessions", "messages", "schema_version"} <= set(tables):
        return None
    state = dict(options.state)

    def read(progress: Callable[[float], None]) -> Iterator[Record]:
        with opened(path) as db:
            yield from _sessions(db, state, progress)

    return Source("history", "hermes", read, state=state)


def _sessions(db: Database, state: Any, progress: Callable[[float], None]) -> Iterator[Record]:
    wanted = f"id source title cwd started_at parent_session_id end_reason {_BILL}"
    sessions = {row["id"]: row for row in rows_of(db, "sessions", wanted, "order by started_at")}
    sizes = {
        row["session_id"]: row
        for row in db.rows("select session_id, count(*), max(id) from messages group by 1")
    }
    bills: dict[str, list[Any]] = {}
    for row in rows_of(db, "session_model_usage", f"session_id task first_seen {_BILL}"):
        bills.setdefault(row["session_id"], []).append(row)
    for done, (name, session) in enumerate(sessions.items()):
        mark = _digest(session, sizes.get(name), bills.get(name))
        if state.get(name) == mark:
            continue
        progress(done / len(sessions))
        # Compression goes on in a new session, which is still the same conversation.
        chain = [session]
        while (parent := sessions.get(chain[0]["parent_session_id"])) and parent not in chain:
            if parent["end_reason"] != "compression":
                break
            chain.insert(0, parent)
        kind = session["source"] if session["source"] in ("cron", "subagent", "webhook") else "main"
        yield from _turns(db, chain, kind)
        yield from _usage(session, bills.get(name, []), kind)
        yield Ended(session=chain[0]["id"], title=session["title"])
        state[name] = mark


def _turns(db: Database, chain: list[Any], kind: str) -> Iterator[Record]:
    """A turn is known by its words and by how often they had been said before.

    Ids and times will not do: compaction and rewrites insert the same turns again with new ones.
    """
    times_said: Counter[str] = Counter()
    earlier: list[str] = []
    for session in chain:
        rows = rows_of(
            db,
            "messages",
            "id role content timestamp active compacted observed",
            "where session_id = :id and role in ('user', 'assistant') order by id",
            id=session["id"],
        )
        # While a context is being put back, how far into the earlier turns it has got.
        replayed: int | None = 0 if earlier else None
        was_compacted = False
        for row in rows:
            if row["active"] == 0 and not row["compacted"]:
                yield Skipped(line=row["id"], reason="a turn that was undone")
                continue
            content = row["content"] if isinstance(row["content"], str) else ""
            is_summary = content.lstrip().startswith(_SUMMARIES)
            if replayed is None and (is_summary or (was_compacted and not row["compacted"])):
                replayed = 0
            was_compacted = bool(row["compacted"])
            is_said = (
                kind == "main" and not row["observed"]
                if row["role"] == "user"
                else kind != "subagent"
            )
            text = _text(content) if is_said else ""
            words = _digest(row["role"], text)
            # A later compaction starts its copy with the conversation's first turns, too.
            if text and replayed is None and row["compacted"] and earlier[:1] == [words]:
                replayed = 0
            if text and replayed is not None:
                if words in earlier[replayed:]:
                    replayed = earlier.index(words, replayed) + 1
                    replayed = None if replayed == len(earlier) else replayed
                    continue
                replayed = None
            if text:
                earlier.append(words)
                times_said[words] += 1
            if session is chain[-1] and (text or row["role"] == "user"):
                yield from turns(
                    text,
                    source=f"{words} {times_said[words]}",
                    line=row["id"],
                    session=chain[0]["id"],
                    speaker=row["role"],
                    occurred_at=time_of(row["timestamp"]),
                    project=project_of(session["cwd"]),
                )


def _text(content: str) -> str:
    is_structured = content.startswith(_STRUCTURED)
    return text_of(parse(content.removeprefix(_STRUCTURED)) if is_structured else content)


def _usage(session: Any, bills: list[Any], kind: str) -> Iterator[Usage]:
    """Running totals, each under one id, so that a later import raises it and adds nothing."""
    # The session's own totals repeat the main loop's, and stand in where those are missing.
    if not any(not bill["task"] for bill in bills):
        bills = [session | {"task": "", "first_seen": None}, *bills]
    groups: dict[tuple[str, str], list[Any]] = {}
    for bill in bills:
        groups.setdefault((bill["model"] or "unknown", bill["task"] or ""), []).append(bill)
    for (model, task), rows in groups.items():
        counts = [sum(row[name] or 0 for row in rows) for name in _COUNTS.split()]
        costs = [cost for row in rows if (cost := _cost(row)) is not None]
        if any(counts):
            yield Usage(
                call_id=f"hermes {session['id']} {task}".strip(),
                model=model,
                input_tokens=counts[0],
                output_tokens=counts[1],
                cached_tokens=counts[2],
                cache_write_tokens=counts[3],
                cost_usd=sum(costs) if len(costs) == len(rows) else None,
                session_type=kind,
                occurred_at=time_of(rows[0]["first_seen"] or session["started_at"]),
            )


def _cost(bill: Any) -> float | None:
    if bill["cost_status"] == "included":
        return 0
    cost: float | None = bill["actual_cost_usd"] or bill["estimated_cost_usd"] or None
    return cost


def _digest(*values: object) -> str:
    return hashlib.blake2b(repr(values).encode(), digest_size=8).hexdigest()

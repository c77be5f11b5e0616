"""Hermes Agent's state.db."""

import ipaddress
import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ...core.storage.database import Database
from ..foreign_db import opened, rows_of
from ..lenient_json import parse, time_of
from ..reader import File, Reader
from ..records import Ended, Progress, Record, Skipped, Source, Usage
from .projects import project_of
from .replays import Said, digest, named, originals, repeated
from .speech import text_of, texts_in, turns

_COUNTS = "input_tokens output_tokens cache_read_tokens cache_write_tokens"
_BILL = f"model {_COUNTS} estimated_cost_usd actual_cost_usd cost_status billing_base_url"
_LOCAL_NAMES = (".localhost", ".local", ".internal", ".lan", ".home.arpa", ".ts.net")
_SPOKEN = "where session_id = :id and role in ('user', 'assistant') order by id"
_STRUCTURED = "\0json:"
_SUMMARY = re.compile(r"\s*\[(CONTEXT COMPACTION|CONTEXT SUMMARY\]|PRIOR CONTEXT)")
# To avoid two turns in a row by one speaker, Hermes may put a summary and a turn in one row.
_BESIDE_SUMMARY = re.compile(
    r"\s*\[PRIOR CONTEXT[^\]]*\](.*?)\[END OF PRIOR CONTEXT"
    r"|.*?--- END OF CONTEXT SUMMARY[^\n]*(.*)",
    re.DOTALL,
)


def recognise(file: File) -> Source | None:
    tables = set(file.tables or ())
    if file.options.table or not {"sessions", "messages", "schema_version"} <= tables:
        return None
    state = dict(file.options.state)

    def read(progress: Progress) -> Iterator[Record]:
        with opened(file.path) as db:
            yield from _sessions(db, state, progress)

    return Source("history", READER.name, read, state=state)


def _sessions(db: Database, state: Any, progress: Progress) -> Iterator[Record]:
    wanted = f"id source title cwd started_at parent_session_id end_reason {_BILL}"
    wanted += " model_config"
    sessions = {row["id"]: row for row in rows_of(db, "sessions", wanted, "order by started_at")}
    sizes = {
        row["session_id"]: row
        for row in db.rows("select session_id, count(*), max(id) from messages group by 1")
    }
    bills: dict[str, list[Any]] = {}
    for row in rows_of(db, "session_model_usage", f"session_id task first_seen {_BILL}"):
        bills.setdefault(row["session_id"], []).append(row)
    for done, (name, session) in enumerate(sessions.items()):
        mark = digest(session, sizes.get(name), bills.get(name))
        if state.get(name, {}).get("mark") == mark:
            continue
        progress(done / len(sessions))
        # Compression goes on in a new session, which is still the same conversation.
        chain = [session]
        while (parent := sessions.get(chain[0]["parent_session_id"])) and parent not in chain:
            if parent["end_reason"] != "compression":
                break
            chain.insert(0, parent)
        kind = session["source"] if session["source"] in ("cron", "subagent", "webhook") else "main"
        stored = (
            _stored(db, link["id"], kind, is_continuation=link is not chain[0]) for link in chain
        )
        said = originals([one for session_has in stored for one in session_has])
        if _is_branch(chain[0], parent):
            copied = [one.words for one in _stored(db, chain[0]["parent_session_id"], kind)]
            said = said[repeated(copied, said) :]
        earlier = dict(state.get(name, {}))
        # An open session is read again after every turn, and may have thousands.
        known = set(earlier.get("turns", ()))
        for one, source in zip(said, named(said, earlier), strict=True):
            if one.row["session_id"] == name and source not in known:
                yield from turns(
                    one.text,
                    source=source,
                    line=one.row["id"],
                    session=chain[0]["id"],
                    speaker=one.row["role"],
                    occurred_at=time_of(one.row["timestamp"]),
                    project=project_of(session["cwd"]),
                )
        for row in rows_of(db, "messages", "id active compacted", _SPOKEN, id=name):
            if _is_undone(row):
                yield Skipped(line=row["id"], reason="a turn that was undone")
        yield from _usage(session, bills.get(name, []), kind)
        yield Ended(session=chain[0]["id"], title=session["title"])
        # Only a session that is still open is rewritten.
        state[name] = ({} if session["end_reason"] else earlier) | {"mark": mark}


def _is_branch(session: Any, parent: Any) -> bool:
    is_marked = "_branched_from" in str(session["model_config"])
    return bool(parent) and (is_marked or parent["end_reason"] == "branched")


def _is_undone(row: Any) -> bool:
    return row["active"] == 0 and not row["compacted"]


def _stored(db: Database, session: str, kind: str, *, is_continuation: bool = False) -> list[Said]:
    """Return a session's turns and summaries, including the copies that compaction made."""
    found: list[Said] = []
    columns = "id session_id role content timestamp active compacted observed"
    for row in rows_of(db, "messages", columns, _SPOKEN, id=session):
        content = _content(row.pop("content"))
        if _SUMMARY.match(content):
            beside = _BESIDE_SUMMARY.match(content)
            content, summary = (beside[1] or beside[2] or "") if beside else "", content
            found.append(Said(digest(summary)))
        is_persons = kind == "main" and not row["observed"]
        if (is_persons if row["role"] == "user" else kind != "subagent") and (
            text := text_of(content)
        ):
            found.append(Said(digest(row["role"], text), text, row, _is_undone(row)))
    # If a context was restored with no summary, insert one after the last compacted turn.
    compacted = (n for n, one in enumerate(found, 1) if one.row and one.row["compacted"])
    start = max(compacted, default=0)
    if (start or is_continuation) and found[start:] and all(one.row for one in found[start:]):
        found.insert(start, Said(digest(session)))
    return found


def _content(stored: Any) -> str:
    if not isinstance(stored, str):
        return ""
    if not stored.startswith(_STRUCTURED):
        return stored
    return "\n\n".join(texts_in(parse(stored.removeprefix(_STRUCTURED))))


def _usage(session: Any, bills: list[Any], kind: str) -> Iterator[Usage]:
    """Yield a session's running totals. Each has a fixed id, so a later import updates it."""
    # The session's totals duplicate the main loop's rows, so use them only if those are missing.
    if not any(not bill["task"] for bill in bills):
        bills = [session | {"task": "", "first_seen": None}, *bills]
    groups: dict[tuple[str, str], list[Any]] = {}
    began_local: dict[tuple[str, str], bool] = {}
    for bill in sorted(bills, key=lambda bill: time_of(bill["first_seen"]) or ""):
        model, task = bill["model"] or "unknown", bill["task"] or ""
        # One model may run both here and at a provider, and only the provider's tokens are priced.
        is_local = _is_local(bill["billing_base_url"])
        if began_local.setdefault((model, task), is_local) != is_local:
            task = f"{task} {'local' if is_local else 'remote'}".strip()
        groups.setdefault((model, task), []).append(bill)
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
    estimate = 0 if _is_local(bill["billing_base_url"]) else bill["estimated_cost_usd"] or None
    cost: float | None = bill["actual_cost_usd"] or estimate
    return cost


def _is_local(url: Any) -> bool:
    """Whether an endpoint is on this machine or on a private network."""
    text = str(url or "")
    try:
        parts = urlsplit(text if "://" in text else f"http://{text}")
    except ValueError:
        return False
    if not parts.hostname or parts.scheme not in ("http", "https"):
        return False
    try:
        return not ipaddress.ip_address(parts.hostname).is_global
    except ValueError:
        return "." not in parts.hostname or parts.hostname.endswith(_LOCAL_NAMES)


# Hermes installs its source code, which has pages such as memory.md, inside its home.
READER = Reader("hermes", recognise, ("state.db",), ignores=("hermes-agent",), agent="hermes")

"""Other systems' memories: the MCP memory server's, mem0's, and any table of facts."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from ..core.errors import InvalidInput, did_you_mean
from ..core.text.jsonable import to_jsonable
from ..core.text.times import format_utc
from .evidence import is_memory_list, may_hold_memories
from .foreign_db import columns_of, opened, rows_of
from .headers import is_about_people, known_field
from .json_records import PATTERNS, json_records
from .lenient_json import part, time_of
from .reader import File, Reader
from .records import Note, Options, Progress, Record, Skipped, Source, listed
from .values import without_codes

#: Each field of a fact, and the names that other programs give it, the most likely first.
_NAMES = {
    "text": "text memory fact content statement",
    "subject": "subject",
    "predicate": "predicate relation",
    "object": "object",
    "category": "category",
    "tags": "tags categories labels",
    "importance": "importance",
    "confidence": "confidence trustscore",
    "project": "project",
    "source": "source",
    "occurred_at": "occurredat validat referencetime updatedat createdat timestamp date",
    "expires_at": "expiresat expirationdate",
    "superseded": "superseded supersededat supersededby isdeleted deleted deletedat",
    "ended_at": "endedat invalidat expiredat",
    "user": "userid",
}
FIELDS = (*_NAMES, "ignore")
#: The ids that programs give to their only user.
_NOBODY = re.compile(r"((default|main|local|mem0|mcp)[\W_]?)*(user|me|owner|self)?", re.IGNORECASE)
_OPAQUE = re.compile(r"([a-z]+[_-])?(?=.*\d)[\da-f-]+", re.IGNORECASE)
_TABLES = ("facts", "memories")
_MAP_IT = 'Say which column holds them, as in: --map "body=text"'


def recognise_json(file: File) -> Source | None:
    if not (file.options.is_named or may_hold_memories(file)):
        return None
    path, text, options = file.path, file.text, file.options
    items = json_records(text, replace(options, mapping={}))
    rows = [item for _, item in items or () if isinstance(item, dict)]
    if not items or not rows:
        return None
    if any(map(_is_graph, rows)):
        return Source("history", "mcp-memory", listed(list(_graph(path, items))))
    if not (options.is_named or is_memory_list(file, rows)):
        return None
    names = list(dict.fromkeys(name for row in rows for name in row))
    is_mem0 = "memory" in names
    if not (is_mem0 or _is_mapped_to_facts(options)):
        is_chat = {"role", "speaker", "author", "sender"} & set(names)
        if options.mapping or is_chat or is_about_people(map(known_field, names)):
            return None
    if not (columns := _columns(names, options)):
        return None
    for column in (column for column, field in columns.items() if field == "importance"):
        # On a scale of 0 to 1, JSON writes the top score as the integer 1. Keep it the top.
        if any(type(row.get(column)) is float and 0 < row[column] < 1 for row in rows):
            for row in (row for row in rows if type(row.get(column)) is int):
                row[column] = float(min(max(row[column], 0), 10))
    is_graphiti = {"fact", "valid_at"} <= set(names)
    if is_graphiti and len({str(row.get("group_id")) for row in rows}) > 1:
        columns.setdefault("group_id", "user")
    records = list(_notes(path.name, items, columns))
    if is_mem0 and re.search(r'"next"\s*:\s*"http', text):
        records[0].warnings.append("this is one page of a longer list; export the others too")
    described = dict.fromkeys(names, "ignore") | columns
    return Source("history", "mem0" if is_mem0 else "facts", listed(records), columns=described)


def recognise_table(file: File) -> Source | None:
    path, tables, options = file.path, file.tables, file.options
    if tables is None:
        return None
    if {"schema_migrations", "audit_log", "memories"} <= set(tables):
        raise InvalidInput(
            "This is an agentmem database.",
            hint="Run `agentmem export` on its home and import that, or `agentmem restore` it.",
        )
    usual = [name for name in tables if name.lower() in _TABLES or len(tables) == 1]
    table = options.table or next(iter(usual), None)
    if table not in tables:
        raise InvalidInput(
            f"It has no table {table!r}." if table else "Which of its tables holds the facts?",
            hint=f"Name one with --table. They are: {', '.join(tables[:50]) or 'none'}.",
        )
    with opened(path) as db:
        names = columns_of(db, table)
    if not (columns := _columns(names, options)):
        raise InvalidInput(f"Which of {', '.join(names)} holds the facts?", hint=_MAP_IT)

    def read(progress: Progress) -> Iterator[Record]:
        with opened(path) as db:
            rows = enumerate(rows_of(db, table, list(columns)), 1)
            yield from _notes(f"{path.name}/{table}", rows, columns)

    described = dict.fromkeys(names, "ignore") | columns
    return Source("history", "facts", read, {"table": table}, described)


def _is_mapped_to_facts(options: Options) -> bool:
    return bool({"text", "predicate"} & set(options.mapping.values()))


def _columns(names: list[str], options: Options) -> dict[str, str]:
    """Map each useful column to its field. Return {} if the columns cannot make a fact."""
    spelled = {re.sub(r"[\W_]", "", name.lower()): name for name in names}
    columns = {}
    for named, field in options.mapping.items():
        if field not in FIELDS:
            hint = did_you_mean(field, _NAMES) + f"The fields are: {', '.join(_NAMES)}."
            raise InvalidInput(f"{field!r} is not a fact's field.", hint=hint)
        if (name := spelled.get(re.sub(r"[\W_]", "", named.lower()))) is None:
            raise InvalidInput(f"It has no column {named!r}.", hint=f"It has: {', '.join(names)}.")
        columns[name] = field
    chosen = set(columns.values())
    for field, usual in _NAMES.items():
        for name in (spelled[key] for key in usual.split() if key in spelled):
            if field not in chosen:
                columns.setdefault(name, field)
    filled = set(columns.values())
    has_facts = "text" in filled or {"subject", "predicate", "object"} <= filled
    return {name: f for name, f in columns.items() if f != "ignore"} if has_facts else {}


def _notes(name: str, rows: Iterable[tuple[int, Any]], columns: dict[str, str]) -> Iterator[Record]:
    first_user = None
    for line, row in rows:
        if not isinstance(row, dict):
            yield Skipped(line=line, reason="not a JSON object")
            continue
        fields: dict[str, Any] = {}
        for column, field in columns.items():
            if (value := row.get(column)) not in (None, "", []):
                fields.setdefault(
                    field, value.decode(errors="replace") if type(value) is bytes else value
                )
        if not {"subject", "predicate", "object"} <= fields.keys():
            fields = {
                k: v for k, v in fields.items() if k not in ("subject", "predicate", "object")
            }
        # A database's time with no zone is UTC, as SQLite writes it. A bare date is the owner's.
        for field in {"occurred_at", "expires_at", "ended_at"} & fields.keys():
            if len(written := str(fields[field])) > 10 or re.fullmatch(r"\d{9,}", written):
                fields[field] = time_of(fields[field]) or fields[field]
        if re.fullmatch(r"\d*\.\d+", str(fields.get("importance"))):
            fields["importance"] = float(fields["importance"])
        if isinstance(share := fields.get("importance"), float) and math.isfinite(share):
            fields["importance"] = round(min(max(share * 10 if share <= 1 else share, 1), 10))
        labels = {**part(row, "metadata"), **row}
        if isinstance(labels.get("category"), str):
            fields.setdefault("category", labels["category"])
        is_over = str(fields.pop("superseded", "")).lower() not in ("", "0", "false", "no", "null")
        text = fields.pop("text", "")
        if isinstance(text, dict | list):
            text = json.dumps(text, ensure_ascii=False)
        if not (str(text).strip() or "predicate" in fields):
            yield Skipped(line=line, reason="no text")
            continue
        user = to_jsonable(" ".join(str(fields.pop("user", "")).split()))
        fields.setdefault("source", f"{name}:{line}" + (f" (user {user})" if user else ""))
        note = Note(
            line=line, kind="fact", text=to_jsonable(str(text)), fields=fields, is_over=is_over
        )
        first_user = first_user or user
        # An opaque id is no use as the first user's name, but it does tell later users apart.
        is_nameless = _NOBODY.fullmatch(user) or (user == first_user and _OPAQUE.fullmatch(user))
        if note.text and not is_nameless:
            note.about, note.bare, note.former_text = user, note.text, note.text
            note.text = _prefixed_with(user, note.text)
        if "ended_at" in columns.values():
            _set_period(note, row)
        yield note


def _prefixed_with(name: str, text: str) -> str:
    """Return the text with "NAME: " before it, unless it already starts with the name."""
    is_named = text.casefold().startswith((f"{name} ".casefold(), f"{name}'".casefold()))
    return text if is_named else f"{name}: {text}"


def _set_period(note: Note, row: dict[str, Any]) -> None:
    """Set when a Graphiti fact ended.

    `invalid_at` is when the fact stopped being true, and `expired_at` is when Graphiti learnt that.
    """
    note.is_period, note.former_at = True, time_of(row.get("created_at"))
    if (written := note.fields.pop("ended_at", None)) is None:
        return
    note.ended_at = time_of(written)
    if note.ended_at is None:
        note.warnings.append(f"ended_at: {str(written)[:50]!r} is not a date")
    # A fact with no start date may have been recorded after it ended. Start it just before.
    elif (time_of(note.fields.get("occurred_at")) or "~") >= note.ended_at:
        start = datetime.fromisoformat(note.ended_at) - timedelta(seconds=1)
        note.fields["occurred_at"] = format_utc(start)


def _is_graph(row: dict[str, Any]) -> bool:
    return row.keys() >= {"name", "entityType"} or row.keys() >= {"from", "to", "relationType"}


def _plain_name(name: Any) -> Any:
    return without_codes(name) if isinstance(name, str) else name


def _graph(path: Path, items: list[tuple[int, Any]]) -> Iterator[Record]:
    """Yield the entities, observations and relations in the MCP memory server's file."""
    for line, item in items:
        source = {"source": f"{path.name}:{line}"}
        if not (isinstance(item, dict) and _is_graph(item)):
            yield Skipped(line=line, reason="neither an entity nor a relation")
        elif "relationType" in item:
            triple = {"subject": "from", "predicate": "relationType", "object": "to"}
            fields = {field: _plain_name(item.get(key)) for field, key in triple.items()}
            yield Note(line=line, kind="fact", text="", fields=fields | source)
        else:
            name, observed = (
                to_jsonable(str(_plain_name(item.get("name")) or "")),
                item.get("observations") or [],
            )
            fields = {"entity_type": item.get("entityType")} | source
            yield Note(line=line, kind="entity", text=name, fields=fields)
            for said in to_jsonable(
                [str(o) for o in (observed if type(observed) is list else [observed])]
            ):
                text = said if said.startswith((f"{name} ", f"{name}'")) else f"{name}: {said}"
                yield Note(
                    line=line, kind="fact", text=text, bare=said, about=name, fields=dict(source)
                )


JSON_READER = Reader("memories in JSON or JSON Lines", recognise_json, PATTERNS)
TABLE_READER = Reader("a SQLite table of facts", recognise_table, ("memory_store.db",))

"""Contacts in JSON or JSON Lines, whose keys and types may drift from record to record."""

import json
from collections.abc import Iterator
from typing import Any

from ..core.text.jsonable import to_jsonable
from . import values
from .columns import Columns
from .evidence import is_json_contact_list, may_hold_people
from .headers import field_of, is_about_people
from .json_records import PATTERNS, json_records
from .reader import File, Reader
from .records import Options, Record, Skipped, Source, Talk, listed

_TYPES = ("email_sent", "email_received", "meeting", "call", "message")
_WRAPPED = ("value", "email", "address", "number", "name")


def recognise(file: File) -> Source | None:
    options = file.options
    if not (options.is_named or may_hold_people(file)):
        return None
    text = file.text
    if (items := json_records(text, options)) is None:
        return None
    name = "jsonl" if text.lstrip().startswith("{") and "\n{" in text.strip() else "json"
    rows = [(line, item, list(_cells(item, options))) for line, item in items]
    columns = Columns((cell for _, _, cells in rows for cell in cells), options)
    if not is_about_people(columns.fields.values()):
        return None
    records: list[Record] = []
    for line, item, cells in rows:
        if not isinstance(item, dict) or not item:
            records.append(
                Skipped(line=line, reason="empty" if item == {} else "not a JSON object")
            )
            continue
        talks, warnings = _talks(item.get("interactions"), options)
        records.append(columns.person(line, cells, talks))
        records[-1].warnings += warnings
    is_wrapped = name == "json" and text.lstrip().startswith("{")
    if not (
        options.is_named or is_json_contact_list(file, is_wrapped, columns.described(), records)
    ):
        return None
    return Source("contacts", name, listed(records), columns=columns.described())


def _cells(
    item: Any, options: Options, prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, str]]:
    """Flatten a JSON object into pairs of a header and a text, like a row of a table."""
    for key, value in item.items() if isinstance(item, dict) else ():
        header = to_jsonable(f"{prefix} {key}".strip())
        if header == "interactions":
            continue
        for number, one in enumerate(value if isinstance(value, list) else [value], 1):
            if isinstance(one, dict) and field_of(header, options) in ("emails", "phones", "tags"):
                inner = [one[name] for name in _WRAPPED if name in one][:1] or one.values()
                yield from ((header, to_jsonable(str(text))) for text in inner if text)
            elif isinstance(one, dict) and depth < 3:
                # Numbered, so that the parts of two addresses are not mixed.
                within = header if number == 1 else f"{header} {number}"
                yield from _cells(one, options, within, depth + 1)
            elif one is not None:
                text = one.replace("\0", "") if isinstance(one, str) else json.dumps(one)
                yield header, to_jsonable(text)


def _talks(items: Any, options: Options) -> tuple[list[Talk], list[str]]:
    """Return the interactions in a contact's list, and warnings for those with a bad date."""
    talks, warnings = [], []
    for item in items if isinstance(items, list) else ():
        said = (
            {k: values.clean(to_jsonable(str(v))) for k, v in item.items() if v}
            if type(item) is dict
            else {}
        )
        when = next((said[k] for k in ("occurred_at", "date", "at", "timestamp") if k in said), "")
        kind = said.get("type", "").lower()
        try:
            at = values.read_time(when, options)
        except ValueError as problem:
            warnings.append(f"an interaction was left out: {problem}")
            continue
        summary = said.get("summary") or said.get("notes") or said.get("note")
        subject = said.get("subject") or (None if kind in _TYPES else kind or None)
        talks.append(Talk(at, kind if kind in _TYPES else "message", subject, summary))
    return talks, warnings


READER = Reader("contacts in JSON or JSON Lines", recognise, PATTERNS)

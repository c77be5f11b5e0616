"""Contacts in JSON or JSON Lines, whose keys and types may drift from record to record."""

import json
import json.decoder
import json.scanner
import re
from bisect import bisect
from collections.abc import Iterator
from typing import Any

from ..core.errors import InvalidInput
from ..core.plain import plain
from . import values
from .columns import Columns
from .headers import field_of, is_about_people
from .records import Options, Record, Skipped, Source, Talk, listed

_TYPES = ("email_sent", "email_received", "meeting", "call", "message")
_WRAPPED = ("value", "email", "address", "number")


def json_records(text: str, options: Options) -> list[tuple[int, Any]] | None:
    """The records of a JSON document or of JSON Lines, each with its line; None for other text."""
    # No JSON string runs over a line, so one that starts like this is a comment.
    text = re.sub(r"(?m)^[ \t]*(//|#).*", "", text)
    # A table may start with a bracket too, in a title or a header.
    if not re.match(r'\s*(\{|\[\s*([\[\]{"]|null|$))', text):
        return None
    try:
        return _document(text, options)
    except (ValueError, RecursionError) as error:
        items = [(n, _line(line)) for n, line in _filled_lines(text)]
        if (
            not isinstance(items[0][1], dict)
            and sum(type(i) is dict for _, i in items) < len(items) / 2
        ):
            raise InvalidInput(
                f"The JSON cannot be read: {error}.", hint="Mend it there."
            ) from None
        return items


def recognise(text: str, options: Options) -> Source | None:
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
    return Source("contacts", name, listed(records), columns=columns.described())


def _filled_lines(text: str) -> Iterator[tuple[int, str]]:
    return ((number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _line(line: str) -> Any:
    try:
        return json.loads(re.sub(r",\s*(\}?)\s*$", r"\1", line))
    except (ValueError, RecursionError):
        return None


def _document(text: str, options: Options) -> list[tuple[int, Any]]:
    """The records of one JSON value, each with the line on which it starts."""
    starts: dict[int, int] = {}
    decoder: Any = json.JSONDecoder(strict=False)

    def parse_object(position: tuple[str, int], *rest: Any) -> Any:
        found, end = json.decoder.JSONObject(position, *rest)  # type: ignore[attr-defined]
        starts[id(found)] = position[1]
        return found, end

    decoder.parse_object = parse_object
    decoder.scan_once = json.scanner.py_make_scanner(decoder)  # type: ignore[attr-defined]
    newlines = [offset for offset, character in enumerate(text) if character == "\n"]
    return [
        (bisect(newlines, starts.get(id(item), 0) - 1) + 1, item)
        for item in _records(decoder.decode(text), options)
    ]


def _records(document: Any, options: Options) -> list[Any]:
    if not isinstance(document, dict):
        return list(document)
    # A graph of memories, and mem0's reply, which may have a longer list of relations beside it.
    for keys in (("entities", "relations"), ("results",), ("memories",), ("facts",)):
        if all(isinstance(document.get(key), list) for key in keys) and not (
            is_about_people(field_of(key, options) for key in document)
            or {"contacts", "people"} & document.keys()
        ):
            return [item for key in keys for item in document[key]]
    lists = [
        value
        for key, value in document.items()
        if isinstance(value, list) and key != "interactions" and not field_of(key, options)
        and any(isinstance(item, dict) for item in value)
    ]  # fmt: skip
    is_person = is_about_people(field_of(key, options) for key in document)
    if lists and not (is_person and {"contacts", "people"}.isdisjoint(document)):
        return max(lists, key=len)
    nested = [value for value in document.values() if isinstance(value, dict)]
    if nested and not is_person:
        return _records(nested[0], options) if len(nested) == 1 else nested
    return [document]


def _cells(
    item: Any, options: Options, prefix: str = "", depth: int = 0
) -> Iterator[tuple[str, str]]:
    for key, value in item.items() if isinstance(item, dict) else ():
        header = plain(f"{prefix} {key}".strip())
        if header == "interactions":
            continue
        for number, one in enumerate(value if isinstance(value, list) else [value], 1):
            if isinstance(one, dict) and field_of(header, options) in ("emails", "phones", "tags"):
                inner = [one[name] for name in (*_WRAPPED, "name") if name in one][
                    :1
                ] or one.values()
                yield from ((header, plain(str(text))) for text in inner if text)
            elif isinstance(one, dict) and depth < 3:
                # Numbered, so that the parts of two addresses are not mixed.
                within = header if number == 1 else f"{header} {number}"
                yield from _cells(one, options, within, depth + 1)
            elif one is not None:
                yield header, plain(one if isinstance(one, str) else json.dumps(one))


def _talks(items: Any, options: Options) -> tuple[list[Talk], list[str]]:
    talks, warnings = [], []
    for item in items if isinstance(items, list) else ():
        said = (
            {k: values.clean(plain(str(v))) for k, v in item.items() if v}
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

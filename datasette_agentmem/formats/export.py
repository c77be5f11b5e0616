"""Writing vCard, and CSV that is safe in a spreadsheet. Contacts import again unchanged."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from ..core.text.quoting import FORMULA
from .vcard import OWN_PROPERTIES

_COLUMNS = (
    *("name", "emails", "phones", "company", "title", "location", "address", "tags", "birthday"),
    *("relationship_strength", "keep_in_touch_days", "snoozed_until", "notes", "extra", "uid"),
)
_FOLD_BYTES = 74


def as_csv(contacts: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    # The mark is how Excel knows that it is UTF-8.
    yield "\ufeff" + _csv_row(_COLUMNS)
    for contact in contacts:
        yield _csv_row(_guarded(_text(contact, name)) for name in _COLUMNS)


def rows_as_csv(columns: list[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    yield "\ufeff" + _csv_row(columns)
    for row in rows:
        cells = (row[name] for name in columns)
        yield _csv_row(_guarded(c) if isinstance(c, str) else "" if c is None else c for c in cells)


def as_vcard(contacts: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    for contact in contacts:
        *given, family = map(_escaped, contact["name"].split())
        lines = ["BEGIN:VCARD", "VERSION:3.0", f"N:{family};{' '.join(given)};;;"]
        lines += [f"EMAIL;TYPE=INTERNET:{_escaped(email)}" for email in contact["emails"]]
        lines += [f"TEL:{_escaped(phone['original'])}" for phone in contact["phones"]]
        if contact["tags"]:
            lines.append("CATEGORIES:" + ",".join(map(_escaped, contact["tags"])))
        if contact["address"] or contact["location"]:
            street, town = contact["address"] or "", contact["location"] or ""
            lines.append(f"ADR:;;{_escaped(street)};{'' if town in street else _escaped(town)};;;")
        standard = {"FN": "name", "ORG": "company", "TITLE": "title", "BDAY": "birthday"}
        for name, field in (standard | {"NOTE": "notes", "UID": "uid"} | OWN_PROPERTIES).items():
            if text := _text(contact, field):
                lines.append(f"{name}:{_escaped(text)}")
        yield "".join(map(_folded, [*lines, "END:VCARD"]))


def _text(contact: Mapping[str, Any], name: str) -> str:
    value = contact[name]
    if name == "phones":
        return " ::: ".join(phone["original"] for phone in value)
    if name == "extra":
        return json.dumps(value, ensure_ascii=False) if value else ""
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)


def _guarded(text: str) -> str:
    return f"'{text}" if re.match(FORMULA, text) else text


def _csv_row(cells: Iterable[str]) -> str:
    row = io.StringIO()
    # Every cell is quoted, so that one cannot be split where a spreadsheet expects semicolons.
    csv.writer(row, quoting=csv.QUOTE_ALL).writerow(cells)
    return row.getvalue()


def _escaped(text: str) -> str:
    return re.sub(r"\r\n?|\n", r"\\n", re.sub(r"([\\,;])", r"\\\1", text))


def _folded(line: str) -> str:
    pieces, size = [""], 0
    for character in line:
        width = len(character.encode())
        if size + width > _FOLD_BYTES:
            pieces, size = [*pieces, ""], 0
        pieces[-1] += character
        size += width
    return "\r\n ".join(pieces) + "\r\n"

"""Writing vCard, and CSV that is safe in a spreadsheet. Contacts import again unchanged."""

import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import Any

from ..core.text.quoting import FORMULA
from .vcard import STANDARD_PROPERTIES, own_property

#: This sets only the order of the first columns. A contact's other fields come after them.
_FIRST = "name emails phones company title location address tags birthday relationship_strength"
_FIRST += " keep_in_touch_days snoozed_until notes extra uid nickname deceased died_on"
_BOOKKEEPING = {"ok", "id", "agent", "created_at", "updated_at", "last_contacted_at"}


def as_csv(contacts: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    first = list(islice(rows := map(_texts, contacts), 1))
    return rows_as_csv(list(first[0]) if first else _FIRST.split(), chain(first, rows))


def rows_as_csv(columns: list[str], rows: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    # The byte order mark tells Excel that the file is UTF-8.
    yield "\ufeff" + _csv_row(columns)
    for row in rows:
        cells = (row[name] for name in columns)
        yield _csv_row(_guarded(c) if isinstance(c, str) else "" if c is None else c for c in cells)


def as_vcard(contacts: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    from icalendar import vText
    from icalendar.parser import Contentline

    def escaped(text: str) -> str:
        # vText reads the \N of C:\Notes as a line break, so backslashes are escaped separately.
        return r"\\".join(vText(part).to_ical().decode() for part in text.split("\\"))

    for contact in contacts:
        *given, family = map(escaped, contact["name"].split())
        lines = ["BEGIN:VCARD", "VERSION:3.0", f"N:{family};{' '.join(given)};;;"]
        lines += [f"EMAIL;TYPE=INTERNET:{escaped(email)}" for email in contact["emails"]]
        lines += [f"TEL:{escaped(phone['original'])}" for phone in contact["phones"]]
        if contact["tags"]:
            lines.append("CATEGORIES:" + ",".join(map(escaped, contact["tags"])))
        if contact["address"] or contact["location"]:
            street, town = contact["address"] or "", contact["location"] or ""
            lines.append(f"ADR:;;{escaped(street)};{'' if town in street else escaped(town)};;;")
        texts = _texts(contact)
        names = STANDARD_PROPERTIES | {
            field: own_property(field) for field in texts if field not in STANDARD_PROPERTIES
        }
        for field, name in names.items():
            if texts[field] and field not in ("emails", "phones", "tags"):
                lines.append(f"{name}:{escaped(texts[field])}")
        lines.append("END:VCARD")
        yield "".join(Contentline(line).to_ical().decode() + "\r\n" for line in lines)


def _texts(contact: Mapping[str, Any]) -> dict[str, str]:
    fields = dict.fromkeys(_FIRST.split()) | dict(contact)
    fields["phones"] = " ::: ".join(phone["original"] for phone in contact["phones"])
    return {name: _text(value) for name, value in fields.items() if name not in _BOOKKEEPING}


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else ""
    if isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False) if value else ""
    return ", ".join(value) if isinstance(value, list) else "" if value is None else str(value)


def _guarded(text: str) -> str:
    return f"'{text}" if re.match(FORMULA, text) else text


def _csv_row(cells: Iterable[str]) -> str:
    row = io.StringIO()
    # Every cell is quoted, so that one cannot be split where a spreadsheet expects semicolons.
    csv.writer(row, quoting=csv.QUOTE_ALL).writerow(cells)
    return row.getvalue()

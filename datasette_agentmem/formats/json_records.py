"""Finding the records in a JSON document or in JSON Lines, whatever they are wrapped in."""

import json
import json.decoder
import json.scanner
import re
from bisect import bisect
from typing import Any

from ..core.errors import InvalidInput
from .headers import field_of, is_about_people
from .lenient_json import parse
from .records import Options

PATTERNS = ("*.json", "*.jsonl", "*.ndjson")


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
        items = [
            (number, parse(re.sub(r",\s*(\}?)\s*$", r"\1", line)))
            for number, line in enumerate(text.split("\n"), 1)
            if line.strip()
        ]
        if (
            not isinstance(items[0][1], dict)
            and sum(type(i) is dict for _, i in items) < len(items) / 2
        ):
            raise InvalidInput(
                f"The JSON cannot be read: {error}.", hint="Fix the file at that position."
            ) from None
        return items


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
    is_person = is_about_people(field_of(key, options) for key in document)
    holds_people = bool({"contacts", "people"} & document.keys())
    # These are the wrappers of a memory graph and of mem0's reply, whose list of relations may be
    # longer than its records.
    for keys in (("entities", "relations"), ("results",), ("memories",), ("facts",)):
        if all(isinstance(document.get(key), list) for key in keys) and not (
            is_person or holds_people
        ):
            return [item for key in keys for item in document[key]]
    lists = [
        value
        for key, value in document.items()
        if isinstance(value, list) and key != "interactions" and not field_of(key, options)
        and any(isinstance(item, dict) for item in value)
    ]  # fmt: skip
    if lists and (holds_people or not is_person):
        return max(lists, key=len)
    nested = [value for value in document.values() if isinstance(value, dict)]
    if nested and not is_person:
        return _records(nested[0], options) if len(nested) == 1 else nested
    return [document]

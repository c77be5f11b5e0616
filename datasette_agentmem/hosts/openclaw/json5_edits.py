"""Changing one value in a JSON5 text while preserving its comments and layout.

The text must be valid. A new member is inserted at the start of its object or array, where it
cannot separate a comment from its line. Dropping that member restores the original text.
"""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import json5

#: The path to a value: names in objects, and indexes in arrays.
Keys = Sequence[str | int]

_COMMENT = r"//[^\n\r\u2028\u2029]*|/\*.*?\*/"
_TOKEN = re.compile(
    rf"""{_COMMENT}|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][{{}}:,]|[^][{{}}:,/\s\ufeff]+)""",
    re.DOTALL,
)
_REST_OF_LINE = re.compile(rf"(?>[ \t]|{_COMMENT})*+(?=(\r?\n))", re.DOTALL)


@dataclass
class _Value:
    start: int
    end: int
    members: list["_Member"] = field(default_factory=list)

    def member(self, key: str | int) -> "_Member | None":
        # If a key is duplicated, the last one takes effect.
        return next((one for one in reversed(self.members) if one.key == key), None)


@dataclass
class _Member:
    key: str | int
    start: int
    value: _Value
    comma: int | None = None


def put(text: str, keys: Keys, value: Any) -> str:
    """Return `text` with a value set, creating any missing parent objects."""
    at = _root(text)
    for depth, key in enumerate(keys):
        if (member := at.member(key)) is None:
            for name in reversed(keys[depth + 1 :]):
                value = {name: value}
            return _inserted(text, at, f"{json.dumps(key)}: ", value)
        at = member.value
    return text[: at.start] + json.dumps(value) + text[at.end :]


def prepend(text: str, keys: Keys, item: Any) -> str:
    return _inserted(text, _find(text, keys), "", item)


def drop(text: str, keys: Keys) -> str:
    container = _find(text, keys[:-1])
    if (member := container.member(keys[-1])) is None:
        return text
    before, after = text[: member.start], text[member.value.end :]
    if member.comma is not None:
        after = text[member.value.end : member.comma] + text[member.comma + 1 :]
    elif container.members[1:] and (comma := container.members[-2].comma):
        # Remove the comma that would be left trailing, so that plain JSON stays valid.
        before = before[:comma] + before[comma + 1 :]
    above = before.rstrip(" \t")
    if above.endswith("\n") and after.startswith(("\n", "\r\n")):
        return above[:-1].removesuffix("\r") + after
    return before + (after if member.comma is None else after.removeprefix(" "))


def _inserted(text: str, container: _Value, label: str, value: Any) -> str:
    comma = "," if container.members else ""
    if line := _REST_OF_LINE.match(text, container.start + 1):
        at = line.end()
        indent = _indent(text, container.start) + "  "
        if container.members:
            indent = _indent(text, container.members[0].start)
        lines = f"\n{label}{json.dumps(value, indent=2)}{comma}"
        return text[:at] + lines.replace("\n", line[1] + indent) + text[at:]
    at = container.members[0].start if container.members else container.start + 1
    return f"{text[:at]}{label}{json.dumps(value)}{comma and ', '}{text[at:]}"


def _indent(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _find(text: str, keys: Keys) -> _Value:
    at = _root(text)
    for key in keys:
        if (member := at.member(key)) is None:
            raise KeyError(key)
        at = member.value
    return at


def _root(text: str) -> _Value:
    tokens = (token for token in _TOKEN.finditer(text) if token[1])
    return _value(next(tokens), tokens)


def _value(first: re.Match[str], tokens: Iterator[re.Match[str]]) -> _Value:
    value = _Value(first.start(), first.end())
    if first[0] not in ("{", "["):
        return value
    while (token := next(tokens))[0] not in ("}", "]"):
        if token[0] == ",":
            value.members[-1].comma = token.start()
        elif first[0] == "[":
            value.members.append(_Member(len(value.members), token.start(), _value(token, tokens)))
        else:
            next(tokens)
            inner = _value(next(tokens), tokens)
            value.members.append(_Member(_name(token[0]), token.start(), inner))
    value.end = token.end()
    return value


def _name(written: str) -> str:
    if "\\" not in written:
        return written[1:-1] if written[0] in "\"'" else written
    (name,) = json5.loads(f"{{{written}: 0}}")
    return str(name)

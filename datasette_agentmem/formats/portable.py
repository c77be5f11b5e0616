"""The export file: one JSON object, whose `records` are written and read one at a time."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TextIO

from ..core.errors import InvalidInput
from .reader import File, Reader
from .records import Entry, Progress, Record, Source, unwatched

FORMAT, VERSION = "agentmem-export", 1
MAX_RECORD_CHARS = 64 * 2**20

# This is lenient, so that a reordered or wrapped export is not mistaken for a list of contacts.
_SIGNATURE = re.compile(
    rf'"format"\s*:\s*"{FORMAT}"|"records"\s*:\s*\[\s*\{{[^{{}}]*"record"\s*:\s*"home"'
)
_NOT_SPACE = re.compile(r"\S")
_CHUNK_CHARS = 2**18


def write(file: TextIO, records: Iterable[dict[str, Any]]) -> None:
    file.write(f'{{"format": "{FORMAT}", "version": {VERSION}, "records": [')
    for number, record in enumerate(records):
        file.write(",\n" if number else "\n")
        file.write(json.dumps(record, ensure_ascii=False))
    file.write("\n]}\n")


def recognise(found: File) -> Source | None:
    if not _SIGNATURE.search(found.head[:1000].decode("utf-8-sig", errors="replace")):
        return None

    def read(progress: Progress) -> Iterator[Record]:
        size = found.path.stat().st_size
        with found.path.open("rb") as raw, io.TextIOWrapper(raw, "utf-8-sig") as file:
            try:
                yield from _entries(_Reader(file, lambda: progress(raw.tell() / size)))
            except UnicodeDecodeError:
                raise _damaged("it is not UTF-8") from None

    # All of it is read once first, so that a file that was cut short imports nothing.
    count = sum(1 for _ in read(unwatched))
    return Source("export", FORMAT, read, {"records": count})


class _Reader:
    """Takes JSON values from a stream, holding little more than one in memory."""

    def __init__(self, file: TextIO, on_read: Callable[[], None]) -> None:
        self._file, self._on_read = file, on_read
        self._text, self._at = "", 0
        self._decode = json.JSONDecoder().raw_decode
        self._line, self._counted_to = 1, 0

    @property
    def line(self) -> int:
        self._line += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._line

    def take(self, marks: str) -> str:
        """Take the next character, which must be one of `marks`."""
        if not (mark := self.peek()) or mark not in marks:
            raise _damaged(f"line {self.line} should go on with {' or '.join(marks)}")
        self._at += 1
        return mark

    def peek(self) -> str:
        """Skip any white space, and return the next character without taking it."""
        while not (found := _NOT_SPACE.search(self._text, self._at)):
            self._at = len(self._text)
            if not self._fill():
                return ""
        self._at = found.start()
        return found[0]

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = self._decode(self._text, self._at)
            except (ValueError, RecursionError):
                end = None
            # A number at the very end of what has been read may have more digits to come.
            if end is not None and end < len(self._text):
                self._at = end
                return value
            if len(self._text) > MAX_RECORD_CHARS or not self._fill():
                raise _damaged(f"line {self.line} is not whole JSON")

    def _fill(self) -> bool:
        more = self._file.read(max(_CHUNK_CHARS, len(self._text) - self._at))
        self._line, self._counted_to = self.line, 0
        self._text, self._at = self._text[self._at :] + more, 0
        self._on_read()
        return bool(more)


def _entries(reader: _Reader) -> Iterator[Entry]:
    mark, version = reader.take("{"), None
    while mark != "}":
        name = reader.value()
        reader.take(":")
        if name == "records":
            mark = reader.take("[")
            if reader.peek() == "]":
                mark = reader.take("]")
            while mark != "]":
                reader.peek()
                yield Entry(line=reader.line, data=reader.value())
                mark = reader.take(",]")
        elif (value := reader.value()) != VERSION and name == "version":
            raise InvalidInput(
                f"This export is of version {value!r:.20}, and this release reads {VERSION}.",
                hint="Upgrade datasette-agentmem.",
            )
        else:
            version = value if name == "version" else version
        mark = reader.take(",}")
    if version is None or reader.peek():
        raise _damaged("something follows its end" if version else "it has no version")


def _damaged(why: str) -> InvalidInput:
    return InvalidInput(
        f"This export is damaged or cut short: {why}.",
        hint="Export it again. Nothing was imported.",
    )


READER = Reader("our own export", recognise, ("*.json",))

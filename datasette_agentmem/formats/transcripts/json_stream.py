"""Reading the objects of a JSON list one at a time, from a file of any size."""

import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TextIO

from ...core.errors import InvalidInput
from ..records import Progress

MAX_OBJECT_CHARS = 128 * 2**20

_CHUNK_CHARS = 2**16
_PAIR = r"\ud83d\ude00"
_HALF_A_PAIR = re.compile(r"\\(?:\\|ud[89ab]\w\w\\ud[c-f]\w\w|(ud[89a-f]\w\w))", re.IGNORECASE)
_DEPTHS = {"start_map": 1, "end_map": -1}


def objects(path: Path, encoding: str, progress: Progress, *, is_wrapped: bool) -> Iterator[Any]:
    """Yield the outermost objects, or with `is_wrapped` the objects inside the outermost one."""
    import ijson

    size, outside = path.stat().st_size or 1, int(is_wrapped)
    with path.open("rb") as raw, io.TextIOWrapper(raw, encoding) as text:
        file, builder, depth = _Utf8(text), ijson.ObjectBuilder(), 0
        try:
            # Not `ijson.items`, whose memory grows with the square of the nesting.
            for event, value in ijson.basic_parse(file, multiple_values=True):
                step = _DEPTHS.get(event, 0)
                if depth > outside or (depth + step) > outside:
                    builder.event(event, value)
                depth += step
                if step < 0 and depth == outside:
                    progress(raw.tell() / size)
                    yield builder.value
                    builder, file.held = ijson.ObjectBuilder(), 0
        except UnicodeError:
            raise InvalidInput(
                f"It is not text in {encoding}.", hint="Name its encoding, as in --encoding cp1252."
            ) from None
        except (ijson.JSONError, ArithmeticError, ValueError):
            raise InvalidInput(
                f"The JSON is damaged or cut short before byte {raw.tell():,}.",
                hint="Download it again. Importing it again adds only what is missing.",
            ) from None


class _Utf8:
    """A text file as UTF-8. Lone surrogates, which chats have and ijson refuses, are replaced."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        #: How much has been read since the last object ended.
        self.held = 0

    def read(self, size: int) -> bytes:
        # The parser scans an unfinished string again with every chunk, so chunks grow with it.
        chunks = [self._more(max(_CHUNK_CHARS, self.held // 8))] if size else [""]
        while "\\" in chunks[-1][-len(_PAIR) :]:
            chunks.append(self._more(256))
        text = _HALF_A_PAIR.sub(lambda found: r"\ufffd" if found[1] else found[0], "".join(chunks))
        return text.encode(errors="replace")

    def _more(self, size: int) -> str:
        if self.held > MAX_OBJECT_CHARS:
            raise InvalidInput(
                f"One conversation is longer than {MAX_OBJECT_CHARS:,} characters.",
                hint="Remove that conversation from the file, and import it again.",
            )
        self.held += len(text := self._file.read(size))
        return text

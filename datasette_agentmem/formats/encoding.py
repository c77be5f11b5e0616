"""Turning a file's bytes into text. Guessing by statistics garbles mostly-ASCII files."""

import codecs
import re
from contextlib import suppress

from ..core.errors import InvalidInput
from ..core.text.jsonable import to_jsonable

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, with every line ending as a newline, and the encoding that was used."""
    if re.match(rb"(\xef\xbb\xbf)?\s*BEGIN:V", data, re.IGNORECASE):
        data = _rejoined(data)
    encoding = encoding or _choose(data)
    try:
        text = data.decode(encoding, errors="replace")
    except (LookupError, UnicodeError):
        raise InvalidInput(f"{encoding!r} is not an encoding.", hint="Try cp1251.") from None
    text = re.sub(r"\r+\n?", "\n", text).replace("\ufeff", "").replace("\0", "")
    # Some encodings, such as UTF-7, can spell half of a surrogate pair.
    return text if encoding == "utf-8" else to_jsonable(text), encoding


def _rejoined(data: bytes) -> bytes:
    """Cards and calendars may fold a line in the middle of a UTF-8 character."""
    moved = re.sub(rb"(\r?\n[ \t])([\x80-\xbf]+)", rb"\2\1", data)
    return moved if moved != data and _choose(moved).startswith("utf-8") else data


def _choose(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:2000]
    if head.count(0) > len(head) / 4:
        return "utf-16-le" if head[1::2].count(0) > head[::2].count(0) else "utf-16-be"
    text = data.decode("utf-8", errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    # A few stray bytes do not make a UTF-8 file another kind.
    sound = len(text) - len(text.encode("ascii", errors="ignore")) - broken
    if broken <= sound:
        return "utf-8"
    # A version 2.1 vCard names its encoding on each line that needs it.
    if named := re.search(rb";CHARSET=(?!utf)([\w-]+)[^\n]*[\x80-\xff]", data, re.IGNORECASE):
        with suppress(LookupError, UnicodeError):
            b"\xff".decode(named[1].decode(), errors="replace")
            return named[1].decode().lower()
    return "cp1252"

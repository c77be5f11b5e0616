"""Turning a file's bytes into text. Guessing by statistics garbles mostly-ASCII files."""

import codecs
import re

from ..core.errors import InvalidInput

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, with every line ending as a newline, and the encoding that was used."""
    encoding = encoding or _choose(data)
    try:
        text = data.decode(encoding, errors="replace")
    except LookupError:
        raise InvalidInput(f"{encoding!r} is not an encoding.", hint="Try cp1251.") from None
    return re.sub(r"\r+\n?", "\n", text).replace("\ufeff", "").replace("\0", ""), encoding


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
    return "utf-8" if broken <= sound else "cp1252"

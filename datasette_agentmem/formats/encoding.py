"""Turning a file's bytes into text."""

import math
import re
from typing import Any

from ..core.errors import InvalidInput
from ..core.text.jsonable import to_jsonable

# Left to choose among all encodings, the library garbles cp1252 that is mostly ASCII.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
# Three or more bytes beyond ASCII, with no ASCII letter on either side.
_FOREIGN_WORD = re.compile(rb"[\x80-\xff](?<![A-Za-z\x80-\xff].)[\x80-\xff]{2,}+(?![A-Za-z])")


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Return the text, with line endings normalised to newlines, and the encoding used."""
    if encoding:
        try:
            # Some encodings, such as UTF-7, can spell half of a surrogate pair.
            text = to_jsonable(data.decode(encoding, errors="replace").replace("\0", ""))
        except (LookupError, UnicodeError):
            raise InvalidInput(f"{encoding!r} is not an encoding.", hint="Try cp1251.") from None
    else:
        from charset_normalizer import from_bytes

        # With a threshold, short tables and lists of names are rejected as a mess.
        matches = from_bytes(
            data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False
        )
        # The library lists equally good encodings as submatches of the first.
        candidates = (one for match in matches for one in (match, *match.submatch))
        if (match := next(filter(_is_believable, candidates), None)) is None:
            raise InvalidInput(
                "This is damaged, or is not text in UTF-8, UTF-16 or cp1252.",
                hint="Name its encoding, as in --encoding cp1251. "
                "With --encoding utf-8, a stray byte is read as \ufffd.",
            )
        text, encoding = str(match).replace("\0", ""), match.encoding.replace("_", "-")
        encoding += "-sig" if match.bom and encoding == "utf-8" else ""
    return re.sub(r"\r+\n?", "\n", text).replace("\ufeff", ""), encoding


def is_mostly_utf8(data: bytes) -> bool:
    """Return whether valid non-ASCII UTF-8 characters are at least as many as invalid bytes."""
    sound = data.decode(errors="ignore")
    return len(sound) - len(sound.encode("ascii", "ignore")) >= len(data) - len(sound.encode())


def _is_believable(match: Any) -> bool:
    """Reject implausible matches, since almost any bytes decode as cp1252 or UTF-16."""
    data: bytes = match.raw
    if match.encoding not in ("utf_8", "cp1252"):
        return bool(match.bom or re.search(r"^[ -~]|[\n ]", str(match)))
    if data[:2] in (b"\xff\xfe", b"\xfe\xff") or data[:2000].count(0) > len(data[:2000]) / 4:
        return False
    if match.encoding == "utf_8":
        return True
    # Words made only of accented letters, and of many different ones, are in another script.
    letters = {byte for byte in set(b"".join(_FOREIGN_WORD.findall(data))) if byte >= 0xC0}
    return len(letters) < 8 and not is_mostly_utf8(data)

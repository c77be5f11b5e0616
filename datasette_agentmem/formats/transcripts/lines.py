"""Reading JSON Lines from where the last read ended, in a file that may still be written to."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from ...core.errors import InvalidInput
from ..lenient_json import parse
from ..records import Progress

MAX_LINE_BYTES = 32 * 2**20
PATTERNS = ("*.jsonl", "*.jsonl.zst", "*.jsonl.reset.*")
ZSTD = b"\x28\xb5\x2f\xfd"

_MARK_BYTES = 512


@contextmanager
def unpacked(raw: IO[bytes]) -> Iterator[IO[bytes]]:
    """Yield the file from its current position, decompressing it if it is zstd."""
    start = raw.tell()
    is_packed = raw.read(len(ZSTD)) == ZSTD
    raw.seek(start)
    if not is_packed:
        yield raw
        return
    import zstandard

    reader = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True, closefd=False)
    try:
        yield io.BufferedReader(reader)
    except zstandard.ZstdError as error:
        raise InvalidInput(f"It is damaged: {error}.", hint="Use another copy.") from error


def first_objects(path: Path, head: bytes) -> Iterator[dict[str, Any]]:
    """Yield the objects on a file's first lines, which show what program wrote it."""
    if not (head.startswith(ZSTD) or re.match(rb"(\xef\xbb\xbf)?\s*\{", head)):
        return
    with path.open("rb") as raw, unpacked(raw) as file:
        for _ in range(50):
            if isinstance(found := parse(file.readline(MAX_LINE_BYTES)), dict):
                yield found


def read_lines(path: Path, state: dict[str, Any], progress: Progress) -> Iterator[tuple[int, Any]]:
    """Yield each new line's number and value (None if it is not JSON), and update `state`."""
    size = path.stat().st_size or 1
    with path.open("rb") as raw, unpacked(raw) as file:
        # A file that has been rewritten is read again from its start.
        if file is not raw or state.get("mark") != _fingerprint(raw, state.get("offset", 0)):
            state.update(offset=0, line=0)
        raw.seek(state["offset"])
        while data := file.readline(MAX_LINE_BYTES):
            value, length, is_blank = parse(data), len(data), data.isspace()
            while len(data) == MAX_LINE_BYTES and not data.endswith(b"\n"):
                length += len(data := file.readline(MAX_LINE_BYTES))
            is_ended = data.endswith(b"\n")
            if value is None and not is_ended:
                break
            if not is_blank:
                progress(raw.tell() / size)
                yield state["line"] + 1, value
            state["offset"] += length
            state["line"] += is_ended
        state["mark"] = _fingerprint(raw, state["offset"])


def _fingerprint(file: IO[bytes], offset: int) -> str:
    """Hash the start of a file and the bytes before `offset`, to detect that it was rewritten."""
    digest = hashlib.blake2b(digest_size=8)
    for start in (0, max(0, offset - _MARK_BYTES)):
        file.seek(start)
        digest.update(file.read(min(offset, _MARK_BYTES)))
    return digest.hexdigest()

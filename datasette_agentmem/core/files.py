"""Writing a file so that it has its name only once it is whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import StorageError

PARTIAL = ".agentmem-partial-"


@contextmanager
def published(path: Path) -> Iterator[Path]:
    """A private file, in a folder of its own beside `path`, that takes its place on success."""
    try:
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=PARTIAL) as folder:
            draft = Path(folder, "draft")
            draft.touch(0o600)
            yield draft
            flush(draft)
            draft.replace(path)
        with suppress(OSError):
            flush(path.parent)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path}: {error.strerror}.",
            hint="Check that its folder exists, and has room. Nothing was changed.",
        ) from error


def flush(path: Path) -> None:
    """Make a file, or a folder's list of names, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)

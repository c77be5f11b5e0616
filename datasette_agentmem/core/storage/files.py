"""Finding bundled files, and writing files atomically."""

import fcntl
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from ..errors import StorageError
from . import locks

PARTIAL = ".agentmem-partial-"

_ABANDONED_SECONDS = 600


@contextmanager
def workspace(parent: Path) -> Iterator[Path]:
    """A private, temporary folder. If its process is killed, a later `sweep` removes it."""
    sweep(parent)
    with tempfile.TemporaryDirectory(dir=parent, prefix=PARTIAL) as folder, ExitStack() as held:
        # Some network drives cannot lock a folder.
        with suppress(OSError):
            held.enter_context(locks.if_free(Path(folder)))
        yield Path(folder)


def sweep(parent: Path) -> None:
    """Remove abandoned temporary folders, which may contain data that has since been forgotten."""
    for left in parent.glob(f"{PARTIAL}*"):
        with suppress(OSError):
            if left.stat().st_mtime < time.time() - _ABANDONED_SECONDS:
                with locks.if_free(left) as free:
                    if free:
                        shutil.rmtree(left)


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Yield a private temporary file, which replaces `path` if the block succeeds."""
    try:
        with workspace(path.parent) as folder:
            draft = folder / "draft"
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


def set_aside(path: Path) -> Path:
    """Rename a file so that later backups and pruning leave it alone."""
    return path.rename(path.with_name(f"kept-{path.stem}-{int(path.stat().st_mtime)}{path.suffix}"))


def flush(path: Path) -> None:
    """Make a file, or a folder's list of names, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
        # On macOS, fsync only reaches the drive's cache. F_FULLFSYNC goes further, but not every
        # file system supports it.
        if hasattr(fcntl, "F_FULLFSYNC"):
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def bundled(name: str) -> Path:
    """The path of `migrations` or `metadata.yml`, in a wheel or an editable install."""
    package = Path(__file__).parents[2]
    shipped = package / "bundled" / name
    return shipped if shipped.exists() else package.parent / name

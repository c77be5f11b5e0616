"""Editing a host's files, keeping a backup of each one that changes."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import TypedDict

from ..core.errors import InvalidInput
from ..core.storage.files import atomic_write


class Written(TypedDict):
    path: str
    changed: bool
    backup: str | None


@contextmanager
def reading(
    host: str,
    path: Path,
    *errors: type[Exception],
    fix: str = "Correct the file, and run this again.",
) -> Iterator[None]:
    """Turn a failure to read or parse a host's file into an `InvalidInput` that names the file."""
    errors += (OSError, ValueError, TypeError)
    try:
        yield
    except errors as error:
        raise InvalidInput(
            f"{path} cannot be read as {host}'s settings: {error}.",
            hint=f"Nothing was changed. {fix}",
        ) from error


def unchanged(path: Path) -> Written:
    return {"path": str(path), "changed": False, "backup": None}


def write(path: Path, text: str) -> Written:
    """Replace a file's text atomically, after making a numbered backup, unless it is unchanged."""
    # Follow symlinks, because people often keep these files in a dotfiles repository.
    real, backup = path.resolve(), None
    if real.exists():
        if real.read_text(encoding="utf-8-sig", errors="replace") == text:
            return unchanged(path)
        names = (path.with_name(f"{path.name}.agentmem-{number}.bak") for number in count(1))
        backup = str(shutil.copy2(real, next(name for name in names if not name.exists())))
    real.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(real) as draft:
        draft.write_text(text, encoding="utf-8")
        if real.exists():
            shutil.copymode(real, draft)
    return {"path": str(path), "changed": True, "backup": backup}


def remove(path: Path) -> Written:
    """Delete a file that we installed, and its folder if that is then empty."""
    existed = path.exists()
    path.unlink(missing_ok=True)
    with suppress(OSError):
        path.parent.rmdir()
    return {"path": str(path), "changed": existed, "backup": None}

"""Changing a host's own files, with a copy of each as it was."""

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
    host: str, path: Path, *errors: type[Exception], fix: str = "Mend it, and run this again."
) -> Iterator[None]:
    """Turns a failure to make sense of a host's file into an error for the user."""
    errors += (OSError, ValueError, TypeError)
    try:
        yield
    except errors as error:
        raise InvalidInput(
            f"{path} cannot be read as {host}'s settings: {error}.",
            hint=f"Nothing was changed. {fix}",
        ) from error


def write(path: Path, text: str) -> Written:
    # Through a link, as people keep these files in a repository of their own.
    real, backup = path.resolve(), None
    if real.exists():
        if real.read_text(encoding="utf-8-sig", errors="replace") == text:
            return {"path": str(path), "changed": False, "backup": None}
        names = (path.with_name(f"{path.name}.agentmem-{number}.bak") for number in count(1))
        backup = str(shutil.copy2(real, next(name for name in names if not name.exists())))
    real.parent.mkdir(parents=True, exist_ok=True)
    with atomic_write(real) as draft:
        draft.write_text(text, encoding="utf-8")
        if real.exists():
            shutil.copymode(real, draft)
    return {"path": str(path), "changed": True, "backup": backup}


def remove(path: Path) -> Written:
    """Delete a file of ours, and its folder if that leaves it empty."""
    existed = path.exists()
    path.unlink(missing_ok=True)
    with suppress(OSError):
        path.parent.rmdir()
    return {"path": str(path), "changed": existed, "backup": None}

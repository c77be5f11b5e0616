"""Finding the project of a note in Claude Code's `projects/<folder>/memory/`."""

import re
from contextlib import suppress
from pathlib import Path

from ...core.errors import InvalidInput
from ...core.text.jsonable import to_jsonable
from .lines import first_objects
from .projects import project_of


def project_of_note(path: Path) -> str | None:
    """Return the project of a note in Claude Code's memory folder, or None for any other note.

    If the working folder cannot be found, Claude Code's encoded name for it is used. That still
    keeps the note out of other projects' briefings.
    """
    memory = next((one for one in path.absolute().parents[:3] if one.name == "memory"), None)
    if memory is None:
        return None
    folder = memory.parent
    is_encoded = re.fullmatch(r"(-|[A-Za-z]--)[A-Za-z0-9-]*", folder.name)
    if not (is_encoded or folder.parent.name == "projects"):
        return None
    if (working := _from_transcripts(folder)) or not is_encoded:
        return project_of(working)
    # Transcripts are deleted after a month, and the notes stay.
    working = _on_disk(Path("/"), folder.name)
    return project_of(working) if working else str(to_jsonable(folder.name))


def _encoded(folder: str) -> str:
    return re.sub(r"[^A-Za-z0-9]", "-", folder)


def _from_transcripts(folder: Path) -> str | None:
    """Return the working folder in these transcripts, preferring one that matches `folder`."""
    elsewhere = None
    for path in sorted(folder.glob("*.jsonl")):
        with suppress(OSError, InvalidInput):
            for line in first_objects(path, b"{"):
                if isinstance(cwd := line.get("cwd"), str) and "sessionId" in line:
                    if _encoded(cwd) == folder.name:
                        return cwd
                    elsewhere = elsewhere or cwd
                    break
    return elsewhere


def _on_disk(above: Path, rest: str) -> str | None:
    """Find the folder that an encoded name stands for. Each dash could be a slash, dot or dash."""
    if rest in ("", "-"):
        return str(above)
    with suppress(OSError):
        for child in sorted(above.iterdir()):
            name = f"-{_encoded(child.name)}"
            is_on_the_way = f"{rest}-".startswith(f"{name}-") and child.is_dir()
            if is_on_the_way and (found := _on_disk(child, rest.removeprefix(name))):
                return found
    return None

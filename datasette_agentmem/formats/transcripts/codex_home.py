"""The folder that Codex keeps its rollouts in, and what else it has there."""

import glob
from contextlib import suppress
from functools import lru_cache
from itertools import chain
from pathlib import Path

from ...core.operations.inputs import MAX_LINE_CHARS
from ..records import unwatched
from .lines import read_lines
from .speech import label

#: Holds checkouts of the person's own repositories, which are not Codex's files.
WORKTREES = "worktrees"

_FOLDERS = ("sessions/*/*/*", "archived_sessions", "sessions")
_OWN_FILES = ("auth.json", "config.toml", "history.jsonl", "session_index.jsonl")


def is_in_home(path: Path) -> bool:
    for folder in path.absolute().parents:
        if folder.name == WORKTREES:
            break
        with suppress(OSError):
            if folder.name == ".codex" or (
                any((folder / name).exists() for name in _OWN_FILES)
                and any(any(folder.glob(f"{inner}/rollout-*")) for inner in _FOLDERS)
            ):
                return True
    return False


def rollout_of(session: str, near: Path) -> Path | None:
    """Find another session's rollout, in the same folder as `near` or in the same Codex home."""
    name = f"rollout-*-{glob.escape(Path(session).name)}.jsonl*"
    home = _home_of(near)
    elsewhere = (home.glob(f"{inner}/{name}") for inner in _FOLDERS) if home else ()
    return next(chain(near.parent.glob(name), chain.from_iterable(elsewhere)), None)


def title_of(session: str, rollout: Path) -> str | None:
    with suppress(OSError):
        if home := _home_of(rollout):
            index = home / "session_index.jsonl"
            return _titles(index, index.stat().st_size, index.stat().st_mtime_ns).get(session)
    return None


def _home_of(rollout: Path) -> Path | None:
    above = rollout.absolute().parents[:4]
    return next((folder.parent for folder in above if folder.name in _FOLDERS), None)


@lru_cache(maxsize=1)
def _titles(index: Path, *version: int) -> dict[str | None, str | None]:
    """Return the title of each session. A renamed session has several lines, and the last wins."""
    return {
        label(line.get("id")): label(line.get("thread_name"), MAX_LINE_CHARS)
        for _, line in read_lines(index, {}, unwatched)
        if isinstance(line, dict)
    }

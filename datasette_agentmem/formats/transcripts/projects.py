"""Naming the project that a working folder belongs to."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from ...core.text.jsonable import to_jsonable

#: Where agents make worktrees inside a repository. They are often gone by the time of an import.
_WORKTREE = re.compile(r"/(?:\.claude/worktrees|\.worktrees)/.*")
_HOME = re.compile(r"/root|(?:\w:|/mnt/\w|/var|/usr)?/(?:home|Users)/[^/]+")
_LINK = re.compile(r"gitdir: (.*?)(?:/\.git|/\.bare|\.git)/worktrees/[^/]+\s*")


def project_of(folder: Any) -> str | None:
    """Return the name of a folder's Git repository, or else the folder's own name.

    A home folder or an agent's workspace is not a project, and gives None.
    """
    given = _WORKTREE.sub("", folder.replace("\\", "/") if isinstance(folder, str) else "")
    path = PurePosixPath(given)
    with suppress(OSError, ValueError):
        path = _repository(path) or path
    return None if _is_home(path) or _is_workspace(path) else to_jsonable(path.name) or None


def _repository(folder: PurePosixPath) -> PurePosixPath | None:
    """Return the main checkout of the repository that contains a folder on this machine."""
    for parent in (folder, *folder.parents) if folder.is_absolute() else ():
        # A repository of dotfiles does not make one project of everything in a home.
        if _is_home(parent):
            break
        if (git := Path(parent, ".git")).is_file():
            link = _LINK.fullmatch(git.read_text(encoding="utf-8", errors="replace"))
            return PurePosixPath(Path(parent, link[1]).resolve()) if link else parent
        if git.is_dir():
            return parent
    return None


def _is_home(path: PurePosixPath) -> bool:
    return bool(_HOME.fullmatch(str(path))) or str(path) == str(Path.home())


def _is_workspace(path: PurePosixPath) -> bool:
    """Return whether a folder is an agent's workspace, such as ~/.openclaw/workspace-family."""
    is_in_a_host = path.parent.name.startswith(".") and path.name.startswith("workspace-")
    return is_in_a_host or path.name == "workspace"

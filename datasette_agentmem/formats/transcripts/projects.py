"""Naming the project that a working folder belongs to."""

from pathlib import PurePosixPath
from typing import Any

from ...core.text.jsonable import to_jsonable


def project_of(folder: Any) -> str | None:
    """The name of a working folder, unless it is just someone's home or the agent's own."""
    path = PurePosixPath(folder.replace("\\", "/") if isinstance(folder, str) else "")
    is_home = path.parent.name in ("home", "Users") or path.name == "root"
    return None if is_home or path.name.startswith("workspace") else to_jsonable(path.name) or None

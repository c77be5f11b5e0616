"""Recent commits in the owner's repositories."""

import os
import subprocess
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from ..core.storage.store import Store
from ..core.text.jsonable import to_jsonable
from ..core.text.times import format_utc, shift

RECENT_DAYS = 14
MAX_COMMITS = 300


@dataclass(frozen=True, order=True)
class Commit:
    occurred_at: str
    sha: str
    repository: str
    message: str


def recent_commits(store: Store) -> tuple[list[Commit], list[str]]:
    """Return recent commits on all branches, oldest first, and a list of warnings."""
    commits, problems = {}, []
    since = shift(format_utc(store.now()), days=-RECENT_DAYS)
    options = ["--branches", "--no-merges", "--no-show-signature", f"--since={since}"]
    options += [f"--max-count={MAX_COMMITS}", "-z", "--format=%H %ct %B"]
    # Inside a git hook, the GIT_ variables would point git at the hook's repository.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    for setting in store.settings.repositories:
        path = store.home / Path(setting).expanduser()
        command = ["git", "-C", str(path), "log", *options]
        try:
            done = subprocess.run(command, capture_output=True, check=True, timeout=10, env=env)
        except (OSError, subprocess.SubprocessError):
            problems.append(f"The repository {path.name} cannot be read with git.")
            continue
        for entry in filter(None, done.stdout.decode(errors="replace").split("\0")):
            sha, seconds, message = entry.split(" ", 2)
            at = format_utc(datetime.fromtimestamp(min(int(seconds), 2**32), UTC))
            commits[sha] = Commit(at, sha[:12], path.name, to_jsonable(message.strip()))
    return sorted(commits.values()), problems

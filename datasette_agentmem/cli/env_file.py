"""Loading API keys into the environment from a file, as systemd's EnvironmentFile= does."""

import os
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

DEFAULT_ENV_FILE = "~/.config/agentmem/keys.env"


def load_env_file(path: Path) -> Iterator[str]:
    """Set the file's variables, and yield a message for each problem. No message has a value."""
    try:
        lines = path.read_text(encoding="utf-8-sig").splitlines()
        is_shared = path.stat().st_mode & 0o077
    except (OSError, UnicodeDecodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "It is not UTF-8 text"
        yield f"No keys were read from {path}: {reason}."
        return
    if is_shared:
        yield f"Other users can read {path}. Run: chmod 600 {shlex.quote(str(path))}"
    for number, line in enumerate(map(str.strip, lines), 1):
        if found := re.fullmatch(r"([A-Za-z_]\w*)\s*=\s*([\"']?)([^\0]*)\2", line, re.ASCII):
            os.environ[found[1]] = found[3]
        elif line and not line.startswith(("#", ";")):
            yield f"Line {number} of {path} was left out. Write it as NAME=value."

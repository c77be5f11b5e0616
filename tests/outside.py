"""Other people's programs for the slow tier, each pinned, in an environment of its own.

They are installed once, under build/outside, with the settings that pip and npm had before a test
changed HOME.
"""

import fcntl
import hashlib
import os
import subprocess
import sys
from pathlib import Path

FOLDER = Path(
    os.environ.get("AGENTMEM_TEST_OUTSIDE") or Path(__file__).parents[1] / "build/outside"
)
_ENV = dict(os.environ)


def from_pypi(*requirements):
    """The bin folder of a virtual environment that has these."""
    folder = _folder(requirements)
    venv = [sys.executable, "-m", "venv", folder]
    _install(folder, venv, [folder / "bin/pip", "install", "--quiet", *requirements])
    return folder / "bin"


def from_npm(*packages):
    """The folder of these packages' programs."""
    folder = _folder(packages)
    _install(folder, ["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, *packages])
    return folder / "node_modules/.bin"


def _folder(names):
    return FOLDER / hashlib.sha256(repr([sys.version_info[:2], names]).encode()).hexdigest()[:12]


def _install(folder, *commands):
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "installed").open("a+") as mark:
        fcntl.flock(mark, fcntl.LOCK_EX)
        if not Path(mark.name).stat().st_size:
            for command in commands:
                done = subprocess.run(command, env=_ENV, capture_output=True, text=True)
                assert done.returncode == 0, done.stderr
            mark.write("yes")

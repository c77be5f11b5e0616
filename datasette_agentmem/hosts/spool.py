"""A queue of transcripts on disk, so that a hook can return before they are sent."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from .configuration import Target


class Entry(NamedTuple):
    """A request to send one transcript."""

    transcript: Path
    #: Whether the session has ended, and so can be summarised. It may still be resumed later.
    is_ended: bool = True
    #: Skip records older than this. It is used when one database has all of a host's history.
    since: str | None = None

    @classmethod
    def read(cls, path: Path) -> "Entry":
        transcript, *rest = path.read_bytes().split(b"\0")
        return cls(Path(os.fsdecode(transcript)), *(json.loads(rest[0]) if rest else ()))


def folder_of(target: Target) -> Path:
    """Return the spool folder for this store and agent, creating it if necessary."""
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
    name = hashlib.sha256(json.dumps(target.env).encode()).hexdigest()[:12]
    (folder := state / "agentmem" / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def queue(target: Target, entry: Entry) -> None:
    draft = folder_of(target) / f"{os.urandom(8).hex()}.draft"
    transcript = os.fsencode(entry.transcript.expanduser().absolute())
    draft.write_bytes(b"\0".join([transcript, json.dumps(entry[1:]).encode()]))
    draft.rename(draft.with_suffix(".todo"))


def send_later(target: Target) -> None:
    """If anything is queued, send it from a detached process that can outlive the host."""
    if any((folder := folder_of(target)).glob("*.todo")):
        where = ["--url", target.url] if target.url else ["--home", str(target.home)]
        agent = [] if target.url else ["--agent", target.agent]
        with (folder / "last-run.log").open("wb") as log:
            subprocess.Popen(
                [sys.executable, "-m", "datasette_agentmem", "hook", "send", *where, *agent],
                env=os.environ | target.env,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

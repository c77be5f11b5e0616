"""The transcripts that wait to be sent, so that no hook makes its host wait for them."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from .configuration import Target


class Note(NamedTuple):
    transcript: Path
    #: Whether the conversation is over, for now, and so can be summarised.
    is_ended: bool = True
    #: For a database with all of a host's history: what is older than this is left out.
    since: str | None = None

    @classmethod
    def read(cls, path: Path) -> "Note":
        transcript, *rest = path.read_bytes().split(b"\0")
        return cls(Path(os.fsdecode(transcript)), *(json.loads(rest[0]) if rest else ()))


def folder_of(target: Target) -> Path:
    """Each store and agent has its own."""
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
    name = hashlib.sha256(json.dumps(target.env).encode()).hexdigest()[:12]
    (folder := state / "agentmem" / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def queue(target: Target, note: Note) -> None:
    draft = folder_of(target) / f"{os.urandom(8).hex()}.draft"
    transcript = os.fsencode(note.transcript.expanduser().absolute())
    draft.write_bytes(b"\0".join([transcript, json.dumps(note[1:]).encode()]))
    draft.rename(draft.with_suffix(".todo"))


def send_later(target: Target) -> None:
    """Start a process that outlives the host, and shares none of its pipes."""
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

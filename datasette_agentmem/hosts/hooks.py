"""Claude Code's hooks: the briefing at the start, and at the end a note of what to read later."""

import hashlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..client import AgentMem
from .configuration import Target

#: Claude Code swaps more than 10,000 characters for a preview, and counts an emoji as two.
BRIEFING_CHARS = 8000
_MAX_UNITS = 9500


def briefing(client: AgentMem) -> dict[str, Any]:
    text = client.brief(max_chars=BRIEFING_CHARS)["text"]
    while len(text.encode("utf-16-le")) > 2 * _MAX_UNITS:
        text = text.rpartition("\n")[0]
    return {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": text}}


def spool(target: Target) -> Path:
    """Where transcripts wait to be sent. Each store and agent has its own."""
    state = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
    name = hashlib.sha256(json.dumps(target.env).encode()).hexdigest()[:12]
    (folder := state / "agentmem" / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def queue(target: Target, transcript: Path) -> None:
    draft = spool(target) / f"{os.urandom(8).hex()}.draft"
    draft.write_bytes(os.fsencode(transcript.expanduser().absolute()))
    draft.rename(draft.with_suffix(".todo"))


def send_later(target: Target) -> None:
    """Start a process that outlives the host, and shares none of its pipes."""
    if any(spool(target).glob("*.todo")):
        where = ["--url", target.url] if target.url else ["--home", str(target.home)]
        agent = [] if target.url else ["--agent", target.agent]
        with (spool(target) / "last-run.log").open("wb") as log:
            subprocess.Popen(
                [sys.executable, "-m", "datasette_agentmem", "hook", "send", *where, *agent],
                env=os.environ | target.env,
                cwd=spool(target),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

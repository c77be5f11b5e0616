"""The end of a conversation, which OpenClaw saves among its daily notes when it is reset."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from ...core.storage.zones import find_zone
from ...core.text.times import YEARS, format_utc
from ..lenient_json import parse
from ..records import Options, Record, Turn
from .speech import said, turns

_HEADER = re.compile(
    r"^# Session: (?P<time>\S+ [\d:]+) ?(?P<zone>\S*)\s*"
    r"(?P<fields>- \*\*Session (?:Key|ID)\*\*.*\n?(?:- \*\*[\w ]+\*\*.*\n?)*)"
    r"(?:\s*## Conversation Summary\s*(?:> Transcript content was unavailable.*)?)?",
    re.MULTILINE,
)
# A turn is a JSON string on one line. Older releases wrote it as it was, up to the next.
_TURN = re.compile(
    r'^(?P<speaker>user|assistant): (?:(?P<json>"(?:[^"\\\n]|\\.)*+")[ \t]*$'
    r"|(?P<raw>(?s:.*?))(?=^(?:user|assistant): |\Z))",
    re.MULTILINE,
)


@dataclass(kw_only=True)
class SavedTurn(Turn):
    """A copy of a turn, which may already have been imported from the host's own transcript."""


def take_sessions(text: str, name: str, options: Options) -> tuple[str, list[Record]]:
    """Split a daily note into its own text, with line numbers kept, and the saved turns."""
    headers = list(_HEADER.finditer(text))
    ends = [*(header.start() for header in headers), len(text)]
    notes, records = [text[: ends[0]]], list[Record]()
    for header, end in zip(headers, ends[1:], strict=True):
        named = re.search(r"Session ID\*\*: *(?!unknown\b)(\S+)", header["fields"])
        session, at = named[1] if named else name, _time(header, options)
        notes.append("\n" * header[0].count("\n"))
        position, line = header.end(), text.count("\n", 0, header.end()) + 1
        for turn in _TURN.finditer(text, position, end):
            notes += [text[position : turn.start()], "\n" * turn[0].count("\n")]
            line += notes[-2].count("\n")
            words = turn["raw"] if turn["json"] is None else parse(turn["json"]) or turn["json"]
            about = {"session": session, "speaker": turn["speaker"], "occurred_at": at}
            records += [
                SavedTurn(**vars(one)) if isinstance(one, Turn) else one
                for one in turns(said(words), source=f"{name}:{line}", line=line, **about)
            ]
            position, line = turn.end(), line + len(notes[-1])
        notes.append(text[position:end])
    return "".join(notes), records


def _time(header: re.Match[str], options: Options) -> str | None:
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(header["time"])).year in YEARS:
            zone = find_zone(header["zone"]) or options.zone
            return format_utc(min(moment.replace(tzinfo=zone), options.now))
    return None

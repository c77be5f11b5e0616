"""Claude Code's running cost totals, and the calls that each total adds to the one before.

Claude Code writes a `cost-state` line when it leaves a session, and reads it back when it resumes
or forks one. Everything here is computed from the files alone, so each call gets the same cost
whatever order the files are read in, and over however many imports.
"""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from ...core.errors import InvalidInput
from ..lenient_json import part, time_of
from ..records import Usage, unwatched
from .claude_calls import keep_calls
from .claude_shares import Totals, can_follow, shares, totals_of
from .lines import MAX_LINE_BYTES, first_objects, read_lines

COST_STATE = "cost-state"


@dataclass
class _Statement:
    """One `cost-state` line."""

    line: int
    #: The id of the turn before it, which is the same in a fork.
    after: str
    occurred_at: str | None
    #: When the running total started. It restarts if Claude Code could not read the last one back.
    started: Any
    totals: Totals
    #: When the session was resumed, in the transcript's own time format.
    resumed_at: str | None = None
    subagents: dict[str, Usage] = field(default_factory=dict)


@dataclass
class _Transcript:
    statements: list[_Statement] = field(default_factory=list)
    calls: dict[str, Usage] = field(default_factory=dict)
    #: The line of each turn, by its id.
    turns: dict[str, int] = field(default_factory=dict)
    #: The number of the last line that is marked as copied from a parent session.
    last_copied: int = 0
    #: A fork of a session that has been compacted begins with the summary.
    starts_midway: bool = False


def settled_calls(path: Path, lines: Collection[int]) -> Iterator[Usage]:
    """Yield the calls that the `cost-state` lines with these numbers cover, each with its cost."""
    own = _read(path)
    statements = _with_inherited(own, _relatives(path, own))
    wanted = [(s.after, s.totals) for s in own.statements if s.line in lines]
    start = 0
    for place, statement in enumerate(statements):
        span = range(start, statement.line)
        start = statement.line
        if (statement.after, statement.totals) not in wanted:
            continue
        calls = {name: call for name, call in own.calls.items() if call.line in span}
        covered = list((statement.subagents | calls).values())
        before = _continued(statement, statements[:place], covered)
        # Without the total that a fork began from, what is left over may be its parent's.
        is_whole = span.start >= own.last_copied
        rest = Usage(
            line=statement.line,
            call_id=f"after {statement.after}",
            model="",
            session_type="main",
            occurred_at=statement.occurred_at,
        )
        yield from shares(before, statement.totals, covered, rest if is_whole else None)


def _continued(statement: _Statement, earlier: list[_Statement], calls: list[Usage]) -> Totals:
    """Return the earlier totals that a statement continues from, or {} if it starts from zero."""
    for one in reversed(earlier):
        proof = [] if one.started == statement.started else calls
        if can_follow(one.totals, statement.totals, proof):
            return one.totals
    return {}


def _with_inherited(own: _Transcript, relatives: Iterator[_Transcript]) -> list[_Statement]:
    """Return a transcript's statements, plus related sessions' statements after shared turns."""
    found = list(own.statements)
    for theirs in (s for one in relatives for s in one.statements if s.after in own.turns):
        if same := [s for s in found if (s.after, s.totals) == (theirs.after, theirs.totals)]:
            same[0].subagents |= theirs.subagents
        else:
            theirs.line = own.turns[theirs.after] + 1
            found.append(theirs)
    return sorted(found, key=lambda statement: statement.line)


def _relatives(path: Path, own: _Transcript) -> Iterator[_Transcript]:
    """Yield the sessions in the same folder that contain this session's first turn."""
    first = next(iter(own.turns), "")
    for name, turn in _first_turns(path.parent, path.parent.stat().st_mtime_ns).items():
        with suppress(OSError, InvalidInput):
            other = path.with_name(name)
            if other != path and (turn == first or (own.starts_midway and _has(other, first))):
                yield _read(other)


@lru_cache(maxsize=1)
def _first_turns(folder: Path, version: int) -> dict[str, str | None]:
    """Return each transcript's first turn id. `version` is only there to invalidate the cache."""
    found = {}
    for path in filter(Path.is_file, sorted(folder.glob("*.jsonl"))):
        with suppress(OSError, InvalidInput):
            found[path.name] = next(filter(None, map(_turn_id, first_objects(path, b"{"))), None)
    return found


def _has(path: Path, turn: str) -> bool:
    wanted = json.dumps(turn).encode()
    with path.open("rb") as file:
        return any(wanted in line for line in iter(partial(file.readline, MAX_LINE_BYTES), b""))


def _turn_id(line: dict[str, Any]) -> str | None:
    turn = part(line, "forkedFrom").get("messageUuid") or line.get("uuid")
    return str(turn) if turn and line.get("type") in ("user", "assistant") else None


def _read(path: Path) -> _Transcript:
    found, after, latest = _Transcript(), path.stem, ""
    waiting: list[_Statement] = []
    for number, line in _objects(path):
        if line.get("type") == COST_STATE:
            at, totals = time_of(latest), totals_of(line)
            waiting.append(_Statement(number, after, at, line.get("startTime"), totals))
            found.statements.append(waiting[-1])
            continue
        if time_of(at := line.get("timestamp")):
            latest = max(latest, str(at))
            while waiting:
                waiting.pop().resumed_at = str(at)
        if turn := _turn_id(line):
            if not found.turns and line.get("isCompactSummary"):
                found.starts_midway, found.last_copied = True, number
            found.turns.setdefault(after := turn, number)
        origin = part(line, "forkedFrom").get("sessionId") or line.get("requestSessionId")
        if turn and origin and origin != line.get("sessionId"):
            found.last_copied = number
        keep_calls(found.calls, number, line, is_subagent=False)
    subagents = sorted(path.with_suffix("").glob("subagents/**/*.jsonl"))
    for subagent in (one for one in subagents if one.is_file()):
        _add_subagent(found, subagent)
    return found


def _add_subagent(parent: _Transcript, path: Path) -> None:
    """Add each of a subagent's calls to the statement that covers it.

    A subagent can keep working after the session's last turn, but not after the session is left.
    """
    for number, line in _objects(path):
        at = str(line.get("timestamp"))
        later = (s for s in parent.statements if s.resumed_at is None or at < s.resumed_at)
        # A side question replays one of its parent's replies.
        is_replay = str(part(line, "message").get("id")) in parent.calls
        if not is_replay and (statement := next(later, None)):
            keep_calls(statement.subagents, number, line, is_subagent=True)


def _objects(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    return ((n, line) for n, line in read_lines(path, {}, unwatched) if isinstance(line, dict))

"""Codex's rollouts: one file of JSON Lines for each session."""

from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from ...core.errors import InvalidInput
from ..lenient_json import part, time_of
from ..reader import File, Reader
from ..records import Ended, Progress, Record, Skipped, Source, Usage, listed, unwatched
from .codex_calls import Call, call_in
from .codex_home import WORKTREES, is_in_home, rollout_of, title_of
from .codex_speech import Speech, speech_in
from .lines import PATTERNS, first_objects, read_lines
from .projects import project_of
from .replays import digest
from .speech import label, turns

_LOCAL_PROVIDERS = ("oss", "ollama", "ollama-chat", "lmstudio")
_NOT_PEOPLE = {"subagent", "internal"}
_COPIED = "a copy of the session that this one was forked from"


def recognise(file: File) -> Source | None:
    is_prompts = False
    for number, line in enumerate(first_objects(file.path, file.head)):
        if _is_rollout(line, file.path):
            state = deepcopy(file.options.state)
            return Source("history", READER.name, partial(read, file.path, state), state=state)
        is_prompts |= line.keys() == {"session_id", "ts", "text"}
        if number:
            break
    if file.options.mapping or file.options.table:
        return None
    if is_prompts:
        reason = "Codex's list of typed prompts, which its rollouts also hold"
    elif is_in_home(file.path) and not file.options.is_named:
        reason = "one of Codex's own files; name it to import it"
    else:
        return None
    return Source("history", READER.name, listed([Skipped(line=1, reason=reason)]))


def _is_rollout(line: dict[str, Any], path: Path) -> bool:
    kinds = ("session_meta", "turn_context", "response_item", "event_msg")
    if line.get("type") in kinds and part(line, "payload"):
        return True
    return line.keys() == {"record_type"} or (_is_header(line) and path.name.startswith("rollout-"))


def _is_header(line: dict[str, Any]) -> bool:
    """The oldest rollouts have a bare header, and then bare items with no times."""
    return {"id", "timestamp"} <= line.keys() and "type" not in line


def read(path: Path, state: dict[str, Any], progress: Progress) -> Iterator[Record]:
    rollout = _Rollout(path, state)
    for number, line in read_lines(path, state, progress):
        if not isinstance(line, dict):
            yield Skipped(line=number, reason="not a JSON object")
        elif call := rollout.take(number, line):
            if call.mark in rollout.inherited() or rollout.is_before_own_work():
                yield Skipped(line=number, reason=_COPIED)
            elif not call.is_repeat:
                yield rollout.usage(number, call)
    about = rollout.about
    for one in rollout.said:
        if one.is_undone:
            yield Skipped(line=one.line, reason="a turn that was undone")
        elif one.mark in rollout.inherited():
            yield Skipped(line=one.line, reason=_COPIED)
        else:
            yield from turns(
                one.speech.text,
                source=one.source,
                key=f"{about.get('root', rollout.session)} {one.mark}",
                line=one.line,
                session=rollout.session,
                speaker=one.speech.speaker,
                occurred_at=one.at,
                project=about.get("project"),
            )
    yield Ended(session=rollout.session, title=title_of(rollout.session, path))


@dataclass
class _Said:
    speech: Speech
    line: int
    at: str | None
    source: str
    #: A digest of the conversation so far. It identifies a fork's copy, which has no id.
    mark: str
    is_undone: bool = False


class _Rollout:
    """The state of reading one rollout.

    `about` is saved for the next read, and contains no text.
    """

    def __init__(self, path: Path, state: dict[str, Any]) -> None:
        self._path, self._state = path, state
        self.about: dict[str, Any] = state.setdefault("about", {})
        self.said: list[_Said] = []
        self._inherited: frozenset[str] | None = None

    @property
    def session(self) -> str:
        return str(self.about.get("session") or label(self._path.name.partition(".")[0]))

    def take(self, number: int, line: dict[str, Any]) -> Call | None:
        """Process one line, and return the model call that it records, if any."""
        about = self.about
        if not self._state["offset"]:
            about.clear()
        payload = part(line, "payload") or line
        is_wrapper = line.get("type") in ("event_msg", "response_item")
        kind = label((payload if is_wrapper else line).get("type"))
        about["at"] = time_of(line.get("timestamp")) or about.get("at")
        if kind == "session_meta" or _is_header(line):
            self._begin(payload)
        elif type(line.get("ordinal")) is int and line["ordinal"] < about.get("first_own", 0):
            return None
        elif kind == "turn_context":
            about["model"] = label(payload.get("model")) or about.get("model")
        elif kind == "thread_rolled_back":
            self._undo(payload.get("num_turns"))
        elif speech := speech_in(kind, payload):
            self._add_speech(number, speech)
        return call_in(kind, payload, about)

    def _begin(self, meta: dict[str, Any]) -> None:
        """Read a session header. Only the first is this file's, as a fork copies its ancestors'."""
        about, session = self.about, label(meta.get("id"))
        source = part(meta, "source")
        parent = label(
            meta.get("forked_from_id")
            or meta.get("parent_thread_id")
            or part(part(source, "subagent"), "thread_spawn").get("parent_thread_id")
        )
        if "session" not in about:
            first_own = meta.get("subagent_history_start_ordinal")
            is_subagent = meta.get("thread_source") == "subagent" or source.keys() & _NOT_PEOPLE
            about.update(
                session=session,
                root=session,
                parent=parent,
                project=project_of(meta.get("cwd")),
                kind="subagent" if is_subagent else "main",
                is_local=meta.get("model_provider") in _LOCAL_PROVIDERS,
                first_own=first_own if type(first_own) is int else 0,
                # This file goes on from another, which it points to and does not copy.
                base=digest(self._path.name.partition(".")[0]) if meta.get("history_base") else "",
            )
        elif session != about["session"] and not about["parent"]:
            about.update(parent=session, root=session)
        if parent and session == about["root"]:
            about["root"] = parent

    def _add_speech(self, number: int, speech: Speech) -> None:
        """Record a turn.

        Most are written twice, so the model's copy is used only with no events.
        """
        about, speaker, base = self.about, speech.speaker, self.about.get("base", "")
        with_events = about.setdefault("with_events", [])
        if speaker in with_events and not speech.is_event:
            return
        if speech.is_event and speaker not in with_events:
            with_events.append(speaker)
            while self.said and self.said[-1].speech.speaker == speaker:
                self.said.pop()
        form = "events" if speech.is_event else "items"
        words = digest(base, speaker, speech.text)
        about[form] = digest(about.get(form), words)
        if speaker == "user":
            about["prompt"] = words
        # A subagent's prompts come from the agent, and its replies go back to it.
        if about.get("kind") != "subagent":
            # Both forms of a turn get one name, in case a read ends between them.
            counts = about.setdefault(f"{form} said", {})
            counts[words] = counts.get(words, 0) + 1
            source = f"{words} {counts[words]}"
            self.said.append(_Said(speech, number, about["at"], source, about[form]))

    def _undo(self, prompts: Any) -> None:
        for one in reversed(self.said):
            if type(prompts) is not int or prompts <= 0:
                break
            prompts -= one.speech.speaker == "user" and not one.is_undone
            one.is_undone = True

    def inherited(self) -> frozenset[str]:
        """Return the marks of the parent's turns and calls, if its rollout can be found."""
        if self._inherited is None and (parent := self.about.get("parent")):
            self._inherited = frozenset()
            with suppress(OSError, ValueError, InvalidInput):
                if parent != self.session and (path := rollout_of(parent, self._path)):
                    self._inherited = _marks(path, path.stat().st_size, path.stat().st_mtime_ns)
        return self._inherited or frozenset()

    def is_before_own_work(self) -> bool:
        """Return whether a subagent has yet to start its first turn, which would name its model."""
        about = self.about
        return bool(about.get("kind") == "subagent" and about["parent"] and "model" not in about)

    def usage(self, number: int, call: Call) -> Usage:
        about, model = self.about, self.about.get("model") or "unknown"
        # Named after the first ancestor, so that copies count once even if their original is gone.
        name = digest(call.mark, about.get("restarts"), about.get("prompt"))
        return Usage(
            line=number,
            call_id=call.response_id or f"codex {about.get('root') or self.session} {name}",
            model=f"local/{model}" if about.get("is_local") else model,
            session_type=about.get("kind", "main"),
            occurred_at=about["at"],
            **call.tokens(),
        )


# One session may start hundreds of subagents.
@lru_cache(maxsize=4)
def _marks(path: Path, *version: int) -> frozenset[str]:
    state: dict[str, Any] = {}
    rollout, lines = _Rollout(path, state), read_lines(path, state, unwatched)
    calls = [
        call for n, line in lines if isinstance(line, dict) and (call := rollout.take(n, line))
    ]
    return frozenset([*(call.mark for call in calls), *(one.mark for one in rollout.said)])


READER = Reader("codex", recognise, PATTERNS, ignores=(WORKTREES,), agent="codex")

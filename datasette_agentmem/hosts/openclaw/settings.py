"""Finding OpenClaw's settings, and changing them in ways that can be undone."""

import json
import os
from collections.abc import Sequence
from functools import reduce
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import json5

from ..files import Written, unchanged, write
from . import json5_edits

EMPTY = "{\n}\n"

_INCLUDE = "$include"
_MAX_INCLUDE_DEPTH = 10


class Change(TypedDict):
    """The record needed to undo one edit. It has exactly one of `was`, `existed` and `added`."""

    keys: list[str]
    #: The value that was replaced.
    was: NotRequired[Any]
    #: For a new value: how many of the leading keys already existed.
    existed: NotRequired[int]
    #: The item that was added to a list.
    added: NotRequired[str]


def locate() -> tuple[Path, Path]:
    """Return OpenClaw's folder for plugins and skills, and its settings file, by its own rules."""
    home = _variable("OPENCLAW_HOME", Path.home()) or Path.home()
    state, chosen = (_variable(f"OPENCLAW_{name}", home) for name in ("STATE_DIR", "CONFIG_PATH"))
    profile = os.environ.get("OPENCLAW_PROFILE", "").strip()
    if not state and profile.lower() not in ("", "default"):
        state = home / f".openclaw-{profile}"
    if chosen:
        return state or chosen.parent, chosen
    folders = [state] if state else [home / ".openclaw", home / ".clawdbot"]
    files = [folder / name for folder in folders for name in ("openclaw.json", "clawdbot.json")]
    return folders[0], next(filter(Path.exists, files), files[0])


def _variable(name: str, home: Path) -> Path | None:
    if (value := os.environ.get(name, "").strip()) in ("", "undefined", "null"):
        return None
    path = Path(value)
    return home.joinpath(*path.parts[1:]) if path.parts[:1] == ("~",) else path.absolute()


class Settings:
    """The settings file and those that it includes. Nothing is written until `save`."""

    def __init__(self, path: Path) -> None:
        self.path, self.changes = path, list[Change]()
        self._read: dict[Path, str] = {} if path.exists() else {path: ""}
        self._edited: dict[Path, str] = {}
        self._parsed: dict[str, Any] = {}

    def get(self, *keys: str) -> Any:
        """Return a value as OpenClaw sees it, with every include merged in, or None."""
        value = self._merged(self._data(self.path), self.path, 0)
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise ValueError(f"{'.'.join(keys[:depth]) or 'it'} is not an object")
            if key not in value:
                return None
            value = value[key]
        return value

    def put(self, keys: Sequence[str], value: Any) -> None:
        if self.get(*keys) == value:
            return
        path, inner, found, own = self._follow(keys)
        self.changes.append(
            {"keys": [*keys], "was": own}
            if found == len(keys)
            else {"keys": [*keys], "existed": found}
        )
        self._edited[path] = json5_edits.put(self.text(path), inner, value)

    def add(self, keys: Sequence[str], item: str) -> None:
        path, inner, found, own = self._follow(keys)
        if found < len(keys):
            # The list is in an included file, and OpenClaw joins this one to it.
            self.put(keys, [item])
        elif isinstance(own, list):
            self.changes.append({"keys": [*keys], "added": item})
            self._edited[path] = json5_edits.prepend(self.text(path), inner, item)
        else:
            raise ValueError(f"{'.'.join(keys)} is not a list")

    def undo(self, change: Change) -> None:
        """Reverse one change, keeping whatever the owner has added or removed since."""
        keys = change["keys"]
        for end in range(len(keys), change.get("existed", len(keys) - 1), -1):
            path, inner, found, own = self._follow(keys[:end])
            if found < end:
                continue
            text = self.text(path)
            if "was" in change:
                text = json5_edits.put(text, inner, change["was"])
            elif "added" in change:
                # An empty list would allow everything.
                if isinstance(own, list) and change["added"] in own and own[1:]:
                    text = json5_edits.drop(text, [*inner, own.index(change["added"])])
            elif inner and (end == len(keys) or own == {}):
                text = json5_edits.drop(text, inner)
            self._edited[path] = text

    def text(self, path: Path) -> str:
        if path not in self._read:
            # As bytes, so that the line endings are kept.
            self._read[path] = path.read_bytes().decode()
        return self._edited.get(path) or (self._read[path] if self._read[path].strip() else EMPTY)

    def save(self) -> list[Written]:
        changed = [path for path, text in self._edited.items() if text != self._read[path]]
        return [write(path, self._edited[path]) for path in changed] or [unchanged(self.path)]

    def _follow(self, keys: Sequence[str]) -> tuple[Path, list[str], int, Any]:
        """Follow `keys` through any included files, as far as they exist.

        Return the file that was reached, the keys relative to that file, how many of the keys
        exist, and the value at the last one that does.
        """
        path, value, start = self.path, self._data(self.path), 0
        for depth in range(len(keys) + 1):
            # OpenClaw stops writing to an included file once it has a key beside it.
            while isinstance(value, dict) and len(value) == 1 and type(value.get(_INCLUDE)) is str:
                path, start = path.parent / value[_INCLUDE], depth
                value = self._data(path)
            if depth == len(keys) or not isinstance(value, dict) or keys[depth] not in value:
                break
            value = value[keys[depth]]
        return path, [*keys[start:]], depth, value

    def _data(self, path: Path) -> Any:
        try:
            if (text := self.text(path)) not in self._parsed:
                self._parsed[text] = _parse(text)
        except ValueError as error:
            reason = str(error).replace("<string>:", "line ")
            raise ValueError(reason if path == self.path else f"in {path}, {reason}") from error
        return self._parsed[text]

    def _merged(self, value: Any, path: Path, depth: int) -> Any:
        if not isinstance(value, dict):
            return value
        own = {key: self._merged(one, path, depth) for key, one in value.items() if key != _INCLUDE}
        if not (names := value.get(_INCLUDE)):
            return own
        if depth >= _MAX_INCLUDE_DEPTH:
            raise ValueError(f"{path} includes itself, or its includes go too deep")
        files = [path.parent / name for name in ([names] if isinstance(names, str) else names)]
        parts = [self._merged(self._data(file), file, depth + 1) for file in files]
        return reduce(_joined, [*parts, own] if own else parts)


def _parse(text: str) -> Any:
    # Most files are plain JSON, which `json` parses hundreds of times faster than `json5`.
    try:
        return json.loads(text)
    except ValueError:
        return json5.loads(text)


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict) and isinstance(second, dict):
        return first | {key: _joined(first.get(key), one) for key, one in second.items()}
    return first + second if isinstance(first, list) and isinstance(second, list) else second

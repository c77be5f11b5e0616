"""Changing values in config.toml while preserving its comments and layout."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array

from ...core.errors import Conflict
from ...core.storage.files import atomic_write
from ...core.storage.settings import TEMPLATE, read_settings


class Draft:
    """The text of a valid settings file that is being edited."""

    def __init__(self, text: str) -> None:
        self.text = text

    def set(self, name: str, value: Any) -> None:
        document = self._with_a_line_for(name)
        items = document.get(name)
        if isinstance(items, Array) and isinstance(value, list):
            # Edit the array item by item, to keep any comment beside each item.
            for index in reversed(range(len(items))):
                if items[index] not in value:
                    del items[index]
            items.extend([item for item in value if item not in items])
        else:
            document[name] = value
        self.text = document.as_string()

    def unset(self, name: str) -> None:
        """Comment out a setting, which keeps any comment beside it. Delete it if that fails."""
        document = tomlkit.parse(self.text)
        if name in document:
            del document[name]
            line = rf"""^(?=[ \t]*["']?{name}["']?[ \t]*=)"""
            self.text = re.sub(line, "# ", self.text, count=1, flags=re.MULTILINE)
            with suppress(ValueError):
                if tomlkit.parse(self.text).unwrap() == document.unwrap():
                    return
            self.text = document.as_string()

    def _with_a_line_for(self, name: str) -> tomlkit.TOMLDocument:
        """Parse the text, first adding a placeholder for `name` under its commented example.

        No placeholder is added if the setting exists, or if the example is inside a TOML table.
        """
        document = tomlkit.parse(self.text)
        example = re.search(rf"^#[ \t]*{name}[ \t]*=.*\n", self.text, re.MULTILINE)
        if example and name not in document:
            text = f"{self.text[: example.end()]}{name} = 0\n{self.text[example.end() :]}"
            with suppress(ValueError):
                if name in (placed := tomlkit.parse(text)):
                    return placed
        return document


@contextmanager
def editing(path: Path) -> Iterator[Draft]:
    """Yield a draft, and save it atomically if it is valid and the file has not changed since."""
    before = _content(path)
    read_settings(path, before)
    draft = Draft(before.decode("utf-8-sig").replace("\r\n", "\n"))
    original = draft.text
    yield draft
    if draft.text == original:
        return
    text = draft.text.replace("\n", "\r\n") if b"\r\n" in before else draft.text
    after = text.encode("utf-8-sig" if before.startswith(codecs.BOM_UTF8) else "utf-8")
    read_settings(path, after)
    # Resolve the path, because it may be a symlink into the owner's dotfiles.
    with atomic_write(path.resolve()) as new:
        new.write_bytes(after)
        if _content(path) != before:
            raise Conflict("The settings file was edited at the same moment.", hint="Try again.")


def _content(path: Path) -> bytes:
    return path.read_bytes() if path.exists() else TEMPLATE.encode()

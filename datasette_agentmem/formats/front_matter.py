"""A note's YAML front matter, and whom or what the note is about."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from ..core.text.folding import words
from ..core.text.jsonable import to_jsonable
from ..core.text.word_table import may_be_a_name
from .markdown_blocks import FRONT_MATTER, Block

_PEOPLE_WORD = re.compile(
    r"people|persons?|contacts?|friends?|family|clients?|colleagues?|customers?", re.IGNORECASE
)
_INDEX_NAMES = {"index", "readme", "memory", "template", "notes"}
#: Fields that describe the file itself, and not the note's subject.
_FILE_FIELD = re.compile(
    r"title|name|type|tags?|permalink|schema|settings|id|uid|version|layout|cssclass(es)?|publish"
    r"|description|source|.*session_?id|(last.?|date.?)?(date|created|modified|updated)(.?at)?",
    re.IGNORECASE,
)
_FIELD = re.compile(r"^([\w-]+):(.*(?:\n[ -].*)*)", re.MULTILINE)
_MAX_FIELD_CHARS = 2000


class FrontMatter:
    """A note's front matter. Each field is parsed separately, because people write invalid YAML."""

    def __init__(self, text: str) -> None:
        found = FRONT_MATTER.match(text)
        head = re.sub(r"---\s*\Z", "", found[0]) if found else ""
        self._fields: dict[str, tuple[int, str]] = {}
        line, position = 1, 0
        for field in _FIELD.finditer(head):
            line, position = line + head.count("\n", position, field.start()), field.start()
            self._fields[field[1].lower()] = line, field[2][:_MAX_FIELD_CHARS]

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def values(self, name: str) -> list[str]:
        if name not in self._fields:
            return []
        import yaml

        written = self._fields[name][1]
        try:
            # This loader makes only text, so that dates and "no" stay as they were written.
            value: Any = yaml.load(f"value:{written}", yaml.BaseLoader)["value"]
        except (yaml.YAMLError, RecursionError, TypeError, ValueError):
            value = written
        if written.strip().startswith("[["):
            value = written
        items = value if isinstance(value, list) else [value]
        texts = (" ".join(item.split()) for item in items if isinstance(item, str))
        return [to_jsonable(text) for text in texts if text not in ("", "null", "~")]

    def get(self, name: str) -> str:
        return ", ".join(self.values(name))

    def tags(self) -> list[str]:
        tags = (tag.strip("# ") for value in self.values("tags") for tag in value.split(","))
        return list(filter(None, tags))

    def blocks(self) -> Iterator[Block]:
        """Yield a block for each field that is about the note's subject, such as a birthday."""
        for name, (line, _) in self._fields.items():
            if not _FILE_FIELD.fullmatch(name) and (value := self.get(name)):
                yield Block(line, f"{name.replace('_', ' ')}: {value}")


def is_about_a_person(path: Path, front: FrontMatter) -> bool:
    is_filed_so = _PEOPLE_WORD.fullmatch(path.parent.name) and path.stem.lower() not in _INDEX_NAMES
    return bool(is_filed_so or _PEOPLE_WORD.fullmatch(front.get("type")))


def subject_of(path: Path, front: FrontMatter, blocks: Sequence[Block]) -> str:
    """Return a note's title or the name of the person it is about, or "" if it has neither."""
    if title := front.get("title"):
        return title
    parts = re.split(r"[\s_-]+", to_jsonable(path.stem).strip("@_- "))
    name = " ".join(part if part != part.lower() else part.title() for part in parts)
    # people/dana-voss/notes.md
    if path.stem.lower() in _INDEX_NAMES and _PEOPLE_WORD.fullmatch(path.parent.parent.name):
        return subject_of(path.parent.with_name(f"{path.parent.name}.md"), front, blocks)
    if is_about_a_person(path, front):
        name = front.get("name") or name
    elif not _is_a_name(words(name)):
        return ""
    # Prefer the note's first heading, which may give the full name with its accents.
    heading = next((block.headings[0] for block in blocks if block.headings), "")
    return heading if set(words(name)) <= set(words(heading)) else name


def _is_a_name(parts: list[str]) -> bool:
    return 0 < len(parts) <= 3 and all(
        part.isalpha() and len(part) > 2 and may_be_a_name(part) for part in parts
    )

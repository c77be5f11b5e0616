"""basic-memory's notes: Markdown whose list items are observations and relations."""

import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from .front_matter import FrontMatter
from .markdown_blocks import Block

_HEAD_CHARS = 16 * 1024
_SECTIONS = ("observations", "relations")
_CATEGORY = re.compile(r"\[([^\[\]()\n]{2,60})\][ \t]+(?=\S)")
_RELATION = re.compile(
    r"""(?:(?P<word>\w[\w-]*):?|"(?P<quoted>[^"\n]+)"|'(?P<single>[^'\n]+)')?[ \t]*"""
    r"\[\[(?P<target>[^\[\]\n|]+)(?:\|[^\[\]\n]*)?\]\](?P<context>[ \t]*\(.*\))?"
)
_LINK = re.compile(r"\[\[(?:[^\[\]\n|]+\|)?([^\[\]\n]+)\]\]")
# "#42" is a number, and not a tag.
_TAG = re.compile(r"(?<!\S)#([^\W\d][\w/-]{0,60})")
_LAST_TAGS = re.compile(r"(?: #[^\W\d][\w/-]{0,60}){1,30}(?=(?: \([^()\n]{0,500}\))?$)")


def is_note(text: str) -> bool:
    """Return whether basic-memory wrote a note.

    Its notes have a type and a permalink. A static site's pages may too, but also have a layout.
    """
    front = FrontMatter(text)
    if "layout" in front or not ("title" in front or "permalink" in front):
        return False
    has_its_items = re.search(r"(?im)^#+ (observations\s+- \[\w|relations\s+- \w+ \[\[)", text)
    return bool(has_its_items) or ("permalink" in front and "type" in front)


def starts_a_note(path: Path) -> bool:
    with suppress(OSError), path.open(encoding="utf-8-sig", errors="replace") as file:
        return is_note(file.read(_HEAD_CHARS))
    return False


def read_block(block: Block, title: str) -> tuple[Block, dict[str, Any]]:
    """Return a block without basic-memory's markup, and the fields that the markup expressed."""
    headings = tuple(one for one in block.headings if one.lower() not in _SECTIONS)
    text, fields = block.text, dict[str, Any]()
    if block.is_item and not block.ticked and (found := _RELATION.fullmatch(text)):
        relation = found["word"] or found["quoted"] or found["single"] or "links_to"
        target = found["target"].strip()
        text = f"{relation.replace('_', ' ')} {target}{found['context'] or ''}"
        triple = {"subject": title, "predicate": relation, "object": target}
        return replace(block, text=text, headings=()), triple
    if block.is_item:
        if found := _CATEGORY.match(text):
            # Keep the category in the text too: "[role] Baker" means little without it.
            fields["category"] = found[1].strip()
            text, headings = text[found.end() :], (*headings, found[1].strip())
        fields["tags"] = _TAG.findall(text)
        text = _LAST_TAGS.sub("", text)
    if "```" not in text:
        text = _LINK.sub(r"\1", text)
    return replace(block, text=text, headings=headings), fields

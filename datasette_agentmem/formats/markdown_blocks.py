"""Cutting Markdown into paragraphs, items and table rows, each with the headings above it."""

import re
import textwrap
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ..core.text.quoting import BRIEFING_TITLE, CONTEXT_TITLE, JOURNAL_MARK

_CODE_OR_COMMENT = re.compile(
    r"^ *(?P<fence>```|~~~)[^`\n]*$.*?(?:^ *(?P=fence)|\Z)|`[^`\n]*`"
    r"|(?P<alone>^[ \t]*)?<!--(?P<comment>(?:(?!<!--).)*?)-->(?=(?P<gap>\s*))",
    re.DOTALL | re.MULTILINE,
)
_GENERATED = re.compile(r"<!--\s*openclaw:dreaming:\S*:start.*?(:end\s*-->|\Z)", re.DOTALL)
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n[\w-]+:.*\n(?>[\w-]+:.*\n|[ #-].*\n|\n)*?---[ \t]*\n")
_JOURNAL = re.compile(rf"{re.escape(JOURNAL_MARK)}.*?(?=^# |\Z)", re.DOTALL | re.MULTILINE)
# Bullets as a chat app or a word processor writes them.
_PASTED_BULLET = re.compile(r"(?m)^( *)(?:[•◦▪][ \t\xa0]|[-*+]\xa0)")
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])[ \t]*(?:\[([ xX-])\] )?")
CLOCK = re.compile(r"[\W_]*(\d\d?):(\d\d)\s*([ap]m)?\b", re.IGNORECASE)
OUR_TITLES = {title.lstrip("# ") for title in (BRIEFING_TITLE, CONTEXT_TITLE)}
# A title that only says what the file is.
_PLAIN_TITLE = re.compile(
    r"(\W|\d|\b(md|memory|memories|long|term|user|about|your|human|profile|heartbeat|checklist"
    r"|daily|notes?|log|journal|(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march"
    r"|april|may|june|july|august|september|october|november|december)\b)*",
    re.IGNORECASE,
)


@dataclass
class Block:
    line: int
    text: str
    headings: tuple[str, ...] = ()
    #: The text of the HTML comments in this block and just before it.
    hints: str = ""
    is_item: bool = False
    ticked: str | None = None


def blocks_of(text: str) -> Iterator[Block]:
    """Yield a note's blocks, leaving out front matter, generated sections and our own journals."""
    for pattern in (FRONT_MATTER, _GENERATED, _JOURNAL):
        text = pattern.sub(lambda found: "\n" * found[0].count("\n"), text)
    if not re.search(r"(?m)^§\s*$", text):
        yield from _markdown(text)
        return
    # Hermes puts this sign on a line between its entries.
    line = 1
    for entry in re.split(r"(?m)^§[ \t]*$", text):
        if entry.strip():
            yield Block(line + entry[: -len(entry.lstrip())].count("\n"), entry.strip())
        line += entry.count("\n")


def _markdown(text: str) -> list[Block]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    text, hints = _take_comments(_PASTED_BULLET.sub(r"\1- ", text))
    lines = text.split("\n")
    # With HTML on, a tag would swallow the lines after it. Inline parsing is off because only
    # blocks matter, and emphasis can nest without limit.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    blocks: list[Block] = []
    headings: dict[int, str] = {}
    lead = ""
    nodes = SyntaxTreeNode(parser.parse(text)).children
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        start, end = node.map or (0, 0)
        written = "\n".join(lines[start:end]).strip("\n").rstrip()
        context = tuple(filter(None, (*headings.values(), lead)))
        lead = ""
        if node.type == "heading":
            level, title = int(node.tag[1]), node.children[0].content.strip("*_: ")
            headings = {above: name for above, name in headings.items() if above < level}
            is_title = level == 1 and title not in OUR_TITLES and _PLAIN_TITLE.fullmatch(title)
            # With nothing under it, a heading that says something is itself the note.
            is_bare = not following or (following.type == "heading" and following.tag <= node.tag)
            if is_bare and level > 1 and (CLOCK.match(title) or len(title.split()) > 4):
                blocks.append(Block(start + 1, title, tuple(filter(None, headings.values()))))
            headings[level] = "" if is_title else title
        elif node.type.endswith("_list"):
            blocks += [_item(lines, *(item.map or (0, 0)), context) for item in node.children]
        elif node.type == "table":
            blocks += _rows(node, context)
        elif node.type in ("fence", "code_block") and blocks and blocks[-1].headings == context:
            blocks[-1].text += f"\n{written}"
        elif following and following.type.endswith("_list") and _is_label(written):
            lead = written.strip("*_: ")
        elif node.type != "hr":
            blocks.append(Block(start + 1, written, context))
    starts = [block.line for block in blocks]
    for line, hint in hints:
        if found := bisect(starts, line):
            blocks[found - 1].hints += f"\n{hint}"
    return blocks


def _take_comments(text: str) -> tuple[str, list[tuple[int, str]]]:
    """Remove HTML comments, and return the text with each comment's line number and content.

    A comment on a line by itself gets the number of the next line that has text.
    """
    newlines = [found.start() for found in re.finditer("\n", text)]
    hints = []

    def take(found: re.Match[str]) -> str:
        if found["comment"] is None:
            return found[0]
        at = found.start() if found["alone"] is None else found.end("gap")
        hints.append((bisect(newlines, at - 1) + 1, found["comment"]))
        return "\n" * found[0].count("\n")

    return _CODE_OR_COMMENT.sub(take, text), hints


def _is_label(text: str) -> bool:
    return "\n" not in text and len(text) < 200 and bool(re.search(r":\W*$|^\*\*[^*]+\*\*$", text))


def _item(lines: list[str], start: int, end: int, context: tuple[str, ...]) -> Block:
    marker = _MARKER.match(lines[start])
    first = lines[start][marker.end() if marker else 0 :].rstrip()
    rest = textwrap.dedent("\n".join(lines[start + 1 : end]))
    ticked = marker[1] if marker else None
    return Block(start + 1, f"{first}\n{rest}".strip(), context, is_item=True, ticked=ticked)


def _rows(table: Any, context: tuple[str, ...]) -> Iterator[Block]:
    header, *rows = (row for section in table.children for row in section.children)
    names = [cell.children[0].content for cell in header.children]
    for row in rows:
        cells = zip(names, (cell.children[0].content for cell in row.children), strict=False)
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
        yield Block(row.map[0] + 1, text, context)

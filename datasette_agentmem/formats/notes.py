"""An agent's Markdown: MEMORY.md and USER.md, daily notes, and the HEARTBEAT.md list."""

import re
import textwrap
from bisect import bisect
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

from ..core.text.private import without_private
from ..core.text.quoting import BRIEFING_TITLE, CONTEXT_TITLE, JOURNAL_MARK
from ..core.text.times import YEARS, format_utc
from . import templates
from .encoding import decode
from .reader import File, Reader
from .records import Note, Options, Record, Skipped, Source, Todo, listed
from .transcripts.project_notes import project_of_note
from .transcripts.saved_sessions import take_sessions
from .transcripts.speech import unwrapped

Role = Literal["facts", "day", "tasks", "instructions"]

_NAMED: dict[str, Role] = {
    **dict.fromkeys(("memory", "user"), "facts"),
    "heartbeat": "tasks",
    **dict.fromkeys(
        ("soul", "agents", "identity", "tools", "bootstrap", "boot", "claude", "dreams", "skill"),
        "instructions",
    ),
}
_CODE_OR_COMMENT = re.compile(
    r"^ *(?P<fence>```|~~~)[^`\n]*$.*?(?:^ *(?P=fence)|\Z)|`[^`\n]*`"
    r"|(?P<alone>^[ \t]*)?<!--(?P<comment>(?:(?!<!--).)*?)-->(?=(?P<gap>\s*))",
    re.DOTALL | re.MULTILINE,
)
_GENERATED = re.compile(r"<!--\s*openclaw:dreaming:\S*:start.*?(:end\s*-->|\Z)", re.DOTALL)
_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n[\w-]+:.*\n(?>[\w-]+:.*\n|[ #-].*\n|\n)*?---[ \t]*\n")
_JOURNAL = re.compile(rf"{re.escape(JOURNAL_MARK)}.*?(?=^# |\Z)", re.DOTALL | re.MULTILINE)
# As a chat or a word processor writes a bullet.
_PASTED_BULLET = re.compile(r"(?m)^( *)(?:[•◦▪][ \t\xa0]|[-*+]\xa0)")
_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])[ \t]*(?:\[([ xX-])\] )?")
_CLOCK = re.compile(r"[\W_]*(\d\d?):(\d\d)\s*([ap]m)?\b", re.IGNORECASE)
# A title that only says what the file is.
_OUR_TITLES = {title.lstrip("# ") for title in (BRIEFING_TITLE, CONTEXT_TITLE)}
_PLAIN_TITLE = re.compile(
    r"(\W|\d|\b(md|memory|memories|long|term|user|about|your|human|profile|heartbeat|checklist"
    r"|daily|notes?|log|journal|(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march"
    r"|april|may|june|july|august|september|october|november|december)\b)*",
    re.IGNORECASE,
)


@dataclass
class _Block:
    line: int
    text: str
    headings: tuple[str, ...] = ()
    #: What the comments in it, and just before it, say.
    hints: str = ""
    is_item: bool = False
    ticked: str | None = None


@dataclass(kw_only=True)
class ProfileNote(Note):
    """A note from under a template's headings, which its text leaves out."""

    #: Homes hold it in this form too, and may have forgotten it so.
    with_headings: str


def role_of(path: Path) -> Role | None:
    """Markdown says nothing of its purpose, so this goes by where a file is and its name."""
    if path.suffix.lower() not in (".md", ".markdown"):
        return None
    folders = [part.lower() for part in path.absolute().parts[-4:-1]]
    if {"dreaming", ".dreams"} & set(folders):
        return "instructions"
    is_kept = {"memory", "memories"} & set(folders)
    # A note on one topic, such as memory/tools.md, is not the TOOLS.md of a workspace.
    if path.parent.name in ("memory", "memories") and path.stem.islower() and not _day(path):
        return "facts"
    return "day" if _day(path) else _NAMED.get(path.stem.lower(), "facts" if is_kept else None)


def recognise(file: File) -> Source | None:
    role, options = role_of(file.path), file.options
    return role and read(file.path, role, decode(file.whole(), options.encoding)[0], options)


def read(path: Path, role: Role, text: str, options: Options) -> Source:
    records: list[Record]
    if role == "instructions":
        records = [Skipped(line=1, reason="instructions or a report, which stay in Markdown")]
    else:
        name = "/".join(path.absolute().parts[-2:] if role == "day" else [path.name])
        notes, spoken = take_sessions(text, name, options) if role == "day" else (text, [])
        public = without_private(unwrapped(notes, is_file=True), keep_lines=True)
        records = [_record(block, role, path, name, options) for block in _blocks(public)]
        if project := project_of_note(path):
            for note in (record for record in records if isinstance(record, Note)):
                note.fields.setdefault("project", project)
        records += spoken
        if public != notes:
            pairs = enumerate(zip_longest(public.split("\n"), notes.split("\n")), 1)
            line = next(number for number, (kept, written) in pairs if kept != written)
            records.append(Skipped(line=line, reason="marked private, or put there by a plugin"))
        if JOURNAL_MARK in text:
            line = text[: text.index(JOURNAL_MARK)].count("\n") + 1
            records.append(Skipped(line=line, reason="one of our own journals"))
    return Source("history", "markdown", listed(records or [Skipped(line=1, reason="empty")]))


def _record(block: _Block, role: Role, path: Path, name: str, options: Options) -> Record:
    source, line = f"{name}:{block.line}", block.line
    if not _OUR_TITLES.isdisjoint(block.headings):
        return Skipped(line=line, reason="one of our own briefings")
    if templates.is_blank(block.text):
        return Skipped(line=line, reason="empty")
    # Without its box, something that was only planned would read as if it had happened.
    box = f"[{block.ticked}] " if block.ticked in (" ", "-") and role != "tasks" else ""
    text = _under(block.headings, box + block.text)
    if role == "tasks":
        if not block.is_item:
            return Skipped(line=line, reason="not an item in a list")
        title = block.text.partition("\n")[0].removeprefix("name:").strip()
        status = {"x": "done", "X": "done", "-": "cancelled"}.get(block.ticked or "", "open")
        return Todo(line=line, title=title, text=text, source=source, status=status)
    hints = dict(re.findall(r"\b(\w+): *+([^|\n]*[^|\s])", block.hints))
    fields: dict[str, Any] = {key: hints[key] for key in ("importance", "project") if key in hints}
    fields["source"] = source
    if day := _day(path):
        fields["occurred_at"] = format_utc(min(_moment(day, block, options), options.now))
    elif hints.get("observed", templates.EXAMPLE_DATE) != templates.EXAMPLE_DATE:
        fields["occurred_at"] = hints["observed"]
    is_struck = bool(re.fullmatch(r"~~.*~~", block.text, re.DOTALL))
    note = Note(
        line=line,
        kind="episode" if day else "fact",
        text=text,
        bare=block.text,
        fields=fields,
        is_over=is_struck or hints.get("status") == "superseded",
    )
    return _from_profile(note, block, box) if path.name.upper() == "USER.MD" else note


def _from_profile(note: Note, block: _Block, box: str) -> Record:
    """USER.md starts as a template, whose text stays around whatever is filled in."""
    # Its advice is in paragraphs, and in a list before the first section.
    is_in_section = any(not heading.startswith("USER.md") for heading in block.headings)
    may_be_prose = "occurred_at" not in note.fields and not (block.is_item and is_in_section)
    if templates.is_guidance(block.text, may_be_prose=may_be_prose):
        return Skipped(line=note.line, reason="a template's own text")
    own = [heading for heading in block.headings if not templates.HEADINGS.fullmatch(heading)]
    with_headings, note.text = note.text, _under(own, box + block.text)
    return ProfileNote(**vars(note), with_headings=with_headings)


def _under(headings: Sequence[str], text: str) -> str:
    return f"{' › '.join(headings)}: {text}" if headings else text


def _day(path: Path) -> date | None:
    with suppress(ValueError):
        if re.match(r"\d{4}-\d\d-\d\d(\D|$)", path.stem) and int(path.stem[:4]) in YEARS:
            return date.fromisoformat(path.stem[:10])
    return None


def _moment(day: date, block: _Block, options: Options) -> datetime:
    for text in (block.text, *reversed(block.headings)):
        if found := _CLOCK.match(text):
            half = (found[3] or "").lower()
            hour = int(found[1]) % 12 + 12 * (half == "pm") if half else int(found[1])
            with suppress(ValueError):
                return datetime.combine(day, time(hour, int(found[2])), options.zone)
    return datetime.combine(day, time(12), options.zone)


def _blocks(text: str) -> Iterator[_Block]:
    for pattern in (_FRONT_MATTER, _GENERATED, _JOURNAL):
        text = pattern.sub(lambda found: "\n" * found[0].count("\n"), text)
    if not re.search(r"(?m)^§\s*$", text):
        yield from _markdown(text)
        return
    # Hermes puts this sign on a line between its entries.
    line = 1
    for entry in re.split(r"(?m)^§[ \t]*$", text):
        if entry.strip():
            yield _Block(line + entry[: -len(entry.lstrip())].count("\n"), entry.strip())
        line += entry.count("\n")


def _markdown(text: str) -> list[_Block]:
    from markdown_it import MarkdownIt
    from markdown_it.tree import SyntaxTreeNode

    # With HTML on, a comment or a tag would swallow the lines that follow it.
    text, hints = _take_comments(_PASTED_BULLET.sub(r"\1- ", text))
    lines = text.split("\n")
    # Only blocks matter, and emphasis can nest without limit.
    parser = MarkdownIt("commonmark", {"html": False}).enable("table").disable("inline")
    blocks: list[_Block] = []
    headings: dict[int, str] = {}
    lead = ""
    nodes = SyntaxTreeNode(parser.parse("\n".join(lines))).children
    for node, following in zip(nodes, [*nodes[1:], None], strict=False):
        start, end = node.map or (0, 0)
        written = "\n".join(lines[start:end]).strip("\n").rstrip()
        context = tuple(filter(None, (*headings.values(), lead)))
        lead = ""
        if node.type == "heading":
            level, title = int(node.tag[1]), node.children[0].content.strip("*_: ")
            headings = {above: name for above, name in headings.items() if above < level}
            is_title = level == 1 and title not in _OUR_TITLES and _PLAIN_TITLE.fullmatch(title)
            # With nothing under it, a heading that says something is itself the note.
            is_bare = not following or (following.type == "heading" and following.tag <= node.tag)
            if is_bare and level > 1 and (_CLOCK.match(title) or len(title.split()) > 4):
                blocks.append(_Block(start + 1, title, tuple(filter(None, headings.values()))))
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
            blocks.append(_Block(start + 1, written, context))
    starts = [block.line for block in blocks]
    for line, hint in hints:
        if found := bisect(starts, line):
            blocks[found - 1].hints += f"\n{hint}"
    return blocks


def _take_comments(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text without its comments. Each is noted for its line, or if alone for the next."""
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


def _item(lines: list[str], start: int, end: int, context: tuple[str, ...]) -> _Block:
    marker = _MARKER.match(lines[start])
    first = lines[start][marker.end() if marker else 0 :].rstrip()
    rest = textwrap.dedent("\n".join(lines[start + 1 : end]))
    ticked = marker[1] if marker else None
    return _Block(start + 1, f"{first}\n{rest}".strip(), context, is_item=True, ticked=ticked)


def _rows(table: Any, context: tuple[str, ...]) -> Iterator[_Block]:
    header, *rows = (row for section in table.children for row in section.children)
    names = [cell.children[0].content for cell in header.children]
    for row in rows:
        cells = zip(names, (cell.children[0].content for cell in row.children), strict=False)
        text = "; ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell)
        yield _Block(row.map[0] + 1, text, context)


_NAME = "Markdown that is named MEMORY.md or by a date, or is in a folder named memory"
READER = Reader(_NAME, recognise, claims=role_of, joins=True)

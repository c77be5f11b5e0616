"""An agent's Markdown: MEMORY.md and USER.md, daily notes, and the HEARTBEAT.md list."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time
from itertools import zip_longest
from pathlib import Path
from typing import Any, Literal

from ..core.text.folding import words
from ..core.text.jsonable import to_jsonable
from ..core.text.private import without_private
from ..core.text.quoting import JOURNAL_MARK
from ..core.text.times import YEARS, format_utc
from . import basic_memory, heartbeat, templates
from .encoding import decode
from .front_matter import FrontMatter, is_about_a_person, subject_of
from .markdown_blocks import CLOCK, OUR_TITLES, Block, blocks_of
from .reader import File, Reader
from .records import Note, NoteFile, Options, Record, Skipped, Source, Todo, listed
from .transcripts.project_notes import project_of_note
from .transcripts.saved_sessions import take_sessions
from .transcripts.speech import unwrapped

Role = Literal["facts", "day", "tasks", "instructions"]

FORMAT = "markdown"

_STRUCK = re.compile(r"~~((?:(?!~~).)+)~~", re.DOTALL)
_NAMED: dict[str, Role] = {
    **dict.fromkeys(("memory", "user"), "facts"),
    "heartbeat": "tasks",
    **dict.fromkeys(
        ("soul", "agents", "identity", "tools", "bootstrap", "boot", "claude", "dreams", "skill"),
        "instructions",
    ),
}


def role_of(path: Path) -> Role | None:
    """Return what a Markdown file is for, judging by its name and folder, or None if unknown."""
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


def claims(path: Path) -> bool:
    return bool(role_of(path)) or (path.suffix == ".md" and basic_memory.starts_a_note(path))


def recognise(file: File) -> Source | None:
    path, options = file.path, file.options
    if not claims(path):
        return None
    text = decode(file.whole(), options.encoding)[0]
    role = role_of(path)
    # In basic-memory, Tools.md is a note about tools and not an agent's instructions.
    if role is None or (role == "instructions" and basic_memory.is_note(text)):
        role = "facts"
    return read(path, role, text, options)


def read_deleted(path: Path, options: Options) -> Source:
    """Return the source for a note that was imported before and has since been deleted."""
    origin = replace(_origin(path, "", options), is_gone=True, digest="gone")
    return Source("history", FORMAT, listed([origin]), state=origin.state)


def read(path: Path, role: Role, text: str, options: Options) -> Source:
    records: list[Record]
    origin = _origin(path, text, options)
    if role == "instructions":
        records = [Skipped(line=1, reason="instructions or a report, which stay in Markdown")]
    else:
        name = "/".join(path.absolute().parts[-2:] if role == "day" else [path.name])
        notes, spoken = take_sessions(text, name, options) if role == "day" else (text, [])
        public = without_private(unwrapped(notes, is_file=True), keep_lines=True)
        if role == "tasks":
            blocks = heartbeat.with_inner_boxes(blocks_of(public))
            records = [_skipped(block) or _todo(block, name, origin) for block in blocks]
        else:
            records = list(_notes(public, path, name, origin, options))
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
    records = records or [Skipped(line=1, reason="empty")]
    return Source("history", FORMAT, listed([origin, *records]), state=origin.state)


def _origin(path: Path, text: str, options: Options) -> NoteFile:
    return NoteFile(
        line=1,
        path=os.path.realpath(path).encode(errors="replace").decode(),
        named=os.path.abspath(path).encode(errors="replace").decode(),  # noqa: PTH100
        digest=hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest(),
        doubted=options.state.get("doubted"),
        is_blank=not text.strip(),
        ends_a_line=text.endswith("\n"),
    )


def _skipped(block: Block) -> Skipped | None:
    if not OUR_TITLES.isdisjoint(block.headings):
        return Skipped(line=block.line, reason="one of our own briefings")
    return Skipped(line=block.line, reason="empty") if templates.is_blank(block.text) else None


def _todo(block: Block, name: str, origin: NoteFile) -> Record:
    if not block.is_item:
        return Skipped(line=block.line, reason="not an item in a list")
    if heartbeat.is_rule(block):
        return Skipped(line=block.line, reason="a rule, and not something to do")
    title = block.text.partition("\n")[0].removeprefix("name:").strip()
    status = {"x": "done", "X": "done", "-": "cancelled"}.get(block.ticked or "", "open")
    if struck := _STRUCK.fullmatch(title):
        title, status = struck[1], "done" if status == "done" else "cancelled"
    return Todo(
        line=block.line,
        title=title,
        text=_with_headings(block.headings, block.text),
        source=f"{name}:{block.line}",
        status=status,
        origin=origin,
    )


def _notes(
    text: str, path: Path, name: str, origin: NoteFile, options: Options
) -> Iterator[Record]:
    blocks, front, day = list(blocks_of(text)), FrontMatter(text), _day(path)
    is_basic = not day and basic_memory.is_note(text)
    is_core = path.stem.lower() in ("memory", "user")
    about = "" if day or is_core else subject_of(path, front, blocks)
    if is_basic:
        about, kind = about or to_jsonable(path.stem), front.get("type").lower()
        if kind == "schema":
            yield Skipped(line=1, reason="a schema for other notes")
            return
        origin.dated_at = front.get("modified") or front.get("created") or None
        if kind not in ("", "note"):
            details = {"entity_type": kind, "source": f"{name}:1"}
            yield Note(line=1, kind="entity", text=about, fields=details)
    if is_basic or (about and is_about_a_person(path, front)):
        blocks = [*front.blocks(), *blocks]
    tags = front.tags() if is_basic else []
    for written in blocks:
        block, fields = basic_memory.read_block(written, about) if is_basic else (written, {})
        if skipped := _skipped(block):
            yield skipped
            continue
        if is_basic:
            fields["tags"] = [*tags, *fields.get("tags", ())]
        note = _note(block, day, fields | {"source": f"{name}:{block.line}"}, options)
        note.origin = origin
        if about:
            note.about, note.former_text = (
                about,
                _with_headings(written.headings, _with_checkbox(written)),
            )
            note.text = _with_subject(about, block, is_relation="predicate" in fields)
        yield _from_profile(note, block) if path.name.upper() == "USER.MD" else note


def _note(block: Block, day: date | None, fields: dict[str, Any], options: Options) -> Note:
    hints = dict(re.findall(r"\b(\w+): *+([^|\n]*[^|\s])", block.hints))
    fields |= {key: hints[key] for key in ("importance", "project") if key in hints}
    if day:
        fields["occurred_at"] = format_utc(min(_moment(day, block, options), options.now))
    elif hints.get("observed", templates.EXAMPLE_DATE) != templates.EXAMPLE_DATE:
        fields["occurred_at"] = hints["observed"]
    return Note(
        line=block.line,
        kind="episode" if day else "fact",
        text=_with_headings(block.headings, _with_checkbox(block)),
        bare=block.text,
        fields=fields,
        is_over=bool(_STRUCK.fullmatch(block.text)) or hints.get("status") == "superseded",
    )


def _with_checkbox(block: Block) -> str:
    """Keep an open or cancelled checkbox, so that a plan does not read as if it had happened."""
    return f"[{block.ticked}] {block.text}" if block.ticked in (" ", "-") else block.text


def _with_subject(subject: str, block: Block, *, is_relation: bool) -> str:
    """Return a line's text, naming its note's subject exactly once."""
    if is_relation:
        return f"{subject} {block.text}"
    name = set(words(subject))
    if any(name <= set(words(heading)) for heading in block.headings):
        return _with_headings(block.headings, _with_checkbox(block))
    own = [heading for heading in block.headings if not set(words(heading)) <= name]
    is_named = not own and block.text.startswith((f"{subject} ", f"{subject}'", f"{subject}:"))
    return _with_headings([] if is_named else [subject, *own], _with_checkbox(block))


def _from_profile(note: Note, block: Block) -> Record:
    """Skip a line of USER.md that is template text, or else drop the template's headings."""
    # The template's advice is in paragraphs, and in a list before the first section.
    is_in_section = any(not heading.startswith("USER.md") for heading in block.headings)
    may_be_prose = "occurred_at" not in note.fields and not (block.is_item and is_in_section)
    if templates.is_guidance(block.text, may_be_prose=may_be_prose):
        return Skipped(line=note.line, reason="a template's own text")
    own = [heading for heading in block.headings if not templates.HEADINGS.fullmatch(heading)]
    note.former_text, note.text = note.text, _with_headings(own, _with_checkbox(block))
    return note


def _with_headings(headings: Sequence[str], text: str) -> str:
    return f"{' › '.join(headings)}: {text}" if headings else text


def _day(path: Path) -> date | None:
    with suppress(ValueError):
        if re.match(r"\d{4}-\d\d-\d\d(\D|$)", path.stem) and int(path.stem[:4]) in YEARS:
            return date.fromisoformat(path.stem[:10])
    return None


def _moment(day: date, block: Block, options: Options) -> datetime:
    for text in (block.text, *reversed(block.headings)):
        if found := CLOCK.match(text):
            half = (found[3] or "").lower()
            hour = int(found[1]) % 12 + 12 * (half == "pm") if half else int(found[1])
            with suppress(ValueError):
                return datetime.combine(day, time(hour, int(found[2])), options.zone)
    return datetime.combine(day, time(12), options.zone)


_NAME = (
    "Markdown that is named MEMORY.md or by a date, is in a folder named memory, "
    "or is basic-memory's"
)
READER = Reader(_NAME, recognise, claims=claims, joins=True)
